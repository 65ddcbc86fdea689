/* Simulated audits whose truth is known, for the tests and for bench/simulate.c.
 *
 * A speaker is a random point. Each of their utterances is that point plus noise, whose size
 * differs between speakers with a log deviation of 0.25. All pairs are scored by cosine. */
#ifndef TESTS_UNIT_SIMULATED_H
#define TESTS_UNIT_SIMULATED_H

#include "base/random.h"
#include "metrics/resample.h"
#include "metrics/statistics.h"

#include <stdio.h>
#include <stdlib.h>

enum { DIMENSIONS = 32, MAX_SPEAKERS = 100, MAX_GROUPS = 8, MAX_ATTACKERS = 12 };

static void check(vl_status status)
{
    if (status != VL_OK) {
        fprintf(stderr, "simulate: %s\n", vl_last_error());
        exit(1);
    }
}

static void *allocate(struct pool *pool, size_t count, size_t size)
{
    void *items = pool_alloc(pool, count, size);
    check(items ? VL_OK : VL_ERROR_MEMORY);
    return items;
}

/* ---- Speakers ---- */

static float normals[1 << 14]; /* evenly spaced quantiles */

static void start_simulating(void)
{
    for (size_t i = 0; i < COUNT_OF(normals) / 2; i++) {
        normals[i] = (float)probit(((double)i + 0.5) / (1 << 14));
        normals[COUNT_OF(normals) - 1 - i] = -normals[i];
    }
}

static float draw_normal(uint64_t seed, uint64_t index)
{
    return normals[random_below(seed, index, COUNT_OF(normals))];
}

struct population {
    double exposed; /* the share of speakers of whom anything is left; the rest are noise alone */
    double noise, eer;
};

static const struct population HIDDEN = {.exposed = 0, .noise = 1, .eer = 0.5};

struct voice {
    float values[DIMENSIONS]; /* of unit length */
};

/* Attackers hear an utterance through noise that is partly the same, as models that differ only in
 * their back end do, or different models, or different scenarios. */
static struct voice speak(struct population population, uint64_t speaker, uint64_t utterance,
                          size_t attacker)
{
    static const float SHARED[] = {1, 0.9F, 0.6F, 0.3F}; /* of the noise's variance */
    float share = attacker ? SHARED[1 + attacker % 3] : SHARED[0];
    float size = (float)(population.noise * exp(0.25 * draw_normal(speaker, DIMENSIONS)));
    float common = size * sqrtf(share), own = size * sqrtf(1 - share), squares = 0;
    bool exposed = random_unit(speaker, DIMENSIONS + 1) < population.exposed;
    struct voice voice;
    for (size_t d = 0; d < DIMENSIONS; d++) {
        voice.values[d] = (exposed ? draw_normal(speaker, d) : 0) +
                          common * draw_normal(utterance, d) +
                          own * draw_normal(utterance, attacker * DIMENSIONS + d);
        squares += voice.values[d] * voice.values[d];
    }
    for (size_t d = 0; d < DIMENSIONS; d++)
        voice.values[d] /= sqrtf(squares);
    return voice;
}

static struct trial compare(const struct voice *a, const struct voice *b, size_t enrol, size_t test)
{
    float sums[8] = {0};
    for (size_t d = 0; d < DIMENSIONS; d += 8)
        for (size_t lane = 0; lane < 8; lane++)
            sums[lane] += a->values[d + lane] * b->values[d + lane];
    float score = sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
    return (struct trial){score, 1, (uint32_t)enrol, (uint32_t)test, enrol == test};
}

/* The EER of the whole population, from trials that share no speaker. */
static double true_eer(struct population population, size_t pairs)
{
    struct pool pool = {0};
    struct trial *items = allocate(&pool, 2 * pairs, sizeof *items);
    struct voice stranger = speak(population, 0, 1, 0);
    for (size_t i = 0; i < pairs; i++) {
        struct voice first = speak(population, random_bits(1, i), random_bits(2, i), 0);
        struct voice second = speak(population, random_bits(1, i), random_bits(3, i), 0);
        items[2 * i] = compare(&first, &second, 0, 0);
        items[2 * i + 1] = compare(&first, &stranger, 0, 1);
        stranger = second;
    }
    struct trials trials = sort_trials(items, 2 * pairs);
    double eer;
    check(equal_error_rate(&trials, EER_INTERPOLATED, &eer));
    pool_free(&pool);
    return eer;
}

/* The noise is chosen with `pairs` trials of each class, and the EER then found with 30 times as
 * many. */
static struct population population_with(double eer, double exposed, size_t pairs)
{
    struct population population = {.exposed = exposed};
    double low = 0, high = 16;
    for (int i = 0; i < 14; i++) {
        population.noise = (low + high) / 2;
        *(true_eer(population, pairs) < eer ? &low : &high) = population.noise;
    }
    population.eer = true_eer(population, 30 * pairs);
    return population;
}

/* ---- Audits ---- */

struct experiment {
    struct population first, others; /* of the first group, and of the rest */
    size_t sizes[MAX_GROUPS];        /* the speakers in each group */
    size_t utterances;               /* of each speaker */
    size_t attackers, blind;         /* the last `blind` of them hear nothing of any speaker */
    size_t replicates;
};

static struct grouping group_speakers(const struct experiment *experiment, uint32_t *group_of)
{
    struct grouping grouping = {.group_of = group_of};
    for (; grouping.groups < MAX_GROUPS && experiment->sizes[grouping.groups]; grouping.groups++)
        for (size_t i = 0; i < experiment->sizes[grouping.groups]; i++)
            group_of[grouping.speakers++] = (uint32_t)grouping.groups;
    return grouping;
}

/* Every pair within a group. */
static struct trials record(struct pool *pool, const struct experiment *experiment,
                            const struct grouping *grouping, size_t audit, size_t attacker)
{
    size_t each = experiment->utterances, total = grouping->speakers * each, count = 0;
    struct voice *voices = allocate(pool, total, sizeof *voices);
    struct trial *items = allocate(pool, total * total / 2, sizeof *items);
    for (size_t i = 0; i < total; i++) {
        uint32_t group = grouping->group_of[i / each];
        uint64_t speaker = random_bits(random_bits(4, audit), i / each);
        struct population population = attacker + experiment->blind >= experiment->attackers
                                           ? HIDDEN
                                       : group == 0 ? experiment->first
                                                    : experiment->others;
        voices[i] = speak(population, speaker, random_bits(~speaker, i), attacker);
        for (uint32_t other = 0, j = 0; j < i; other++, j = other * each)
            for (; grouping->group_of[other] == group && j < i && j < (other + 1) * each; j++)
                items[count++] = compare(&voices[i], &voices[j], i / each, other);
    }
    return sort_trials(items, count);
}

/* The interval of one audit's strongest attacker, or with one attacker the plain interval. */
static struct interval simulate_headline(const struct experiment *experiment, size_t audit)
{
    struct pool pool = {0};
    uint32_t group_of[MAX_SPEAKERS];
    struct grouping grouping = group_speakers(experiment, group_of);
    struct bootstrap bootstrap;
    struct estimate eers[MAX_ATTACKERS];
    size_t count = experiment->attackers;
    check(draw_bootstrap(&pool, grouping.speakers, NULL, experiment->replicates, audit, 1,
                         &bootstrap));
    for (size_t attacker = 0; attacker < count; attacker++) {
        struct pool scratch = {0};
        struct trials trials = record(&scratch, experiment, &grouping, audit, attacker);
        check(estimate_eer(&pool, &bootstrap, &trials, EER_INTERPOLATED, &eers[attacker]));
        pool_free(&scratch);
    }
    struct interval interval =
        count > 1 ? interval_of_pick(eers, count, strongest_eer(eers, count)) : interval_of(eers);
    pool_free(&pool);
    return interval;
}

#endif
