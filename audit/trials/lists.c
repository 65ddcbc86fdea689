#include "audit/trials/lists.h"

#include "audit/trials/trials.h"
#include "base/file.h"
#include "base/table.h"
#include "corpus/extract/ids.h"

#include <string.h>

#define EXCLUDED (ID_AMBIGUOUS - 1)

struct importer {
    struct pool *pool;
    const struct cohort *cohort;
    const char *path;
    struct trial_list list;
    uint32_t *utterance_of, *enrolment_of; /* [list.ids.count]; see find_utterances */
    bool *enrols;                          /* [cohort.count]: part of its speaker's enrolment */
    struct design *design;
};

/* Gives each name an index in the cohort, ID_UNKNOWN, ID_AMBIGUOUS or EXCLUDED. */
static vl_status find_utterances(const struct cohort *cohort, const char *const *names,
                                 size_t count, uint32_t *found)
{
    TRY(match_utterances(names, count, cohort->corpus, found));
    for (size_t i = 0; i < count; i++) {
        if (!is_matched(found[i]))
            continue;
        const struct utterance *utterance = &cohort->corpus->utterances[found[i]];
        found[i] = utterance->bad ? EXCLUDED : labels_find(&cohort->id, utterance->id);
    }
    return VL_OK;
}

static vl_status require_utterance(uint32_t found, const char *name)
{
    if (found == ID_AMBIGUOUS)
        return FAIL(VL_ERROR_FORMAT, AMBIGUOUS_ID, name);
    return found == ID_UNKNOWN ? FAIL(VL_ERROR_FORMAT, "the corpus has no utterance '%s'", name)
                               : VL_OK;
}

static vl_status choose_enrolling(struct importer *importer, const char *enrolls)
{
    if (!enrolls) {
        for (size_t i = 0; i < importer->cohort->count; i++)
            importer->enrols[i] = true;
        for (size_t i = 0; i < importer->list.count; i++)
            if (importer->utterance_of[importer->list.trials[i].test] < EXCLUDED)
                importer->enrols[importer->utterance_of[importer->list.trials[i].test]] = false;
        return VL_OK;
    }
    struct keyed_list list;
    TRY(keyed_list_read(importer->pool, enrolls, &list));
    const char **names = POOL_NEW(importer->pool, const char *, list.count);
    uint32_t *found = POOL_NEW(importer->pool, uint32_t, list.count);
    if (!names || !found)
        return FAIL_MEMORY();
    for (size_t i = 0; i < list.count; i++)
        names[i] = list.entries[i].key;
    TRY(find_utterances(importer->cohort, names, list.count, found));
    for (size_t i = 0; i < list.count; i++) {
        vl_status status = require_utterance(found[i], names[i]);
        if (status != VL_OK)
            return FAIL(status, "%s:%zu: %s", enrolls, list.entries[i].line, vl_last_error());
        if (found[i] != EXCLUDED)
            importer->enrols[found[i]] = true;
    }
    return VL_OK;
}

/* An enrolment of no utterances is one whose utterances were all bad. */
static vl_status enrol_speaker(struct importer *importer, const char *name,
                               struct enrolment *enrolment)
{
    const struct cohort *cohort = importer->cohort;
    uint32_t speaker = labels_find(&cohort->speaker, name), count = 0;
    size_t size = speaker == NO_GROUP ? 0 : size_of(&cohort->speaker, speaker);
    uint32_t *utterances = POOL_NEW(importer->pool, uint32_t, size);
    if (!utterances)
        return FAIL_MEMORY();
    for (size_t i = 0; i < size; i++)
        if (importer->enrols[members_of(&cohort->speaker, speaker)[i]])
            utterances[count++] = members_of(&cohort->speaker, speaker)[i];
    *enrolment = (struct enrolment){utterances, count, speaker};

    for (size_t i = 0; count == 0 && i < cohort->corpus->count; i++)
        if (cohort->corpus->utterances[i].bad &&
            strcmp(cohort->corpus->utterances[i].speaker, name) == 0)
            return VL_OK;
    if (speaker == NO_GROUP)
        return FAIL(VL_ERROR_FORMAT, "the corpus has no utterance or speaker '%s'", name);
    if (count == 0)
        return FAIL(VL_ERROR_FORMAT,
                    "speaker %s has no utterance to be enrolled with; --enrolls lists them", name);
    return VL_OK;
}

static vl_status enrol(struct importer *importer, uint32_t id)
{
    const struct cohort *cohort = importer->cohort;
    struct design *design = importer->design;
    const char *name = importer->list.ids.items[id];
    uint32_t utterance = importer->utterance_of[id];
    /* Speaker 19 is not the utterance 26/19. */
    bool is_speaker = utterance == ID_UNKNOWN || (labels_find(&cohort->speaker, name) != NO_GROUP &&
                                                  !corpus_find(cohort->corpus, name));
    struct enrolment enrolment = {0};
    if (is_speaker)
        TRY(enrol_speaker(importer, name, &enrolment));
    else if (utterance == ID_AMBIGUOUS)
        return require_utterance(utterance, name);
    else if (utterance != EXCLUDED)
        enrolment = (struct enrolment){&cohort->id.of[utterance], 1, cohort->speaker.of[utterance]};
    importer->enrolment_of[id] = enrolment.count ? design->enrolment_count : EXCLUDED;
    if (enrolment.count)
        design->enrolments[design->enrolment_count++] = enrolment;
    design->names_speakers |= is_speaker;
    return VL_OK;
}

static vl_status add_trial(struct importer *importer, struct trial trial)
{
    const struct labels *speaker = &importer->cohort->speaker;
    uint32_t test = importer->utterance_of[trial.test];
    TRY(require_utterance(test, importer->list.ids.items[trial.test]));
    if (importer->enrolment_of[trial.enrol] == ID_UNKNOWN)
        TRY(enrol(importer, trial.enrol));
    uint32_t index = importer->enrolment_of[trial.enrol];
    if (test == EXCLUDED || index == EXCLUDED)
        return VL_OK;

    const struct enrolment *enrolment = &importer->design->enrolments[index];
    if ((enrolment->speaker == speaker->of[test]) != trial.target)
        return FAIL(VL_ERROR_FORMAT,
                    "the list calls this a %s, but the corpus has speakers %s and %s",
                    trial.target ? "target" : "non-target", speaker->names[enrolment->speaker],
                    speaker->names[speaker->of[test]]);
    if (may_meet(importer->cohort, &(struct trial_rules){0}, enrolment, test))
        design_add(importer->design, (struct pair){index, test, 1, trial.target});
    return VL_OK;
}

static vl_status make_room(struct importer *importer)
{
    struct design *design = importer->design, old = *design;
    size_t ids = importer->list.ids.count;
    design->enrolments = POOL_NEW(importer->pool, struct enrolment, old.enrolment_count + ids);
    design->pairs = POOL_NEW(importer->pool, struct pair, old.count + importer->list.count);
    importer->utterance_of = POOL_NEW(importer->pool, uint32_t, ids);
    importer->enrolment_of = POOL_NEW(importer->pool, uint32_t, ids);
    importer->enrols = POOL_NEW(importer->pool, bool, importer->cohort->count);
    if (!design->enrolments || !design->pairs || !importer->utterance_of ||
        !importer->enrolment_of || !importer->enrols)
        return FAIL_MEMORY();
    for (size_t i = 0; i < old.enrolment_count; i++)
        design->enrolments[i] = old.enrolments[i];
    for (size_t i = 0; i < old.count; i++)
        design->pairs[i] = old.pairs[i];
    return VL_OK;
}

static vl_status import_list(struct importer *importer, const char *enrolls)
{
    const struct trial_list *list = &importer->list;
    TRY(trial_list_read(importer->path, &importer->list));
    TRY(make_room(importer));
    TRY(find_utterances(importer->cohort, list->ids.items, list->ids.count,
                        importer->utterance_of));
    for (size_t id = 0; id < list->ids.count; id++)
        importer->enrolment_of[id] = ID_UNKNOWN;
    TRY(choose_enrolling(importer, enrolls));
    for (size_t i = 0; i < list->count; i++) {
        vl_status status = add_trial(importer, list->trials[i]);
        if (status != VL_OK)
            return FAIL(status, "%s:%u: %s", importer->path, list->lines[i], vl_last_error());
    }
    return VL_OK;
}

vl_status design_import(struct pool *pool, const struct cohort *cohort, const char *path,
                        const char *enrolls, struct design *design, struct list_losses *losses)
{
    struct importer importer = {.pool = pool, .cohort = cohort, .path = path, .design = design};
    size_t before = design->count;
    design->membership = ENROLLED_SPEAKER;
    vl_status status = import_list(&importer, enrolls);
    *losses =
        (struct list_losses){importer.list.repeats, importer.list.count - (design->count - before)};
    trial_list_free(&importer.list);
    return status;
}

const char *enrolment_name(const struct design *design, const struct cohort *cohort, size_t index)
{
    const struct enrolment *enrolment = &design->enrolments[index];
    return design->names_speakers ? cohort->speaker.names[enrolment->speaker]
                                  : cohort->id.names[enrolment->utterances[0]];
}

static vl_status export_enrolments(const struct design *design, const struct cohort *cohort,
                                   const char *stem)
{
    char path[PATH_MAX];
    struct output output;
    TRY(path_printf(path, "%s.enrolls", stem));
    TRY(output_open(&output, path, ACCESS_USUAL));
    for (size_t e = 0; e < design->enrolment_count; e++)
        for (size_t i = 0; i < design->enrolments[e].count; i++)
            fprintf(output.stream, "%s\n", cohort->id.names[design->enrolments[e].utterances[i]]);
    return output_close(&output, VL_OK);
}

vl_status design_export(const struct design *design, const struct cohort *cohort, const char *stem)
{
    char path[PATH_MAX];
    struct output output;
    TRY(path_printf(path, "%s.trials", stem));
    TRY(output_open(&output, path, ACCESS_USUAL));
    for (const struct pair *pair = design->pairs; pair < design->pairs + design->count; pair++)
        fprintf(output.stream, "%s\t%s\t%s\n", enrolment_name(design, cohort, pair->enrolment),
                cohort->id.names[pair->test], pair->target ? "target" : "nontarget");
    TRY(output_close(&output, VL_OK));
    return design->names_speakers ? export_enrolments(design, cohort, stem) : VL_OK;
}
