/* Every task of an audit. Each kind of task has one runner, in audit/tasks, and one view. */
#ifndef RESULTS_TASKS_H
#define RESULTS_TASKS_H

#include "metrics/words.h"
#include "results/metrics.h"

/* A kind of task is set by what it takes from a model. */
enum output_kind { OUTPUT_EMBEDDINGS, OUTPUT_PREDICTIONS, OUTPUT_TRANSCRIPTS, OUTPUT_KINDS };

extern const struct kind_info {
    const char *output;               /* what a model gives for one utterance */
    enum metric metric;               /* the headline; its row says why a task was not computed */
    const char *no_model, *no_output; /* two such reasons */
} kinds[OUTPUT_KINDS];

enum task {
    NO_TASK,
    TASK_SPEAKER,
    TASK_ACCENT,
    TASK_ACCENT_ID,
    TASK_ATTRIBUTE,
    TASK_ASR,
    TASK_EMOTION,
    TASK_PITCH,
    TASK_COUNT
};

extern const struct task_info {
    const char *name, *title; /* in results.csv, and for people */
    enum output_kind kind;    /* OUTPUT_KINDS if it needs no model */
    const char *attribute;    /* the corpus's column that holds the truth; "" if groups name it */

    bool is_utility; /* it measures what should survive, so it has no verdict */

    /* A classification's wording on the page. */
    const char *section, *menu, *article;
} tasks[TASK_COUNT];

/* Recognition has the same figures in either unit. */
extern const struct text_unit_info {
    const char *noun, *title; /* "word" and "Word" */
    enum metric rate, errors, difference, gap;
} text_units[TEXT_UNITS];

/* NO_TASK if none of that kind has that attribute. */
enum task find_task(enum output_kind kind, const char *attribute);

#endif
