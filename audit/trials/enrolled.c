/* The balanced benchmark: it enrols a speaker with some utterances, and tests with the others. */
#include "audit/trials/design.h"

#include "base/random.h"
#include "metrics/bootstrap.h"
#include "metrics/statistics.h"

#include <string.h>

enum { BENCHMARK_TRIALS = 5 }; /* as in the bias paper */

bool may_meet(const struct cohort *cohort, const struct trial_rules *rules,
              const struct enrolment *enrolment, size_t test)
{
    for (size_t i = 0; i < enrolment->count; i++)
        if (kept_apart(cohort, rules, enrolment->utterances[i], test))
            return false;
    return true;
}

static bool has_enough(const struct cohort *cohort, size_t speaker, size_t trials)
{
    return size_of(&cohort->speaker, speaker) >= 2 * trials;
}

/* Counts a cell's speakers who have enough utterances, and lists them unless `list` is NULL. */
static size_t eligible_in(const struct cohort *cohort, const struct labels *cells, size_t cell,
                          size_t trials, uint32_t *list)
{
    size_t count = 0;
    for (size_t i = 0; i < size_of(cells, cell); i++) {
        uint32_t speaker = members_of(cells, cell)[i];
        if (!has_enough(cohort, speaker, trials))
            continue;
        if (list)
            list[count] = speaker;
        count++;
    }
    return count;
}

/* The size of the smallest cell that has at least `least` eligible speakers; 0 if none has. */
static size_t smallest_cell(const struct cohort *cohort, const struct labels *cells, size_t trials,
                            size_t least)
{
    size_t smallest = 0;
    for (size_t cell = 0; cell < cells->count; cell++) {
        size_t count = eligible_in(cohort, cells, cell, trials, NULL);
        if (count >= least && (smallest == 0 || count < smallest))
            smallest = count;
    }
    return smallest;
}

struct benchmark_size size_benchmark(const struct cohort *cohort, const struct labels *cells,
                                     size_t speakers)
{
    size_t trials = BENCHMARK_TRIALS; /* as many as half of the speakers can give */
    for (; trials > 1; trials--) {
        size_t able = 0;
        for (size_t speaker = 0; speaker < cohort->speaker.count; speaker++)
            able += has_enough(cohort, speaker, trials);
        if (2 * able >= cohort->speaker.count)
            break;
    }
    if (speakers)
        return (struct benchmark_size){
            smallest_cell(cohort, cells, trials, speakers) ? speakers : 0, trials};
    /* A cell too small for a verdict does not get to shrink the others. */
    speakers = smallest_cell(cohort, cells, trials, VERDICT_SPEAKERS);
    return (struct benchmark_size){speakers ? speakers : smallest_cell(cohort, cells, trials, 2),
                                   trials};
}

/* The trials among the newest size.speakers enrolments. Each one's tests follow its utterances.
 * Impostors rotate, so that every test serves once as a target and once as a non-target. */
static void add_cell_trials(const struct cohort *cohort, const struct trial_rules *rules,
                            struct benchmark_size size, struct design *design)
{
    size_t first = design->enrolment_count - size.speakers;
    for (size_t i = 0; i < size.speakers; i++) {
        for (size_t k = 0; k < 2 * size.trials; k++) {
            bool target = k < size.trials;
            size_t turn = target ? k : k - size.trials;
            size_t other = target ? i : (i + 1 + turn % (size.speakers - 1)) % size.speakers;
            uint32_t test = design->enrolments[first + other].utterances[size.trials + turn];
            if (may_meet(cohort, rules, &design->enrolments[first + i], test))
                design_add(design, (struct pair){first + i, test, 1, target});
        }
    }
}

vl_status design_benchmark(struct pool *pool, const struct cohort *cohort,
                           const struct labels *cells, const struct trial_rules *rules,
                           struct benchmark_size size, uint64_t seed, struct design *design)
{
    const struct labels *speaker = &cohort->speaker;
    *design = (struct design){.enrolments = POOL_NEW(pool, struct enrolment, speaker->count),
                              .pairs = POOL_NEW(pool, struct pair, cohort->count),
                              .names_speakers = true};
    uint32_t *chosen = POOL_NEW(pool, uint32_t, speaker->count);
    uint32_t *shuffled = POOL_NEW(pool, uint32_t, cohort->count);
    if (!design->enrolments || !design->pairs || !chosen || !shuffled)
        return FAIL_MEMORY();
    memcpy(shuffled, speaker->members, cohort->count * sizeof *shuffled);

    for (size_t cell = 0; size.speakers >= 2 && cell < cells->count; cell++) {
        size_t eligible = eligible_in(cohort, cells, cell, size.trials, chosen);
        if (eligible < size.speakers)
            continue;
        shuffle(chosen, eligible, random_bits(seed, speaker->count + cell));
        for (size_t i = 0; i < size.speakers; i++) {
            uint32_t *utterances = shuffled + speaker->starts[chosen[i]];
            shuffle(utterances, size_of(speaker, chosen[i]), random_bits(seed, chosen[i]));
            design->enrolments[design->enrolment_count++] =
                (struct enrolment){utterances, size.trials, chosen[i]};
        }
        add_cell_trials(cohort, rules, size, design);
    }
    return VL_OK;
}
