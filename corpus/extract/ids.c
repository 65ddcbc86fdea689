/* A tail is the last few parts of a path: a/b/c has the tails a/b/c, b/c and c. */
#include "corpus/extract/ids.h"

#include "base/names.h"
#include "base/paths.h"

#include <string.h>

enum { MAX_DEPTH = 32 }; /* parts in the longest tail that is compared */

#define WHOLE UINT32_MAX /* the depth of a name that is all of its id */

/* The ids that have one tail. Each is an index, ID_UNKNOWN or ID_AMBIGUOUS. */
struct owners {
    uint32_t whole, longer;
};

/* The best name for an id so far. */
struct claim {
    const char *name; /* bare */
    uint32_t depth;
    bool disputed;
};

struct matcher {
    struct pool pool;
    struct names tails;
    struct owners *owners;       /* [tails.count] */
    bool repeats[MAX_DEPTH + 1]; /* whether any two ids share a tail of this depth */
};

/* Not just any ending: in sw02001.A and p225.mic1 it tells recordings apart. */
static bool names_a_file(const char *name)
{
    return has_audio_extension(name) ||
           has_extension(name, ".mp4|.mkv|.pcm|.raw|.wv1|.npy|.npz|.pt|.pth|.pkl|.txt|.lab|.json");
}

static const char *bare_name(struct pool *pool, const char *name)
{
    char *bare = pool_strdup(pool, name);
    if (!bare)
        return NULL;
    for (char *slash = bare; (slash = strchr(slash, '\\'));)
        *slash = '/';
    while (names_a_file(bare))
        bare[path_extension(bare) - bare] = '\0';
    return without_ascent(bare);
}

/* The tail with one part more than `tail`, which may be NULL for none; NULL if there is no more. */
static const char *longer_tail(const char *path, const char *tail)
{
    if (tail == path)
        return NULL;
    const char *slash = memrchr(path, '/', tail ? (size_t)(tail - path) - 1 : strlen(path));
    return slash ? slash + 1 : path;
}

static vl_status owners_of(struct matcher *matcher, const char *tail, struct owners **owners)
{
    size_t known = matcher->tails.count;
    uint32_t number;
    TRY(names_add(&matcher->tails, tail, &number));
    if (number == known) {
        matcher->owners = pool_grow(&matcher->pool, matcher->owners, known, sizeof **owners);
        if (!matcher->owners)
            return VL_ERROR_MEMORY;
        matcher->owners[number] = (struct owners){ID_UNKNOWN, ID_UNKNOWN};
    }
    *owners = &matcher->owners[number];
    return VL_OK;
}

static vl_status add_id(struct matcher *matcher, const char *id, uint32_t index)
{
    const char *bare = bare_name(&matcher->pool, id), *tail = NULL;
    if (!bare)
        return VL_ERROR_MEMORY;
    for (size_t depth = 1; *bare && depth <= MAX_DEPTH && (tail = longer_tail(bare, tail));
         depth++) {
        struct owners *owners;
        TRY(owners_of(matcher, tail, &owners));
        matcher->repeats[depth] |= owners->whole != ID_UNKNOWN || owners->longer != ID_UNKNOWN;
        uint32_t *owner = tail == bare ? &owners->whole : &owners->longer;
        *owner = *owner == ID_UNKNOWN ? index : ID_AMBIGUOUS;
    }
    return VL_OK;
}

/* By the longest tail that the name shares with any id. */
static vl_status find_id(struct matcher *matcher, struct claim *claim, uint32_t *match)
{
    const char *tail = NULL;
    for (uint32_t depth = 1; depth <= MAX_DEPTH && (tail = longer_tail(claim->name, tail));
         depth++) {
        struct owners *owners;
        TRY(owners_of(matcher, tail, &owners));
        bool whole_id = owners->whole != ID_UNKNOWN, whole_name = tail == claim->name;
        if (!whole_id && owners->longer == ID_UNKNOWN)
            break;
        *match = whole_id ? owners->whole : owners->longer;
        claim->depth = whole_id && whole_name ? WHOLE : depth;
        /* anon/u1 is orig/u1, but where folders are what tells ids apart, ann/07 is not bob/07. */
        if (!whole_id && !whole_name && matcher->repeats[depth])
            *match = ID_UNKNOWN;
    }
    return VL_OK;
}

/* On entry, `matches` holds the names that are spelt as their ids. */
static vl_status match_tails(struct matcher *matcher, const char *const *names, size_t count,
                             const char *const *ids, size_t id_count, uint32_t *matches)
{
    struct claim *claims = POOL_NEW(&matcher->pool, struct claim, count);
    struct claim *best = POOL_NEW(&matcher->pool, struct claim, id_count);
    if (!claims || !best)
        return VL_ERROR_MEMORY;
    for (uint32_t i = 0; i < id_count; i++)
        TRY(add_id(matcher, ids[i], i));
    for (size_t i = 0; i < count; i++) {
        claims[i] = (struct claim){bare_name(&matcher->pool, names[i]), WHOLE, false};
        if (!claims[i].name)
            return VL_ERROR_MEMORY;
        if (!is_matched(matches[i]))
            TRY(find_id(matcher, &claims[i], &matches[i]));
        struct claim *rival = is_matched(matches[i]) ? &best[matches[i]] : NULL;
        if (rival && claims[i].depth > rival->depth)
            *rival = claims[i];
        else if (rival && claims[i].depth == rival->depth)
            rival->disputed |= strcmp(claims[i].name, rival->name) != 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (is_matched(matches[i]) && claims[i].depth < best[matches[i]].depth)
            matches[i] = ID_UNKNOWN;
        else if (is_matched(matches[i]) && best[matches[i]].disputed)
            matches[i] = ID_AMBIGUOUS;
    }
    return VL_OK;
}

static size_t count_matched(const uint32_t *matches, size_t count)
{
    size_t matched = 0;
    for (size_t i = 0; i < count; i++)
        matched += is_matched(matches[i]);
    return matched;
}

static vl_status match_spellings(struct matcher *matcher, const char *const *names, size_t count,
                                 const char *const *ids, size_t id_count, uint32_t *matches)
{
    struct owners *owners;
    for (uint32_t i = 0; i < id_count; i++) {
        TRY(owners_of(matcher, ids[i], &owners));
        owners->whole = owners->whole == ID_UNKNOWN && *ids[i] ? i : ID_AMBIGUOUS;
    }
    for (size_t i = 0; i < count; i++) {
        TRY(owners_of(matcher, names[i], &owners));
        matches[i] = owners->whole;
    }
    return VL_OK;
}

static vl_status matcher_close(struct matcher *matcher, vl_status status)
{
    pool_free(&matcher->pool);
    pool_free(&matcher->tails.pool);
    return status;
}

vl_status match_ids(const char *const *names, size_t count, const char *const *ids, size_t id_count,
                    uint32_t *matches)
{
    struct matcher exact = {0}, loose = {0};
    TRY(matcher_close(&exact, match_spellings(&exact, names, count, ids, id_count, matches)));
    if (count_matched(matches, count) == count)
        return VL_OK;
    return matcher_close(&loose, match_tails(&loose, names, count, ids, id_count, matches));
}

static vl_status match_best(struct pool *scratch, const char *const *names, size_t count,
                            const struct corpus *corpus, uint32_t *rows)
{
    const char **ids = POOL_NEW(scratch, const char *, corpus->count);
    uint32_t *by_path = POOL_NEW(scratch, uint32_t, count);
    if (!ids || !by_path)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < corpus->count; i++)
        ids[i] = corpus->utterances[i].id;
    TRY(match_ids(names, count, ids, corpus->count, rows));
    if (count_matched(rows, count) == count)
        return VL_OK;

    for (size_t i = 0; i < corpus->count; i++) { /* a segment is not its recording */
        const struct utterance *utterance = &corpus->utterances[i];
        ids[i] = utterance->segment.start > 0 || utterance->segment.end > 0 ? "" : utterance->place;
    }
    TRY(match_ids(names, count, ids, corpus->count, by_path));
    if (count_matched(by_path, count) > count_matched(rows, count))
        memcpy(rows, by_path, count * sizeof *rows);
    return VL_OK;
}

vl_status match_utterances(const char *const *names, size_t count, const struct corpus *corpus,
                           uint32_t *rows)
{
    struct pool scratch = {0};
    vl_status status = match_best(&scratch, names, count, corpus, rows);
    pool_free(&scratch);
    return status;
}
