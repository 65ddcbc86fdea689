/* What an audit is given: systems, models, and files of outputs that were made elsewhere. */
#include "tools/audit_options.h"

#include "models/decoding.h"
#include <string.h>
#include <strings.h>

vl_status split_assignment(struct pool *pool, const char *form, const char *text, char **name,
                           const char **value)
{
    /* A name may itself begin with '='. */
    const char *sign = *text ? strchr(text + 1, '=') : NULL;
    if (!sign)
        return FAIL(VL_ERROR_ARGUMENT, "the form is %s, not '%s'", form, text);
    *name = pool_strndup(pool, text, (size_t)(sign - text));
    *value = sign + 1;
    return *name ? VL_OK : FAIL_MEMORY();
}

vl_status find_choice(const char *flag, const char *text, const char *const *names, int *choice)
{
    for (*choice = 0; names[*choice]; ++*choice)
        if (strcasecmp(names[*choice], text) == 0)
            return VL_OK;
    set_message("%s takes %s", flag, names[0]);
    for (size_t i = 1; names[i]; i++)
        set_message("%s%s%s", vl_last_error(), names[i + 1] ? ", " : " or ", names[i]);
    return FAIL(VL_ERROR_ARGUMENT, "%s, not '%s'", vl_last_error(), text);
}

/* SYSTEM=VALUE, where SYSTEM is an anonymised one that is already known. */
static vl_status split_for_system(struct pool *pool, const struct settings *settings,
                                  const char *form, const char *text, size_t *system,
                                  const char **value)
{
    char *name;
    TRY(split_assignment(pool, form, text, &name, value));
    *system = find_system(settings, name);
    if (*system == ORIGINAL || *system == settings->system_count)
        return FAIL(VL_ERROR_ARGUMENT, "%s: there is no anonymised system '%s'", form, name);
    return VL_OK;
}

static vl_status set_once(const char **field, const char *value, const char *text)
{
    if (*field || !*value)
        return FAIL(VL_ERROR_ARGUMENT,
                    *field ? "'%s': that system already has one" : "'%s' lacks a path", text);
    *field = value;
    return VL_OK;
}

static vl_status add_system(struct pool *pool, struct settings *settings, const char *text)
{
    char *name;
    const char *path;
    size_t s;
    TRY(split_assignment(pool, "--system NAME=CORPUS", text, &name, &path));
    TRY(name_system(pool, settings, name, &s));
    return set_once(&settings->systems[s].corpora[PART_TEST], path, text);
}

/* [NAME=]MODEL. A file goes by its name, without its folder and ".safetensors". */
static vl_status add_model(struct pool *pool, struct settings *settings, const char *text,
                           size_t retrained_for)
{
    struct audit_model model = {.source = text, .retrained_for = retrained_for};
    char *name;
    size_t length = strcspn(text, "=/");
    const char *colon = memrchr(text, ':', length);
    if (text[length] == '=' && !(colon && is_choice(colon + 1))) {
        TRY(split_assignment(pool, "--model [NAME=]MODEL", text, &name, &model.source));
    } else {
        if (!(name = pool_strdup(pool, basename(text))))
            return FAIL_MEMORY();
        char *ending = strstr(name, ".safetensors");
        if (ending) /* a probe's layer may follow */
            memmove(ending, ending + strlen(".safetensors"),
                    strlen(ending) - strlen(".safetensors") + 1);
    }
    model.name = name;
    size_t index;
    return name_model(pool, settings, model, &index);
}

static vl_status add_training(struct pool *pool, struct settings *settings, const char *text)
{
    struct audit_model model = {.name = "trained"};
    const char *path;
    size_t index;
    TRY(split_for_system(pool, settings, "--train SYSTEM=CORPUS", text, &model.retrained_for,
                         &path));
    TRY(set_once(&model.training_corpus, path, text));
    vl_status status = name_model(pool, settings, model, &index);
    if (status == VL_ERROR_ARGUMENT)
        return FAIL(status, "'%s': that system already has a model called 'trained'", text);
    return status;
}

static const char *const import_forms[OUTPUT_KINDS] = {
    "--embeddings SYSTEM[/retrained][/enrol|/fit][:MODEL]=FILE",
    "--predictions SYSTEM[/retrained][/emotion][:MODEL]=FILE",
    "--transcripts SYSTEM[/retrained][:MODEL]=FILE"};

static vl_status parse_import(struct pool *pool, struct settings *settings, enum output_kind kind,
                              const char *text)
{
    struct import import = {.kind = kind};
    struct audit_model model = {0};
    char *rest;
    TRY(split_assignment(pool, import_forms[kind], text, &rest, &import.path));
    char *qualifiers = strsep(&rest, ":");
    model.name = rest ? rest : "imported";
    TRY(name_system(pool, settings, strsep(&qualifiers, "/"), &import.system));
    for (char *word; (word = strsep(&qualifiers, "/"));) {
        bool anonymised = import.system != ORIGINAL, embeds = kind == OUTPUT_EMBEDDINGS;
        if (anonymised && same(word, "retrained"))
            model.retrained_for = import.system;
        else if (anonymised && embeds && (same(word, "enrol") || same(word, "fit")))
            import.part = word[0] == 'e' ? PART_ENROL : PART_FIT;
        else if (kind == OUTPUT_PREDICTIONS && find_task(kind, word))
            model.attribute = word;
        else
            return FAIL(VL_ERROR_ARGUMENT,
                        "the form is %s, with nothing after `original`, not '%s'",
                        import_forms[kind], text);
    }
    TRY(name_model(pool, settings, model, &import.model));

    return blame(text, add_import(pool, settings, import));
}

static vl_status add_system_details(struct pool *pool, const struct source_flags *flags,
                                    struct settings *settings)
{
    static const char *const forms[PART_COUNT] = {
        [PART_ENROL] = "--enrol SYSTEM=CORPUS", [PART_FIT] = "--fit SYSTEM=CORPUS"};
    size_t s;
    const char *value;
    for (enum part part = PART_ENROL; part < PART_COUNT; part++) {
        for (size_t i = 0; i < flags->corpora[part].count; i++) {
            const char *text = flags->corpora[part].items[i];
            TRY(split_for_system(pool, settings, forms[part], text, &s, &value));
            TRY(set_once(&settings->systems[s].corpora[part], value, text));
        }
    }
    for (size_t i = 0; i < flags->validations.count; i++) {
        const char *text = flags->validations.items[i];
        TRY(split_for_system(pool, settings, "--validation SYSTEM=SCORES", text, &s, &value));
        TRY(set_once(&settings->systems[s].validation, value, text));
    }
    for (size_t i = 0; i < flags->levels.count; i++) {
        int level;
        TRY(split_for_system(pool, settings, "--level SYSTEM=LEVEL", flags->levels.items[i], &s,
                             &value));
        TRY(find_choice("--level", value, level_names, &level));
        settings->systems[s].level = level;
    }
    for (size_t i = 0; i < flags->retrained.count; i++) {
        TRY(split_for_system(pool, settings, "--retrained SYSTEM=MODEL", flags->retrained.items[i],
                             &s, &value));
        TRY(add_model(pool, settings, value, s));
    }
    return VL_OK;
}

static vl_status mark_standardised(struct settings *settings, const char *name)
{
    bool found = false;
    for (size_t m = 0; m < settings->model_count; m++)
        if (strcmp(settings->models[m].name, name) == 0)
            found = settings->models[m].standardise = true;
    return found ? VL_OK : FAIL(VL_ERROR_ARGUMENT, "--standardise: there is no model '%s'", name);
}

static vl_status mark_trusted(struct settings *settings, const char *name)
{
    size_t s = find_system(settings, name);
    if (s == settings->system_count)
        return FAIL(VL_ERROR_ARGUMENT, "--trust-output: there is no system '%s'", name);
    settings->systems[s].trusted = true;
    return VL_OK;
}

vl_status parse_sources(struct pool *pool, const struct source_flags *flags,
                        struct settings *settings)
{
    for (size_t i = 0; i < flags->corpora[PART_TEST].count; i++)
        TRY(add_system(pool, settings, flags->corpora[PART_TEST].items[i]));
    for (size_t i = 0; i < flags->models.count; i++)
        TRY(add_model(pool, settings, flags->models.items[i], ORIGINAL));
    for (enum output_kind kind = 0; kind < OUTPUT_KINDS; kind++)
        for (size_t i = 0; i < flags->imports[kind].count; i++)
            TRY(parse_import(pool, settings, kind, flags->imports[kind].items[i]));
    TRY(add_system_details(pool, flags, settings));
    for (size_t i = 0; i < flags->trained.count; i++)
        TRY(add_training(pool, settings, flags->trained.items[i]));
    for (size_t i = 0; i < flags->standardised.count; i++)
        TRY(mark_standardised(settings, flags->standardised.items[i]));
    for (size_t i = 0; i < flags->trusted.count; i++)
        TRY(mark_trusted(settings, flags->trusted.items[i]));

    return VL_OK;
}
