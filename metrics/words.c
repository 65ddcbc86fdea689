#include "metrics/words.h"

#include "base/pool.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>
#include <wchar.h>

_Static_assert(sizeof(wchar_t) == sizeof(utf8proc_int32_t), "a wchar_t holds a code point");

#define SPACES L" \t\r\n\u00a0\u3000"

/* With what keyboards and word processors put in its place: quotes, accents, primes, and the
 * letters that Ukrainian, Uzbek or Hawaiian use. */
#define APOSTROPHES                                                                                \
    L"'`\u00b4\u02b9\u02bb\u02bc\u02bd\u02c8\u0374\u055a\u05f3\u1fbd\u1fbf\u1fef\u1ffd\u2018"      \
    L"\u2019\u201b\u2032\u2035\ua78b\ua78c"

/* Words or characters. */
struct tokens {
    struct token {
        const wchar_t *start;
        size_t length;
    } * items;
    size_t count;
};

static bool is_between(wchar_t c, utf8proc_category_t first, utf8proc_category_t last)
{
    utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)c);
    return category >= first && category <= last;
}

/* A letter, a mark on one, or a digit. */
static bool is_in_word(wchar_t c)
{
    return is_between(c, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_NO);
}

static bool is_unspaced(wchar_t c)
{
    static const wchar_t BLOCKS[][2] = {
        {0x0e00, 0x109f},   /* Thai, Lao, Tibetan, Myanmar */
        {0x1780, 0x17ff},   /* Khmer */
        {0x3005, 0x312f},   /* kana, Bopomofo */
        {0x3400, 0xa4cf},   /* Han, Yi */
        {0xf900, 0xfaff},   /* more Han */
        {0xff66, 0xff9f},   /* half-width kana */
        {0x20000, 0x3ffff}, /* rare Han */
    };
    for (size_t i = 0; i < COUNT_OF(BLOCKS); i++)
        if (c >= BLOCKS[i][0] && c <= BLOCKS[i][1])
            return true;
    return false;
}

/* The bytes of the tag that `text` begins with, such as <COMMA>, [door slams] or {breath}; else 0.
 * "a < b > c" holds none, and ['HELLO'] is a list that Python printed. */
static size_t tag_size(const char *text)
{
    const char *stops = *text == '[' ? "][" : *text == '<' ? "><" : *text == '{' ? "}{ " : NULL;
    if (!stops || !text[1] || strchr(*text == '<' ? " '\"" : "'\"", text[1]))
        return 0;
    size_t characters = 1;
    for (size_t i = 1; text[i] && i < 4 * (size_t)MAX_TAG_LENGTH; i++) {
        characters += (text[i] & 0xc0) != 0x80;
        if (strchr(stops, text[i]))
            return text[i] == stops[0] && characters <= MAX_TAG_LENGTH ? i + 1 : 0;
    }
    return 0;
}

static void blank_tags(char *text)
{
    for (; *text; text++)
        memset(text, ' ', tag_size(text));
}

/* One apostrophe for all, and ASCII for its full-width forms. */
static utf8proc_int32_t plain_form(utf8proc_int32_t c, __attribute__((unused)) void *user)
{
    if (c >= 0xff01 && c <= 0xff5e)
        c -= 0xff01 - '!';
    return c && wcschr(APOSTROPHES, (wchar_t)c) ? '\'' : c;
}

/* A space for each, unless it is an apostrophe inside a word. */
static void blank_punctuation(wchar_t *text)
{
    for (size_t i = 0; text[i]; i++) {
        bool is_inner =
            text[i] == L'\'' && i > 0 && is_in_word(text[i - 1]) && is_in_word(text[i + 1]);
        if (!is_inner && is_between(text[i], UTF8PROC_CATEGORY_PC, UTF8PROC_CATEGORY_ZP))
            text[i] = L' ';
    }
}

/* Code points in NFC. Folding also drops the invisible ones, such as a soft hyphen. */
static vl_status normalise(struct pool *pool, const char *text, enum normalisation normalisation,
                           wchar_t **wide)
{
    bool folds = normalisation == WORDS_FOLDED;
    char *copy = pool_strdup(pool, text);
    if (!copy)
        return VL_ERROR_MEMORY;
    if (folds)
        blank_tags(copy);
    const utf8proc_uint8_t *bytes = (const utf8proc_uint8_t *)copy;
    utf8proc_custom_func fold = folds ? plain_form : NULL;
    utf8proc_option_t options =
        UTF8PROC_NULLTERM | UTF8PROC_COMPOSE | (folds ? UTF8PROC_CASEFOLD | UTF8PROC_IGNORE : 0);
    utf8proc_ssize_t length = utf8proc_decompose_custom(bytes, 0, NULL, 0, options, fold, NULL);
    if (length < 0)
        return FAIL(VL_ERROR_FORMAT, "a transcript is not UTF-8 text; save it as UTF-8");
    if (!(*wide = POOL_NEW(pool, wchar_t, (size_t)length + 1)))
        return VL_ERROR_MEMORY;
    utf8proc_int32_t *points = (utf8proc_int32_t *)*wide;
    utf8proc_decompose_custom(bytes, 0, points, length, options, fold, NULL);
    points[utf8proc_normalize_utf32(points, length, options)] = 0;
    if (folds)
        blank_punctuation(*wide);
    return VL_OK;
}

static vl_status split_text(struct pool *pool, const char *text, enum normalisation normalisation,
                            enum text_unit unit, struct tokens *tokens)
{
    wchar_t *rest;
    TRY(normalise(pool, text, normalisation, &rest));
    *tokens = (struct tokens){POOL_NEW(pool, struct token, wcslen(rest)), 0};
    if (!tokens->items)
        return VL_ERROR_MEMORY;
    while (*(rest += wcsspn(rest, SPACES))) {
        size_t length = unit == IN_WORDS ? wcscspn(rest, SPACES) : 1;
        tokens->items[tokens->count++] = (struct token){rest, length};
        rest += length;
    }
    size_t limit = unit == IN_WORDS ? MAX_WORDS : MAX_CHARACTERS;
    if (tokens->count > limit)
        return FAIL(VL_ERROR_LIMIT, "a transcript has %zu %s; the limit is %zu", tokens->count,
                    unit == IN_WORDS ? "words" : "characters", limit);
    return VL_OK;
}

static bool differ(struct token a, struct token b)
{
    return *a.start != *b.start || a.length != b.length || wmemcmp(a.start, b.start, a.length) != 0;
}

/* Levenshtein's distance, a row at a time. */
static vl_status compare_tokens(struct pool *pool, struct tokens said, struct tokens heard,
                                struct text_errors *result)
{
    size_t *row = POOL_NEW(pool, size_t, heard.count + 1);
    if (!row)
        return VL_ERROR_MEMORY;
    for (size_t j = 0; j <= heard.count; j++)
        row[j] = j;
    for (size_t i = 0; i < said.count; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < heard.count; j++) {
            size_t replaced = diagonal + differ(said.items[i], heard.items[j]);
            size_t skipped = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
            diagonal = row[j + 1];
            row[j + 1] = replaced < skipped ? replaced : skipped;
        }
    }
    *result = (struct text_errors){row[heard.count], said.count};
    return VL_OK;
}

vl_status count_text_errors(const char *reference, const char *hypothesis,
                            enum normalisation normalisation, enum text_unit unit,
                            struct text_errors *result)
{
    struct pool pool = {0};
    struct tokens said, heard;
    vl_status status = split_text(&pool, reference, normalisation, unit, &said);
    if (status == VL_OK)
        status = split_text(&pool, hypothesis, normalisation, unit, &heard);
    if (status == VL_OK)
        status = compare_tokens(&pool, said, heard, result);
    pool_free(&pool);
    return status;
}

vl_status profile_text(const char *text, enum normalisation normalisation,
                       struct text_profile *profile)
{
    struct pool pool = {0};
    struct tokens words = {0};
    vl_status status = split_text(&pool, text, normalisation, IN_WORDS, &words);
    *profile = (struct text_profile){.words = words.count};
    for (size_t w = 0; w < words.count; w++) {
        for (size_t i = 0; i < words.items[w].length; i++) {
            wchar_t c = words.items[w].start[i];
            bool is_letter = is_between(c, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO);
            profile->letters += is_letter;
            profile->unspaced_letters += is_letter && is_unspaced(c);
        }
    }
    for (; *text && !*profile->tag; text++)
        if (tag_size(text) > 0)
            snprintf(profile->tag, sizeof profile->tag, "%.*s", (int)tag_size(text), text);
    pool_free(&pool);
    return status;
}
