#include "weights/converted.h"

#include "weights/safetensors.h"

#include <stdlib.h>
#include <string.h>

static const char format_name[] = "voxleak-model";

/* A file has the first version unless a voxleak that knows only that one would misread it. */
static const char first_version[] = "1", latest_version[] = "2";

static void hash_text(struct sha256_ctx *hash, const char *text)
{
    sha256_update(hash, strlen(text) + 1, (const uint8_t *)text);
}

static struct digest hash_content(const char *architecture, const char *config,
                                  const struct tensor *tensors, size_t count)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    hash_text(&hash, architecture);
    hash_text(&hash, config);
    for (size_t i = 0; i < count; i++) {
        hash_text(&hash, tensors[i].name);
        sha256_update(&hash, tensor_elements(&tensors[i]) * dtype_size(tensors[i].dtype),
                      tensors[i].data);
    }
    return digest_finish(&hash);
}

vl_status converted_write(const char *path, const char *architecture, const struct binder *binder,
                          const json_t *sources)
{
    /* This text is hashed, and the default precision differs between versions of jansson. */
    const size_t flags = JSON_COMPACT | JSON_SORT_KEYS | JSON_REAL_PRECISION(17);
    char *config = json_dumps(binder->config, flags), *sources_text = json_dumps(sources, flags);
    json_t *metadata = NULL;
    if (config && sources_text) {
        struct digest content =
            hash_content(architecture, config, binder->kept, binder->kept_count);
        metadata = json_pack("{s:s, s:s, s:s, s:s, s:s, s:s}", "format", format_name, "version",
                             binder->needs_latest_format ? latest_version : first_version,
                             "architecture", architecture, "config", config, "sources",
                             sources_text, "content_hash", content.hex);
    }
    vl_status status = metadata
                           ? safetensors_write(path, binder->kept, binder->kept_count, metadata)
                           : FAIL_MEMORY();
    json_decref(metadata);
    free(config);
    free(sources_text);
    return status;
}

static const char *metadata_text(const struct converted *converted, const char *key)
{
    const char *text = json_string_value(json_object_get(converted->metadata, key));
    return text ? text : "";
}

vl_status converted_parse(struct mapping file, struct pool *pool, struct converted *converted)
{
    if (safetensors_parse(file.bytes, file.size, pool, &converted->tensors, &converted->metadata) !=
        VL_OK)
        return FAIL(VL_ERROR_FORMAT,
                    "not a converted model, or a damaged one (%s); make one with `voxleak convert` "
                    "or `voxleak pull`",
                    vl_last_error());
    if (strcmp(metadata_text(converted, "format"), format_name) != 0)
        return FAIL(VL_ERROR_FORMAT, "not a converted model; make one with `voxleak convert`");
    const char *version = metadata_text(converted, "version");
    if (strcmp(version, first_version) != 0 && strcmp(version, latest_version) != 0)
        return FAIL(VL_ERROR_FORMAT,
                    "its format version is '%s', and this voxleak reads up to %s; update voxleak",
                    version, latest_version);

    /* The hash becomes part of file names. */
    const char *hash = metadata_text(converted, "content_hash");
    const size_t digits = sizeof converted->content_hash.hex - 1;
    if (strlen(hash) != digits || strspn(hash, "0123456789abcdef") != digits)
        return FAIL(VL_ERROR_FORMAT, "its content hash is damaged; convert or pull it again");
    memcpy(converted->content_hash.hex, hash, digits + 1);
    converted->architecture = metadata_text(converted, "architecture");
    converted->config = metadata_text(converted, "config");
    return VL_OK;
}

static int compare_places(const void *a, const void *b)
{
    const char *first = ((const struct tensor *)a)->data,
               *second = ((const struct tensor *)b)->data;
    return (first > second) - (first < second);
}

vl_status converted_verify(const struct converted *converted, struct pool *pool)
{
    size_t count = converted->tensors.count;
    struct tensor *as_written = POOL_NEW(pool, struct tensor, count);
    if (!as_written)
        return FAIL_MEMORY();
    memcpy(as_written, converted->tensors.items, count * sizeof *as_written);
    qsort(as_written, count, sizeof *as_written, compare_places);
    struct digest actual =
        hash_content(converted->architecture, converted->config, as_written, count);
    if (strcmp(actual.hex, converted->content_hash.hex) != 0)
        return FAIL(VL_ERROR_FORMAT,
                    "damaged: its content no longer has its hash; convert or pull it again, and "
                    "if voxleak 0.1 has run it, also `voxleak cache --erase`");
    return VL_OK;
}
