/* Which system to choose, and whether it is good enough. The terminal, the page and the officer's
 * summary all show this one answer. docs/report.md gives its rules. */
#ifndef REPORT_RANKING_H
#define REPORT_RANKING_H

#include "results/results.h"

/* A figure that a system lacks is &no_figure. */
struct standing {
    const char *system;
    const struct figure *verdict; /* on speakers, with the strongest attacker's EER */
    const struct figure *cost;    /* its word or character error rate */
    const struct figure *group;   /* the EER of a group that is shown to be less protected */
    const char *leaks;            /* the other things that are recognised, such as "sex, accent" */
    const char *unsure;           /* and those whose verdict is inconclusive */
    const char *groups;           /* those groups whose speakers are recognised */
    const char *untried;          /* attacks that some other system had to face */
    size_t rank;                  /* from 1, shared in a tie; 0 if its figure cannot be trusted */
    size_t rules, rules_met;
    bool is_efficient; /* no ranked system beats it on both privacy and cost */
    bool has_privacy_rule, is_retrained_for, has_audio, is_probed;
};

struct ranking {
    struct standing original, *systems; /* the anonymised ones, best first */
    size_t count;
    const struct standing *choice; /* NULL if none is ranked */
    bool is_good_enough;
    const char *answer, *reasons; /* one sentence or two; and those that support it */
};

/* `run` is run.json. A lack of memory shows in the results' store. */
struct ranking rank_systems(struct results *results, const json_t *run);

/* An EER as privacy, from 0 to 0.5: one of 80% protects as little as one of 20%. */
static inline double folded(double eer)
{
    return eer > 0.5 ? 1 - eer : eer;
}

#endif
