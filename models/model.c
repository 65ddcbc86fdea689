/* Opening a model. */
#include "models/handles.h"

#include "models/architecture.h"
#include "models/decoding.h"
#include "weights/catalogue.h"
#include "weights/quantised.h"
#include "weights/verified.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *precision_name(vl_precision precision)
{
    return precisions[precision].name;
}

static vl_status bind(vl_model *model, const struct architecture *architecture, const char *config,
                      const struct tensor_set *tensors)
{
    model->config = json_loads(config, 0, NULL);
    if (!architecture || !json_is_object(model->config))
        return FAIL(VL_ERROR_FORMAT,
                    "its architecture or config is damaged; convert or pull it again");
    model->info.architecture = architecture->name;
    model->weights_hash = model->content_hash;
    struct binder binder = {tensors ? CONVERTED : SEEDED, tensors, model->config, &model->pool,
                            .status = VL_OK};
    architecture->bind(&binder, &model->network);
    TRY(binder.status);

    char key[128];
    snprintf(key, sizeof key, "%s-%s-v%d", model->content_hash.hex,
             precision_name(model->info.precision), ARITHMETIC_VERSION);
    TRY(quantise_layers(&binder, model->info.precision, tensors ? key : NULL,
                        &model->quantised_file));
    model->weight_bytes = binder.bytes;
    return VL_OK;
}

static vl_status bind_seeded(vl_model *model, const struct architecture *architecture,
                             enum model_size size)
{
    const char *config = size == FULL_SIZE ? architecture->full_size : architecture->small_size;
    const char *identity = pool_printf(&model->pool, "%s %s", architecture->name, config);
    if (!identity)
        return FAIL_MEMORY();
    model->content_hash = digest_bytes(identity, strlen(identity));
    return bind(model, architecture, config, NULL);
}

static vl_status bind_converted(vl_model *model, const struct file_state *unverified)
{
    struct converted *converted = &model->converted;
    TRY(converted_parse(model->file, &model->pool, converted));
    if (unverified) {
        TRY(converted_verify(converted, &model->pool));
        record_verified(unverified);
    }
    model->content_hash = converted->content_hash;
    return bind(model, architecture_find(converted->architecture), converted->config,
                &converted->tensors);
}

static vl_status open_whole(vl_model *model, const char *name)
{
    if (strcmp(name, "fbank-stats") == 0)
        return bind_seeded(model, architecture_find(name), FULL_SIZE); /* it has no weights */
    char path[PATH_MAX];
    const struct catalogue_entry *entry = catalogue_find(name);
    bool is_pulled =
        is_hub_name(name) && !is_file(name) && installed_path(name, path) == VL_OK && is_file(path);
    if (!is_pulled)
        TRY(entry ? catalogue_path(entry, path) : path_printf(path, "%s", name));
    if (entry && !is_file(path))
        return FAIL(VL_ERROR_FILE, "%s is not installed; run `voxleak pull %s`", name, name);
    if (is_folder(path))
        return FAIL(VL_ERROR_FILE, "%s is a folder; make a model file of it with `voxleak convert`",
                    name);
    if (!is_file(path))
        return FAIL(VL_ERROR_FILE,
                    "%s is neither a model's name nor a file; `voxleak models` lists the names",
                    name);
    struct file_state state;
    TRY(map_with_state(path, &model->file, &state));
    return blame(path, bind_converted(model, was_verified(&state) ? NULL : &state));
}

static vl_status open_probed(vl_model *model, const char *name)
{
    const char *colon = strrchr(name, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")] || is_file(name))
        return open_whole(model, name);

    const char *base = pool_strndup(&model->pool, name, (size_t)(colon - name));
    size_t state = strtoul(colon + 1, NULL, 10);
    TRY(base ? open_whole(model, base) : FAIL_MEMORY());
    TRY(blame(name, attach_probe(&model->pool, state, &model->network)));
    char identity[128];
    int length = snprintf(identity, sizeof identity, "%s:%zu", model->content_hash.hex, state);
    model->content_hash = digest_bytes(identity, (size_t)length);
    return VL_OK;
}

/* MODEL:language=L:beams=N. A choice joins the hash, so the cache tells the results apart. */
static vl_status open_named(vl_model *model, const char *name)
{
    char *base = pool_strdup(&model->pool, name), *colon;
    if (!base)
        return FAIL_MEMORY();
    while ((colon = strrchr(base, ':')) && is_choice(colon + 1) && !is_file(base))
        *colon = '\0';
    TRY(open_probed(model, base));
    for (size_t at = strlen(base); name[at]; at += 1 + strlen(base + at + 1)) {
        TRY(blame(base, decoding_choose(model->network.decoding, base + at + 1)));
        const char *identity =
            pool_printf(&model->pool, "%s:%s", model->content_hash.hex, base + at + 1);
        if (!identity)
            return FAIL_MEMORY();
        model->content_hash = digest_bytes(identity, strlen(identity));
    }
    return VL_OK;
}

static vl_status begin(const char *name, vl_precision precision, vl_model **model)
{
    *model = NULL;
    if ((size_t)precision >= COUNT_OF(precisions))
        return FAIL(VL_ERROR_ARGUMENT, "%d is not a precision", (int)precision);
    vl_model *empty = calloc(1, sizeof *empty);
    if (!empty || !(empty->info.name = pool_strdup(&empty->pool, name))) {
        free(empty);
        return FAIL_MEMORY();
    }
    empty->info.precision = precision;
    empty->info.content_hash = empty->content_hash.hex;
    *model = empty;
    return VL_OK;
}

static vl_status conclude(vl_model **model, vl_status status)
{
    if (status != VL_OK) {
        vl_model_close(*model);
        *model = NULL;
        return status;
    }
    const struct network *network = &(*model)->network;
    (*model)->info.resamples_at_hq = network->waveform.resampler == RESAMPLER_SOXR_HQ;
    (*model)->info.is_probe = network->is_probe;
    (*model)->info.attribute = network->attribute;
    (*model)->info.min_seconds = (double)network->min_samples / MODEL_RATE;
    (*model)->info.max_seconds =
        network->waveform.max_seconds > 0 ? network->waveform.max_seconds : INFINITY;
    return VL_OK;
}

vl_status vl_model_open(const char *name, vl_precision precision, vl_model **model)
{
    TRY(begin(name, precision, model));
    return conclude(model, open_named(*model, name));
}

vl_status model_open_unverified(const char *path, vl_precision precision, vl_model **model)
{
    TRY(begin(path, precision, model));
    vl_status status = mapping_open(path, &(*model)->file);
    return conclude(model, status == VL_OK ? bind_converted(*model, NULL) : status);
}

vl_status model_open_seeded(const char *name, enum model_size size, vl_precision precision,
                            vl_model **model)
{
    const struct architecture *architecture = architecture_find(name);
    TRY(begin(name, precision, model));
    return conclude(model, architecture
                               ? bind_seeded(*model, architecture, size)
                               : FAIL(VL_ERROR_ARGUMENT, "%s is not an architecture", name));
}

void vl_model_close(vl_model *model)
{
    if (!model)
        return;
    json_decref(model->config);
    json_decref(model->converted.metadata);
    mapping_close(&model->file);
    mapping_close(&model->quantised_file);
    pool_free(&model->pool);
    free(model);
}

size_t vl_model_embedding_size(const vl_model *model)
{
    return model->network.embedding_size;
}

size_t vl_model_label_count(const vl_model *model)
{
    return model->network.label_count;
}

const char *vl_model_label(const vl_model *model, size_t index)
{
    return index < model->network.label_count ? model->network.labels[index] : NULL;
}

int vl_model_transcribes(const vl_model *model)
{
    return model->network.decode != NULL;
}

const struct model_info *model_info(const vl_model *model)
{
    return &model->info;
}

json_t *model_describe(const vl_model *model)
{
    const struct model_info *info = &model->info;
    json_t *labels = json_array();
    for (size_t i = 0; i < model->network.label_count; i++)
        json_array_append_new(labels, json_string(model->network.labels[i]));
    json_t *sources = json_loads(
        json_string_value(json_object_get(model->converted.metadata, "sources")), 0, NULL);
    return json_pack(
        "{s:o?, s:s, s:b, s:s, s:I, s:o, s:s?, s:b, s:f, s:o?, s:I, s:i, s:s, s:o, s:o}", "name",
        json_string(info->name), "architecture", info->architecture, "probe", info->is_probe,
        "precision", precision_name(info->precision), "embedding_size",
        (json_int_t)model->network.embedding_size, "labels", labels, "predicts", info->attribute,
        "transcribes", vl_model_transcribes(model), "min_seconds", info->min_seconds, "max_seconds",
        json_real(info->max_seconds), "file_bytes", (json_int_t)model->file.size,
        "arithmetic_version", ARITHMETIC_VERSION, "content_hash", info->content_hash, "sources",
        sources ? sources : json_object(), "config", json_deep_copy(model->config));
}
