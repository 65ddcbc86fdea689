/* A classifier for each fold of speakers, so that none is judged by a model that has heard them. */
#include "audit/run/audit.h"

#include "models/model.h"

#include <glob.h>
#include <string.h>

static const char mark[] = "{fold}";

bool has_folds(const char *source)
{
    return source && strstr(source, mark);
}

static vl_status path_of_fold(const char *source, const char *fold, char path[PATH_MAX])
{
    const char *at = strstr(source, mark);
    return path_printf(path, "%.*s%s%s", (int)(at - source), source, fold, at + strlen(mark));
}

vl_status open_first_fold(const char *source, vl_precision precision, vl_model **model)
{
    char pattern[PATH_MAX];
    glob_t found = {0};
    TRY(path_of_fold(source, "*", pattern));
    vl_status status = glob(pattern, 0, NULL, &found) == 0
                           ? vl_model_open(found.gl_pathv[0], precision, model)
                           : FAIL(VL_ERROR_FILE, "%s: there is no such file for any fold", source);
    globfree(&found);
    TRY(status);
    if (!same(model_info(*model)->attribute, tasks[TASK_EMOTION].attribute))
        return FAIL(VL_ERROR_ARGUMENT, "%s: only a classifier of emotion can have folds", source);
    return VL_OK;
}

static vl_status label_folds(struct audit *audit, const char *source, struct labels *folds)
{
    const struct corpus *corpus = &audit->dossier.corpora[ORIGINAL][PART_TEST];
    int column = attribute_index(&corpus->attributes, "fold");
    const char **texts = POOL_NEW(&audit->pool, const char *, corpus->count);
    for (size_t i = 0; texts && i < corpus->count; i++) {
        const struct utterance *utterance = &corpus->utterances[i];
        texts[i] = column == NO_ATTRIBUTE ? "" : utterance->values[column];
        if (!utterance->bad && (!*texts[i] || strchr(texts[i], '/')))
            return FAIL(VL_ERROR_FORMAT,
                        "%s needs the fold of %s, from spk2fold or a column `fold`, with no slash",
                        source, utterance->id);
    }
    return texts ? labels_from(&audit->pool, texts, corpus->count, folds) : FAIL_MEMORY();
}

/* The folds' models may list their labels in different orders. */
static vl_status run_fold(struct audit *audit, const vl_model *model, struct corpus *corpus,
                          const uint32_t *rows, size_t count, const char **predictions)
{
    struct corpus part = *corpus;
    part.count = count;
    if (!(part.utterances = POOL_NEW(&audit->pool, struct utterance, count)))
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++)
        part.utterances[i] = corpus->utterances[rows[i]];
    struct result *results;
    TRY(extract(model, &part, audit->dossier.running, audit->problems, &audit->pool, &results));
    for (size_t i = 0; i < count; i++) {
        corpus->utterances[rows[i]].bad = part.utterances[i].bad;
        if (results[i].probabilities)
            predictions[rows[i]] =
                SAY(audit, "%s", likeliest_label(model, results[i].probabilities));
    }
    return VL_OK;
}

vl_status run_folds(struct audit *audit, size_t m, size_t system)
{
    const struct audit_model *given = &audit->dossier.settings->models[m];
    struct corpus *corpus = &audit->dossier.corpora[system][PART_TEST];
    const char **predictions = POOL_NEW(&audit->pool, const char *, corpus->count);
    struct labels folds;
    TRY(predictions ? label_folds(audit, given->source, &folds) : FAIL_MEMORY());
    evidence_of(&audit->dossier, m, system, PART_TEST)->predictions = predictions;
    for (size_t f = 0; f < folds.count; f++) {
        char path[PATH_MAX];
        vl_model *model;
        TRY(path_of_fold(given->source, folds.names[f], path));
        TRY(vl_model_open(path, audit->dossier.settings->precision, &model));
        vl_status status = same(model_info(model)->attribute, tasks[TASK_EMOTION].attribute)
                               ? run_fold(audit, model, corpus, members_of(&folds, f),
                                          size_of(&folds, f), predictions)
                               : FAIL(VL_ERROR_ARGUMENT, "%s is no classifier of emotion", path);
        vl_model_close(model);
        TRY(status);
        if (system == given->retrained_for)
            TRY(record_file(audit, SAY(audit, "fold %s of %s", folds.names[f], given->name),
                            SAY(audit, "%s", path)));
    }
    return VL_OK;
}
