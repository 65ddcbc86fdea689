#include "tests/unit/oracle.h"

#include "metrics/words.h"

static struct text_errors count(const char *reference, const char *hypothesis,
                                enum normalisation normalisation, enum text_unit unit)
{
    struct text_errors found;
    assert_ok(count_text_errors(reference, hypothesis, normalisation, unit, &found));
    return found;
}

static size_t folded_errors(const char *reference, const char *hypothesis)
{
    return count(reference, hypothesis, WORDS_FOLDED, IN_WORDS).errors;
}

static void assert_as_jiwer(const char *name, enum normalisation normalisation, enum text_unit unit)
{
    json_t *cases = oracle_cases(name);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const char *said, *heard;
        int errors;
        assert_int_equal(json_unpack(json_array_get(cases, i), "[ssi]", &said, &heard, &errors), 0);
        assert_int_equal(count(said, heard, normalisation, unit).errors, errors);
    }
    json_decref(cases);
}

TEST(errors_agree_with_jiwer)
{
    assert_as_jiwer("words", WORDS_EXACT, IN_WORDS);
    assert_as_jiwer("tags", WORDS_FOLDED, IN_WORDS);
    assert_as_jiwer("characters", WORDS_EXACT, IN_CHARACTERS);
}

TEST(folding_ignores_case_and_punctuation)
{
    assert_int_equal(folded_errors("“Émile’s well-off,” 'she' said.", "ÉMILE'S WELL OFF SHE SAID"),
                     0);
    assert_int_equal(folded_errors("we're here", "were here"), 1);
    assert_int_equal(folded_errors("ＯＫ won\u00adder\u200e", "ok wonder"), 0);
    assert_int_equal(count("caf\u00e9 no\u00ebl", "cafe\u0301 noel", WORDS_EXACT, IN_WORDS).errors,
                     1);
    assert_int_equal(count("Here.", "here", WORDS_EXACT, IN_WORDS).errors, 1);
    assert_fails(count_text_errors("\xff", "", WORDS_EXACT, IN_WORDS, &(struct text_errors){0}),
                 VL_ERROR_FORMAT, "UTF-8");
}

TEST(every_apostrophe_is_one)
{
    static const char *const marks[] = {"`", "´", "‘", "’",  "‛", "′",
                                        "ʹ", "ʻ", "ʼ", "＇", "׳", "ꞌ"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        char text[64];
        snprintf(text, sizeof text, "%stis the dogs%s, isn%st it", marks[i], marks[i], marks[i]);
        assert_int_equal(folded_errors(text, "tis the dogs isn't it"), 0);
    }
    assert_int_equal(count("isn’t", "isn't", WORDS_EXACT, IN_WORDS).errors, 1);
}

TEST(tags_are_no_words_but_other_brackets_hold_some)
{
    assert_int_equal(folded_errors("{breath} yes<COMMA>go", "<|en|> [ Music ] yes go"), 0);
    assert_int_equal(folded_errors("one two", "['ONE TWO']"), 0);
    assert_int_equal(folded_errors("a < b and c > d (e) [f", "a b and c d e f"), 0);
    const char *aside = "[a remark that runs on for longer than any tag]";
    assert_int_equal(count(aside, "", WORDS_FOLDED, IN_WORDS).length, 10);
    assert_int_equal(count("yes <COMMA>", "yes", WORDS_EXACT, IN_WORDS).errors, 1);
}

TEST(a_character_is_composed)
{
    struct text_errors found =
        count("か\u3099、\u1112\u1161\u11ab。", "が 하", WORDS_FOLDED, IN_CHARACTERS);
    assert_int_equal(found.length, 2);
    assert_int_equal(found.errors, 1);

    static char endless[MAX_CHARACTERS + 2];
    memset(endless, 'a', MAX_CHARACTERS + 1);
    assert_fails(count_text_errors(endless, "", WORDS_EXACT, IN_CHARACTERS, &found), VL_ERROR_LIMIT,
                 "60001 characters");
}

TEST(a_profile_tells_the_script)
{
    struct text_profile profile;
    assert_ok(profile_text("[噪音]你好，ok 3 <unk> ไทย 한", WORDS_FOLDED, &profile));
    assert_int_equal(profile.words, 5);
    assert_int_equal(profile.letters, 8);
    assert_int_equal(profile.unspaced_letters, 5);
    assert_string_equal(profile.tag, "[噪音]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_agree_with_jiwer),
        cmocka_unit_test(folding_ignores_case_and_punctuation),
        cmocka_unit_test(every_apostrophe_is_one),
        cmocka_unit_test(tags_are_no_words_but_other_brackets_hold_some),
        cmocka_unit_test(a_character_is_composed),
        cmocka_unit_test(a_profile_tells_the_script),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
