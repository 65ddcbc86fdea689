#include "train/state.h"

#include "base/file.h"
#include "base/guard.h"
#include "weights/safetensors.h"

#include <string.h>

static const char format_name[] = "voxleak-training", format_version[] = "1";

/* Tensors that point at the state's own memory. */
static vl_status list_tensors(struct training_state *state, struct pool *pool,
                              struct tensor_set *set)
{
    const struct parameters *all = state->parameters;
    struct history *history = &state->history;
    struct tensor *next = POOL_NEW(pool, struct tensor, 2 + 3 * all->count);
    if (!next)
        return VL_ERROR_MEMORY;
    set->items = next;
    *next++ = (struct tensor){"steps", DTYPE_I64, 1, {1}, .data = &history->steps};
    *next++ =
        (struct tensor){"epochs", DTYPE_F64, 2, {1 + history->epochs, 2}, .data = history->records};
    for (const struct parameter *item = all->items; item < all->items + all->count; item++) {
        const float *parts[] = {item->values, item->mean, item->square};
        const char *const endings[] = {"", ".exp_avg", ".exp_avg_sq"};
        for (size_t i = 0; i < COUNT_OF(parts) && parts[i]; i++) {
            const char *name = pool_printf(pool, "%s%s", item->name, endings[i]);
            if (!name)
                return VL_ERROR_MEMORY;
            *next++ = (struct tensor){name, DTYPE_F32, 1, {item->count}, .data = parts[i]};
        }
    }
    set->count = (size_t)(next - set->items);
    return VL_OK;
}

static size_t size_of(const struct tensor *tensor)
{
    return tensor_elements(tensor) * dtype_size(tensor->dtype);
}

/* The file's metadata, as a new object. */
static json_t *describe(const struct training_state *state, const struct tensor_set *set)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    for (size_t i = 0; i < set->count; i++)
        sha256_update(&hash, size_of(&set->items[i]), set->items[i].data);
    return json_pack("{s:s, s:s, s:s, s:s}", "format", format_name, "version", format_version,
                     "key", state->key.hex, "content_hash", digest_finish(&hash).hex);
}

vl_status state_save(struct training_state *state, const char *path)
{
    struct pool pool = {0};
    struct tensor_set set;
    json_t *metadata = list_tensors(state, &pool, &set) == VL_OK ? describe(state, &set) : NULL;
    vl_status status =
        metadata ? safetensors_write(path, set.items, set.count, metadata) : FAIL_MEMORY();
    json_decref(metadata);
    pool_free(&pool);
    return status;
}

static vl_status restore(struct training_state *state, struct mapping file, struct pool *pool,
                         json_t **metadata)
{
    struct tensor_set stored, own;
    TRY(safetensors_parse(file.bytes, file.size, pool, &stored, metadata));
    const char *key = json_string_value(json_object_get(*metadata, "key"));
    if (!key || strcmp(key, state->key.hex) != 0)
        return FAIL(VL_ERROR_FORMAT, "it is from a run with other speech, settings or voxleak; "
                                     "repeat that run to finish it");
    TRY(list_tensors(state, pool, &own));
    for (const struct tensor *to = own.items; to < own.items + own.count; to++) {
        const struct tensor *from = tensor_find(&stored, to->name);
        if (!from || size_of(from) != size_of(to))
            return FAIL(VL_ERROR_FORMAT, "tensor %s is missing or damaged", to->name);
        memcpy((void *)to->data, from->data, size_of(to));
    }
    json_t *expected = describe(state, &own);
    bool is_sound = json_equal(expected, *metadata);
    json_decref(expected);
    return is_sound ? VL_OK : FAIL(VL_ERROR_FORMAT, "its content is damaged");
}

vl_status state_load(struct training_state *state, const char *path)
{
    struct mapping file;
    TRY(mapping_open(path, &file));
    struct pool pool = {0};
    json_t *metadata = NULL;
    vl_status status = restore(state, file, &pool, &metadata);
    json_decref(metadata);
    pool_free(&pool);
    mapping_close(&file);
    if (status != VL_OK)
        return FAIL(status, "%s: cannot resume: %s. To start afresh, delete this file", path,
                    vl_last_error());
    guard_release(path); /* later states replace it */
    return VL_OK;
}
