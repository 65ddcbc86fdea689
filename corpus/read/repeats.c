/* One utterance that is listed twice, and one stretch of speech under two ids. */
#include "corpus/read/layouts.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

/* ---- One id twice ---- */

static int compare_pointed_ids(const void *a, const void *b)
{
    const struct utterance *x = *(struct utterance *const *)a, *y = *(struct utterance *const *)b;
    int order = strcmp(x->id, y->id);
    return order ? order : (x > y) - (x < y);
}

struct utterance **corpus_by_id(struct corpus *corpus)
{
    struct utterance **order = POOL_NEW(&corpus->pool, struct utterance *, corpus->count);
    for (size_t i = 0; order && i < corpus->count; i++)
        order[i] = &corpus->utterances[i];
    if (order)
        qsort((void *)order, corpus->count, sizeof(struct utterance *), compare_pointed_ids);
    return order;
}

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool is_same_path(const char *a, const char *b)
{
    char real[2][PATH_MAX];
    return is_same_text(a, b) ||
           (a && b && realpath(a, real[0]) && realpath(b, real[1]) && !strcmp(real[0], real[1]));
}

static bool agree(const char *a, const char *b)
{
    return !*a || !*b || strcmp(a, b) == 0;
}

static bool is_repeat(const struct corpus *corpus, const struct utterance *a,
                      const struct utterance *b, enum repeats repeats)
{
    if (a->bad || b->bad || a->held || b->held || !agree(a->speaker, b->speaker))
        return false;
    if (repeats == REPEATS_BY_ID)
        return true;
    for (size_t i = 0; i < corpus->attributes.count; i++)
        if (!agree(a->values[i], b->values[i]))
            return false;
    struct segment x = a->segment, y = b->segment;
    return x.start == y.start && x.end == y.end && x.channel == y.channel && x.offset == y.offset &&
           agree(a->text, b->text) && is_same_text(a->command, b->command) &&
           is_same_path(a->path, b->path);
}

static void take_labels(const struct corpus *corpus, const struct utterance *from,
                        struct utterance *to)
{
    to->speaker = *to->speaker ? to->speaker : from->speaker;
    to->text = *to->text ? to->text : from->text;
    for (size_t i = 0; i < corpus->attributes.count; i++)
        to->values[i] = *to->values[i] ? to->values[i] : from->values[i];
}

vl_status corpus_merge_repeats(struct corpus *corpus, enum repeats repeats,
                               struct problems *problems)
{
    struct utterance **order = corpus_by_id(corpus);
    if (!order)
        return VL_ERROR_MEMORY;
    const char *example = NULL;
    size_t told = 0;
    for (size_t i = 1; i < corpus->count; i++) {
        if (strcmp(order[i - 1]->id, order[i]->id) != 0 ||
            !is_repeat(corpus, order[i - 1], order[i], repeats))
            continue;
        /* Folders that share their ids are meant to overlap, so only a copy that differs is news.
         */
        if (repeats == REPEATS_ALIKE || !is_repeat(corpus, order[i - 1], order[i], REPEATS_ALIKE))
            example = told++ ? example : order[i]->id;
        take_labels(corpus, order[i - 1], order[i]);
        order[i - 1]->id = NULL;
    }
    size_t before = corpus->count;
    corpus->count = 0;
    for (size_t i = 0; i < before; i++)
        if (corpus->utterances[i].id)
            corpus->utterances[corpus->count++] = corpus->utterances[i];
    return !example ? VL_OK
                    : problems_add(problems, PROBLEM_NOTICE,
                                   "%s: an utterance that is listed again, such as '%s', counts "
                                   "once; repeats in all: %zu",
                                   corpus->name, example, told);
}

/* ---- One recording under two names ---- */

const char *recording_key(struct pool *pool, const struct utterance *utterance)
{
    char real[PATH_MAX];
    const char *name = utterance->command ? utterance->command
                       : utterance->path && realpath(utterance->path, real)
                           ? real
                           : utterance_name(utterance);
    size_t length =
        has_audio_extension(name) ? (size_t)(path_extension(name) - name) : strlen(name);
    char *key =
        pool_printf(pool, "%.*s:%jd", (int)length, name, (intmax_t)utterance->segment.offset);
    for (char *folder = key, *slash; folder && (slash = strchr(folder, '/'));) {
        *slash = '\0';
        bool is_format = is_one_of(folder, FORMAT_FOLDERS);
        *slash = '/';
        folder = is_format ? memmove(folder, slash + 1, strlen(slash + 1) + 1) : slash + 1;
    }
    return key;
}
