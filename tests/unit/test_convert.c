/* What model_convert makes of a published model with one tensor or setting changed. */
#include "models/model.h"
#include "tests/unit/fixtures.h"
#include "weights/published.h"
#include "weights/safetensors.h"

#include <fnmatch.h>

static struct pool pool;
static const char *const names[] = {"e-vpc", "w-nt", "genaid", "asr"};

/* A fixture whose tensors a test may change before converting it. */
struct copy {
    const struct catalogue_entry *entry;
    struct published published;
    struct tensor *tensors; /* with room for one more */
    size_t count;
};

static struct copy open_copy(const char *name)
{
    struct copy copy = {.entry = catalogue_find(name)};
    assert_ok(published_open(fixture_path(&pool, "models", name), copy.entry, &copy.published));
    copy.count = copy.published.tensors.count;
    copy.tensors = POOL_NEW(&pool, struct tensor, copy.count + 1);
    memcpy(copy.tensors, copy.published.tensors.items, copy.count * sizeof *copy.tensors);
    return copy;
}

static vl_status convert_copy(const struct copy *copy)
{
    const struct layout *layout = copy->entry->layout;
    const char *folder = copy->entry->name;
    assert_ok(safetensors_write(pool_printf(&pool, "%s/%s", folder, layout->checkpoints[0]),
                                copy->tensors, copy->count, NULL));
    if (layout->heads[0])
        assert_ok(safetensors_write(pool_printf(&pool, "%s/%s", folder, layout->heads[0]), NULL, 0,
                                    NULL));
    const char *config = pool_printf(&pool, "%s/config.json", folder);
    assert_int_equal(json_dump_file(copy->published.settings, config, 0), 0);
    remove("converted");
    vl_status status = model_convert(folder, copy->entry->name, NULL, "converted");
    assert_int_equal(is_file("converted"), status == VL_OK);
    return status;
}

static void configure(const struct copy *copy, const char *json)
{
    assert_int_equal(json_object_update_new(copy->published.settings, json_loads(json, 0, NULL)),
                     0);
}

static struct tensor *tensor_in(const struct copy *copy, const char *name)
{
    const struct tensor_set set = {copy->tensors, copy->count};
    assert_non_null(tensor_find(&set, name));
    return (struct tensor *)tensor_find(&set, name);
}

static bool is_for_training(const char *name)
{
    return strstr(name, "num_batches_tracked") || strstr(name, "masked_spec_embed") ||
           strcmp(name, "2.w.weight") == 0;
}

/* Layers repeat, so one of each kind stands for the others. */
static bool is_repeat(const char *name)
{
    return fnmatch("*s.[2-5].*", name, 0) == 0;
}

TEST(a_missing_tensor_is_named)
{
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        struct copy copy = open_copy(names[n]);
        if (copy.entry == catalogue_find("genaid")) /* else these are read off the tensors */
            configure(&copy, "{\"conv_bias\": true, \"feat_extract_norm\": \"layer\"}");
        assert_ok(convert_copy(&copy));
        const struct tensor last = copy.tensors[--copy.count];
        for (size_t i = 0; i < copy.count; i++) {
            const struct tensor removed = copy.tensors[i];
            if (is_repeat(removed.name))
                continue;
            copy.tensors[i] = last;
            if (is_for_training(removed.name))
                assert_ok(convert_copy(&copy));
            else if (strstr(removed.name, "parametrizations")) /* either spelling may be named */
                assert_fails(convert_copy(&copy), VL_ERROR_FORMAT, "pos_conv_embed.conv.");
            else
                assert_fails(convert_copy(&copy), VL_ERROR_FORMAT, removed.name);
            copy.tensors[i] = removed;
        }
        published_close(&copy.published);
    }
}

TEST(an_extra_tensor_is_named)
{
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        struct copy copy = open_copy(names[n]);
        copy.tensors[copy.count] = copy.tensors[0];
        copy.tensors[copy.count++].name = "adapter.weight";
        assert_fails(convert_copy(&copy), VL_ERROR_FORMAT, "adapter.weight");
        published_close(&copy.published);
    }
}

TEST(a_misshapen_or_broken_tensor_is_named)
{
    static const char *const targets[] = {
        "blocks.2.tdnn2.conv.conv.weight",
        "wavlm.encoder.layers.1.attention.k_proj.weight",
        "model.encoder.layers.1.feed_forward.output_dense.weight",
        "wav2vec2.encoder.layers.2.attention.out_proj.weight",
    };
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        struct copy copy = open_copy(names[n]);
        struct tensor *tensor = tensor_in(&copy, targets[n]);
        const struct tensor sound = *tensor;
        tensor->shape[1]--;
        assert_fails(convert_copy(&copy), VL_ERROR_FORMAT, targets[n]);
        *tensor = (struct tensor){
            sound.name, DTYPE_F32, 1, {tensor_elements(&sound)}, .data = sound.data};
        assert_fails(convert_copy(&copy), VL_ERROR_FORMAT, targets[n]);

        *tensor = sound;
        float *values = POOL_NEW(&pool, float, tensor_elements(tensor));
        tensor->data = values;
        assert_ok(convert_copy(&copy));
        values[3] = NAN;
        assert_fails(convert_copy(&copy), VL_ERROR_FORMAT, "not finite");
        published_close(&copy.published);
    }
}

TEST(a_config_must_fit_its_checkpoint)
{
    static const char *const cases[][2] = {
        {"{\"num_hidden_layers\": 2}", "encoder.layers.2."},
        {"{\"num_hidden_layers\": 4}", "encoder.layers.3."},
        {"{\"num_attention_heads\": 5}", "heads"},
        {"{\"hidden_act\": \"relu\"}", "hidden_act"},
        {"{\"add_adapter\": true}", "adapter"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct copy copy = open_copy("asr");
        configure(&copy, cases[i][0]);
        assert_fails(convert_copy(&copy), VL_ERROR_FORMAT, cases[i][1]);
        published_close(&copy.published);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_tensor_is_named),
        cmocka_unit_test(an_extra_tensor_is_named),
        cmocka_unit_test(a_misshapen_or_broken_tensor_is_named),
        cmocka_unit_test(a_config_must_fit_its_checkpoint),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&pool);
    return failures;
}
