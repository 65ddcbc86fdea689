/* The files are written by torch, safetensors and NumPy: see tests/reference/containers.py. */
#include "tests/unit/fixtures.h"
#include "weights/checkpoint.h"
#include "weights/npy.h"
#include "weights/pickle.h"
#include "weights/safetensors.h"

static struct pool pool;
static const float grid[] = {-2, -1, 0, 1, 2, 3};

static struct bytes container(const char *name)
{
    return read_bytes(&pool, fixture_path(&pool, "containers", name));
}

static void assert_values(const struct tensor *tensor, const float *expected, size_t count)
{
    float values[6];
    assert_non_null(tensor);
    assert_int_equal(tensor_elements(tensor), count);
    tensor_to_float(tensor, values);
    assert_memory_equal(values, expected, count * sizeof *values);
}

static void assert_every_type(const struct tensor_set *set)
{
    static const char *const types[] = {"float32", "float64", "float16", "bfloat16",
                                        "int64",   "int32",   "int16",   "int8"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        assert_values(tensor_find(set, types[i]), grid, 6);
    assert_values(tensor_find(set, "half_edges"), (float[]){0x1p-24f, 65504, -INFINITY}, 3);
    assert_values(tensor_find(set, "scalar"), (float[]){7}, 1);
    assert_values(tensor_find(set, "empty"), grid, 0);
    assert_null(tensor_find(set, "absent"));
}

/* ---- PyTorch ---- */

static vl_status parse_checkpoint(struct bytes file)
{
    struct tensor_set set;
    return checkpoint_parse(file.data, file.size, &pool, &set);
}

TEST(checkpoints_give_every_type_and_view)
{
    static const char *const names[] = {"zip.pt", "legacy.pt", "legacy-4.pt", "deflated.pt",
                                        "no-crc-5.pt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct bytes file = container(names[i]);
        struct tensor_set set;
        assert_ok(checkpoint_parse(file.data, file.size, &pool, &set));
        assert_int_equal(set.count, 16);
        assert_every_type(&set);
        assert_values(tensor_find(&set, "transposed"), (float[]){-2, 1, -1, 2, 0, 3}, 6);
        assert_values(tensor_find(&set, "row"), grid + 3, 3);
        assert_values(tensor_find(&set, "expanded"), (float[]){-1, 0, -1, 0, -1, 0}, 6);
        assert_values(tensor_find(&set, "parameter"), grid, 6);
        assert_values(tensor_find(&set, "alias"), grid, 6);
    }
}

TEST(objects_beside_the_weights_are_not_executed)
{
    struct bytes file = container("training.pt");
    assert_non_null(memmem(file.data, file.size, "mkdir", 5));
    struct tensor_set set;
    assert_ok(checkpoint_parse(file.data, file.size, &pool, &set));
    assert_values(tensor_find(&set, "module.float32"), grid, 6);
    assert_false(is_folder("executed"));
}

TEST(other_files_are_named_for_what_they_are)
{
    assert_fails(parse_checkpoint(container("whole-model.pt")), VL_ERROR_FORMAT, "state_dict()");
    assert_fails(parse_checkpoint(container("bare-tensor.pt")), VL_ERROR_FORMAT, "no dictionary");
    assert_fails(parse_checkpoint(container("plain.npz")), VL_ERROR_FORMAT, "no data.pkl");
    static const char *const cases[][2] = {
        {"", "empty"},
        {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
        {"<!DOCTYPE html><html>", "web page"},
        {"../../blobs/0575cb64\n", "symbolic link"},
        {"'us' => 0\n", "neither"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes file = {(uint8_t *)cases[i][0], strlen(cases[i][0])};
        assert_fails(parse_checkpoint(file), VL_ERROR_FORMAT, cases[i][1]);
    }
}

TEST(a_file_cut_anywhere_is_refused)
{
    struct bytes zip = container("deflated.pt"), legacy = container("legacy.pt"),
                 safetensors = container("types.safetensors"), npy = container("grid.npy");
    struct pool scratch = {0};
    struct tensor_set set;
    struct npy_array array;
    for (size_t size = 0; size < zip.size; size++, pool_free(&scratch)) {
        assert_true(size > zip.size - 22 || checkpoint_parse(zip.data, size, &scratch, &set));
        assert_true(size >= legacy.size || checkpoint_parse(legacy.data, size, &scratch, &set));
        assert_true(size >= npy.size || npy_parse(npy.data, size, &scratch, &array));
        assert_true(size >= safetensors.size ||
                    safetensors_parse(safetensors.data, size, &scratch, &set, NULL));
    }
}

TEST(a_changed_value_fails_the_checksum)
{
    struct bytes file = container("zip.pt");
    PATCH(file, "\0\0\x40\x40", "\0\0\x41\x40"); /* 3.0f */
    assert_fails(parse_checkpoint(file), VL_ERROR_FORMAT, "data/0: the zip is damaged");
}

TEST(a_view_must_lie_within_its_storage)
{
    struct bytes file = container("legacy.pt");
    PATCH(file, "QK\0K\2K\3", "QK\1K\2K\3"); /* the offset, then the sizes */
    assert_fails(parse_checkpoint(file), VL_ERROR_FORMAT, "float32: the checkpoint is damaged");
}

static vl_status parse_pickle(const char *bytes, size_t size, struct pickle *pickle)
{
    return pickle_parse(&(struct mapping){(const uint8_t *)bytes, size}, &pool, pickle);
}
#define PARSE_PICKLE(literal, pickle) parse_pickle(literal, sizeof(literal) - 1, pickle)

TEST(pickles_give_signed_integers_and_old_dictionaries)
{
    struct pickle pickle;
    assert_ok(PARSE_PICKLE("(J\xfe\xff\xff\xff\x8a\2\0\x80\x8a\0M\xff\xfft.", &pickle));
    static const int64_t expected[] = {-2, -32768, 0, 65535};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(pickle_item(pickle.root, i)->integer, expected[i]);
    assert_ok(PARSE_PICKLE("ccollections\nOrderedDict\n]](U\1xK\5ea\x85R.", &pickle));
    assert_int_equal(pickle_get(pickle.root, "x")->integer, 5);
}

TEST(damaged_pickles_are_refused)
{
    struct pickle pickle;
    assert_fails(PARSE_PICKLE("N(\x85.", &pickle), VL_ERROR_FORMAT, "lacks its values");
    assert_fails(PARSE_PICKLE("Nt.", &pickle), VL_ERROR_FORMAT, "lacks its mark");
    assert_fails(PARSE_PICKLE("h\1.", &pickle), VL_ERROR_FORMAT, "before it is set");
    assert_fails(PARSE_PICKLE("Nr\xff\xff\xff\x7f.", &pickle), VL_ERROR_FORMAT, "out of range");
    assert_fails(PARSE_PICKLE("}(Nu.", &pickle), VL_ERROR_FORMAT, "no value");
    assert_fails(PARSE_PICKLE("NNa.", &pickle), VL_ERROR_FORMAT, "wrong kind");
    assert_fails(PARSE_PICKLE("NN.", &pickle), VL_ERROR_FORMAT, "one value");
    assert_fails(PARSE_PICKLE("X\xff\xff\xff\xff.", &pickle), VL_ERROR_FORMAT, "cut short");
    assert_fails(PARSE_PICKLE("(ios\nsystem\n.", &pickle), VL_ERROR_FORMAT, "opcode 0x69");
}

TEST(pickles_have_limits)
{
    struct pickle pickle;
    size_t size = MAX_PICKLE_STEPS + 2;
    char *bytes = pool_alloc(&pool, size, 1);
    assert_fails(parse_pickle(memset(bytes, '(', size), size, &pickle), VL_ERROR_LIMIT, "deeper");
    memset(bytes, 0x94, size); /* MEMOIZE */
    bytes[0] = 'N';
    assert_fails(parse_pickle(bytes, size, &pickle), VL_ERROR_LIMIT, "steps");
}

TEST(a_zip_may_not_expand_without_bound)
{
    enum { LOCAL_SIZE_FIELD = 22, DIRECTORY_SIZE_FIELD = 24 };
    const uint32_t size = 1 << 30;
    struct bytes file = container("deflated.pt");
    uint8_t *directory = memmem(file.data, file.size, "PK\1\2", 4);
    memcpy(file.data + LOCAL_SIZE_FIELD, &size, sizeof size);
    memcpy(directory + DIRECTORY_SIZE_FIELD, &size, sizeof size);
    assert_fails(parse_checkpoint(file), VL_ERROR_LIMIT, "expands");
}

TEST(a_zip_may_hold_more_entries_than_16_bits_count)
{
    enum { COUNT = 65540, ROOM = 8 << 20 };
    uint8_t *bytes = pool_alloc(&pool, ROOM, 1);
    FILE *stream = fmemopen(bytes, ROOM, "r+b");
    struct archive_writer writer;
    assert_ok(archive_begin(stream, &writer));
    for (int i = 0; i < COUNT; i++)
        assert_ok(archive_add(&writer, pool_printf(&pool, "%d", i), "", 0));
    assert_ok(archive_end(&writer, VL_OK));
    size_t size = (size_t)ftell(stream);
    fclose(stream);
    struct archive archive;
    assert_ok(archive_parse(bytes, size, &pool, &archive));
    assert_int_equal(archive.count, COUNT);

    struct bytes tail = {bytes + size - 200, 200};
    PATCH(tail, "PK\1\2", "PK\1\7");
    assert_fails(archive_parse(bytes, size, &pool, &archive), VL_ERROR_FORMAT, "damaged");
}

/* ---- safetensors ---- */

TEST(safetensors_are_read_and_written)
{
    struct bytes file = container("types.safetensors");
    for (int round = 0; round < 2; round++) {
        struct tensor_set set;
        json_t *metadata;
        assert_ok(safetensors_parse(file.data, file.size, &pool, &set, &metadata));
        assert_every_type(&set);
        assert_string_equal(json_string_value(json_object_get(metadata, "note")), "kept");
        assert_ok(safetensors_write("copy", set.items, set.count, metadata));
        json_decref(metadata);
        file = read_bytes(&pool, "copy");
        assert_int_equal((8 + read_little_endian(file.data, 8)) % 64, 0);
    }
}

/* The header is followed by 8 bytes of data. Apostrophes stand for quotation marks. */
static vl_status parse_header(const char *header)
{
    uint64_t length = strlen(header);
    uint8_t *bytes = memcpy(pool_alloc(&pool, length + 16, 1), &length, 8);
    for (size_t i = 0; i < length; i++)
        bytes[8 + i] = header[i] == '\'' ? '"' : (uint8_t)header[i];
    struct tensor_set set;
    return safetensors_parse(bytes, length + 16, &pool, &set, NULL);
}

TEST(bad_safetensors_are_refused)
{
    assert_ok(parse_header("{'a':{'dtype':'F32','shape':[2],'data_offsets':[0,8]}}"));
    static const char *const cases[][2] = {
        {"{'a':{'dtype':'F32','shape':[3],'data_offsets':[0,8]}}", "a: its shape does not fit"},
        {"{'a':{'dtype':'F32','shape':[2],'data_offsets':[4,12]}}", "outside the file"},
        {"{'a':{'dtype':'F32','shape':[-2],'data_offsets':[0,8]}}", "other than a size"},
        {"{'a':{'dtype':'U8','shape':[4294967296,4294967296],'data_offsets':[0,0]}}", "not fit"},
        {"{'a':{'dtype':'C64','shape':[1],'data_offsets':[0,8]}}", "C64 is not supported"},
        {"{'a':{'dtype':'F64','shape':[],'data_offsets':[0,8]},"
         "'b':{'dtype':'F64','shape':[],'data_offsets':[0,8]}}",
         "overlap"},
        {"{'a':{},'a':{}}", "duplicate"},
        {"{'a':{}}", "lacks dtype"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(parse_header(cases[i][0]), VL_ERROR_FORMAT, cases[i][1]);
    struct tensor_set set;
    assert_fails(safetensors_parse((const uint8_t *)"\0\0\0\1\0\0\0\0{}", 10, &pool, &set, NULL),
                 VL_ERROR_LIMIT, "the limit is");
}

/* ---- NumPy ---- */

static vl_status parse_npy(struct bytes file, struct npy_array *array)
{
    return npy_parse(file.data, file.size, &pool, array);
}

TEST(npy_is_read_in_either_order)
{
    struct npy_array array;
    assert_ok(parse_npy(container("grid.npy"), &array));
    assert_values(&array.tensor, grid, 6);
    assert_ok(parse_npy(container("fortran.npy"), &array));
    assert_values(&array.tensor, grid, 6);
    assert_fails(parse_npy(container("objects.npy"), &array), VL_ERROR_FORMAT, "pickled");
    assert_fails(parse_npy(container("big-endian.npy"), &array), VL_ERROR_FORMAT, "'>f4'");
}

TEST(npy_is_written_as_numpy_writes_it)
{
    struct bytes theirs = container("grid.npy");
    struct npy_array array;
    assert_ok(parse_npy(theirs, &array));
    struct output output;
    assert_ok(output_open(&output, "ours.npy", ACCESS_USUAL));
    assert_ok(output_close(&output, npy_write(output.stream, &array)));
    struct bytes ours = read_bytes(&pool, "ours.npy");
    assert_int_equal(ours.size, theirs.size);
    assert_memory_equal(ours.data, theirs.data, ours.size);
}

static const struct npy_array *assert_npz(struct bytes file)
{
    struct npy_array *arrays;
    size_t count;
    assert_ok(npz_parse(file.data, file.size, &pool, &arrays, &count));
    assert_int_equal(count, 2);
    assert_string_equal(arrays[0].tensor.name, "grid");
    assert_values(&arrays[0].tensor, grid, 6);
    assert_string_equal(arrays[1].texts[0], "a");
    assert_string_equal(arrays[1].texts[1], "Zoë/语");
    assert_string_equal(arrays[1].texts[2], "");
    return arrays;
}

TEST(npz_holds_numbers_and_strings)
{
    assert_npz(container("packed.npz"));
    const struct npy_array *arrays = assert_npz(container("plain.npz"));
    struct output output;
    struct archive_writer writer;
    assert_ok(output_open(&output, "ours.npz", ACCESS_USUAL));
    assert_ok(archive_begin(output.stream, &writer));
    assert_ok(npz_add(&writer, &arrays[1]));
    assert_ok(output_close(&output, archive_end(&writer, npz_add(&writer, &arrays[0]))));
    assert_npz(read_bytes(&pool, "ours.npz"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checkpoints_give_every_type_and_view),
        cmocka_unit_test(objects_beside_the_weights_are_not_executed),
        cmocka_unit_test(other_files_are_named_for_what_they_are),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(a_changed_value_fails_the_checksum),
        cmocka_unit_test(a_view_must_lie_within_its_storage),
        cmocka_unit_test(pickles_give_signed_integers_and_old_dictionaries),
        cmocka_unit_test(damaged_pickles_are_refused),
        cmocka_unit_test(pickles_have_limits),
        cmocka_unit_test(a_zip_may_not_expand_without_bound),
        cmocka_unit_test(a_zip_may_hold_more_entries_than_16_bits_count),
        cmocka_unit_test(safetensors_are_read_and_written),
        cmocka_unit_test(bad_safetensors_are_refused),
        cmocka_unit_test(npy_is_read_in_either_order),
        cmocka_unit_test(npy_is_written_as_numpy_writes_it),
        cmocka_unit_test(npz_holds_numbers_and_strings),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&pool);
    return failures;
}
