/* Finding a model's files in the layouts that users bring, and reading its side files. */
#include "tests/unit/fixtures.h"
#include "weights/published.h"
#include "weights/settings.h"

#include <unistd.h>

static struct pool pool;

static const char *fixture(const char *name)
{
    return fixture_path(&pool, "models", name);
}

static void place_checkpoint(const char *path)
{
    struct bytes file = read_bytes(&pool, fixture_path(&pool, "containers", "training.pt"));
    write_bytes(path, file.data, file.size);
}

static void assert_json(const json_t *value, const char *expected)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    assert_string_equal(text, expected);
    free(text);
}

/* The source opens, and the files read are these, in this order. */
static void assert_reads(const char *source, const char *name, const char *expected)
{
    struct published published;
    assert_ok(published_open(source, catalogue_find(name), &published));
    const char *names = "", *key;
    json_t *hash;
    json_object_foreach(published.sources, key, hash) names =
        pool_printf(&pool, "%s%s%s", names, *names ? " " : "", key);
    published_close(&published);
    assert_string_equal(names, expected);
}

static vl_status try_open(const char *source, const char *name)
{
    struct published published;
    return published_open(source, catalogue_find(name), &published);
}

#define EPOCH "CKPT+2024-07-21+23-06-07+00"

TEST(a_folder_its_parts_or_one_checkpoint_will_do)
{
    static const char *const sources[] = {"genaid", "genaid/save/", "genaid/save/" EPOCH,
                                          "genaid/save/" EPOCH "/wav2vec2.ckpt",
                                          "genaid/save/" EPOCH "/model.ckpt"};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        assert_reads(fixture(sources[i]), "genaid",
                     "accent_encoder.txt " EPOCH "/wav2vec2.ckpt " EPOCH "/model.ckpt");
    assert_reads(fixture("asr-layer-norm"), "asr",
                 "config.json preprocessor_config.json pytorch_model.bin vocab.json");
}

TEST(a_zip_is_read_without_unpacking)
{
    static const char *const names[] = {"genaid/save/accent_encoder.txt",
                                        "genaid/save/" EPOCH "/wav2vec2.ckpt",
                                        "genaid/save/" EPOCH "/model.ckpt"};
    struct output output;
    struct archive_writer writer;
    assert_ok(output_open(&output, "GenAID.zip", ACCESS_USUAL));
    assert_ok(archive_begin(output.stream, &writer));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct bytes file = read_bytes(&pool, fixture(names[i]));
        assert_ok(archive_add(&writer, names[i], file.data, file.size));
    }
    assert_ok(output_close(&output, archive_end(&writer, VL_OK)));

    struct published zipped, plain;
    assert_ok(published_open("GenAID.zip", catalogue_find("genaid"), &zipped));
    assert_ok(published_open(fixture("genaid"), catalogue_find("genaid"), &plain));
    assert_true(json_equal(zipped.sources, plain.sources));
    assert_json(json_array_get(json_object_get(zipped.settings, "labels"), 12), "\"newzealand\"");
    assert_non_null(tensor_find(&zipped.tensors, "1.w.weight"));
    assert_non_null(tensor_find(&zipped.tensors, "model.encoder.layer_norm.bias"));
    published_close(&zipped);
    published_close(&plain);
    assert_fails(try_open("GenAID.zip", "e-vpc"), VL_ERROR_FILE, "holds no embedding_model.ckpt");
}

TEST(the_highest_epoch_is_taken)
{
    place_checkpoint("exp/asv_anon/embedding_model.ckpt");
    assert_reads("exp", "e-vpc", "embedding_model.ckpt");
    place_checkpoint("exp/asv_anon/CKPT+9/embedding_model.ckpt");
    place_checkpoint("exp/asv_anon/CKPT+10/embedding_model.ckpt");
    assert_reads("exp", "e-vpc", "CKPT+10/embedding_model.ckpt");
    assert_reads("exp/asv_anon/CKPT+9", "e-vpc", "CKPT+9/embedding_model.ckpt");

    place_checkpoint("exp/asv_orig/embedding_model.ckpt");
    assert_fails(try_open("exp", "e-vpc"), VL_ERROR_FILE, "several models");
    place_checkpoint("exp/embedding_model.ckpt");
    assert_reads("exp", "e-vpc", "embedding_model.ckpt");
}

TEST(a_download_cache_holds_links)
{
    place_checkpoint("cache/blobs/1f2e");
    write_bytes("cache/snapshot/config.json", "\xef\xbb\xbf{}", 5);
    assert_int_equal(symlink("../blobs/1f2e", "cache/snapshot/pytorch_model.bin"), 0);
    assert_reads("cache", "w-nt", "config.json pytorch_model.bin");
    assert_reads("cache/snapshot/pytorch_model.bin", "w-nt", "config.json pytorch_model.bin");
    place_checkpoint("cache/snapshot/model.safetensors");
    assert_reads("cache", "w-nt", "config.json model.safetensors");
}

TEST(the_wrapper_of_parallel_training_is_removed)
{
    struct published published;
    place_checkpoint("alone/best.pt");
    assert_ok(published_open("alone/best.pt", catalogue_find("e-vpc"), &published));
    assert_non_null(tensor_find(&published.tensors, "float32"));
    published_close(&published);
    assert_fails(try_open("alone/best.pt", "genaid"), VL_ERROR_FILE, "also needs model.ckpt");
    assert_fails(try_open("absent", "genaid"), VL_ERROR_FILE, "absent: cannot open");
}

static vl_status read_settings(settings_reader *reader, const char *text, const char *expected)
{
    json_t *settings = json_object();
    vl_status status = reader((struct mapping){(const uint8_t *)text, strlen(text)}, settings);
    if (expected)
        assert_json(settings, expected);
    json_decref(settings);
    return status;
}

#define assert_refuses(reader, text, message)                                                      \
    assert_fails(read_settings(reader, text, NULL), VL_ERROR_FORMAT, message)

TEST(labels_come_in_index_order)
{
    assert_ok(read_settings(settings_from_labels,
                            "'b' => 1\r\n\r\n\"o'a\" => 0\r\n====\r\n'starting_index' => 0\r\n",
                            "{\"labels\":[\"o'a\",\"b\"]}"));
    assert_refuses(settings_from_labels, "'a' => 0\n'a' => 1\n", "line 2");
    assert_refuses(settings_from_labels, "'a' => 0\n'b' => 0\n", "'b' needs a number of its own");
    assert_refuses(settings_from_labels, "us\n", "line 1");
    assert_ok(read_settings(settings_from_labels, "7 => 0\n'\\\\\\'\\xa0\\u200b' => 1\n' ' => 2",
                            "{\"labels\":[\"7\",\"\\\\'\u00a0\u200b\",\" \"]}"));
    assert_refuses(settings_from_labels, "'a\\n' => 0\n", "printable");
    assert_refuses(settings_from_config, "{\n\"a\": }", "line 2");
    assert_refuses(settings_from_preprocessor, "{\"sampling_rate\": 8000}", "16000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_its_parts_or_one_checkpoint_will_do),
        cmocka_unit_test(a_zip_is_read_without_unpacking),
        cmocka_unit_test(the_highest_epoch_is_taken),
        cmocka_unit_test(a_download_cache_holds_links),
        cmocka_unit_test(the_wrapper_of_parallel_training_is_removed),
        cmocka_unit_test(labels_come_in_index_order),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&pool);
    return failures;
}
