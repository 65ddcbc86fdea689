/* Whether emotion survives: how well a classifier still names each utterance's. As in VoicePrivacy,
 * a speaker's UAR is their mean recall over their own emotions, and each speaker counts the same.
 */
#include "audit/tasks/tasks.h"

#include "audit/tasks/sets.h"
#include "base/sizes.h"

#include <string.h>
#include <strings.h>

enum { MAX_EMOTIONS = 64 };

/* One classifier on one system. */
struct hearing {
    const struct dossier *dossier;
    struct findings *findings;
    struct pool *pool;
    struct labels truth; /* of utterances */
    size_t system, model;
    struct figure subject;
    const char **predictions;
};

/* Of the utterances that were chosen. */
struct tally {
    double *hits, *cases; /* [speakers][emotions] */
    size_t utterances, speakers;
};

/* Corpora write ang, angry and Anger. */
static bool is_same_emotion(const char *a, const char *b)
{
    static const char *const stems[] = {"ang", "hap", "neu", "sad", "fea", "sur", "exc", "fru"};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (strncasecmp(a, stems[i], 3) == 0 && strncasecmp(b, stems[i], 3) == 0)
            return true;
    size_t shorter = min_size(strlen(a), strlen(b));
    return strcasecmp(a, b) == 0 ||
           (shorter >= 3 && strncasecmp(a, "dis", 3) == 0 && strncasecmp(a, b, shorter) == 0);
}

static vl_status read_truth(struct hearing *hearing)
{
    const struct cohort *cohort = &hearing->dossier->cohort;
    int column = emotion_column(cohort->corpus);
    const char **texts = POOL_NEW(hearing->pool, const char *, cohort->count), *known[MAX_EMOTIONS];
    for (size_t i = 0, count = 0; texts && column != NO_ATTRIBUTE && i < cohort->count; i++) {
        const char *value = cohort->corpus->utterances[cohort->rows[i]].values[column];
        size_t e = 0;
        while (e < count && !is_same_emotion(known[e], value))
            e++;
        if (e == MAX_EMOTIONS)
            return FAIL(VL_ERROR_LIMIT, "%s: more than %d emotions, such as '%s'",
                        cohort->corpus->name, MAX_EMOTIONS, value);
        if (e == count)
            known[count++] = value;
        texts[i] = known[e];
    }
    return texts ? labels_from(hearing->pool, texts, cohort->count, &hearing->truth)
                 : FAIL_MEMORY();
}

static vl_status take_tally(const struct hearing *hearing, const bool *chosen, struct tally *tally)
{
    const struct cohort *cohort = &hearing->dossier->cohort;
    const struct labels *truth = &hearing->truth;
    const size_t cells = cohort->speaker.count * truth->count;
    *tally = (struct tally){POOL_NEW(hearing->pool, double, cells),
                            .cases = POOL_NEW(hearing->pool, double, cells)};
    if (!tally->hits || !tally->cases)
        return FAIL_MEMORY();
    for (size_t s = 0; s < cohort->speaker.count; s++) {
        const size_t before = tally->utterances;
        for (size_t n = 0; n < size_of(&cohort->speaker, s); n++) {
            uint32_t i = members_of(&cohort->speaker, s)[n], e = truth->of[i];
            if (e == NO_GROUP || (chosen && !chosen[i]))
                continue;
            tally->hits[s * truth->count + e] +=
                is_same_emotion(truth->names[e], hearing->predictions[cohort->rows[i]]);
            tally->cases[s * truth->count + e]++;
            tally->utterances++;
        }
        tally->speakers += tally->utterances > before;
    }
    return VL_OK;
}

/* A speaker's mean recall over `count` emotions from `first` on; NaN if they have none of them. */
static double recall_of(const struct hearing *hearing, struct tally tally, size_t speaker,
                        size_t first, size_t count)
{
    double sum = 0, emotions = 0;
    for (size_t e = first; e < first + count; e++) {
        size_t cell = speaker * hearing->truth.count + e;
        sum += tally.cases[cell] > 0 ? tally.hits[cell] / tally.cases[cell] : 0;
        emotions += tally.cases[cell] > 0;
    }
    return emotions > 0 ? sum / emotions : NAN;
}

static vl_status add_tally(const struct hearing *hearing, struct tally tally,
                           const struct group *group, enum metric metric, struct estimate *uar)
{
    const size_t speakers = hearing->dossier->cohort.speaker.count;
    double *parts = POOL_NEW(hearing->pool, double, speakers),
           *wholes = POOL_NEW(hearing->pool, double, speakers);
    if (!parts || !wholes)
        return FAIL_MEMORY();
    for (size_t s = 0; s < speakers; s++) {
        double recall = recall_of(hearing, tally, s, 0, hearing->truth.count);
        wholes[s] = isnan(recall) ? 0 : (double)tally.utterances / (double)tally.speakers;
        parts[s] = isnan(recall) ? 0 : recall * wholes[s];
    }
    TRY(estimate_ratio(hearing->pool, &hearing->dossier->bootstrap, parts, wholes, RANGE_RATE,
                       uar));
    struct figure subject = hearing->subject;
    subject.group = group;
    add_estimate(&hearing->findings->results, basis_of(subject, tally.speakers, tally.utterances),
                 metric, uar);
    return VL_OK;
}

/* Of the chosen utterances, or with NULL of all. */
static vl_status add_uar(const struct hearing *hearing, const bool *chosen,
                         const struct group *group, enum metric metric, struct estimate *uar)
{
    struct tally tally;
    TRY(take_tally(hearing, chosen, &tally));
    return add_tally(hearing, tally, group, metric, uar);
}

/* In per cent. The challenge rounds each speaker's figure before it takes their mean. */
static double rounded_mean(const struct hearing *hearing, struct tally tally, size_t first,
                           size_t count)
{
    double sum = 0, speakers = 0;
    for (size_t s = 0; s < hearing->dossier->cohort.speaker.count; s++) {
        double recall = recall_of(hearing, tally, s, first, count);
        sum += isnan(recall) ? 0 : rint(100000 * recall) / 1000;
        speakers += !isnan(recall);
    }
    return speakers > 0 ? sum / speakers : NAN;
}

static vl_status add_set(const struct hearing *hearing, const struct challenge_set *set)
{
    const size_t emotions = hearing->truth.count;
    bool *chosen;
    struct estimate uar;
    struct tally tally;
    TRY(choose_set(hearing->pool, hearing->dossier, set, &chosen));
    TRY(take_tally(hearing, chosen, &tally));
    TRY(add_tally(hearing, tally, set->group, METRIC_UAR_CHALLENGE, &uar));
    struct challenge_emotions kept = {hearing->system,
                                      hearing->model,
                                      set->name,
                                      rounded_mean(hearing, tally, 0, emotions),
                                      hearing->truth.names,
                                      POOL_NEW(hearing->pool, double, emotions),
                                      emotions};
    for (size_t e = 0; kept.recalls && e < emotions; e++)
        kept.recalls[e] = rounded_mean(hearing, tally, e, 1);
    struct findings *findings = hearing->findings;
    return kept.recalls ? POOL_APPEND(hearing->pool, findings->challenge_emotions,
                                      findings->challenge_emotion_count, kept)
                        : FAIL_MEMORY();
}

/* Each emotion's recall, each group's UAR, and each set's. */
static vl_status add_details(const struct hearing *hearing)
{
    const struct dossier *dossier = hearing->dossier;
    const struct cohort *cohort = &dossier->cohort;
    bool *chosen = POOL_NEW(hearing->pool, bool, cohort->count);
    if (!chosen)
        return FAIL_MEMORY();
    struct estimate unused;
    for (size_t e = 0; e < hearing->truth.count; e++) {
        const struct group *group;
        TRY(group_new(hearing->pool, &tasks[TASK_EMOTION].attribute, &hearing->truth.names[e], 1,
                      &group));
        for (size_t i = 0; i < cohort->count; i++)
            chosen[i] = hearing->truth.of[i] == e;
        TRY(add_uar(hearing, chosen, group, METRIC_EMOTION_RECALL, &unused));
    }
    for (size_t d = 0; d < dossier->division_count; d++) {
        const struct division *division = &dossier->divisions[d];
        for (size_t g = 0; g < division->labels.count; g++) {
            for (size_t i = 0; i < cohort->count; i++)
                chosen[i] = division->labels.of[cohort->speaker.of[i]] == g;
            TRY(add_uar(hearing, chosen, division->groups[g], METRIC_EMOTION_UAR, &unused));
        }
    }
    for (size_t i = 0; i < dossier->challenge.set_count; i++)
        TRY(add_set(hearing, &dossier->challenge.sets[i]));
    return VL_OK;
}

static void warn_of_unnamed(const struct hearing *hearing)
{
    const struct cohort *cohort = &hearing->dossier->cohort;
    for (size_t e = 0; e < hearing->truth.count; e++) {
        size_t i = 0;
        while (i < cohort->count &&
               !is_same_emotion(hearing->truth.names[e], hearing->predictions[cohort->rows[i]]))
            i++;
        if (i == cohort->count)
            add_warning(&hearing->findings->results,
                        "%s never says '%s' of the original speech, so that emotion has a recall "
                        "of 0. If it has another name for it, use that in the corpus.",
                        hearing->subject.model, hearing->truth.names[e]);
    }
}

static vl_status run_classifier(struct hearing hearing)
{
    const struct dossier *dossier = hearing.dossier;
    struct results *results = &hearing.findings->results;
    struct estimate original = {.value = NAN}, uar;
    for (size_t s = 0; s < dossier->settings->system_count; s++) {
        if (!model_applies(&dossier->settings->models[hearing.model], s))
            continue;
        hearing.system = s;
        hearing.subject = plain_subject(dossier, s, hearing.model, TASK_EMOTION);
        hearing.predictions = evidence_of(dossier, hearing.model, s, PART_TEST)->predictions;
        if (!hearing.predictions || hearing.truth.count == 0) {
            add_missing(results, hearing.subject, METRIC_EMOTION_UAR,
                        hearing.truth.count ? kinds[OUTPUT_PREDICTIONS].no_output
                                            : "the corpus has no emotion labels");
            continue;
        }
        TRY(add_uar(&hearing, NULL, &everyone, METRIC_EMOTION_UAR, &uar));
        TRY(add_details(&hearing));
        if (s == ORIGINAL) {
            original = uar;
            warn_of_unnamed(&hearing);
            continue;
        }
        add_difference(results, basis_of(hearing.subject, uar.speakers, uar.cases),
                       METRIC_EMOTION_UAR_DIFFERENCE, ORIGINAL_SYSTEM, &uar, &original);
        correct_differences(results);
    }
    return VL_OK;
}

vl_status run_emotion(const struct dossier *dossier, enum task task, struct findings *findings)
{
    struct hearing hearing = {dossier, findings, .pool = &findings->results.store.pool};
    (void)task;
    for (; hearing.model < dossier->settings->model_count; hearing.model++) {
        if (!names_emotions(dossier, hearing.model))
            continue;
        TRY(read_truth(&hearing));
        TRY(run_classifier(hearing));
    }
    return VL_OK;
}
