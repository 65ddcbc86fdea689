/* Whether intonation survives: the mean, over utterances, of the correlation of each system's pitch
 * with the original's. It needs no model and no labels. */
#include "audit/tasks/tasks.h"

#include "audit/tasks/sets.h"
#include "metrics/statistics.h"

enum { MOST_NAMED = 3 }; /* in a warning; pitch.csv has them all */

static const char *const remarks[] = {
    [INTONATION_COMPARED] = "",
    [INTONATION_UNVOICED] = "left out: the original has too little voiced speech",
    [INTONATION_MONOTONE] = "left out: the original's pitch does not move",
    [INTONATION_DEVOICED] = "counts as 0: too little of the voiced speech is still voiced",
    [INTONATION_FLATTENED] = "counts as 0: the pitch no longer moves"};

/* One system against the original. */
struct comparison {
    const struct dossier *dossier;
    struct results *results;
    struct figure subject;
    const struct intonation *by_row;
};

static const struct intonation *intonation_of(const struct comparison *comparison, size_t utterance)
{
    return &comparison->by_row[comparison->dossier->cohort.rows[utterance]];
}

static bool is_left_out(const struct intonation *intonation)
{
    return isnan(intonation->voiced);
}

static bool is_lost(const struct intonation *intonation)
{
    return intonation->outcome != INTONATION_COMPARED && !is_left_out(intonation);
}

/* `values` is [cohort.count], and NaN for an utterance that does not count. */
static vl_status add_mean(const struct comparison *comparison, const double *values,
                          struct figure subject, enum metric metric)
{
    const struct cohort *cohort = &comparison->dossier->cohort;
    struct pool *pool = &comparison->results->store.pool;
    double *sums = POOL_NEW(pool, double, cohort->speaker.count),
           *counts = POOL_NEW(pool, double, cohort->speaker.count);
    if (!sums || !counts)
        return FAIL_MEMORY();
    for (size_t i = 0; i < cohort->count; i++) {
        sums[cohort->speaker.of[i]] += isnan(values[i]) ? 0 : values[i];
        counts[cohort->speaker.of[i]] += !isnan(values[i]);
    }
    struct estimate mean;
    TRY(estimate_ratio(pool, &comparison->dossier->bootstrap, sums, counts, RANGE_CHANGE, &mean));
    if (mean.cases == 0) {
        add_missing(comparison->results, subject, metric,
                    "no original has enough voiced speech with a moving pitch");
        return VL_OK;
    }
    mean.least_error = deviation_of(values, cohort->count) / sqrt((double)mean.cases);
    add_estimate(comparison->results, basis_of(subject, mean.speakers, mean.cases), metric, &mean);
    return VL_OK;
}

/* Of the chosen utterances. `values` is room for [cohort.count]. */
static vl_status add_figures(const struct comparison *comparison, const bool *chosen,
                             const struct group *group, enum metric metric, double *values)
{
    const size_t count = comparison->dossier->cohort.count;
    struct figure subject = comparison->subject;
    subject.group = group;
    double left_out = 0, lost = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = chosen[i] ? intonation_of(comparison, i)->voiced : NAN;
        left_out += chosen[i] && is_left_out(intonation_of(comparison, i));
        lost += chosen[i] && is_lost(intonation_of(comparison, i));
    }
    TRY(add_mean(comparison, values, subject, metric));
    for (size_t i = 0; i < count; i++)
        values[i] = chosen[i] ? intonation_of(comparison, i)->all_frames : NAN;
    TRY(add_mean(comparison, values, subject, METRIC_PITCH_ALL_FRAMES));

    struct figure tally = basis_of(subject, 0, 0);
    tally.status = STATUS_OK; /* a count is exact, however few the speakers */
    add_value(comparison->results, tally, METRIC_PITCH_LOST, lost);
    add_value(comparison->results, tally, METRIC_PITCH_LEFT_OUT, left_out);
    return VL_OK;
}

/* Of everyone, of each group, and of each of the challenge's sets. */
static vl_status add_all_figures(const struct comparison *comparison)
{
    const struct dossier *dossier = comparison->dossier;
    const struct cohort *cohort = &dossier->cohort;
    struct pool *pool = &comparison->results->store.pool;
    bool *chosen = POOL_NEW(pool, bool, cohort->count);
    double *values = POOL_NEW(pool, double, cohort->count);
    if (!chosen || !values)
        return FAIL_MEMORY();
    for (size_t i = 0; i < cohort->count; i++)
        chosen[i] = true;
    TRY(add_figures(comparison, chosen, &everyone, METRIC_PITCH, values));
    for (size_t d = 0; d < dossier->division_count; d++) {
        const struct division *division = &dossier->divisions[d];
        for (size_t g = 0; g < division->labels.count; g++) {
            for (size_t i = 0; i < cohort->count; i++)
                chosen[i] = division->labels.of[cohort->speaker.of[i]] == g;
            TRY(add_figures(comparison, chosen, division->groups[g], METRIC_PITCH, values));
        }
    }
    for (size_t i = 0; i < dossier->challenge.set_count; i++) {
        const struct challenge_set *set = &dossier->challenge.sets[i];
        TRY(choose_set(pool, dossier, set, &chosen));
        TRY(add_figures(comparison, chosen, set->group, METRIC_SET_PITCH, values));
    }
    return VL_OK;
}

static void add_utterances(const struct comparison *comparison)
{
    const struct cohort *cohort = &comparison->dossier->cohort;
    for (size_t i = 0; i < cohort->count; i++) {
        const struct intonation *found = intonation_of(comparison, i);
        add_row(comparison->results, SHEET_PITCH,
                (struct figure){.system = comparison->subject.system,
                                .item = cohort->id.names[i],
                                .value = found->voiced,
                                .all_frames = found->all_frames,
                                .count = is_left_out(found) ? NAN : (double)found->frames,
                                .reason = remarks[found->outcome]});
    }
}

/* How many utterances pass the test; `names` lists the first few. */
static size_t find_utterances(const struct comparison *comparison,
                              bool test(const struct intonation *), const char **names)
{
    const struct cohort *cohort = &comparison->dossier->cohort;
    size_t count = 0;
    *names = "";
    for (size_t i = 0; i < cohort->count; i++)
        if (test(intonation_of(comparison, i)) && count++ < MOST_NAMED)
            *names = say(&comparison->results->store, "%s%s%s", *names, count > 1 ? ", " : "",
                         cohort->id.names[i]);
    return count;
}

static void warn_of_utterances(const struct comparison *comparison)
{
    const size_t total = comparison->dossier->cohort.count;
    const char *names;
    size_t left_out = find_utterances(comparison, is_left_out, &names);
    if (left_out == total)
        add_not_tested(comparison->results,
                       "Pitch correlation: no original has enough voiced speech with a moving "
                       "pitch.");
    else if (left_out > 0)
        add_warning(comparison->results,
                    "The pitch correlation leaves out %zu of %zu utterances, such as %s: the "
                    "original has too little voiced speech, or a flat pitch. pitch.csv names all.",
                    left_out, total, names);
    size_t lost = find_utterances(comparison, is_lost, &names);
    if (lost > 0)
        add_warning(comparison->results,
                    "The pitch correlation of %s is 0 for %zu of %zu utterances, such as %s: too "
                    "little is still voiced, or the pitch is flat. pitch.csv names all.",
                    comparison->subject.system, lost, total - left_out, names);
}

vl_status run_pitch(const struct dossier *dossier, enum task task, struct findings *findings)
{
    if (dossier->settings->no_pitch)
        add_not_tested(&findings->results, "Pitch correlation: --no-pitch was given.");
    for (size_t s = 1; s < dossier->settings->system_count; s++) {
        const struct comparison comparison = {
            dossier,
            &findings->results,
            {dossier->settings->systems[s].name, .model = "", .task = task},
            dossier->intonations[s]};
        if (!comparison.by_row)
            continue;
        TRY(add_all_figures(&comparison));
        add_utterances(&comparison);
        warn_of_utterances(&comparison);
    }
    return VL_OK;
}
