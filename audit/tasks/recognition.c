/* What anonymisation costs: the word error rate of each recogniser on each system. */
#include "audit/tasks/tasks.h"

#include "metrics/gaps.h"

/* The WER of all speakers, or of one group. */
struct rate {
    struct figure basis;
    struct estimate wer;
};

/* One recogniser on one system. */
struct hearing {
    size_t system, model;
    double *errors, *words; /* [speakers] */
    struct rate *rates;     /* all speakers, then each division's groups */
    size_t rate_count;
};

struct recognition {
    struct audit *audit;
    struct hearing *hearings; /* by system */
    size_t count;
};

/* An utterance with no reference text is passed over. */
static vl_status count_errors(struct audit *audit, struct hearing *hearing)
{
    const struct cohort *cohort = &audit->cohort;
    const char **transcripts =
        evidence_of(audit, hearing->model, hearing->system, PART_TEST)->transcripts;
    hearing->errors = POOL_NEW(&audit->pool, double, cohort->speaker.count);
    hearing->words = POOL_NEW(&audit->pool, double, cohort->speaker.count);
    if (!hearing->errors || !hearing->words)
        return FAIL_MEMORY();
    for (size_t i = 0; i < cohort->count; i++) {
        if (cohort->text.of[i] == NO_GROUP)
            continue;
        struct word_errors found;
        TRY(blame(cohort->id.names[i],
                  count_word_errors(cohort->text.names[cohort->text.of[i]],
                                    transcripts[cohort->rows[i]], audit->settings->words, &found)));
        hearing->errors[cohort->speaker.of[i]] += found.errors;
        hearing->words[cohort->speaker.of[i]] += found.words;
    }
    return VL_OK;
}

/* Of one group, or of everyone if `groups` is NULL. */
static vl_status add_rate(struct audit *audit, struct hearing *hearing, const struct labels *groups,
                          size_t group)
{
    size_t speakers = audit->cohort.speaker.count;
    double *errors = POOL_NEW(&audit->pool, double, speakers), error_total = 0;
    double *words = POOL_NEW(&audit->pool, double, speakers), word_total = 0;
    hearing->rates =
        pool_grow(&audit->pool, hearing->rates, hearing->rate_count, sizeof *hearing->rates);
    if (!errors || !words || !hearing->rates)
        return FAIL_MEMORY();
    for (size_t s = 0; s < speakers; s++) {
        if (!groups || groups->of[s] == group) {
            error_total += errors[s] = hearing->errors[s];
            word_total += words[s] = hearing->words[s];
        }
    }
    struct rate *rate = &hearing->rates[hearing->rate_count++];
    TRY(estimate_ratio(&audit->pool, &audit->bootstrap, errors, words, RANGE_POSITIVE, &rate->wer));
    struct subject subject = plain_subject(audit, hearing->system, hearing->model, "asr");
    subject.group = groups ? groups->names[group] : subject.group;
    rate->basis = basis_of(subject, rate->wer.speakers, (size_t)word_total);
    add_estimate(&audit->results, rate->basis, "wer", &rate->wer);
    add_value(&audit->results, rate->basis, "word_errors", error_total);
    return VL_OK;
}

static vl_status hear(struct recognition *recognition, size_t system, size_t model)
{
    struct audit *audit = recognition->audit;
    const char *missing = NULL;
    if (audit->cohort.text.count == 0)
        missing = STATUS_NOT_COMPUTED "the corpus has no reference texts";
    else if (!evidence_of(audit, model, system, PART_TEST)->transcripts)
        missing = STATUS_NOT_COMPUTED "no transcripts of this system";
    if (missing) {
        add_missing(&audit->results, plain_subject(audit, system, model, "asr"), "wer", missing);
        return VL_OK;
    }

    struct hearing *hearing = &recognition->hearings[recognition->count++];
    *hearing = (struct hearing){.system = system, .model = model};
    TRY(count_errors(audit, hearing));
    TRY(add_rate(audit, hearing, NULL, 0));
    for (size_t d = 0; d < audit->division_count; d++)
        for (size_t g = 0; g < audit->divisions[d].groups.count; g++)
            TRY(add_rate(audit, hearing, &audit->divisions[d].groups, g));
    return VL_OK;
}

/* The same recogniser on an earlier system. A retrained one is set against the first that heard
 * the original speech. NULL if there is none. */
static const struct hearing *counterpart(const struct recognition *recognition,
                                         const struct hearing *hearing, size_t system)
{
    bool retrained = recognition->audit->settings->models[hearing->model].retrained_for;
    for (const struct hearing *other = recognition->hearings; other < hearing; other++)
        if (other->system == system &&
            (other->model == hearing->model || (retrained && system == ORIGINAL)))
            return other;
    return NULL;
}

/* Either for all speakers, against each earlier system, or for the groups, against the original. */
static void add_differences(const struct recognition *recognition, bool of_groups)
{
    struct results *results = &recognition->audit->results;
    size_t first = results->figure_count;
    for (size_t h = 0; h < recognition->count; h++) {
        const struct hearing *hearing = &recognition->hearings[h];
        for (size_t system = 0; system < hearing->system; system++) {
            const struct hearing *other = counterpart(recognition, hearing, system);
            size_t end = of_groups && system == ORIGINAL ? hearing->rate_count : 1;
            for (size_t r = of_groups; other && r < end; r++)
                add_difference(results, hearing->rates[r].basis, "wer_difference",
                               other->rates[r].basis.subject.system, &hearing->rates[r].wer,
                               &other->rates[r].wer);
        }
    }
    correct_differences(results, first);
}

static vl_status add_group_gaps(struct audit *audit, const struct hearing *hearings, size_t count)
{
    for (size_t d = 0, first_rate = 1; d < audit->division_count; d++) {
        const struct grouping *grouping = &audit->divisions[d].grouping;
        struct figure *bases = POOL_NEW(&audit->pool, struct figure, count * grouping->groups);
        double *contributions = POOL_NEW(&audit->pool, double, count * grouping->speakers);
        if (!bases || !contributions)
            return FAIL_MEMORY();
        for (size_t h = 0; h < count; h++) {
            TRY(ratio_contributions(grouping, hearings[h].errors, hearings[h].words,
                                    contributions + h * grouping->speakers));
            for (size_t g = 0; g < grouping->groups; g++)
                bases[h * grouping->groups + g] = hearings[h].rates[first_rate + g].basis;
        }
        TRY(add_gaps(audit, &(struct gap_test){&audit->divisions[d], bases, contributions, count},
                     "wer_gap"));
        first_rate += grouping->groups;
    }
    return VL_OK;
}

vl_status audit_recognition(struct audit *audit)
{
    const struct settings *settings = audit->settings;
    struct recognition recognition = {
        audit,
        POOL_NEW(&audit->pool, struct hearing, settings->system_count * settings->model_count), 0};
    if (!recognition.hearings)
        return FAIL_MEMORY();
    for (size_t s = 0; s < settings->system_count; s++) {
        size_t first = recognition.count;
        for (size_t m = 0; m < settings->model_count; m++)
            if (model_gives(audit, m, OUTPUT_TRANSCRIPTS) && model_applies(&settings->models[m], s))
                TRY(hear(&recognition, s, m));
        TRY(add_group_gaps(audit, recognition.hearings + first, recognition.count - first));
    }
    add_differences(&recognition, false);
    add_differences(&recognition, true);
    return VL_OK;
}
