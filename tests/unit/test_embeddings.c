#include "tests/unit/fixtures.h"

#include "corpus/extract/embeddings.h"

#include <float.h>

static struct pool pool;
static struct embeddings found;

static vl_status read_text(const char *name, const char *text)
{
    write_bytes(name, text, strlen(text));
    return embeddings_read(&pool, name, &found);
}

static void assert_example(void)
{
    assert_int_equal(found.count, 2);
    assert_int_equal(found.size, 3);
    assert_memory_equal(embeddings_find(&found, "007"), ((float[]){1, -2.5F, 0}),
                        3 * sizeof(float));
    assert_memory_equal(embeddings_find(&found, "s/b"), ((float[]){0.25F, 4, 8}),
                        3 * sizeof(float));
    assert_null(embeddings_find(&found, "7"));
}

TEST(what_is_written_reads_back_bit_for_bit)
{
    static const char *const names[] = {"e.tsv", "e.npz", "e.ARK"};
    static const char *const ids[] = {"id", "=1+1", "\"q\"", "a,b/\xc3\xa9"};
    const float values[] = {1.0F / 3, -FLT_MAX, FLT_TRUE_MIN, 1.0000001F, -0.0F};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct embedding_writer *writer;
        assert_ok(embedding_writer_open(names[i], &writer));
        for (size_t j = 0; j < COUNT_OF(ids); j++)
            assert_ok(embedding_writer_add(writer, ids[j], values, COUNT_OF(values)));
        assert_ok(embedding_writer_close(writer, VL_OK));
        assert_ok(embeddings_read(&pool, names[i], &found));
        assert_int_equal(found.count, COUNT_OF(ids));
        for (size_t j = 0; j < COUNT_OF(ids); j++) {
            assert_non_null(embeddings_find(&found, ids[j]));
            assert_memory_equal(embeddings_find(&found, ids[j]), values, sizeof values);
        }
    }
}

/* tests/reference/embeddings.py wrote these. */
TEST(files_from_numpy_and_kaldiio_are_read)
{
    static const char *const names[] = {"vectors.npz", "matrix.npz", "float.ark", "double-rows.ark",
                                        "text.ark"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_ok(embeddings_read(&pool, fixture_path(&pool, "embeddings", names[i]), &found));
        assert_example();
    }
}

TEST(an_archive_is_written_as_kaldiio_writes_it)
{
    struct embedding_writer *writer;
    assert_ok(embedding_writer_open("e.ark", &writer));
    assert_ok(embedding_writer_add(writer, "s/b", (float[]){0.25F, 4, 8}, 3));
    assert_ok(embedding_writer_add(writer, "007", (float[]){1, -2.5F, 0}, 3));
    assert_ok(embedding_writer_close(writer, VL_OK));
    struct bytes ours = read_bytes(&pool, "e.ark");
    struct bytes theirs = read_bytes(&pool, fixture_path(&pool, "embeddings", "float.ark"));
    assert_int_equal(ours.size, theirs.size);
    assert_memory_equal(ours.data, theirs.data, ours.size);
    assert_fails(ark_parse(ours.data, ours.size - 1, &pool, &found), VL_ERROR_FORMAT, "truncated");
}

TEST(a_resaved_table_is_read)
{
    assert_ok(read_text("e.tsv", "Export 2024\r\nutt;0;1;2\r\n007;1;-2,5;0\r\n;;;\r\ns/b;,25;4;8"));
    assert_example();
    assert_ok(read_text("e.csv", "name,x,y,z\n\"007\",1,-2.5,0\ns/b,.25,4,8\n"));
    assert_example();
}

TEST(unusable_embeddings_are_refused)
{
    assert_fails(read_text("e.tsv", "a\t1\t2\nb\t1\n"), VL_ERROR_FORMAT,
                 "e.tsv:2: 'b' has 1 values");
    assert_fails(read_text("e.tsv", "a\tnan\tnan\nb\t1\t2\n"), VL_ERROR_FORMAT, "e.tsv:1: value 1");
    assert_fails(read_text("e.tsv", "a\t1\t1e99\n"), VL_ERROR_FORMAT, "not finite");
    assert_fails(read_text("e.tsv", "a\t0\t0\n"), VL_ERROR_FORMAT, "all zero");
    assert_fails(read_text("e.tsv", "a\t1\t2\na\t1\t2\n"), VL_ERROR_FORMAT, "duplicate id 'a'");
    assert_fails(read_text("e.ark", "a [\n1 2\n3 4 ]\n"), VL_ERROR_FORMAT, "several rows");
    assert_fails(read_text("e.ark", ""), VL_ERROR_FORMAT, "no embeddings");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back_bit_for_bit),
        cmocka_unit_test(files_from_numpy_and_kaldiio_are_read),
        cmocka_unit_test(an_archive_is_written_as_kaldiio_writes_it),
        cmocka_unit_test(a_resaved_table_is_read),
        cmocka_unit_test(unusable_embeddings_are_refused),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&pool);
    return failed;
}
