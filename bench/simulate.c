/* Checks the intervals and the gap test on simulated audits whose truth is known.
 *
 *     simulate [AUDITS [DIMENSIONS]]
 *
 * A speaker is a random point. Each of their 10 utterances is that point plus noise, whose size
 * differs between speakers with a log deviation of 0.25. All pairs are scored by cosine. The exit
 * code is 1 if a coverage is outside 92-98%, or identical groups are flagged over 6% of the time.
 */
#include "base/parallel.h"
#include "base/random.h"
#include "metrics/gaps.h"
#include "metrics/resample.h"
#include "metrics/statistics.h"

#include <stdio.h>
#include <stdlib.h>

enum { UTTERANCES = 10, MAX_DIMENSIONS = 256, MAX_SPEAKERS = 80, MAX_GROUPS = 8, ATTACKERS = 4 };

static size_t audits = 2000, dimensions = 32;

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

static float normals[1 << 16]; /* evenly spaced quantiles */

static float draw_normal(uint64_t seed, uint64_t index)
{
    return normals[random_below(seed, index, COUNT_OF(normals))];
}

struct voice {
    float values[MAX_DIMENSIONS]; /* of unit length */
};

static void speak(uint64_t speaker, uint64_t utterance, double noise, struct voice *voice)
{
    float size = (float)(noise * exp(0.25 * draw_normal(speaker, MAX_DIMENSIONS))), squares = 0;
    for (size_t d = 0; d < dimensions; d++) {
        voice->values[d] = draw_normal(speaker, d) + size * draw_normal(utterance, d);
        squares += voice->values[d] * voice->values[d];
    }
    for (size_t d = 0; d < dimensions; d++)
        voice->values[d] /= sqrtf(squares);
}

static struct trial compare(const struct voice *a, const struct voice *b, size_t enrol, size_t test)
{
    float sums[8] = {0};
    for (size_t d = 0; d < dimensions; d += 8)
        for (size_t lane = 0; lane < 8; lane++)
            sums[lane] += a->values[d + lane] * b->values[d + lane];
    float score = sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
    return (struct trial){score, 1, (uint32_t)enrol, (uint32_t)test, enrol == test};
}

/* The EER of the whole population, from trials that share no speaker. */
static double true_eer(double noise, size_t pairs)
{
    struct pool pool = {0};
    struct trial *items = allocate(&pool, 2 * pairs, sizeof *items);
    struct voice first, second, stranger;
    speak(0, 1, noise, &stranger);
    for (size_t i = 0; i < pairs; i++) {
        speak(random_bits(1, i), random_bits(2, i), noise, &first);
        speak(random_bits(1, i), random_bits(3, i), noise, &second);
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

struct population {
    double noise, eer;
};

static struct population population_with(double eer)
{
    double low = 0, high = 16;
    for (int i = 0; i < 14; i++)
        *(true_eer((low + high) / 2, 30000) < eer ? &low : &high) = (low + high) / 2;
    return (struct population){low, true_eer(low, 1000000)};
}

/* ---- Audits ---- */

struct experiment {
    struct population first, others; /* of the first group, and of the rest */
    size_t sizes[MAX_GROUPS];
    bool *outcomes; /* [audits] */
};

static struct grouping group_speakers(const struct experiment *experiment, uint32_t *group_of)
{
    struct grouping grouping = {.group_of = group_of};
    for (; grouping.groups < MAX_GROUPS && experiment->sizes[grouping.groups]; grouping.groups++)
        for (size_t i = 0; i < experiment->sizes[grouping.groups]; i++)
            group_of[grouping.speakers++] = (uint32_t)grouping.groups;
    return grouping;
}

/* Every pair within a group. Each attacker hears the same speakers through other noise. */
static struct trials record(struct pool *pool, const struct experiment *experiment,
                            const struct grouping *grouping, size_t audit, size_t attacker)
{
    size_t total = grouping->speakers * UTTERANCES, count = 0;
    struct voice *voices = allocate(pool, total, sizeof *voices);
    struct trial *items = allocate(pool, total * total / 2, sizeof *items);
    for (size_t i = 0; i < total; i++) {
        uint32_t group = grouping->group_of[i / UTTERANCES];
        uint64_t speaker = random_bits(random_bits(4, audit), i / UTTERANCES);
        speak(speaker, random_bits(~speaker, attacker * total + i),
              group == 0 ? experiment->first.noise : experiment->others.noise, &voices[i]);
        for (size_t j = 0; j < i; j++)
            if (grouping->group_of[j / UTTERANCES] == group)
                items[count++] = compare(&voices[i], &voices[j], i / UTTERANCES, j / UTTERANCES);
    }
    return sort_trials(items, count);
}

static bool covers(const struct experiment *experiment, size_t audit, size_t attackers)
{
    struct pool pool = {0};
    uint32_t group_of[MAX_SPEAKERS];
    struct grouping grouping = group_speakers(experiment, group_of);
    struct bootstrap bootstrap;
    struct estimate eers[ATTACKERS];
    check(draw_bootstrap(&pool, grouping.speakers, NULL, DEFAULT_REPLICATES, audit, 1, &bootstrap));
    for (size_t attacker = 0; attacker < attackers; attacker++) {
        struct trials trials = record(&pool, experiment, &grouping, audit, attacker);
        check(estimate_eer(&pool, &bootstrap, &trials, EER_INTERPOLATED, &eers[attacker]));
    }
    struct interval interval = interval_of_pick(eers, attackers, strongest_eer(eers, attackers));
    pool_free(&pool);
    return interval.low <= experiment->first.eer && experiment->first.eer <= interval.high;
}

static void try_interval(void *job, size_t audit, int thread)
{
    (void)thread;
    struct experiment *experiment = job;
    experiment->outcomes[audit] = covers(experiment, audit, 1);
}

static void try_strongest(void *job, size_t audit, int thread)
{
    (void)thread;
    struct experiment *experiment = job;
    experiment->outcomes[audit] = covers(experiment, audit, ATTACKERS);
}

static void try_gap(void *job, size_t audit, int thread)
{
    (void)thread;
    struct experiment *experiment = job;
    struct pool pool = {0};
    uint32_t group_of[MAX_SPEAKERS];
    struct grouping grouping = group_speakers(experiment, group_of);
    struct trials trials = record(&pool, experiment, &grouping, audit, 0);
    struct split split;
    double contributions[MAX_SPEAKERS];
    struct gap gaps[MAX_GROUPS];
    check(split_trials(&pool, &trials, &grouping, BOTH_SPEAKERS, &split));
    check(eer_contributions(&split, contributions));
    check(test_gaps(&grouping, contributions, 1, audit, gaps));
    for (size_t g = 0; g < grouping.groups; g++)
        experiment->outcomes[audit] |= gaps[g].p < SIGNIFICANCE;
    pool_free(&pool);
}

/* Prints and returns the percentage of audits with the outcome. */
static double run(const char *outcome, parallel_task *task, struct experiment experiment)
{
    struct pool pool = {0};
    experiment.outcomes = allocate(&pool, audits, sizeof(bool));
    parallel_for(thread_count(0), audits, task, &experiment);
    double percent = 0;
    for (size_t i = 0; i < audits; i++)
        percent += 100.0 * experiment.outcomes[i] / (double)audits;
    pool_free(&pool);

    printf("%-24s %5.1f%%   true EER %4.1f%%", outcome, percent, 100 * experiment.first.eer);
    if (experiment.sizes[1])
        printf(" and %4.1f%%", 100 * experiment.others.eer);
    for (size_t g = 0; g < MAX_GROUPS && experiment.sizes[g]; g++)
        printf("%s%zu", g ? " + " : "   speakers ", experiment.sizes[g]);
    printf("\n");
    fflush(stdout);
    return percent;
}

int main(int argc, char **argv)
{
    audits = argc > 1 ? strtoul(argv[1], NULL, 10) : audits;
    dimensions = argc > 2 ? strtoul(argv[2], NULL, 10) : dimensions;
    if (audits == 0 || dimensions == 0 || dimensions > MAX_DIMENSIONS || dimensions % 8 != 0) {
        fprintf(stderr, "usage: simulate [AUDITS [DIMENSIONS: a multiple of 8, up to 256]]\n");
        return 2;
    }
    for (size_t i = 0; i < COUNT_OF(normals); i++)
        normals[i] = (float)probit(((double)i + 0.5) / (1 << 16));
    struct population all[] = {population_with(0.03), population_with(0.1), population_with(0.2),
                               population_with(0.4)};
    struct population ten = all[1], twenty = all[2];

    bool sound = true;
    for (size_t n = 10; n <= 40; n *= 2)
        for (size_t i = 0; i < COUNT_OF(all); i++) {
            double covered = run("interval covers", try_interval,
                                 (struct experiment){.first = all[i], .sizes = {n}});
            sound &= covered >= 92 && covered <= 98;
        }

    struct experiment identical[] = {{ten, ten, {5, 5}, NULL},
                                     {ten, ten, {10, 10}, NULL},
                                     {ten, ten, {20, 20}, NULL},
                                     {ten, ten, {10, 30}, NULL},
                                     {ten, ten, {10, 10, 10, 10}, NULL}};
    for (size_t i = 0; i < COUNT_OF(identical); i++)
        sound &= run("identical groups flagged", try_gap, identical[i]) <= 6;
    for (size_t n = 10; n <= 40; n *= 2)
        run("gap found", try_gap, (struct experiment){ten, twenty, {n, n}, NULL});
    sound &= run("strongest of 4 covers", try_strongest,
                 (struct experiment){.first = twenty, .sizes = {10}}) >= 92;
    return !sound;
}
