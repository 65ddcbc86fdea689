#include "tests/unit/unit.h"

#include "base/lines.h"
#include "corpus/extract/ids.h"

#include <stdio.h>

/* `expected` has a letter for each name: its id's index, '-' for none, or '?' for ambiguous. */
static void assert_matches(const char *names, const char *ids, const char *expected)
{
    char name_text[256], id_text[256], *name_items[8], *id_items[8], found[9] = "";
    snprintf(name_text, sizeof name_text, "%s", names);
    snprintf(id_text, sizeof id_text, "%s", ids);
    size_t count = split_fields(name_text, ' ', name_items, COUNT_OF(name_items));
    size_t id_count = split_fields(id_text, ' ', id_items, COUNT_OF(id_items));
    uint32_t matches[8];
    assert_ok(
        match_ids((const char **)name_items, count, (const char **)id_items, id_count, matches));
    for (size_t i = 0; i < count; i++)
        found[i] =
            "01234567?-"[is_matched(matches[i]) ? matches[i] : 8 + (matches[i] == ID_UNKNOWN)];
    assert_string_equal(found, expected);
}

TEST(either_side_may_have_the_longer_path)
{
    assert_matches("/x/bob/7.wav C:\\x\\ann\\7.MP3", "ann/7 bob/7", "10");
    assert_matches("b a", "wav/ann/a.wav wav/bob/b.flac", "10");
    assert_matches("anon/b anon/a", "orig/a orig/b", "10");
    assert_matches("anon/bob/7", "orig/ann/7 orig/bob/7", "1");
    assert_matches("a a.wav ./a.flac", "a x/a", "000");
}

TEST(the_closest_name_wins)
{
    assert_matches("a.flac a.wav", "a.wav a.flac", "10");
    assert_matches("old/a a", "a", "-0");
    assert_matches("x/bob/7 x/ann/7", "y/ann/7", "-0");
}

TEST(other_utterances_are_not_taken_for_it)
{
    assert_matches("7 8", "ann/7 bob/7 bob/8", "?2");
    assert_matches("cid/8", "ann/7 bob/7 bob/8", "-");
    assert_matches("anon/a orig/a", "a", "??");
    assert_matches("a.mp3", "a.wav a.flac", "?");
    assert_matches("call.B joann/7 A /", "call ann/7 bob/7 a", "----");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(either_side_may_have_the_longer_path),
        cmocka_unit_test(the_closest_name_wins),
        cmocka_unit_test(other_utterances_are_not_taken_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
