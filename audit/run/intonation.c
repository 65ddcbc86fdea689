/* Comparing a system's pitch with the original's while both tracks are at hand, so that only a few
 * numbers are kept for each utterance. */
#include "audit/run/audit.h"

#include "base/parallel.h"

#include <stdatomic.h>

struct comparing {
    const struct pitch *originals, *copies;
    struct intonation *intonations;
    atomic_bool failed;
};

static void compare_one(void *job, size_t row, int thread)
{
    (void)thread;
    struct comparing *comparing = job;
    const struct pitch *original = &comparing->originals[row], *copy = &comparing->copies[row];
    if (compare_intonation(original->hertz, original->frames, copy->hertz, copy->frames,
                           LOWEST_PITCH, &comparing->intonations[row]) != VL_OK)
        comparing->failed = true;
}

bool needs_pitch(const struct audit *audit, size_t system, enum part part)
{
    const struct settings *settings = audit->dossier.settings;
    if (settings->no_pitch || part != PART_TEST || !audit->folder ||
        audit->dossier.running->shard.count > 0)
        return false;
    for (size_t s = 1; s < settings->system_count; s++)
        if ((system == ORIGINAL || system == s) && settings->systems[s].corpora[PART_TEST])
            return true;
    return false;
}

vl_status compare_pitch(struct audit *audit, size_t system, const struct pitch *originals,
                        const struct pitch *copies)
{
    size_t count = audit->dossier.corpora[system][PART_TEST].count;
    struct comparing comparing = {originals, copies,
                                  POOL_NEW(&audit->pool, struct intonation, count), false};
    if (!comparing.intonations)
        return FAIL_MEMORY();
    parallel_for(audit->dossier.running->threads, count, compare_one, &comparing);
    audit->dossier.intonations[system] = comparing.intonations;
    return comparing.failed ? FAIL_MEMORY() : VL_OK;
}
