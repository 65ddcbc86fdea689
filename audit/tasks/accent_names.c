#include "audit/tasks/accent_names.h"

#include "nn/core/status.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

/* GenAID's label, then the names in the accent paper, Common Voice, CommonAccent, VCTK and the
 * Speech Accent Archive. "SA" and "UK" are left out: each could mean two of them. */
static const char *const usual_names[][8] = {
    {"us", "usa", "american", "american english", "united states", "united states english",
     "english usa"},
    {"canadian", "can", "canada", "canadian english", "english canada"},
    {"australian", "aus", "australia", "australian english", "english australia"},
    {"south asian", "indian", "india", "indian english",
     "india and south asia (india, pakistan, sri lanka)"},
    {"english", "eng", "england", "england english"},
    {"southern african", "saf", "african", "south african", "south africa",
     "southern african (south africa, zimbabwe, namibia)"},
    {"irish", "irl", "ireland", "irish english"},
    {"scottish", "sco", "scotland", "scottish english"},
    {"filipino", "ph", "philippines"},
    {"singaporean", "sg", "singapore", "singaporean english"},
    {"hong kong", "hk", "hong kong english"},
    {"malaysian", "mys", "malaysia", "malaysian english"},
    {"new zealand", "nz", "new zealand english", "nz english"},
};

enum { MAX_LETTERS = 256 };

/* Code points without case, and with every mark apart from its letter, however it was typed. */
struct letters {
    utf8proc_int32_t codes[MAX_LETTERS];
    size_t count;
};

static bool fold_letters(const char *name, bool keep_punctuation, struct letters *letters)
{
    utf8proc_ssize_t length = utf8proc_decompose(
        (const utf8proc_uint8_t *)name, 0, letters->codes, MAX_LETTERS,
        UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
    if (length < 0 || length > MAX_LETTERS)
        return false;
    letters->count = 0;
    for (utf8proc_ssize_t i = 0; i < length; i++) {
        utf8proc_int32_t code = letters->codes[i];
        if (keep_punctuation || code >= 0x80 || isalnum(code))
            letters->codes[letters->count++] = code;
    }
    return true;
}

/* Names too long to be an accent's must be equal byte for byte. */
static bool same_letters(const char *a, const char *b, bool keep_punctuation)
{
    struct letters x, y;
    if (!fold_letters(a, keep_punctuation, &x) || !fold_letters(b, keep_punctuation, &y))
        return strcmp(a, b) == 0;
    return x.count == y.count && memcmp(x.codes, y.codes, x.count * sizeof *x.codes) == 0;
}

bool same_name(const char *a, const char *b)
{
    return same_letters(a, b, true);
}

bool same_spelling(const char *a, const char *b)
{
    return same_letters(a, b, false);
}

static bool is_among(const char *name, const char *const *names)
{
    for (; *names; names++)
        if (same_spelling(name, *names))
            return true;
    return false;
}

bool same_accent(const char *a, const char *b)
{
    for (size_t i = 0; i < COUNT_OF(usual_names); i++)
        if (is_among(a, usual_names[i]) && is_among(b, usual_names[i]))
            return true;
    return same_spelling(a, b);
}
