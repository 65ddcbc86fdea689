/* The page in the making. Code here decides what is shown, as a tree of JSON values; the templates
 * decide how it looks. A section is a list of parts, each with figures and tables. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "base/names.h"
#include "report/ranking.h"
#include "report/wording.h"
#include "results/verdict.h"

struct page {
    struct store *store;
    const char *folder;
    const struct figures *sheets; /* [SHEET_COUNT] */
    struct figures overall;       /* the results for the group `all` */
    struct figures systems;       /* one result of each, in order */
    json_t *run;                  /* run.json */
    const struct group **wholes;  /* its groupings */
    size_t whole_count;
    struct ranking ranking;
    bool is_brief; /* with many systems, the detail is of each one's strongest attacker */

    json_t *view;
    const char *section;
    json_t *part;
    bool is_hidden; /* the part's files are written, but the page leaves it out */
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

/* A folded part that a brief page leaves out. */
void start_extra_part(struct page *page, const char *heading);

/* What a brief page keeps: the rows of each system's strongest attacker; the differences from the
 * original speech and from the chosen system. Any other page keeps them all. */
struct figures abridged(struct page *page, struct figures rows);
struct figures chief_differences(struct page *page, struct figures rows);

/* These take over a view, show it in the current part, and write it as a file of its own. */
void show_table(struct page *page, const char *name, json_t *table);
void show_plot(struct page *page, const char *name, json_t *plot);

/* ---- Names for people ---- */

/* A figure for a sentence; null if it has no value. */
json_t *rate_view(struct page *page, const struct figure *row);

/* Gives a view a verdict's `name` and `key`, and all three keys as flags: one that it lacked would
 * be looked up in the view around it. Returns the view. */
json_t *with_verdict(struct page *page, json_t *view, const struct figure *row);

/* Any value of run.json, as text. */
const char *text_at(struct page *page, const json_t *object, const char *key);

/* A system's eer_strongest row for a task. */
const struct figure *strongest_attack(const struct page *page, const char *system, enum task task);

/* The model whose results on original speech an attack is shown beside. */
const char *baseline_model(const struct page *page, const struct figure *attack);

/* ---- The sections ---- */

void add_opening(struct page *page);
void add_officer_summary(struct page *page);
void add_systems(struct page *page);
void add_ladder(struct page *page, const char *system);
void add_layers(struct page *page);
void add_verification(struct page *page, enum task task);
void add_exposure(struct page *page);
void add_classification(struct page *page, enum task task);
void add_inference(struct page *page);
void add_inference_verdicts(struct page *page, json_t *view, const char *system);
void add_groups(struct page *page);
void add_recognition(struct page *page);
void add_emotion(struct page *page);
void add_pitch(struct page *page);
void add_run_record(struct page *page);

#endif
