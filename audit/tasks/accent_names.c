#include "audit/tasks/accent_names.h"

#include <ctype.h>
#include <stdlib.h>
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

vl_status fold_name(struct pool *pool, const char *name, const char **folded)
{
    char *letters = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)name);
    if (!letters)
        return FAIL(VL_ERROR_ARGUMENT, "the accent or label '%.80s' is not UTF-8 text", name);
    *folded = pool_strdup(pool, letters);
    free(letters);
    return *folded ? VL_OK : VL_ERROR_MEMORY;
}

static const char *skip_marks(const char *text)
{
    while (isspace((unsigned char)*text) || ispunct((unsigned char)*text))
        text++;
    return text;
}

bool same_spelling(const char *a, const char *b)
{
    for (;; a++, b++) {
        a = skip_marks(a);
        b = skip_marks(b);
        if (!*a || *a != *b)
            return !*a && !*b;
    }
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
