/* Embeddings, accent predictions and transcripts that were made elsewhere. */
#include "audit/run/audit.h"

#include "base/lines.h"
#include "base/table.h"
#include "corpus/extract/embeddings.h"

#include <string.h>

/* The utterances that a file should cover, under the name that its exclusions will carry. */
struct coverage {
    struct corpus corpus; /* borrows its utterances */
    bool *covered;
};

static vl_status import_embeddings(struct audit *audit, const struct import *import,
                                   const struct coverage *coverage, struct evidence *evidence)
{
    struct embeddings file;
    TRY(embeddings_read(&audit->pool, import->path, &file));
    for (size_t s = 0; s < audit->dossier.settings->system_count; s++) {
        for (enum part part = 0; part < PART_COUNT; part++) {
            size_t size = evidence_of(&audit->dossier, import->model, s, part)->size;
            if (size && size != file.size)
                return FAIL(VL_ERROR_FORMAT,
                            "%s: its embeddings have %zu values, but others of %s have %zu",
                            import->path, file.size,
                            audit->dossier.settings->models[import->model].name, size);
        }
    }
    evidence->size = file.size;
    evidence->embeddings = POOL_NEW(&audit->pool, const float *, coverage->corpus.count);
    if (!evidence->embeddings)
        return FAIL_MEMORY();
    for (size_t i = 0; i < coverage->corpus.count; i++) {
        evidence->embeddings[i] = embeddings_find(&file, coverage->corpus.utterances[i].id);
        coverage->covered[i] = evidence->embeddings[i] != NULL;
    }
    return VL_OK;
}

static vl_status keep_text(const struct import *import, const struct coverage *coverage,
                           struct entry entry, const char **texts)
{
    const struct utterance *utterance = corpus_find(&coverage->corpus, entry.key);
    if (!utterance || (import->kind == OUTPUT_PREDICTIONS && !entry.value[0]))
        return VL_OK;
    size_t row = utterance - coverage->corpus.utterances;
    if (texts[row] && strcmp(texts[row], entry.value) != 0)
        return FAIL(VL_ERROR_FORMAT, "%s:%zu: %s has a second, different %s", import->path,
                    entry.line, entry.key, kinds[import->kind].output);
    texts[row] = entry.value;
    coverage->covered[row] = true;
    return VL_OK;
}

/* Drops the probability that may follow a label in a file with no header. */
static const char *bare_label(struct pool *pool, const char *value)
{
    char *label = pool_strdup(pool, value);
    if (!label)
        return NULL;
    label[strcspn(label, "\t")] = '\0';
    char *last = strrchr(label, ' ');
    double probability;
    if (last && parse_number(last + 1, &probability) && probability >= 0 && probability <= 1)
        *last = '\0';
    return trim(label);
}

/* A table with a header, or Kaldi's form: an id, then the rest of the line. */
static vl_status import_texts(struct pool *pool, const struct import *import,
                              const struct coverage *coverage, const char ***texts)
{
    *texts = POOL_NEW(pool, const char *, coverage->corpus.count);
    if (!*texts)
        return FAIL_MEMORY();
    bool labels = import->kind == OUTPUT_PREDICTIONS;
    const char *headings = labels ? "prediction|predicted|label|accent"
                                  : "hypothesis|hyp|transcript|transcription|text";
    struct table table;
    if (table_read(pool, import->path, headings, &table) == VL_OK &&
        table_column(&table, UTTERANCE_COLUMN) != NO_COLUMN) {
        int id = table_column(&table, UTTERANCE_COLUMN), value = table_column(&table, headings);
        for (const struct row *row = table.rows; row < table.rows + table.row_count; row++)
            TRY(keep_text(import, coverage,
                          (struct entry){row->cells[id], row->cells[value], row->line}, *texts));
        return VL_OK;
    }

    struct keyed_list list;
    TRY(keyed_list_read(pool, import->path, &list));
    for (size_t i = 0; i < list.count; i++) {
        struct entry entry = list.entries[i];
        entry.value = labels ? bare_label(pool, entry.value) : entry.value;
        TRY(entry.value ? keep_text(import, coverage, entry, *texts) : FAIL_MEMORY());
    }
    return VL_OK;
}

static vl_status report_gaps(struct audit *audit, const struct import *import,
                             const struct coverage *coverage)
{
    const struct corpus *corpus = &coverage->corpus;
    size_t covered = 0;
    for (size_t i = 0; i < corpus->count; i++)
        covered += coverage->covered[i];
    if (covered == 0)
        return FAIL(VL_ERROR_FORMAT, "%s: none of its ids is in the corpus, whose first is '%s'",
                    import->path, corpus->utterances[0].id);
    for (size_t i = 0; i < corpus->count; i++)
        if (!coverage->covered[i])
            TRY(utterance_problem(corpus, &corpus->utterances[i], audit->problems, PROBLEM_ERROR,
                                  "%s has no %s in %s", corpus->utterances[i].id,
                                  kinds[import->kind].output, import->path));
    return VL_OK;
}

vl_status import_outputs(struct audit *audit, const struct import *import)
{
    struct coverage coverage = {import->part == PART_FIT
                                    ? audit->dossier.corpora[import->system][PART_FIT]
                                    : audit->dossier.corpora[ORIGINAL][PART_TEST],
                                NULL};
    coverage.corpus.name = part_name(audit, import->system, import->part);
    coverage.covered = POOL_NEW(&audit->pool, bool, coverage.corpus.count);
    if (!coverage.corpus.name || !coverage.covered)
        return FAIL_MEMORY();

    struct evidence *evidence =
        evidence_of(&audit->dossier, import->model, import->system, import->part);
    if (import->kind == OUTPUT_EMBEDDINGS)
        TRY(import_embeddings(audit, import, &coverage, evidence));
    else
        TRY(import_texts(&audit->pool, import, &coverage,
                         import->kind == OUTPUT_PREDICTIONS ? &evidence->predictions
                                                            : &evidence->transcripts));
    TRY(report_gaps(audit, import, &coverage));
    const char *role =
        pool_printf(&audit->pool, "%ss of %s by %s", kinds[import->kind].output,
                    coverage.corpus.name, audit->dossier.settings->models[import->model].name);
    return record_file(audit, role, import->path);
}
