/* From a published checkpoint to a converted file. */
#include "models/handles.h"

#include "models/architecture.h"
#include "weights/published.h"
#include "weights/safetensors.h"

#include <stdlib.h>
#include <string.h>

static void hash_text(struct sha256_ctx *hash, const char *text)
{
    sha256_update(hash, strlen(text) + 1, (const uint8_t *)text);
}

static struct digest hash_content(const char *architecture, const char *config,
                                  const struct binder *binder)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    hash_text(&hash, architecture);
    hash_text(&hash, config);
    for (const struct tensor *tensor = binder->kept; tensor < binder->kept + binder->kept_count;
         tensor++) {
        hash_text(&hash, tensor->name);
        sha256_update(&hash, tensor_elements(tensor) * sizeof(float), tensor->data);
    }
    return digest_finish(&hash);
}

static vl_status write_converted(const char *path, const char *architecture,
                                 const struct binder *binder, const json_t *sources)
{
    const size_t flags = JSON_COMPACT | JSON_SORT_KEYS;
    char *config_text = json_dumps(binder->config, flags),
         *sources_text = json_dumps(sources, flags);
    json_t *metadata = NULL;
    if (config_text && sources_text) {
        struct digest content = hash_content(architecture, config_text, binder);
        metadata = json_pack("{s:s, s:s, s:s, s:s, s:s, s:s}", "format", MODEL_FORMAT, "version",
                             MODEL_FORMAT_VERSION, "architecture", architecture, "config",
                             config_text, "sources", sources_text, "content_hash", content.hex);
    }
    vl_status status = metadata
                           ? safetensors_write(path, binder->kept, binder->kept_count, metadata)
                           : FAIL_MEMORY();
    json_decref(metadata);
    free(config_text);
    free(sources_text);
    return status;
}

vl_status model_convert(const char *source, const char *name, const char *path)
{
    const struct catalogue_entry *entry;
    TRY(catalogue_require(name, &entry));
    const struct architecture *architecture = architecture_find(entry->architecture);
    struct published published;
    TRY(published_open(source, entry, &published));

    struct network network = {0};
    struct binder binder = {PUBLISHED, &published.tensors, json_object(), &published.pool,
                            .settings = published.settings};
    binder.is_read = bind_memory(&binder, published.tensors.count, sizeof(bool));
    if (binder.is_read) {
        architecture->bind(&binder, &network);
        require_all_read(&binder);
    }
    vl_status status = blame(source, binder.status);
    if (status == VL_OK)
        status = write_converted(path, architecture->name, &binder, published.sources);
    json_decref(binder.config);
    published_close(&published);
    return status;
}
