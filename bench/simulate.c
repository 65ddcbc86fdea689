/* Checks the intervals, the verdicts and the gap test on simulated audits whose truth is known.
 *
 *     simulate [AUDITS [intervals|gaps|verdicts]]
 *
 * The exit code is 1 if a figure is outside the bounds that each part states. */
#include "base/parallel.h"
#include "metrics/gaps.h"
#include "results/verdict.h"
#include "tests/unit/simulated.h"

#include <string.h>

enum { UTTERANCES = 10, CALIBRATION_PAIRS = 30000 };

enum outcome { COVERED, RECOGNISED, NOT_RECOGNISED, FLAGGED, OUTCOMES };

struct batch {
    struct experiment experiment;
    bool (*outcomes)[OUTCOMES]; /* [audits] */
};

static void try_headline(void *job, size_t audit, int thread)
{
    (void)thread;
    struct batch *batch = job;
    struct interval found = simulate_headline(&batch->experiment, audit);
    double truth = batch->experiment.first.eer;
    if (batch->experiment.attackers > 1 && found.low + found.high > 1)
        found = mirror_interval(found); /* an attacker can turn the decision round */
    bool *outcomes = batch->outcomes[audit];
    outcomes[COVERED] = found.low <= truth && truth <= found.high;
    outcomes[RECOGNISED] = verdict_of_eer(found.low, found.high) == VERDICT_RECOGNISED;
    outcomes[NOT_RECOGNISED] = verdict_of_eer(found.low, found.high) == VERDICT_NOT_RECOGNISED;
}

static void try_gap(void *job, size_t audit, int thread)
{
    (void)thread;
    struct batch *batch = job;
    const struct experiment *experiment = &batch->experiment;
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
        batch->outcomes[audit][FLAGGED] |= gaps[g].p < SIGNIFICANCE;
    pool_free(&pool);
}

struct shares {
    double of[OUTCOMES]; /* per cent of the audits */
};

/* Starts a line of output with the experiment. */
static struct shares run(size_t audits, parallel_task *task, struct experiment experiment)
{
    struct pool pool = {0};
    experiment.utterances = experiment.utterances ? experiment.utterances : UTTERANCES;
    experiment.attackers = experiment.attackers ? experiment.attackers : 1;
    experiment.replicates = DEFAULT_REPLICATES;
    struct batch batch = {experiment, allocate(&pool, audits, sizeof *batch.outcomes)};
    parallel_for(thread_count(0), audits, task, &batch);
    struct shares shares = {0};
    for (size_t i = 0; i < audits; i++)
        for (enum outcome outcome = 0; outcome < OUTCOMES; outcome++)
            shares.of[outcome] += 100.0 * batch.outcomes[i][outcome] / (double)audits;
    pool_free(&pool);

    printf("true EER %4.1f%%", 100 * experiment.first.eer);
    if (experiment.sizes[1])
        printf(" and %4.1f%%", 100 * experiment.others.eer);
    for (size_t g = 0; g < MAX_GROUPS && experiment.sizes[g]; g++)
        printf("%s%3zu", g ? " +" : "   speakers ", experiment.sizes[g]);
    if (experiment.attackers > 1)
        printf(", %3.0f%% exposed   attackers %2zu, %2zu blind", 100 * experiment.first.exposed,
               experiment.attackers, experiment.blind);
    return shares;
}

static struct population everyone_at(double eer)
{
    return population_with(eer, 1, CALIBRATION_PAIRS);
}

static double coverage(size_t audits, struct experiment experiment)
{
    double covered = run(audits, try_headline, experiment).of[COVERED];
    printf("   covered %5.1f%%\n", covered);
    return covered;
}

/* Each covers at least 92% of the time. One attacker's covers at most 98%, unless so few errors are
 * expected that it is the bound for none. */
static bool check_intervals(size_t audits)
{
    struct population all[] = {everyone_at(0.03), everyone_at(0.1), everyone_at(0.2),
                               everyone_at(0.4)};
    bool sound = true;
    for (size_t n = 5; n <= 40; n *= 2)
        for (size_t i = 0; i < COUNT_OF(all); i++) {
            double covered = coverage(audits, (struct experiment){.first = all[i], .sizes = {n}});
            sound &= covered >= 92 && (covered <= 98 || n < FEW_SPEAKERS || all[i].eer * n < 0.75);
        }
    for (size_t n = 10; n <= 20; n *= 2)
        for (size_t blind = 0; blind <= 3; blind += 3)
            sound &=
                coverage(audits,
                         (struct experiment){
                             .first = all[2], .sizes = {n}, .attackers = 4, .blind = blind}) >= 92;
    return sound;
}

static double flagged(size_t audits, struct experiment experiment)
{
    double share = run(audits, try_gap, experiment).of[FLAGGED];
    printf("   flagged %5.1f%%\n", share);
    return share;
}

/* Identical groups are flagged at most 6% of the time. That is near their 5%, so it takes twice
 * the audits. */
static bool check_gaps(size_t audits)
{
    static const size_t SIZES[][MAX_GROUPS] = {
        {5, 5}, {10, 10}, {20, 20}, {10, 30}, {10, 10, 10, 10}};
    audits *= 2;
    struct experiment identical = {.first = everyone_at(0.1)};
    identical.others = identical.first;
    bool sound = true;
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        memcpy(identical.sizes, SIZES[i], sizeof identical.sizes);
        sound &= flagged(audits, identical) <= 6;
    }
    struct population twenty = everyone_at(0.2);
    for (size_t n = 10; n <= 40; n *= 2)
        flagged(audits, (struct experiment){identical.first, twenty, .sizes = {n, n}});
    return sound;
}

/* A large corpus gets fewer utterances of each speaker and fewer audits, to keep the time down. */
static struct shares tally_verdicts(size_t audits, struct population population, size_t speakers,
                                    size_t tried, size_t blind)
{
    bool large = speakers > 20;
    struct shares shares = run(large ? audits / 4 + 1 : audits, try_headline,
                               (struct experiment){.first = population,
                                                   .sizes = {speakers},
                                                   .utterances = large ? 4 : UTTERANCES,
                                                   .attackers = tried,
                                                   .blind = blind});
    printf("   recognised %5.1f%%   not recognised %5.1f%%\n", shares.of[RECOGNISED],
           shares.of[NOT_RECOGNISED]);
    return shares;
}

/* At a true 35%, at most 1% of audits say "not recognised". The hardest case has one attacker who
 * hears anything, and half the speakers fully hidden. At a true 50%, at most 7% say "recognised",
 * and with 100 speakers at least 90% say "not recognised". */
static bool check_verdicts(size_t audits)
{
    static const size_t SPEAKERS[] = {4, 5, 7, 10, 14, 20, 40, 100};
    struct population leaky[] = {everyone_at(0.35), population_with(0.35, 0.5, CALIBRATION_PAIRS)};
    bool sound = true;
    for (const size_t *n = SPEAKERS; n < SPEAKERS + COUNT_OF(SPEAKERS); n++) {
        for (size_t i = 0; i < COUNT_OF(leaky); i++)
            sound &= tally_verdicts(audits, leaky[i], *n, 3, 2).of[NOT_RECOGNISED] <= 1;
        for (size_t tried = 3; tried <= MAX_ATTACKERS; tried *= 4) {
            struct shares shares = tally_verdicts(audits, HIDDEN, *n, tried, 0);
            sound &= shares.of[RECOGNISED] <= 7 && (*n < 100 || shares.of[NOT_RECOGNISED] >= 90);
        }
    }
    return sound;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*check)(size_t audits);
    } parts[] = {
        {"intervals", check_intervals}, {"gaps", check_gaps}, {"verdicts", check_verdicts}};
    size_t audits = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000, ran = 0;
    bool sound = true;
    setlinebuf(stdout);
    start_simulating();
    for (size_t i = 0; audits > 0 && i < COUNT_OF(parts); i++)
        if (argc <= 2 || strcmp(argv[2], parts[i].name) == 0) {
            sound &= parts[i].check(audits);
            ran++;
        }
    if (ran == 0)
        fprintf(stderr, "usage: simulate [AUDITS [intervals|gaps|verdicts]]\n");
    return ran == 0 ? 2 : !sound;
}
