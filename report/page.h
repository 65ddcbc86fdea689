/* The page in the making. Code here decides what is shown, as a tree of JSON values; the templates
 * decide how it looks. A section is a list of parts, each with figures and tables. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "base/names.h"
#include "report/records.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#define ORIGINAL_SYSTEM "original"

struct page {
    struct store store;
    const char *folder;
    struct records results, det, confusion, variations, speakers, population, exclusions;
    struct records overall; /* the results for the group `all` */
    struct records systems; /* one result of each, in order */
    json_t *run;            /* run.json */

    json_t *view;
    const char *section;
    json_t *part;
    struct names files;
    vl_status status; /* the first failure to write one */
};

static inline bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool is_original(const struct record *row)
{
    return same(row->system, ORIGINAL_SYSTEM);
}

/* These take over the value, and return it; NULL once memory has run out. */
json_t *page_set(struct page *page, json_t *object, const char *key, json_t *value);
json_t *page_append(struct page *page, json_t *object, const char *key, json_t *value);

/* Later figures and tables go into a new part of this section. A folded one shows only its heading
 * until it is opened. A part that stays empty is left out. */
void start_part(struct page *page, const char *section, const char *heading, bool folded);

/* These take over a view, show it in the current part, and write it as a file of its own. */
void show_table(struct page *page, const char *name, json_t *table);
void show_plot(struct page *page, const char *name, json_t *plot);

/* ---- Names for people ---- */

/* Such as "lazy-informed" or "fitted back end". */
const char *attack_name(const struct record *row);

/* "sex=f;accent=irish" is "f, irish", or in full "sex: f, accent: irish". */
const char *group_name(struct page *page, const char *group, bool in_full);

/* A rate in a field, as "12.3". */
const char *percent(struct page *page, const char *field);

/* A system's eer_strongest row for a task. */
const struct record *strongest_attack(const struct page *page, const char *system,
                                      const char *task);

/* The model whose results on original speech an attack is shown beside. */
const char *baseline_model(const struct page *page, const struct record *attack);

/* ---- The sections ---- */

void add_summary(struct page *page);
void add_verification(struct page *page, const char *task);
void add_exposure(struct page *page);
void add_accent_identification(struct page *page);
void add_groups(struct page *page);
void add_recognition(struct page *page);
void add_run_record(struct page *page);

#endif
