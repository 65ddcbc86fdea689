#include "weights/published.h"

#include "base/digest.h"
#include "weights/checkpoint.h"
#include "weights/safetensors.h"
#include "weights/settings.h"

#include <string.h>

static vl_status record_source(struct published *published, const char *path, struct mapping file)
{
    json_t *hash = json_string(digest_bytes(file.bytes, file.size).hex);
    if (json_object_set_new(published->sources, source_short_name(path), hash) != 0)
        return FAIL(VL_ERROR_FILE, "%s: the name is not UTF-8; rename the file", path);
    return VL_OK;
}

/* torch.compile puts "_orig_mod." after the name of whatever it compiles, and DataParallel puts
 * "module." before every name. */
static vl_status unwrap(struct tensor_set *set, struct pool *pool)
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
    for (size_t i = 0; all_parallel && i < set->count; i++)
        set->items[i].name += strlen(parallel);
    return VL_OK;
}

static vl_status add_tensors(struct published *published, struct mapping file)
{
    struct tensor_set added, *all = &published->tensors;
    if (!is_archive(file.bytes, file.size) && is_safetensors(file.bytes, file.size))
        TRY(safetensors_parse(file.bytes, file.size, &published->pool, &added, NULL));
    else
        TRY(checkpoint_parse(file.bytes, file.size, &published->pool, &added));
    TRY(unwrap(&added, &published->pool));

    struct tensor *items = POOL_NEW(&published->pool, struct tensor, all->count + added.count);
    if (!items)
        return FAIL_MEMORY();
    for (size_t i = 0; i < all->count + added.count; i++)
        items[i] = i < all->count ? all->items[i] : added.items[i - all->count];
    *all = (struct tensor_set){items, all->count + added.count};
    return tensors_sort(all);
}

static vl_status read_checkpoint(struct published *published, const char *path)
{
    struct mapping file;
    TRY(source_read(&published->source, path, &file));
    TRY(blame(path, add_tensors(published, file)));
    return record_source(published, path, file);
}

static vl_status read_head(struct published *published, const char *name)
{
    const char *path;
    TRY(source_find(&published->source, name, false, &path));
    if (!path)
        return FAIL(VL_ERROR_FILE, "%s: the model also needs %s, in the same folder",
                    published->source.checkpoint, name);
    return read_checkpoint(published, path);
}

/* Does nothing if the name is NULL or there is no such file. */
static vl_status read_into(struct published *published, const char *name, settings_reader *reader,
                           json_t *settings)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *path = NULL;
    if (name)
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

/* SpeechBrain saves an encoder's weights, but takes its settings from the model that it started
 * from. These standardise the waveform, and their shapes show the rest. */
static vl_status check_encoder_source(const struct published *published)
{
    static const char *const known[] = {
        "facebook/wav2vec2-base", "facebook/wav2vec2-base-960h", "facebook/wav2vec2-large-lv60",
        "facebook/wav2vec2-large-960h-lv60-self", "facebook/wav2vec2-large-xlsr-53"};
    const json_t *settings = published->settings;
    const char *name = text_setting(settings, "encoder_source", NULL);
    if (!name ||
        (json_object_get(settings, "model_type") && json_object_get(settings, "do_normalize")))
        return VL_OK;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(name, known[i]) == 0)
            return VL_OK;
    return FAIL(VL_ERROR_FORMAT,
                "%s: its encoder's source is %s; put that model's config.json and "
                "preprocessor_config.json beside hyperparams.yaml",
                published->source.given, name);
}

static vl_status read_files(struct published *published, const struct layout *layout)
{
    if (layout->transformers) {
        TRY(read_side_file(published, "config.json", settings_from_config));
        TRY(read_side_file(published, "preprocessor_config.json", settings_from_preprocessor));
        TRY(read_side_file(published, "processor_config.json", settings_from_processor));
    }
    TRY(read_side_file(published, layout->labels, settings_from_labels));
    TRY(read_side_file(published, layout->hyperparams, settings_from_hyperparams));
    TRY(check_encoder_source(published));
    TRY(read_checkpoint(published, published->source.checkpoint));
    if (layout->head)
        TRY(read_head(published, layout->head));
    return tensor_find(&published->tensors, "lm_head.weight") ? read_tokenizer(published) : VL_OK;
}

vl_status published_open(const char *source, const struct catalogue_entry *entry,
                         struct published *published)
{
    *published = (struct published){.settings = json_object(), .sources = json_object()};
    vl_status status = published->settings && published->sources ? VL_OK : FAIL_MEMORY();
    if (status == VL_OK)
        status = source_open(source, entry->layout, &published->pool, &published->source);
    if (status == VL_OK)
        status = read_files(published, entry->layout);
    if (status != VL_OK)
        published_close(published);
    return status;
}

void published_close(struct published *published)
{
    source_close(&published->source);
    json_decref(published->settings);
    json_decref(published->sources);
    pool_free(&published->pool);
    *published = (struct published){0};
}
