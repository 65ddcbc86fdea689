#include "metrics/words.h"

#include "base/pool.h"

#include <stdbool.h>
#include <string.h>
#include <utf8proc.h>
#include <wchar.h>

_Static_assert(sizeof(wchar_t) == sizeof(utf8proc_int32_t), "a wchar_t holds a code point");

struct words {
    const wchar_t **items;
    size_t count;
};

/* A letter, a mark on one, or a digit. */
static bool is_in_word(wchar_t c)
{
    utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)c);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

static bool is_punctuation(wchar_t c)
{
    utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)c);
    return category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_ZP;
}

/* A space for each, unless it is an apostrophe inside a word. */
static void blank_punctuation(wchar_t *text)
{
    for (size_t i = 0; text[i]; i++) {
        bool apostrophe = text[i] == L'\'' || text[i] == L'\u2019';
        if (apostrophe && i > 0 && is_in_word(text[i - 1]) && is_in_word(text[i + 1]))
            text[i] = L'\'';
        else if (is_punctuation(text[i]))
            text[i] = L' ';
    }
}

/* Code points, with every accent apart from its letter, however it was typed. */
static vl_status decompose(struct pool *pool, const char *text, bool fold_case, wchar_t **wide)
{
    const utf8proc_uint8_t *bytes = (const utf8proc_uint8_t *)text;
    utf8proc_option_t options =
        UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | (fold_case ? UTF8PROC_CASEFOLD : 0);
    utf8proc_ssize_t length = utf8proc_decompose(bytes, 0, NULL, 0, options);
    if (length < 0)
        return FAIL(VL_ERROR_FORMAT, "a transcript is not UTF-8 text; save it as UTF-8");
    if (!(*wide = POOL_NEW(pool, wchar_t, (size_t)length + 1)))
        return VL_ERROR_MEMORY;
    utf8proc_decompose(bytes, 0, (utf8proc_int32_t *)*wide, length, options);
    return VL_OK;
}

static vl_status split_words(struct pool *pool, const char *text, enum normalisation normalisation,
                             struct words *words)
{
    wchar_t *wide = NULL, *rest = NULL;
    TRY(decompose(pool, text, normalisation == WORDS_FOLDED, &wide));
    *words = (struct words){POOL_NEW(pool, const wchar_t *, wcslen(wide) / 2 + 1), 0};
    if (!words->items)
        return VL_ERROR_MEMORY;
    if (normalisation == WORDS_FOLDED)
        blank_punctuation(wide);
    for (const wchar_t *word; (word = wcstok(wide, L" \t\r\n\u00a0\u3000", &rest)); wide = NULL)
        words->items[words->count++] = word;
    if (words->count > MAX_WORDS)
        return FAIL(VL_ERROR_LIMIT, "a transcript has %zu words; the limit is %d", words->count,
                    MAX_WORDS);
    return VL_OK;
}

/* Levenshtein's distance, a row at a time. */
static vl_status compare_texts(struct pool *pool, const char *reference, const char *hypothesis,
                               enum normalisation normalisation, struct word_errors *result)
{
    struct words said, heard;
    TRY(split_words(pool, reference, normalisation, &said));
    TRY(split_words(pool, hypothesis, normalisation, &heard));
    size_t *row = POOL_NEW(pool, size_t, heard.count + 1);
    if (!row)
        return VL_ERROR_MEMORY;
    for (size_t j = 0; j <= heard.count; j++)
        row[j] = j;
    for (size_t i = 0; i < said.count; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < heard.count; j++) {
            size_t replaced = diagonal + (wcscmp(said.items[i], heard.items[j]) != 0);
            size_t skipped = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
            diagonal = row[j + 1];
            row[j + 1] = replaced < skipped ? replaced : skipped;
        }
    }
    *result = (struct word_errors){row[heard.count], said.count};
    return VL_OK;
}

vl_status count_word_errors(const char *reference, const char *hypothesis,
                            enum normalisation normalisation, struct word_errors *result)
{
    struct pool pool = {0};
    vl_status status = compare_texts(&pool, reference, hypothesis, normalisation, result);
    pool_free(&pool);
    return status;
}
