/* A pair of ids is known by a 64-bit hash, so that ten million trials need no room for their ids.
 * Two pairs of such a list share a hash with a chance of 3 in a million, and their differing
 * scores are then refused. While a key is read and joined, a trial's two sides hold that hash: a
 * score out of order then costs two visits to far memory, one to its slot and one to its trial. */
#include "audit/trials/trials.h"

#include "audit/trials/trial_lines.h"
#include "base/file.h"
#include "base/sizes.h"
#include "corpus/extract/ids.h"

#include <stdlib.h>

/* Scores out of order wait in a batch, which visits the slots and then the trials a region at a
 * time: at random, each visit would miss the TLB too. Memory is fetched AHEAD of its use. */
enum { BATCH = 1 << 19, REGION = 1 << 16, AHEAD = 64 };

struct pending_score {
    uint64_t hash;
    double score;
    uint32_t line;
    uint32_t place : 30; /* its slot, and later its likely trial */
    uint32_t labelled : 1, target : 1;
};

/* The ids of both lists, for when they differ by a path or an extension. */
struct renaming {
    struct names scored, labelled;
    uint32_t *matches; /* [scored.count]: among `labelled` */
};

struct sides {
    uint32_t enrol, test;
};

struct builder {
    struct trial_list *list;
    bool keep_ids, keyed;
    size_t capacity;
    struct sides *sides; /* [count], if keyed and the ids are kept */
    uint32_t *slots;     /* a tag and a trial's index plus 1, or 0 */
    size_t mask;

    const char *key_path, *score_path;
    struct renaming renaming;
    size_t expected;               /* the trial after the one scored last */
    struct pending_score *pending; /* [2 * BATCH]: a batch, and room to order it */
    size_t pending_count;
};

static uint64_t hash_pair(const struct trial_line *line)
{
    return hash_text(hash_text(0, line->enrol), line->test);
}

static uint64_t hash_in(const struct trial *trial)
{
    return (uint64_t)trial->enrol << 32 | trial->test;
}

static vl_status grow(struct builder *builder)
{
    struct trial_list *list = builder->list;
    builder->capacity = builder->capacity ? builder->capacity + builder->capacity / 4 : 1024;
    struct trial *trials = realloc(list->trials, builder->capacity * sizeof *trials);
    list->trials = trials ? trials : list->trials;
    uint32_t *lines = realloc(list->lines, builder->capacity * sizeof *lines);
    list->lines = lines ? lines : list->lines;
    if (!trials || !lines)
        return FAIL_MEMORY();
    if (!builder->keyed || !builder->keep_ids)
        return VL_OK;
    struct sides *sides = realloc(builder->sides, builder->capacity * sizeof *sides);
    builder->sides = sides ? sides : builder->sides;
    return sides ? VL_OK : FAIL_MEMORY();
}

static vl_status add_trial(void *user, const struct trial_line *line)
{
    struct builder *builder = user;
    struct trial_list *list = builder->list;
    if (list->count == MAX_TRIALS)
        return FAIL(VL_ERROR_LIMIT, "%s:%zu: more than the limit of %d trials; split the list",
                    line->path, line->number, MAX_TRIALS);
    if (list->count == builder->capacity)
        TRY(grow(builder));
    struct trial trial = {
        .score = builder->keyed ? 0 : line->score, .weight = 1, .target = line->target};
    if (builder->keep_ids && line->enrol) {
        TRY(names_add(&list->ids, line->enrol, &trial.enrol));
        TRY(names_add(&list->ids, line->test, &trial.test));
    }
    if (builder->sides)
        builder->sides[list->count] = (struct sides){trial.enrol, trial.test};
    if (builder->keyed) {
        uint64_t hash = hash_pair(line);
        trial.enrol = (uint32_t)(hash >> 32);
        trial.test = (uint32_t)hash;
    }
    list->lines[list->count] = (uint32_t)line->number;
    list->trials[list->count++] = trial;
    return VL_OK;
}

static vl_status read_trials(struct builder *builder, const char *path, enum list_kind kind)
{
    TRY(read_trial_lines(path, kind, add_trial, builder));
    return builder->list->count > 0 ? VL_OK
                                    : FAIL(VL_ERROR_FORMAT, "%s: the list has no trials", path);
}

/* A slot's bits beyond the mask repeat some of the hash, so a search seldom reads another's. */
static uint32_t tag_of(const struct builder *builder, uint64_t hash)
{
    return (uint32_t)(hash >> 32 & ~builder->mask);
}

/* The first slot from `i` on that is empty or has the pair's tag. */
static size_t next_candidate(const struct builder *builder, uint64_t hash, size_t i)
{
    for (i &= builder->mask; builder->slots[i]; i = (i + 1) & builder->mask)
        if ((builder->slots[i] & ~builder->mask) == tag_of(builder, hash))
            break;
    return i;
}

static size_t trial_in(const struct builder *builder, uint32_t slot)
{
    return (slot & builder->mask) - 1;
}

/* The slot that holds the pair, or the empty one where it belongs. */
static uint32_t *slot_of(const struct builder *builder, uint64_t hash)
{
    size_t i = next_candidate(builder, hash, hash);
    while (builder->slots[i] &&
           hash_in(&builder->list->trials[trial_in(builder, builder->slots[i])]) != hash)
        i = next_candidate(builder, hash, i + 1);
    return &builder->slots[i];
}

/* Fills the slots, and drops repeats. */
static vl_status index_trials(struct builder *builder)
{
    struct trial_list *list = builder->list;
    for (builder->mask = 1; builder->mask < list->count + list->count / 2;)
        builder->mask = 2 * builder->mask + 1;
    builder->slots = calloc(builder->mask + 1, sizeof *builder->slots);
    if (!builder->slots)
        return FAIL_MEMORY();
    uint32_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (i + AHEAD < list->count)
            __builtin_prefetch(&builder->slots[hash_in(&list->trials[i + AHEAD]) & builder->mask]);
        uint32_t *slot = slot_of(builder, hash_in(&list->trials[i]));
        if (*slot && list->trials[trial_in(builder, *slot)].target != list->trials[i].target)
            return FAIL(VL_ERROR_FORMAT,
                        "%s:%u: line %u gives this pair the other label; remove one",
                        builder->key_path, list->lines[i], list->lines[trial_in(builder, *slot)]);
        if (*slot)
            continue;
        list->trials[kept] = list->trials[i];
        list->lines[kept] = list->lines[i];
        if (builder->sides)
            builder->sides[kept] = builder->sides[i];
        *slot = tag_of(builder, hash_in(&list->trials[i])) | ++kept;
    }
    list->repeats = list->count - kept;
    list->count = kept;
    return VL_OK;
}

static vl_status set_score(struct builder *builder, const struct pending_score *given, size_t index)
{
    struct trial *trial = &builder->list->trials[index];
    if (given->labelled && given->target != trial->target)
        return FAIL(VL_ERROR_FORMAT, "%s:%u: %s:%u gives this pair the other label",
                    builder->score_path, given->line, builder->key_path,
                    builder->list->lines[index]);
    if (!isnan(trial->score) && trial->score != given->score)
        return FAIL(VL_ERROR_FORMAT,
                    "%s:%u: another line gives this pair a different score; remove one",
                    builder->score_path, given->line);
    trial->score = given->score;
    builder->expected = index + 1;
    return VL_OK;
}

/* A counting sort, which keeps the order within a region. */
static void order_by_region(const struct pending_score *from, size_t count,
                            struct pending_score *to)
{
    uint32_t next[4 * MAX_TRIALS / REGION] = {0}; /* a trial has under 3 slots */
    for (size_t i = 0; i < count; i++)
        next[from[i].place / REGION + 1]++;
    for (size_t region = 1; region < COUNT_OF(next); region++)
        next[region] += next[region - 1];
    for (size_t i = 0; i < count; i++)
        to[next[from[i].place / REGION]++] = from[i];
}

static vl_status place_pending(struct builder *builder)
{
    const struct trial *trials = builder->list->trials;
    size_t count = builder->pending_count;
    struct pending_score *pending = builder->pending, *by_slot = pending + count;
    builder->pending_count = 0;
    order_by_region(pending, count, by_slot);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&builder->slots[by_slot[min_size(i + AHEAD, count - 1)].place]);
        uint32_t slot = builder->slots[next_candidate(builder, by_slot[i].hash, by_slot[i].place)];
        by_slot[i].place = slot ? (uint32_t)trial_in(builder, slot) : 0;
    }
    order_by_region(by_slot, count, pending);
    for (size_t i = 0; i < count; i++) {
        const struct trial *coming = &trials[pending[min_size(i + AHEAD, count - 1)].place];
        __builtin_prefetch(&coming->score);
        __builtin_prefetch(&coming->test); /* which may lie in the next cache line */
        uint32_t found = pending[i].place + 1;
        if (hash_in(&trials[pending[i].place]) != pending[i].hash)
            found = *slot_of(builder, pending[i].hash);
        builder->list->surplus += !found;
        if (found)
            TRY(set_score(builder, &pending[i], trial_in(builder, found)));
    }
    return VL_OK;
}

static vl_status add_score(void *user, const struct trial_line *line)
{
    struct builder *builder = user;
    uint64_t hash = hash_pair(line);
    struct pending_score given = {
        hash,           line->score, (uint32_t)line->number, (uint32_t)(hash & builder->mask),
        line->labelled, line->target};
    /* Scores mostly come in the order of their trials. */
    if (builder->expected < builder->list->count &&
        hash_in(&builder->list->trials[builder->expected]) == given.hash)
        return set_score(builder, &given, builder->expected);
    builder->pending[builder->pending_count++] = given;
    return builder->pending_count == BATCH ? place_pending(builder) : VL_OK;
}

static vl_status note_ids(void *user, const struct trial_line *line)
{
    TRY(names_add(user, line->enrol, &(uint32_t){0}));
    return names_add(user, line->test, &(uint32_t){0});
}

static vl_status match_lists(struct builder *builder)
{
    struct renaming *renaming = &builder->renaming;
    struct names *scored = &renaming->scored, *labelled = &renaming->labelled;
    TRY(read_trial_lines(builder->score_path, LIST_OF_SCORES, note_ids, scored));
    TRY(read_trial_lines(builder->key_path, LIST_OF_LABELS, note_ids, labelled));
    if (!(renaming->matches = POOL_NEW(&scored->pool, uint32_t, scored->count)))
        return VL_ERROR_MEMORY;
    return match_ids(scored->items, scored->count, labelled->items, labelled->count,
                     renaming->matches);
}

static vl_status rename_id(struct renaming *renaming, const char **id)
{
    size_t known = renaming->scored.count;
    uint32_t number;
    TRY(names_add(&renaming->scored, *id, &number));
    if (number == known)
        return FAIL(VL_ERROR_FILE, "the scores changed while they were read");
    if (is_matched(renaming->matches[number]))
        *id = renaming->labelled.items[renaming->matches[number]];
    return VL_OK;
}

static vl_status add_renamed_score(void *user, const struct trial_line *line)
{
    struct builder *builder = user;
    struct trial_line renamed = *line;
    TRY(rename_id(&builder->renaming, &renamed.enrol));
    TRY(rename_id(&builder->renaming, &renamed.test));
    return add_score(builder, &renamed);
}

/* Counts the trials that are left without a score, and finds the first. */
static vl_status place_scores(struct builder *builder, trial_line_user *place, size_t *missing,
                              size_t *first)
{
    struct trial_list *list = builder->list;
    for (size_t i = 0; i < list->count; i++)
        list->trials[i].score = NAN;
    list->surplus = builder->expected = *missing = 0;
    TRY(read_trial_lines(builder->score_path, LIST_OF_SCORES, place, builder));
    TRY(place_pending(builder));
    for (size_t i = 0; i < list->count; i++)
        if (isnan(list->trials[i].score) && (*missing)++ == 0)
            *first = i;
    return VL_OK;
}

/* Ids cost time and memory, so the lists are read again for them only where hashes do not do. */
static vl_status join_scores(struct builder *builder)
{
    struct trial_list *list = builder->list;
    size_t missing, first = 0;
    if (!(builder->pending = malloc(sizeof *builder->pending * 2 * BATCH)))
        return FAIL_MEMORY();
    TRY(place_scores(builder, add_score, &missing, &first));
    if (missing > 0 && list->surplus > 0 && is_file(builder->key_path) &&
        is_file(builder->score_path)) {
        TRY(match_lists(builder));
        TRY(place_scores(builder, add_renamed_score, &missing, &first));
    }
    if (missing == 0)
        return VL_OK;
    return FAIL(VL_ERROR_FORMAT,
                "%s:%u: this trial has no score in %s (%zu of %zu have none); both lists must give "
                "the same two ids in the same order",
                builder->key_path, list->lines[first], builder->score_path, missing, list->count);
}

static void restore_sides(const struct builder *builder)
{
    for (size_t i = 0; i < builder->list->count; i++) {
        builder->list->trials[i].enrol = builder->sides ? builder->sides[i].enrol : 0;
        builder->list->trials[i].test = builder->sides ? builder->sides[i].test : 0;
    }
}

vl_status score_list_read(const char *path, const char *key, bool keep_ids, struct trial_list *list)
{
    *list = (struct trial_list){0};
    struct builder builder = {
        .list = list, .keep_ids = keep_ids, .keyed = key, .key_path = key, .score_path = path};
    vl_status status = read_trials(&builder, key ? key : path, key ? LIST_OF_LABELS : LIST_OF_BOTH);
    if (status == VL_OK && key)
        status = index_trials(&builder);
    if (status == VL_OK && key && path)
        status = join_scores(&builder);
    if (status == VL_OK && key)
        restore_sides(&builder);
    free(builder.sides);
    free(builder.slots);
    free(builder.pending);
    pool_free(&builder.renaming.scored.pool);
    pool_free(&builder.renaming.labelled.pool);
    return status;
}

vl_status trial_list_read(const char *path, struct trial_list *list)
{
    return score_list_read(NULL, path, true, list);
}

void trial_list_free(struct trial_list *list)
{
    free(list->trials);
    free(list->lines);
    pool_free(&list->ids.pool);
    *list = (struct trial_list){0};
}
