#include "audit/inputs/settings.h"

#include "base/lines.h"

enum { DEFAULT_FOLDS = 5, MAX_NAME_BYTES = 100 /* names become parts of file names */ };

const char *const level_names[] = {"unknown", "utterance", "speaker", "fixed", NULL};
const char *const pairs_names[] = {"weighted", "unweighted", "benchmark", NULL};
const char *const impostors_names[] = {"any", "same-sex", "same-sex-accent", NULL};
const char *const backend_names[] = {"wccn", "lda", "none", NULL};
const char *const words_names[] = {"exact", "folded", NULL};

static vl_status check_name(const char *name, const char *forbidden)
{
    size_t length = strlen(name);
    if (length == 0 || length > MAX_NAME_BYTES || name[0] == '.' || strpbrk(name, forbidden) ||
        !is_utf8(name, length))
        return FAIL(VL_ERROR_ARGUMENT,
                    "'%s' cannot be a name: use 1 to %d bytes of UTF-8, with no dot first and none "
                    "of %s",
                    name, MAX_NAME_BYTES, forbidden);
    return VL_OK;
}

size_t find_system(const struct settings *settings, const char *name)
{
    size_t s = 0;
    while (s < settings->system_count && strcmp(settings->systems[s].name, name) != 0)
        s++;
    return s;
}

vl_status name_system(struct pool *pool, struct settings *settings, const char *name, size_t *index)
{
    *index = find_system(settings, name);
    if (*index < settings->system_count)
        return VL_OK;
    TRY(check_name(name, "/:"));
    return POOL_APPEND(pool, settings->systems, settings->system_count,
                       (struct system){.name = name});
}

/* Imported files add to one model; a model that is run here has its name to itself. */
vl_status name_model(struct pool *pool, struct settings *settings, struct audit_model model,
                     size_t *index)
{
    TRY(check_name(model.name, "/"));
    if (same(model.name, FUSION_MODEL))
        return FAIL(VL_ERROR_ARGUMENT, "a model cannot be called 'fusion', as all together are");
    for (*index = 0; *index < settings->model_count; ++*index) {
        const struct audit_model *known = &settings->models[*index];
        if (strcmp(known->name, model.name) != 0 || known->retrained_for != model.retrained_for)
            continue;
        return known->source || model.source || known->training_corpus || model.training_corpus
                   ? FAIL(VL_ERROR_ARGUMENT, "two models are called '%s'; give one as NAME=MODEL",
                          model.name)
                   : VL_OK;
    }
    return POOL_APPEND(pool, settings->models, settings->model_count, model);
}

vl_status add_import(struct pool *pool, struct settings *settings, struct import import)
{
    for (const struct import *other = settings->imports;
         other < settings->imports + settings->import_count; other++)
        if (other->kind == import.kind && other->model == import.model &&
            other->system == import.system && other->part == import.part)
            return FAIL(VL_ERROR_ARGUMENT, "%s is already given for that", other->path);
    return POOL_APPEND(pool, settings->imports, settings->import_count, import);
}

vl_status settings_start(struct pool *pool, struct settings *settings)
{
    *settings = (struct settings){
        .folds = DEFAULT_FOLDS, .words = WORDS_FOLDED, .replicates = DEFAULT_REPLICATES};
    size_t original;
    return name_system(pool, settings, ORIGINAL_SYSTEM, &original);
}

vl_status settings_check(const struct settings *settings)
{
    for (size_t i = 0; i < settings->import_count; i++) {
        const struct import *import = &settings->imports[i];
        if (import->part == PART_FIT && !settings->systems[import->system].corpora[PART_FIT])
            return FAIL(VL_ERROR_ARGUMENT, "%s needs --fit %s=CORPUS, which names its speakers",
                        import->path, settings->systems[import->system].name);
    }
    if (settings->model_count == 0)
        return FAIL(VL_ERROR_ARGUMENT, "give a model with -m (fbank-stats needs no download), or "
                                       "outputs with --embeddings, --predictions or --transcripts");
    if (settings->enrolls && !settings->trials)
        return FAIL(VL_ERROR_ARGUMENT, "--enrolls goes with --trials");
    for (size_t i = 0; i < settings->requirement_count; i++) {
        const struct requirement *rule = &settings->requirements[i];
        if (rule->system && find_system(settings, rule->system) == settings->system_count)
            return FAIL(VL_ERROR_ARGUMENT, "--require '%s': there is no system '%s'", rule->text,
                        rule->system);
    }
    return VL_OK;
}
