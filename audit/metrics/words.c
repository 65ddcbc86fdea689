#include "audit/metrics/words.h"

#include "nn/core/pool.h"

#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

struct words {
    const wchar_t **items;
    size_t count;
};

/* Lower case; a space for punctuation, unless it is an apostrophe inside a word. */
static void fold(wchar_t *text)
{
    for (size_t i = 0; text[i]; i++) {
        bool apostrophe = text[i] == L'\'' || text[i] == L'\u2019';
        bool combining = wcwidth(text[i]) == 0;
        if (apostrophe && i > 0 && iswalnum((wint_t)text[i - 1]) && iswalnum((wint_t)text[i + 1]))
            text[i] = L'\'';
        else if (iswpunct((wint_t)text[i]) && !combining)
            text[i] = L' ';
        else
            text[i] = (wchar_t)towlower((wint_t)text[i]);
    }
}

static vl_status split_words(struct pool *pool, const char *text, enum normalisation normalisation,
                             struct words *words)
{
    size_t size = strlen(text) + 1;
    wchar_t *wide = POOL_NEW(pool, wchar_t, size), *rest = NULL;
    *words = (struct words){POOL_NEW(pool, const wchar_t *, size / 2 + 1), 0};
    if (!wide || !words->items)
        return VL_ERROR_MEMORY;
    if (mbsrtowcs(wide, &text, size, &(mbstate_t){0}) == (size_t)-1)
        return FAIL(VL_ERROR_FORMAT, "a transcript is not UTF-8 text; save it as UTF-8");
    if (normalisation == WORDS_FOLDED)
        fold(wide);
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
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!unicode)
        return FAIL(VL_ERROR_FILE, "the C.UTF-8 locale, needed to compare words, is not installed");
    locale_t callers = uselocale(unicode);
    struct pool pool = {0};
    vl_status status = compare_texts(&pool, reference, hypothesis, normalisation, result);
    pool_free(&pool);
    uselocale(callers);
    freelocale(unicode);
    return status;
}
