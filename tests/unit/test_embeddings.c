#include "tests/unit/fixtures.h"

#include "corpus/extract/ark.h"
#include "corpus/extract/embeddings.h"

#include <float.h>

static struct pool pool;
static struct embeddings found;

static vl_status read_text(const char *name, const char *text)
{
    write_bytes(name, text, strlen(text));
    return embeddings_read(&pool, name, &found);
}

static const float *vector_of(const char *id)
{
    for (size_t i = 0; i < found.count; i++)
        if (strcmp(found.items[i].id, id) == 0)
            return found.items[i].values;
    return NULL;
}

static void assert_example(void)
{
    assert_int_equal(found.count, 2);
    assert_int_equal(found.size, 3);
    assert_memory_equal(vector_of("007"), ((float[]){1, -2.5F, 0}), 3 * sizeof(float));
    assert_memory_equal(vector_of("s/b"), ((float[]){0.25F, 4, 8}), 3 * sizeof(float));
    assert_null(vector_of("7"));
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
            assert_non_null(vector_of(ids[j]));
            assert_memory_equal(vector_of(ids[j]), values, sizeof values);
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

TEST(labels_under_a_header_are_no_dimensions)
{
    static const char *const tables[] = {
        "utt,age,e0,e1,e2\n007,61,1,-2.5,0\ns/b,8,.25,4,8\n",
        "utt,speaker,0,1,2,Duration\n007,ann,1,-2.5,0,3.5\ns/b,bob,.25,4,8,\n",
        ",x,y,z,File,Speaker ID\n0,1,-2.5,0,007,19\n1,.25,4,8,s/b,26\n",
        "age V1 V2 V3\n007 61 1 -2.5 0\ns/b 8 .25 4 8\n",
        "utt,spk,speaker_embedding\n007,19,1,-2.5,0\ns/b,26,.25,4,8\n",
        "File of speaker vectors\n007,1,-2.5,0\ns/b,.25,4,8\n",
        "utt,0,1,2\n007,1,-2.5,0\nutt,0,1,2\ns/b,.25,4,8\n",
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        assert_ok(read_text("e.csv", tables[i]));
        assert_example();
        assert_null(found.warning);
    }
    assert_ok(read_text("e.csv", "utt,d_1,d_2,d_3,snr\n007,1,-2.5,0,30\ns/b,.25,4,8,12\n"));
    assert_example();
    assert_non_null(strstr(found.warning, "not 'snr'"));
}

/* Twelve rows of an id, `first` + row * `step`, and three small values. */
static vl_status read_with_column(const char *header, double first, double step)
{
    for (int row = 0; row < 12; row++)
        header = pool_printf(&pool, "%su%d,%g,%g,%g,%g\n", header, row, first + row * step,
                             sin(row), cos(row), sin(2 * row));
    return read_text("e.csv", header);
}

TEST(labels_without_a_name_are_noticed)
{
    assert_fails(read_with_column("", 20, 3), VL_ERROR_FORMAT, "column 2 holds whole numbers");
    assert_fails(read_with_column("id,0,1,2,3\n", 16000, 0), VL_ERROR_FORMAT, "column 2 holds");
    assert_ok(read_with_column("", 2.5, 0.37));
    assert_non_null(strstr(found.warning, "column 2 is far larger"));
    assert_ok(read_with_column("", 1, 0));
    assert_non_null(strstr(found.warning, "column 2 holds only 0 and 1"));
    assert_ok(read_with_column("", 0, 0));
    assert_null(found.warning);
    assert_ok(read_with_column("", 0.1, 0.07));
    assert_null(found.warning);
}

TEST(a_spoilt_vector_spares_the_file)
{
    assert_ok(read_text("e.csv", "a,nan,-inf\nb,1,2\nc,,\nd,NA,1\ne,1,1e99\nf,0,0\n"));
    assert_int_equal(found.count, 6);
    for (const char *id = "acde"; *id; id++)
        assert_string_equal(embedding_fault(vector_of((char[]){*id, 0}), 2), "is not finite");
    assert_string_equal(embedding_fault(vector_of("f"), 2), "is all zero");
    assert_null(embedding_fault(vector_of("b"), 2));
    assert_ok(read_text("e.ark", "a [ nan -nan ]\n"));
    assert_string_equal(embedding_fault(vector_of("a"), 2), "is not finite");
}

static void copy_fixture(const char *name, const char *path)
{
    struct bytes file = read_bytes(&pool, fixture_path(&pool, "embeddings", name));
    write_bytes(path, file.data, file.size);
}

TEST(a_list_from_kaldiio_leads_into_archives)
{
    assert_ok(embeddings_read(&pool, fixture_path(&pool, "embeddings", "both.scp"), &found));
    assert_example();
    assert_int_equal(found.archive_count, 2);

    copy_fixture("float.ark", "recipe/exp/x.ark");
    assert_ok(read_text("recipe/data/test/x.scp", "s/b exp/x.ark:4\n007 exp/x.ark:30\n"));
    assert_example();
    assert_ok(read_text("recipe/exp/x.scp", "s/b /gone/exp/x.ark:4\n007 /gone/exp/x.ark:30\n"));
    assert_example();
    write_bytes("one.vec", " [ 1 -2.5 0 ]\n", 14);
    assert_ok(read_text("x.scp", "s/b recipe/exp/x.ark:4\n007 one.vec\n"));
    assert_example();
}

TEST(a_list_that_leads_astray_is_refused)
{
    copy_fixture("float.ark", "run/y.ark");
    assert_fails(read_text("run/y.scp", "a y.ark:5\n"), VL_ERROR_FORMAT, "y.scp:1: run/y.ark: not");
    assert_fails(read_text("run/y.scp", "a y.ark:52\n"), VL_ERROR_FORMAT, "ends before byte 52");
    assert_fails(read_text("run/y.scp", "a /gone/y.ark:4\n"), VL_ERROR_FORMAT, "has no 'a' at");
    assert_fails(read_text("run/y.scp", "a z.ark:4\n"), VL_ERROR_FILE, "y.scp:1: z.ark");
    assert_fails(read_text("run/y.scp", "a cat y.ark |\n"), VL_ERROR_FORMAT, "a command");
    assert_fails(read_text("run/y.scp", "a y.ark:4[0:1]\n"), VL_ERROR_FORMAT, "a range");
    copy_fixture("float.ark", "y.ark");
    assert_fails(read_text("run/y.scp", "a y.ark:4\n"), VL_ERROR_FORMAT, "both y.ark and run/");
}

TEST(a_list_cannot_ask_for_endless_memory)
{
    static float wide[MAX_EMBEDDING_SIZE];
    struct embedding_writer *writer;
    assert_ok(embedding_writer_open("wide.ark", &writer));
    assert_ok(embedding_writer_add(writer, "a", wide, COUNT_OF(wide)));
    assert_ok(embedding_writer_close(writer, VL_OK));
    FILE *list = fopen("wide.scp", "w");
    assert_non_null(list);
    for (int i = 0; i <= MAX_SCP_VALUES / MAX_EMBEDDING_SIZE; i++)
        fprintf(list, "u%d wide.ark:2\n", i);
    assert_int_equal(fclose(list), 0);
    assert_fails(embeddings_read(&pool, "wide.scp", &found), VL_ERROR_LIMIT, "values in all");
}

TEST(unusable_embeddings_are_refused)
{
    assert_fails(read_text("e.tsv", "a\t1\t2\nb\t1\n"), VL_ERROR_FORMAT,
                 "e.tsv:2: 'b' has 1 values");
    assert_fails(read_text("e.tsv", "a\t1\t2\nb\t1\tx\n"), VL_ERROR_FORMAT, "e.tsv:2: column 3");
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
        cmocka_unit_test(labels_under_a_header_are_no_dimensions),
        cmocka_unit_test(labels_without_a_name_are_noticed),
        cmocka_unit_test(a_spoilt_vector_spares_the_file),
        cmocka_unit_test(a_list_from_kaldiio_leads_into_archives),
        cmocka_unit_test(a_list_that_leads_astray_is_refused),
        cmocka_unit_test(a_list_cannot_ask_for_endless_memory),
        cmocka_unit_test(unusable_embeddings_are_refused),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&pool);
    return failed;
}
