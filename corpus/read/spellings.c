#include "corpus/read/spellings.h"

#include "base/lines.h"
#include "base/names.h"
#include "base/table.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* As R, pandas, SQL, spreadsheets and people write a gap; in the form that fold gives. */
#define NO_VALUE                                                                                   \
    "n/a|n.a|<na>|nan|null|(null)|\\n|(blank)|unk|<unk>|unknown|undefined|-|--|?|.|"               \
    "#n/a|#na|#value!|#ref!|#div/0!|#name?|#num!|#null!"
/* These can be an attribute's real value: an accent may be "none". */
#define NO_SPEAKER NO_VALUE "|na|none|nil|missing|inf|-1|*"

#define SEPARATORS " \t_-"

/* ---- Keys ---- */

/* No letter case, one form of each letter, and no final "." or ".0". NULL if memory runs out. */
static char *fold(struct pool *pool, const char *label)
{
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)label);
    char *key = pool_strdup(pool, folded ? folded : label); /* a folder's name may not be UTF-8 */
    free(folded);
    if (!key)
        return NULL;
    key = trim(key);
    size_t length = strlen(key), sign = key[0] == '-';
    char *point = key + sign + strspn(key + sign, "0123456789");
    if (length > 1 && key[length - 1] == '.')
        key[length - 1] = '\0';
    else if (point > key && is_one_of(point, ".0|.00|,0|,00"))
        *point = '\0';
    return key;
}

static bool is_digit(char c)
{
    return isdigit((unsigned char)c);
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || (unsigned char)c >= 0x80;
}

/* Drops a number's leading zeros, and the separators between words unless they part two numbers.
 * In place; NULL stays NULL. */
static char *loosen(char *key)
{
    char *kept = key, last = '\0';
    for (const char *c = key; key && *c;) {
        size_t gap = strspn(c, SEPARATORS);
        bool joins =
            is_in_word(last) && is_in_word(c[gap]) && !(is_digit(last) && is_digit(c[gap]));
        bool pads = *c == '0' && is_digit(c[1]) && !is_digit(last) && last != '.' && last != ',';
        size_t length = gap ? gap : 1;
        if (gap ? !joins : !pads) {
            last = c[length - 1];
            kept = (char *)memmove(kept, c, length) + length;
        }
        c += length;
    }
    if (key)
        *kept = '\0';
    return key;
}

struct speaker_keys speaker_keys(struct pool *pool, const char *speaker)
{
    const char *strict = fold(pool, speaker);
    if (!strict)
        return (struct speaker_keys){0};
    const char *loose =
        loosen(pool_strdup(pool, strict + (strict[0] == 'p' && is_digit(strict[1]))));
    return (struct speaker_keys){loose ? strict : NULL, loose};
}

bool is_stock_name(struct speaker_keys keys)
{
    return keys.loose &&
           fnmatch("@(?(speaker|spkr|spk|s)@([0-9]|[a-d])|agent|caller|customer|client)",
                   keys.loose, FNM_EXTMATCH) == 0;
}

/* ---- Choosing among spellings ---- */

struct spelling {
    const char *text;
    const char *key, *family; /* one key is one label; a family is labels that look alike */
    uint32_t number;
};

/* The distinct texts of some cells. */
struct vocabulary {
    struct names names; /* its pool is everyone's scratch */
    struct spelling *spellings;
    uint32_t *number_of; /* [cells] */
};

static vl_status collect(const char **const *cells, size_t count, struct vocabulary *vocabulary)
{
    struct names *names = &vocabulary->names;
    if (!(vocabulary->number_of = POOL_NEW(&names->pool, uint32_t, count)))
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        TRY(names_add(names, *cells[i], &vocabulary->number_of[i]));
    if (!(vocabulary->spellings = POOL_NEW(&names->pool, struct spelling, names->count)))
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        uint32_t number = vocabulary->number_of[i];
        vocabulary->spellings[number] = (struct spelling){.text = *cells[i], .number = number};
    }
    return VL_OK;
}

/* Among those of one key, the shortest comes first, and then lower case. */
static int compare_spellings(const void *a, const void *b)
{
    const struct spelling *x = a, *y = b;
    int order = strcmp(x->family, y->family);
    order = order ? order : strcmp(x->key, y->key);
    if (order != 0)
        return order;
    size_t x_length = strlen(x->text), y_length = strlen(y->text);
    return x_length != y_length ? (x_length > y_length) - (x_length < y_length)
                                : strcmp(y->text, x->text);
}

/* Sorts the spellings, and gives each cell the first one of its key. */
static vl_status choose(const char **const *cells, size_t count, struct vocabulary *vocabulary)
{
    struct spelling *all = vocabulary->spellings;
    size_t distinct = vocabulary->names.count;
    const char **chosen = POOL_NEW(&vocabulary->names.pool, const char *, distinct);
    if (!chosen)
        return VL_ERROR_MEMORY;
    qsort(all, distinct, sizeof *all, compare_spellings);
    for (size_t first = 0, i = 0; i < distinct; i++) {
        first = strcmp(all[first].key, all[i].key) == 0 ? first : i;
        chosen[all[i].number] = all[first].text;
    }
    for (size_t i = 0; i < count; i++)
        *cells[i] = chosen[vocabulary->number_of[i]];
    return VL_OK;
}

/* ---- Speakers ---- */

static vl_status key_speakers(struct vocabulary *vocabulary, struct speaker_spellings *found)
{
    for (size_t i = 0; i < vocabulary->names.count; i++) {
        struct spelling *spelling = &vocabulary->spellings[i];
        struct speaker_keys keys = speaker_keys(&vocabulary->names.pool, spelling->text);
        if (!keys.strict)
            return VL_ERROR_MEMORY;
        if (is_one_of(keys.strict, NO_SPEAKER)) {
            keep_first(&found->unknown, spelling->text);
            keys.strict = keys.loose = spelling->text = "";
        }
        if (fnmatch("[0-9][.,]*[0-9]e+[0-9][0-9]", keys.strict, 0) == 0)
            keep_first(&found->rounded, spelling->text);
        spelling->key = keys.strict;
        spelling->family = keys.loose;
    }
    return VL_OK;
}

static void find_examples(const struct vocabulary *vocabulary, struct speaker_spellings *found)
{
    for (size_t i = 1; i < vocabulary->names.count; i++) {
        const struct spelling *second = &vocabulary->spellings[i], *first = second - 1;
        const char **example = strcmp(first->key, second->key) == 0 ? found->merged : found->alike;
        if (*first->text && !example[0] && strcmp(first->family, second->family) == 0) {
            example[0] = second->text;
            example[1] = first->text;
        }
    }
}

vl_status unify_speakers(const char **const *cells, size_t count, struct speaker_spellings *found)
{
    *found = (struct speaker_spellings){0};
    struct vocabulary vocabulary = {0};
    vl_status status = collect(cells, count, &vocabulary);
    if (status == VL_OK)
        status = key_speakers(&vocabulary, found);
    if (status == VL_OK)
        status = choose(cells, count, &vocabulary);
    if (status == VL_OK)
        find_examples(&vocabulary, found);
    pool_free(&vocabulary.names.pool);
    return status;
}

/* ---- Attributes ---- */

/* In a group's name ";" parts the attributes, and "*" stands for all values. A value may keep its
 * "=", as an attribute's name has none. NULL if memory runs out. */
static const char *fit_for_group(struct pool *pool, const char *value)
{
    if (!strchr(value, ';'))
        return strcmp(value, "*") == 0 ? "(*)" : value;
    char *fit = pool_strdup(pool, value);
    for (char *c = fit; c && (c = strchr(c, ';'));)
        *c = ',';
    return fit;
}

static const char *usual_spelling(const char *name, const char *value, const char *key)
{
    if (is_one_of(key, NO_VALUE) || strcmp(value, "NA") == 0)
        return "";
    if (strcmp(name, "sex") != 0)
        return value;
    if (is_one_of(key, "f|female|females|female_feminine|woman|women"))
        return "f";
    if (is_one_of(key, "m|male|males|male_masculine|man|men"))
        return "m";
    return is_one_of(key, "do_not_wish_to_say|none") ? "" : value;
}

/* A new text is made in `pool`, and the key in `scratch`. */
static vl_status key_value(struct pool *pool, struct pool *scratch, const char *name,
                           struct spelling *spelling)
{
    const char *folded = fold(scratch, spelling->text);
    if (!folded ||
        !(spelling->text = fit_for_group(pool, usual_spelling(name, spelling->text, folded))))
        return VL_ERROR_MEMORY;
    bool is_id = strcmp(name, "recording") == 0; /* it may name a file */
    spelling->key = spelling->family =
        is_id ? spelling->text : loosen(fold(scratch, spelling->text));
    return spelling->key ? VL_OK : VL_ERROR_MEMORY;
}

vl_status unify_attribute(struct pool *pool, const char *name, const char **const *cells,
                          size_t count)
{
    struct vocabulary vocabulary = {0};
    vl_status status = collect(cells, count, &vocabulary);
    for (size_t i = 0; status == VL_OK && i < vocabulary.names.count; i++)
        status = key_value(pool, &vocabulary.names.pool, name, &vocabulary.spellings[i]);
    if (status == VL_OK)
        status = choose(cells, count, &vocabulary);
    pool_free(&vocabulary.names.pool);
    return status;
}

vl_status values_conflict(const char *name, const char *a, const char *b, bool *conflict)
{
    *conflict = false;
    if (!*a || !*b || strcmp(a, b) == 0)
        return VL_OK;
    struct pool scratch = {0};
    vl_status status = unify_attribute(&scratch, name, (const char **[]){&a, &b}, 2);
    *conflict = status == VL_OK && *a && *b && a != b;
    pool_free(&scratch);
    return status;
}
