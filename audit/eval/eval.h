/* The score metrics of any system's score list. docs/metrics.md names each field of the result. */
#ifndef AUDIT_EVAL_EVAL_H
#define AUDIT_EVAL_EVAL_H

#include "audit/trials/trials.h"
#include "corpus/read/speakers.h"
#include "metrics/calibration.h"
#include "metrics/fairness.h"
#include "results/group.h"

#include <jansson.h>

enum { EVAL_FORMAT = 1, MAX_EVAL_ATTRIBUTES = 8 };

struct eval_settings {
    const char *scores;
    const char *trials, *speakers, *utt2spk, *det; /* paths; each may be NULL */
    const char *const *by;                         /* at most MAX_EVAL_ATTRIBUTES */
    size_t by_count;
    enum eer_variant variant;
    enum ties ties;
    struct bias_settings bias;
    size_t replicates;
    uint64_t seed;
    int threads;
};

/* Fills an empty object. A list with one class of trial gives its counts and nulls. */
vl_status evaluate(const struct eval_settings *settings, json_t *result);

/* Who is behind the ids of a list. */
struct roster {
    struct speaker_table table;
    struct labels speaker; /* of the list's ids */
    size_t unlisted;       /* enrolled speakers whom the table lacks */
};

/* Also changes both sides of each trial from an id to its speaker. */
vl_status roster_read(struct pool *pool, const struct eval_settings *settings,
                      struct trial_list *list, struct roster *roster);

/* As divide_speakers, by columns of the table. */
vl_status roster_divide(struct pool *pool, const struct roster *roster, const char *const *by,
                        size_t count, struct division **divisions, size_t *division_count);

#endif
