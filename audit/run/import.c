/* Embeddings, accent predictions and transcripts that were made elsewhere. */
#include "audit/run/audit.h"

#include "corpus/extract/embeddings.h"
#include "corpus/extract/ids.h"
#include "corpus/extract/texts.h"

#include <string.h>

/* One file, and the utterances that it should cover. */
struct importer {
    struct audit *audit;
    const struct import *import;
    struct corpus corpus;       /* borrows its utterances; exclusions will carry its name */
    const struct corpus *audio; /* the same rows, with the paths that the file may name them by */
    const char **names;         /* [corpus.count]: what the file calls each; NULL if it lacks it */
    const char *ambiguous;      /* a name that fits several, or one of several that fit one */
};

/* Notes an entry of the file, and returns whether it is an utterance's. */
static bool claims_row(struct importer *importer, const char *name, uint32_t row)
{
    if (row == ID_AMBIGUOUS && !importer->ambiguous)
        importer->ambiguous = name;
    if (is_matched(row))
        importer->names[row] = name;
    return is_matched(row);
}

static vl_status check_size(const struct importer *importer, size_t size)
{
    const struct audit *audit = importer->audit;
    size_t model = importer->import->model;
    for (size_t s = 0; s < audit->dossier.settings->system_count; s++) {
        for (enum part part = 0; part < PART_COUNT; part++) {
            size_t other = evidence_of(&audit->dossier, model, s, part)->size;
            if (other && other != size)
                return FAIL(VL_ERROR_FORMAT,
                            "%s: its embeddings have %zu values, but others of %s have %zu",
                            importer->import->path, size,
                            audit->dossier.settings->models[model].name, other);
        }
    }
    return VL_OK;
}

static vl_status place_embeddings(struct importer *importer, const struct embeddings *file,
                                  const float **placed)
{
    struct audit *audit = importer->audit;
    const char **ids = POOL_NEW(&audit->pool, const char *, file->count);
    uint32_t *rows = POOL_NEW(&audit->pool, uint32_t, file->count);
    if (!ids || !rows)
        return FAIL_MEMORY();
    for (size_t i = 0; i < file->count; i++)
        ids[i] = file->items[i].id;
    TRY(match_utterances(ids, file->count, importer->audio, rows));
    for (size_t i = 0; i < file->count; i++) {
        if (!claims_row(importer, ids[i], rows[i]))
            continue;
        struct utterance *utterance = &importer->corpus.utterances[rows[i]];
        if (placed[rows[i]])
            return FAIL(VL_ERROR_FORMAT, "%s: '%s' is a second embedding of %s; keep one",
                        importer->import->path, ids[i], utterance->id);
        placed[rows[i]] = file->items[i].values;
        const char *fault = embedding_fault(file->items[i].values, file->size);
        if (fault)
            TRY(utterance_problem(&importer->corpus, utterance, audit->problems, PROBLEM_ERROR,
                                  "the embedding of %s in %s %s", ids[i], importer->import->path,
                                  fault));
    }
    return VL_OK;
}

static vl_status import_embeddings(struct importer *importer, struct evidence *evidence)
{
    struct audit *audit = importer->audit;
    const char *path = importer->import->path;
    struct embeddings file;
    TRY(embeddings_read(&audit->pool, path, &file));
    if (file.warning)
        TRY(problems_add(audit->problems, PROBLEM_WARNING, "%s: %s", path, file.warning));
    TRY(check_size(importer, file.size));
    for (size_t i = 0; i < file.archive_count; i++)
        TRY(record_file(audit, "archive of embeddings", file.archives[i]));
    evidence->size = file.size;
    evidence->embeddings = POOL_NEW(&audit->pool, const float *, importer->corpus.count);
    return evidence->embeddings ? place_embeddings(importer, &file, evidence->embeddings)
                                : FAIL_MEMORY();
}

static vl_status import_texts(struct importer *importer, enum text_kind kind, const char ***placed)
{
    struct audit *audit = importer->audit;
    const struct import *import = importer->import;
    struct texts file;
    TRY(texts_read(&audit->pool, import->path, kind, importer->audio, audit->problems, &file));
    if (!(*placed = POOL_NEW(&audit->pool, const char *, importer->corpus.count)))
        return FAIL_MEMORY();
    for (size_t i = 0; i < file.count; i++) {
        if ((kind == TEXT_LABEL && !*file.values[i]) ||
            !claims_row(importer, file.ids[i], file.rows[i]))
            continue;
        const char **text = &(*placed)[file.rows[i]];
        if (*text && strcmp(*text, file.values[i]) != 0)
            return FAIL(VL_ERROR_FORMAT, "%s:%zu: %s has a second, different %s", import->path,
                        file.lines[i], file.ids[i], kinds[import->kind].output);
        *text = file.values[i];
    }
    return VL_OK;
}

static vl_status report_gaps(const struct importer *importer)
{
    const struct corpus *corpus = &importer->corpus;
    const struct import *import = importer->import;
    struct problems *problems = importer->audit->problems;
    size_t covered = 0, respelt = 0, example = 0;
    for (size_t i = 0; i < corpus->count; i++) {
        const char *name = importer->names[i];
        covered += name != NULL;
        if (name && strcmp(name, corpus->utterances[i].id) != 0 && respelt++ == 0)
            example = i;
    }
    if (covered < corpus->count && importer->ambiguous)
        return FAIL(VL_ERROR_FORMAT, "%s: " AMBIGUOUS_ID, import->path, importer->ambiguous);
    if (covered == 0)
        return FAIL(VL_ERROR_FORMAT, "%s: none of its ids is in the corpus, whose first is '%s'",
                    import->path, corpus->utterances[0].id);
    if (respelt > 0)
        TRY(problems_add(problems, PROBLEM_NOTICE,
                         "%s: %zu of its ids are matched by their paths, such as '%s' to '%s'",
                         import->path, respelt, importer->names[example],
                         corpus->utterances[example].id));
    for (size_t i = 0; i < corpus->count; i++)
        if (!importer->names[i])
            TRY(utterance_problem(corpus, &corpus->utterances[i], problems, PROBLEM_ERROR,
                                  "%s has no %s in %s", corpus->utterances[i].id,
                                  kinds[import->kind].output, import->path));
    return VL_OK;
}

vl_status import_outputs(struct audit *audit, const struct import *import)
{
    const struct corpus *own = &audit->dossier.corpora[import->system][import->part];
    const struct corpus *audited =
        import->part == PART_FIT ? own : &audit->dossier.corpora[ORIGINAL][PART_TEST];
    struct importer importer = {audit, import, *audited, own->count > 0 ? own : audited,
                                .names = POOL_NEW(&audit->pool, const char *, audited->count)};
    importer.corpus.name = part_name(audit, import->system, import->part);
    if (!importer.corpus.name || !importer.names)
        return FAIL_MEMORY();

    struct evidence *evidence =
        evidence_of(&audit->dossier, import->model, import->system, import->part);
    if (import->kind == OUTPUT_EMBEDDINGS)
        TRY(import_embeddings(&importer, evidence));
    else if (import->kind == OUTPUT_PREDICTIONS)
        TRY(import_texts(&importer, TEXT_LABEL, &evidence->predictions));
    else
        TRY(import_texts(&importer, TEXT_TRANSCRIPT, &evidence->transcripts));
    TRY(report_gaps(&importer));
    const char *role =
        pool_printf(&audit->pool, "%ss of %s by %s", kinds[import->kind].output,
                    importer.corpus.name, audit->dossier.settings->models[import->model].name);
    return record_file(audit, role, import->path);
}
