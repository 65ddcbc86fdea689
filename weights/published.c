#include "weights/published.h"

#include "base/digest.h"
#include "base/paths.h"
#include "weights/checkpoint.h"
#include "weights/safetensors.h"
#include "weights/settings.h"

#include <string.h>

const char *const label_files[LABEL_FILES] = {"accent_encoder.txt", "language_encoder.txt",
                                              "label_encoder.txt", "label_encoder.ckpt",
                                              "tokenizer.ckpt"};

static vl_status record_source(struct published *published, const char *path, struct mapping file)
{
    json_t *hash = json_string(digest_bytes(file.bytes, file.size).hex);
    if (json_object_set_new(published->sources, source_short_name(path), hash) != 0)
        return FAIL(VL_ERROR_FILE, "%s: the name is not UTF-8; rename the file", path);
    return VL_OK;
}

/* torch.compile puts "_orig_mod." after the name of whatever it compiles, and DataParallel puts
 * "module." before every name. Takes those off, and puts `prefix` on. */
static vl_status unwrap(struct tensor_set *set, const char *prefix, struct pool *pool)
{
    static const char compiled[] = "_orig_mod.", parallel[] = "module.";
    bool all_parallel = true;
    for (struct tensor *tensor = set->items; tensor < set->items + set->count; tensor++) {
        char *name = pool_strdup(pool, tensor->name);
        if (!name)
            return FAIL_MEMORY();
        for (char *at = name; (at = strstr(at, compiled));)
            memmove(at, at + strlen(compiled), strlen(at + strlen(compiled)) + 1);
        tensor->name = name;
        all_parallel &= strncmp(name, parallel, strlen(parallel)) == 0;
    }
    for (struct tensor *tensor = set->items; tensor < set->items + set->count; tensor++) {
        tensor->name =
            pool_printf(pool, "%s%s", prefix, tensor->name + (all_parallel ? strlen(parallel) : 0));
        if (!tensor->name)
            return FAIL_MEMORY();
    }
    return VL_OK;
}

static vl_status add_tensors(struct published *published, struct mapping file, const char *prefix)
{
    struct tensor_set added, *all = &published->tensors;
    if (!is_archive(file.bytes, file.size) && is_safetensors(file.bytes, file.size))
        TRY(safetensors_parse(file.bytes, file.size, &published->pool, &added, NULL));
    else
        TRY(checkpoint_parse(file.bytes, file.size, &published->pool, &added));
    TRY(unwrap(&added, prefix, &published->pool));

    struct tensor *items = POOL_NEW(&published->pool, struct tensor, all->count + added.count);
    if (!items)
        return FAIL_MEMORY();
    for (size_t i = 0; i < all->count + added.count; i++)
        items[i] = i < all->count ? all->items[i] : added.items[i - all->count];
    *all = (struct tensor_set){items, all->count + added.count};
    return tensors_sort(all);
}

static vl_status read_checkpoint(struct published *published, const char *path, const char *prefix)
{
    struct mapping file;
    TRY(source_read(&published->source, path, &file));
    TRY(blame(path, add_tensors(published, file, prefix)));
    return record_source(published, path, file);
}

/* The first of the names, up to `count` or a NULL, that is a file; else *path is NULL. */
static vl_status find_first(const struct published *published, const char *const *names,
                            size_t count, bool or_above, const char **path)
{
    *path = NULL;
    for (size_t i = 0; !*path && i < count && names[i]; i++)
        TRY(source_find(&published->source, names[i], or_above, path));
    return VL_OK;
}

static vl_status read_head(struct published *published)
{
    const struct layout *layout = published->layout;
    const char *path;
    TRY(find_first(published, layout->heads, COUNT_OF(layout->heads), false, &path));
    if (path)
        return read_checkpoint(published, path, layout->head_prefix ? layout->head_prefix : "");
    if (layout->heads[0] && !layout->head_prefix)
        return FAIL(VL_ERROR_FILE, "%s: the model also needs %s, in the same folder",
                    published->source.checkpoint, layout->heads[0]);
    json_object_del(published->settings, "classifier_class");
    return VL_OK;
}

/* Does nothing if there is no such file. */
static vl_status read_into(struct published *published, const char *name, settings_reader *reader,
                           json_t *settings)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *path;
    TRY(source_find(&published->source, name, true, &path));
    if (!path)
        return VL_OK;
    struct mapping file;
    TRY(source_read(&published->source, path, &file));
    if (file.size > MAX_SIDE_FILE)
        return FAIL(VL_ERROR_LIMIT, "%s: larger than %d MiB", path, MAX_SIDE_FILE >> 20);
    TRY(record_source(published, path, file));
    size_t mark = strlen(byte_order_mark);
    if (file.size >= mark && memcmp(file.bytes, byte_order_mark, mark) == 0)
        file = (struct mapping){file.bytes + mark, file.size - mark};
    return blame(path, reader(file, settings));
}

static vl_status read_side_file(struct published *published, const char *name,
                                settings_reader *reader)
{
    return read_into(published, name, reader, published->settings);
}

static vl_status read_tokenizer(struct published *published)
{
    struct tokenizer_files files = {json_object(), json_object(), json_object(), json_object()};
    const struct {
        const char *name;
        json_t *object;
    } parts[] = {{"vocab.json", files.vocabulary},
                 {"tokenizer_config.json", files.config},
                 {"special_tokens_map.json", files.special_tokens},
                 {"added_tokens.json", files.added_tokens}};
    vl_status status = VL_OK;
    for (size_t i = 0; status == VL_OK && i < COUNT_OF(parts); i++)
        status = read_into(published, parts[i].name, settings_from_object, parts[i].object);
    if (status == VL_OK)
        status =
            blame(published->source.given, settings_from_tokenizer(&files, published->settings));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        json_decref(parts[i].object);
    return status;
}

static vl_status read_generation(struct published *published)
{
    json_t *generation = json_object(), *words = json_object(), *tokenizer = json_object();
    vl_status status =
        read_into(published, "generation_config.json", settings_from_object, generation);
    if (status == VL_OK)
        status = read_into(published, "vocab.json", settings_from_object, words);
    if (status == VL_OK && json_object_size(words) == 0)
        status = read_into(published, "tokenizer.json", settings_from_object, tokenizer);
    json_t *inner = json_object_get(json_object_get(tokenizer, "model"), "vocab");
    if (status == VL_OK)
        status =
            blame(published->source.given,
                  settings_from_generation(generation, inner ? inner : words, published->settings));
    json_decref(generation);
    json_decref(words);
    json_decref(tokenizer);
    return status;
}

/* SpeechBrain saves an encoder's weights, but takes its settings from the model that it started
 * from. These standardise the waveform, and their shapes show the rest. */
static vl_status check_encoder_source(const struct published *published)
{
    static const char *const known[] = {
        "facebook/wav2vec2-base", "facebook/wav2vec2-base-960h", "facebook/wav2vec2-large-lv60",
        "facebook/wav2vec2-large-960h-lv60-self", "facebook/wav2vec2-large-xlsr-53"};
    const json_t *settings = published->settings;
    const char *name = text_setting(settings, "encoder_source", "");
    if (json_object_get(settings, "model_type") && json_object_get(settings, "do_normalize"))
        return VL_OK;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(name, known[i]) == 0)
            return VL_OK;
    return FAIL(VL_ERROR_FORMAT,
                "%s: its encoder's source is %s; put that model's config.json and "
                "preprocessor_config.json beside hyperparams.yaml",
                published->source.given, name);
}

/* The file that hyperparams.yaml names, else one of the usual ones. */
static vl_status read_labels(struct published *published)
{
    const char *named = text_setting(published->settings, "label_file", NULL), *path;
    TRY(find_first(published, &named, 1, true, &path));
    if (!path)
        TRY(find_first(published, label_files, LABEL_FILES, true, &path));
    if (!path)
        return VL_OK;
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    TRY(set_setting(published->settings, "label_file", json_string(name)));
    return read_side_file(published, name, settings_from_labels);
}

/* In rising order of priority. `folder` is "" or ends in a slash. */
static vl_status read_config(struct published *published, const char *folder)
{
    static const struct {
        const char *name;
        settings_reader *reader;
    } files[] = {{"config.json", settings_from_config},
                 {"preprocessor_config.json", settings_from_preprocessor},
                 {"processor_config.json", settings_from_processor}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char name[PATH_MAX];
        TRY(path_printf(name, "%s%s", folder, files[i].name));
        TRY(read_side_file(published, name, files[i].reader));
    }
    return VL_OK;
}

/* The source of a SpeechBrain model's encoder may be a folder, whose config then counts. */
static vl_status read_side_files(struct published *published)
{
    const struct layout *layout = published->layout;
    if (layout->has_config)
        TRY(read_config(published, ""));
    if (layout == &transformers_layout && is_whisper(published->settings))
        return read_generation(published);
    if (layout->has_hyperparams)
        TRY(read_side_file(published, "hyperparams.yaml", settings_from_hyperparams));
    const char *source = text_setting(published->settings, "encoder_source", NULL);
    if (source) {
        char folder[PATH_MAX];
        TRY(path_printf(folder, "%s/", source));
        TRY(read_config(published, folder));
        TRY(check_encoder_source(published));
    }
    return layout->has_labels ? read_labels(published) : VL_OK;
}

static vl_status read_files(struct published *published)
{
    TRY(read_side_files(published));
    TRY(read_checkpoint(published, published->source.checkpoint, ""));
    TRY(read_head(published));
    if (tensor_find(&published->tensors, "lm_head.weight"))
        return read_tokenizer(published);
    if (tensor_find(&published->tensors, "projector.weight") &&
        !tensor_find(&published->tensors, "tdnn.0.kernel.weight"))
        return blame(published->source.given, settings_from_label_ids(published->settings));
    return VL_OK;
}

static vl_status choose_layout(struct published *published)
{
    const char *path;
    TRY(source_find(&published->source, "hyperparams.yaml", true, &path));
    TRY(read_side_file(published, "hyperparams.yaml", settings_from_hyperparams));
    published->layout = !path ? &transformers_layout
                        : json_object_get(published->settings, "is_ecapa")
                            ? &ecapa_classifier_layout
                            : &speechbrain_layout;
    return VL_OK;
}

/* Without a layout, any checkpoint shows where the side files are, and they show the layout. */
static vl_status open_source(const char *source, struct published *published)
{
    static const struct layout any = {.checkpoints = {"wav2vec2.ckpt", "embedding_model.ckpt",
                                                      "model.safetensors", "pytorch_model.bin"}};
    if (!published->layout) {
        TRY(source_open(source, &any, &published->pool, &published->source));
        TRY(choose_layout(published));
        if (published->layout == &transformers_layout &&
            has_extension(published->source.checkpoint, ".ckpt"))
            return FAIL(VL_ERROR_FILE,
                        "%s: it has no hyperparams.yaml to say what it is; add that file, or give "
                        "--as NAME",
                        source);
        source_close(&published->source);
    }
    TRY(source_open(source, published->layout, &published->pool, &published->source));
    return read_files(published);
}

static vl_status open_side_files(const char *folder, struct published *published)
{
    published->source = (struct source){folder, pool_printf(&published->pool, "%s/absent", folder),
                                        .pool = &published->pool};
    if (!published->source.checkpoint)
        return FAIL_MEMORY();
    TRY(choose_layout(published));
    TRY(read_side_files(published));
    bool is_recogniser = strstr(saving_class(published->settings), "ForCTC") ||
                         strstr(saving_class(published->settings), "ForMaskedLM");
    return is_recogniser && published->layout == &transformers_layout ? read_tokenizer(published)
                                                                      : VL_OK;
}

static vl_status open_with(vl_status open(const char *source, struct published *published),
                           const char *source, const struct layout *layout,
                           struct published *published)
{
    *published =
        (struct published){.layout = layout, .settings = json_object(), .sources = json_object()};
    vl_status status =
        published->settings && published->sources ? open(source, published) : FAIL_MEMORY();
    if (status != VL_OK)
        published_close(published);
    return status;
}

vl_status published_open(const char *source, const struct catalogue_entry *entry,
                         struct published *published)
{
    return open_with(open_source, source, entry ? entry->layout : NULL, published);
}

vl_status published_preview(const char *folder, struct published *published)
{
    return open_with(open_side_files, folder, NULL, published);
}

void published_close(struct published *published)
{
    source_close(&published->source);
    json_decref(published->settings);
    json_decref(published->sources);
    pool_free(&published->pool);
    *published = (struct published){0};
}
