#include "tests/unit/fixtures.h"

#include "base/lines.h"
#include "base/table.h"
#include "corpus/read/speakers.h"

static struct pool pool;

static vl_status read_table(const char *text, struct table *table)
{
    write_bytes("t.csv", text, strlen(text));
    return table_read(&pool, "t.csv", "utt", table);
}

static vl_status read_speakers(const char *name, const char *text, struct speaker_table *table)
{
    write_bytes(name, text, strlen(text));
    return speakers_read(&pool, name, table);
}

static const char *value_of(const struct speaker_table *table, const char *id, const char *name)
{
    const struct speaker *speaker = speakers_find(table, id);
    int index = attribute_index(&table->attributes, name);
    return speaker && index != NO_ATTRIBUTE ? speaker->values[index] : "(none)";
}

TEST(line_ends_are_counted_wherever_a_read_stops)
{
    enum { COUNT = 100000 }; /* of three bytes, so that some CRLF straddles two reads */
    char *text = pool_alloc(&pool, COUNT + 2, 3), *end = text;
    for (size_t i = 0; i < COUNT; i++)
        end = stpcpy(end, "x\r\n");
    end = stpcpy(end, "\r \nz");
    write_bytes("lines", text, (size_t)(end - text));
    struct lines lines;
    assert_ok(lines_open(&lines, "lines"));
    for (size_t i = 1; i <= COUNT; i++) {
        assert_string_equal(lines_next(&lines), "x");
        assert_int_equal(lines.number, i);
    }
    assert_string_equal(lines_next(&lines), "z");
    assert_int_equal(lines.number, COUNT + 3);
    assert_null(lines_next(&lines));
    assert_ok(lines_close(&lines, VL_OK));
}

TEST(a_table_reads_the_same_however_it_was_saved)
{
    static const char *const forms[] = {
        "utt,sex,text\n007,f,\"a, \"\"b\"\"\"\n8,,\n",
        "\xef\xbb\xbfUTT;Gender;Text\r\n007;f;\"a, \"\"b\"\"\"\r\n;;\r\n8;;\r\n",
        "sep=;\nUtt, by sex;;\n\nutt;sex;text;;\n=\"007\";f;a, \"b\";;\nutt;sex;text\n8",
        "utt\tsex\ttext\r007\tf\ta, \"b\"\r8\t\t\r",
        "\"utt\"\t\"sex\"\t\"text\"\n\"007\"\t\"f\"\t\"a, \"\"b\"\"\"\n\"8\"\t\"\"\t\"\"\n",
        " utt , sex , text \n 007\xc2\xa0, f ,\"a,\n\"\"b\"\"\"\n# the last\n8\n",
        "utt\tsex\ttext\n007\tf\t\"a,\n\"\"b\"\"\"\n8\n",
        "One utt to a row\nutt  sex  text\n007  f    a, \"b\"\n8\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct table table;
        assert_ok(read_table(forms[i], &table));
        assert_int_equal(table.column_count, 3);
        assert_int_equal(table_column(&table, "age|sex|utt"), 1);
        assert_int_equal(table.row_count, 2);
        assert_string_equal(table.rows[0].cells[0], "007");
        assert_string_equal(table.rows[0].cells[1], "f");
        assert_string_equal(table.rows[0].cells[2], "a, \"b\"");
        assert_string_equal(table.rows[1].cells[0], "8");
        assert_string_equal(table.rows[1].cells[2], "");
    }
}

TEST(an_ambiguous_table_is_refused_with_the_cause)
{
    struct table t;
    assert_fails(read_table("a,b\n1,2\n", &t), VL_ERROR_FORMAT, "no header row");
    assert_fails(read_table("utt,text\n1,a, b\n", &t), VL_ERROR_FORMAT, "t.csv:2: 3 cells");
    assert_fails(read_table("utt,sex,Gender\n", &t), VL_ERROR_FORMAT, "both mean 'sex'");
    assert_fails(read_table("utt,text\n1,\"a\n2,b\n3,\"c\"\n", &t), VL_ERROR_FORMAT,
                 "t.csv:2: a quote is never closed");
    assert_fails(read_table("utt\nJos\xe9\n", &t), VL_ERROR_FORMAT, "t.csv:2: not UTF-8");
    write_bytes("t.csv", "u\0t\0t\0", 6);
    assert_fails(table_read(&pool, "t.csv", "utt", &t), VL_ERROR_FORMAT, "UTF-16");
}

TEST(a_lone_quote_in_tsv_swallows_no_row)
{
    struct table t;
    assert_ok(read_table("utt\ttext\n1\t\"a\n2\tb\"\n", &t));
    assert_int_equal(t.row_count, 2);
    assert_string_equal(t.rows[0].cells[1], "\"a");
}

TEST(a_key_holds_spaces_only_in_two_columns)
{
    static const char *const cases[][3] = {{"a b\tc d\ne\t\n", "a b", "c d"},
                                           {"a b\tc\ne f\n", "a", "b\tc"},
                                           {"a b\t\ne f\t\n", "a", "b"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct keyed_list list;
        write_bytes("text", cases[i][0], strlen(cases[i][0]));
        assert_ok(keyed_list_read(&pool, "text", &list));
        assert_string_equal(list.entries[0].key, cases[i][1]);
        assert_string_equal(list.entries[0].value, cases[i][2]);
    }
}

TEST(written_fields_stay_text_and_read_back)
{
    static const char *const cases[][2] = {
        {"=1+1", "'=1+1"}, {"-x", "'-x"},        {"@a,b", "\"'@a,b\""},    {"'=1", "''=1"},
        {"'tis", "'tis"},  {"a;=1", "\"a;=1\""}, {"<script>", "<script>"}, {"a\"b", "\"a\"\"b\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char field[32] = "";
        FILE *stream = fmemopen(field, sizeof field, "w");
        write_field(stream, cases[i][0], ',');
        fclose(stream);
        assert_string_equal(field, cases[i][1]);
        struct table table;
        assert_ok(read_table(pool_printf(&pool, "utt,x\n%s,1\n", field), &table));
        assert_string_equal(table.rows[0].cells[0], cases[i][0]);
    }
}

TEST(numbers_take_a_decimal_comma)
{
    double value;
    assert_true(parse_number("-1,5e1", &value) && value == -15);
    static const char *const wrong[] = {"", "1,2,3", "1.234,5", "nan", "1e999", "2 s"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(parse_number(wrong[i], &value));
}

TEST(published_speaker_tables_are_read)
{
    struct speaker_table t;
    assert_ok(read_speakers("SPEAKERS.TXT",
                            "; reader_id: the ID, pipe(|) separated\n;\n;ID |SEX| SUBSET | NAME\n"
                            "14  | F | dev | \"A\n60  | M | test | |B|C\n",
                            &t));
    assert_string_equal(value_of(&t, "14", "Gender"), "f");
    assert_string_equal(value_of(&t, "60", "name"), "|B|C");
    assert_ok(read_speakers("speaker-info.txt",
                            "ID  AGE  GENDER  ACCENTS  REGION COMMENTS \n"
                            "225  23  F    English    South  East\n248  23  M    UNK  \n",
                            &t));
    assert_string_equal(value_of(&t, "p225", "accent"), "English");
    assert_string_equal(value_of(&t, "p225", "region"), "South  East");
    assert_string_equal(value_of(&t, "p248", "accent"), "");
    assert_ok(read_speakers("vox1_meta.csv", "VoxCeleb1 ID\tGender\nid10001\tm\n", &t));
    assert_string_equal(value_of(&t, "id10001", "sex"), "m");
    assert_ok(read_speakers("spk2gender", "a Female\nb m\n", &t));
    assert_string_equal(value_of(&t, "a", "sex"), "f");
}

TEST(a_speaker_is_found_loosely_only_if_unique)
{
    struct speaker_table t;
    assert_ok(read_speakers("s.csv", "speaker,accent\n24,Irish\n07,irish\n007,US\n", &t));
    assert_string_equal(value_of(&t, "0024", "accent"), "irish");
    assert_string_equal(value_of(&t, "007", "accent"), "US");
    assert_null(speakers_find(&t, "7"));
}

TEST(spellings_of_one_value_are_one_group)
{
    struct speaker_table t;
    assert_ok(read_speakers("s.csv",
                            "speaker,accent,sex\na,qu\u00e9bec,\uff26\nb,que\u0301bec,M.\n"
                            "c,QU\u00c9BEC.,NA\nd,quebec,na\n",
                            &t));
    assert_string_equal(value_of(&t, "b", "accent"), "qu\u00e9bec");
    assert_string_equal(value_of(&t, "c", "accent"), "qu\u00e9bec");
    assert_string_equal(value_of(&t, "d", "accent"), "quebec");
    assert_string_equal(value_of(&t, "a", "sex"), "f");
    assert_string_equal(value_of(&t, "b", "sex"), "m");
    assert_string_equal(value_of(&t, "c", "sex"), "");
    assert_string_equal(value_of(&t, "d", "sex"), "na");
}

TEST(a_manifest_serves_as_a_speaker_table)
{
    struct speaker_table t;
    assert_ok(
        read_speakers("m.csv", "utt,speaker,length,sex\n1,a,3,\n2,a,4,F\n3,a,3,female\n", &t));
    assert_int_equal(t.count, 1);
    assert_int_equal(t.attributes.count, 1);
    assert_string_equal(value_of(&t, "a", "sex"), "f");
    assert_fails(read_speakers("s.csv", "speaker,age\na,20\na,30\n", &t), VL_ERROR_FORMAT,
                 "s.csv:3: speaker 'a' has age '30'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(line_ends_are_counted_wherever_a_read_stops),
        cmocka_unit_test(a_table_reads_the_same_however_it_was_saved),
        cmocka_unit_test(an_ambiguous_table_is_refused_with_the_cause),
        cmocka_unit_test(a_lone_quote_in_tsv_swallows_no_row),
        cmocka_unit_test(a_key_holds_spaces_only_in_two_columns),
        cmocka_unit_test(written_fields_stay_text_and_read_back),
        cmocka_unit_test(numbers_take_a_decimal_comma),
        cmocka_unit_test(published_speaker_tables_are_read),
        cmocka_unit_test(a_speaker_is_found_loosely_only_if_unique),
        cmocka_unit_test(spellings_of_one_value_are_one_group),
        cmocka_unit_test(a_manifest_serves_as_a_speaker_table),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&pool);
    return failed;
}
