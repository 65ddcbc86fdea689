/* The page in the making. Code here decides what is shown, as a tree of JSON values; the templates
 * decide how it looks. A section is a list of parts, each with figures and tables. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "base/names.h"
#include "results/results.h"

struct page {
    struct store *store;
    const char *folder;
    const struct figures *sheets; /* [SHEET_COUNT] */
    struct figures overall;       /* the results for the group `all` */
    struct figures systems;       /* one result of each, in order */
    json_t *run;                  /* run.json */
    const struct group **wholes;  /* its groupings */
    size_t whole_count;

    json_t *view;
    const char *section;
    json_t *part;
    struct names files;
    vl_status status; /* the first failure to write one */
};

/* These take over the value, and return it; NULL once memory has run out. */
json_t *page_set(struct page *page, json_t *object, const char *key, json_t *value);
json_t *page_append(struct page *page, json_t *object, const char *key, json_t *value);

/* Begins a section of page.html, and its first part. It stays null if nothing is shown in it. */
void start_section(struct page *page, const char *name);

/* Later figures and tables go into a new part of the section. A folded one shows only its heading
 * until it is opened. A part that stays empty is left out. */
void start_part(struct page *page, const char *heading, bool folded);

/* These take over a view, show it in the current part, and write it as a file of its own. */
void show_table(struct page *page, const char *name, json_t *table);
void show_plot(struct page *page, const char *name, json_t *plot);

/* ---- Names for people ---- */

/* "sex=f;accent=irish" is "f, irish", or in full "sex: f, accent: irish". */
const char *group_name(struct page *page, const struct group *group, bool in_full);

/* A rate as "12.3"; "" for NaN. */
const char *percent(struct page *page, double rate);

/* A system's eer_strongest row for a task. */
const struct figure *strongest_attack(const struct page *page, const char *system, enum task task);

/* The model whose results on original speech an attack is shown beside. */
const char *baseline_model(const struct page *page, const struct figure *attack);

/* ---- The sections ---- */

void add_summary(struct page *page);
void add_verification(struct page *page, enum task task);
void add_exposure(struct page *page);
void add_classification(struct page *page, enum task task);
void add_groups(struct page *page);
void add_recognition(struct page *page);
void add_run_record(struct page *page);

#endif
