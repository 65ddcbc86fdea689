/* What anonymisation costs: each recogniser's error rate on each system, in words and, for
 * scripts without spaces, in characters. */
#include "audit/tasks/tasks.h"

#include "audit/tasks/references.h"
#include "audit/tasks/sets.h"
#include "metrics/gaps.h"

/* The error rate of all speakers, or of one group. */
struct rate {
    struct figure basis;
    struct estimate estimate;
};

/* One recogniser on one system. */
struct error_counts {
    size_t system, model;
    double *errors, *lengths; /* [speakers] */
    struct rate *rates;       /* all speakers, then each division's groups */
    size_t rate_count;
};

struct recognition {
    const struct dossier *dossier;
    enum task task;
    enum text_unit unit;
    const char *unfit; /* why the references give no rate in this unit, or NULL */
    struct results *results;
    struct pool *pool;

    enum metric rate;
    enum normalisation words;
    const struct group *whole; /* everyone, or a set of the challenge */
    const bool *chosen;        /* [cohort.count]: that set's utterances; or NULL */
    const char **readings;     /* a recogniser's of the originals, if they stand in for texts */

    struct error_counts *heard; /* by system */
    size_t count;
};

/* An utterance with no reference text is passed over. */
static vl_status count_errors(const struct recognition *recognition, struct error_counts *counts)
{
    const struct dossier *dossier = recognition->dossier;
    const struct cohort *cohort = &dossier->cohort;
    const char **transcripts =
        evidence_of(dossier, counts->model, counts->system, PART_TEST)->transcripts;
    counts->errors = POOL_NEW(recognition->pool, double, cohort->speaker.count);
    counts->lengths = POOL_NEW(recognition->pool, double, cohort->speaker.count);
    if (!counts->errors || !counts->lengths)
        return FAIL_MEMORY();
    for (size_t i = 0; i < cohort->count; i++) {
        const char *reference = recognition->readings ? recognition->readings[cohort->rows[i]]
                                                      : reference_of(cohort, i);
        if (!reference || (recognition->chosen && !recognition->chosen[i]))
            continue;
        struct text_errors found;
        TRY(blame(cohort->id.names[i],
                  count_text_errors(reference, transcripts[cohort->rows[i]], recognition->words,
                                    recognition->unit, &found)));
        counts->errors[cohort->speaker.of[i]] += found.errors;
        counts->lengths[cohort->speaker.of[i]] += found.length;
    }
    return VL_OK;
}

/* Of one group, or of everyone if `division` is NULL. */
static vl_status add_rate(const struct recognition *recognition, struct error_counts *counts,
                          const struct division *division, size_t group)
{
    const struct dossier *dossier = recognition->dossier;
    size_t speakers = dossier->cohort.speaker.count;
    double *errors = POOL_NEW(recognition->pool, double, speakers), error_total = 0;
    double *lengths = POOL_NEW(recognition->pool, double, speakers), length_total = 0;
    if (!errors || !lengths)
        return FAIL_MEMORY();
    for (size_t s = 0; s < speakers; s++) {
        if (!division || division->labels.of[s] == group) {
            error_total += errors[s] = counts->errors[s];
            length_total += lengths[s] = counts->lengths[s];
        }
    }
    struct rate rate;
    TRY(estimate_ratio(recognition->pool, &dossier->bootstrap, errors, lengths, RANGE_POSITIVE,
                       &rate.estimate));
    struct figure subject =
        plain_subject(dossier, counts->system, counts->model, recognition->task);
    subject.group = division ? division->groups[group] : recognition->whole;
    rate.basis = basis_of(subject, rate.estimate.speakers, (size_t)length_total);
    add_estimate(recognition->results, rate.basis, recognition->rate, &rate.estimate);
    if (recognition->rate == text_units[recognition->unit].rate)
        add_value(recognition->results, rate.basis, text_units[recognition->unit].errors,
                  error_total);
    return POOL_APPEND(recognition->pool, counts->rates, counts->rate_count, rate);
}

static vl_status add_rates(const struct recognition *recognition, struct error_counts *counts)
{
    const struct dossier *dossier = recognition->dossier;
    TRY(count_errors(recognition, counts));
    TRY(add_rate(recognition, counts, NULL, 0));
    for (size_t d = 0; !recognition->chosen && d < dossier->division_count; d++)
        for (size_t g = 0; g < dossier->divisions[d].labels.count; g++)
            TRY(add_rate(recognition, counts, &dossier->divisions[d], g));
    return VL_OK;
}

static vl_status hear(struct recognition *recognition, size_t system, size_t model)
{
    const struct dossier *dossier = recognition->dossier;
    if (recognition->unfit || !evidence_of(dossier, model, system, PART_TEST)->transcripts) {
        const char *missing =
            recognition->unfit ? recognition->unfit : kinds[OUTPUT_TRANSCRIPTS].no_output;
        add_missing(recognition->results, plain_subject(dossier, system, model, recognition->task),
                    text_units[recognition->unit].rate, missing);
        return VL_OK;
    }

    struct error_counts *counts = &recognition->heard[recognition->count++];
    *counts = (struct error_counts){.system = system, .model = model};
    return add_rates(recognition, counts);
}

/* The same recogniser on an earlier system. A retrained one is set against the first that heard
 * the original speech. NULL if there is none. */
static const struct error_counts *counterpart(const struct recognition *recognition,
                                              const struct error_counts *counts, size_t system)
{
    bool retrained = recognition->dossier->settings->models[counts->model].retrained_for;
    for (const struct error_counts *other = recognition->heard; other < counts; other++)
        if (other->system == system &&
            (other->model == counts->model || (retrained && system == ORIGINAL)))
            return other;
    return NULL;
}

/* Either for all speakers, against each earlier system, or for the groups, against the original. */
static void add_differences(const struct recognition *recognition, bool of_groups)
{
    struct results *results = recognition->results;
    for (size_t h = 0; h < recognition->count; h++) {
        const struct error_counts *counts = &recognition->heard[h];
        for (size_t system = 0; system < counts->system; system++) {
            const struct error_counts *other = counterpart(recognition, counts, system);
            size_t end = of_groups && system == ORIGINAL ? counts->rate_count : 1;
            for (size_t r = of_groups; other && r < end; r++)
                add_difference(results, counts->rates[r].basis,
                               text_units[recognition->unit].difference,
                               other->rates[r].basis.system, &counts->rates[r].estimate,
                               &other->rates[r].estimate);
        }
    }
    correct_differences(results);
}

static vl_status add_group_gaps(const struct recognition *recognition,
                                const struct error_counts *heard, size_t count)
{
    const struct dossier *dossier = recognition->dossier;
    for (size_t d = 0, first_rate = 1; d < dossier->division_count; d++) {
        const struct grouping *grouping = &dossier->divisions[d].grouping;
        struct figure *bases = POOL_NEW(recognition->pool, struct figure, count * grouping->groups);
        double *contributions = POOL_NEW(recognition->pool, double, count * grouping->speakers);
        if (!bases || !contributions)
            return FAIL_MEMORY();
        for (size_t h = 0; h < count; h++) {
            TRY(ratio_contributions(grouping, heard[h].errors, heard[h].lengths,
                                    contributions + h * grouping->speakers));
            for (size_t g = 0; g < grouping->groups; g++)
                bases[h * grouping->groups + g] = heard[h].rates[first_rate + g].basis;
        }
        TRY(add_gaps(dossier, recognition->results,
                     &(struct gap_test){&dossier->divisions[d], bases, contributions, count},
                     text_units[recognition->unit].gap));
        first_rate += grouping->groups;
    }
    return VL_OK;
}

static vl_status measure_in(struct recognition recognition, enum text_unit unit, const char *unfit)
{
    const struct dossier *dossier = recognition.dossier;
    const struct settings *settings = dossier->settings;
    recognition.unit = unit;
    recognition.rate = text_units[unit].rate;
    recognition.unfit = unfit;
    recognition.heard = POOL_NEW(recognition.pool, struct error_counts,
                                 settings->system_count * settings->model_count);
    if (!recognition.heard)
        return FAIL_MEMORY();
    for (size_t s = 0; s < settings->system_count; s++) {
        size_t first = recognition.count;
        for (size_t m = 0; m < settings->model_count; m++)
            if (model_gives(dossier, m, OUTPUT_TRANSCRIPTS) &&
                model_applies(&settings->models[m], s))
                TRY(hear(&recognition, s, m));
        TRY(add_group_gaps(&recognition, recognition.heard + first, recognition.count - first));
    }
    add_differences(&recognition, false);
    add_differences(&recognition, true);
    return VL_OK;
}

/* VoicePrivacy's: each set's trial utterances, with words as they are written. */
static vl_status measure_sets(struct recognition recognition, size_t system, size_t model)
{
    const struct challenge *challenge = &recognition.dossier->challenge;
    recognition.rate = METRIC_WER_CHALLENGE;
    recognition.words = WORDS_EXACT;
    for (size_t i = 0; i < challenge->set_count; i++) {
        bool *chosen;
        TRY(choose_set(recognition.pool, recognition.dossier, &challenge->sets[i], &chosen));
        recognition.chosen = chosen;
        recognition.whole = challenge->sets[i].group;
        TRY(add_rates(&recognition, &(struct error_counts){.system = system, .model = model}));
    }
    return VL_OK;
}

/* Without texts, a recogniser is held to its own reading of the original speech. */
static vl_status measure_changes(struct recognition recognition, size_t system, size_t model)
{
    recognition.rate = METRIC_WORDS_CHANGED;
    recognition.readings =
        evidence_of(recognition.dossier, model, ORIGINAL, PART_TEST)->transcripts;
    if (system == ORIGINAL || !recognition.readings)
        return VL_OK;
    return add_rates(&recognition, &(struct error_counts){.system = system, .model = model});
}

vl_status run_recognition(const struct dossier *dossier, enum task task, struct findings *findings)
{
    size_t recognisers = 0;
    for (size_t m = 0; m < dossier->settings->model_count; m++)
        recognisers += model_gives(dossier, m, OUTPUT_TRANSCRIPTS);
    if (recognisers == 0)
        return VL_OK;
    struct references references;
    TRY(survey_references(dossier, &findings->results, &references));
    const struct recognition recognition = {dossier,
                                            task,
                                            .results = &findings->results,
                                            .pool = &findings->results.store.pool,
                                            .words = dossier->settings->words,
                                            .whole = &everyone};
    TRY(measure_in(recognition, IN_WORDS, references.no_words));
    for (size_t s = 0; s < dossier->settings->system_count; s++)
        for (size_t m = 0; m < dossier->settings->model_count; m++)
            if (evidence_of(dossier, m, s, PART_TEST)->transcripts)
                TRY((dossier->cohort.text.count ? measure_sets : measure_changes)(recognition, s,
                                                                                  m));
    return references.needs_characters ? measure_in(recognition, IN_CHARACTERS, NULL) : VL_OK;
}
