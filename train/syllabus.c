#include "train/syllabus.h"

#include "base/names.h"
#include "base/random.h"
#include "models/waveform.h"

#include <assert.h>
#include <math.h>

enum {
    SPEAKERS_PER_HELD_OUT = 10,
    MOST_HELD_OUT = 40, /* unless more are asked for */
    VALIDATION_UTTERANCES = 8,
    SURVEY_CROPS = 4
};

struct pupil {
    size_t utterances, crops;
    bool is_held_out;
    uint32_t number; /* as in struct lesson */
};

/* The corpus's good utterances, with the speakers numbered as they come. */
struct roll {
    struct lessons utterances;
    struct pupil *speakers;
    size_t speaker_count;
};

void shuffle_lessons(struct lessons lessons, uint64_t seed, struct lesson *order)
{
    for (size_t i = 0; i < lessons.count; i++) {
        size_t place = random_below(seed, i, i + 1);
        struct lesson lesson = lessons.items[i];
        order[i] = order[place];
        order[place] = lesson;
    }
}

static size_t crops_in(const struct utterance *utterance, const struct recipe *recipe)
{
    double seconds = utterance->speech_only ? utterance->speech_seconds : utterance->seconds;
    size_t whole = (size_t)lrint(seconds * MODEL_RATE) / recipe->crop_samples;
    return max_size(whole, recipe->uses_short);
}

static vl_status call_roll(const struct corpus *corpus, const struct recipe *recipe,
                           struct names *names, struct roll *roll)
{
    for (size_t i = 0; i < corpus->count; i++) {
        const struct utterance *utterance = &corpus->utterances[i];
        if (utterance->bad)
            continue;
        if (!*utterance->speaker)
            return FAIL(VL_ERROR_FORMAT,
                        "%s: '%s' has no speaker; training needs a folder for each speaker, a "
                        "manifest's speaker column, or utt2spk",
                        corpus->name, utterance->id);
        struct lesson *lesson = &roll->utterances.items[roll->utterances.count++];
        lesson->utterance = (uint32_t)i;
        TRY(names_add(names, utterance->speaker, &lesson->speaker));
        roll->speakers[lesson->speaker].utterances++;
        roll->speakers[lesson->speaker].crops += crops_in(utterance, recipe);
    }
    roll->speaker_count = names->count;
    return VL_OK;
}

/* Draws among the speakers with a pair of utterances. An error rate needs two such. */
static vl_status hold_out(const struct corpus *corpus, const struct recipe *recipe,
                          const struct roll *roll, struct syllabus *syllabus)
{
    size_t eligible = 0, wanted = recipe->held_out;
    for (size_t i = 0; i < roll->speaker_count; i++)
        eligible += roll->speakers[i].utterances > 1;
    if (wanted == USUAL_HELD_OUT) {
        wanted = min_size(eligible / SPEAKERS_PER_HELD_OUT, MOST_HELD_OUT);
        wanted = wanted > 1 ? wanted : 0;
    }
    if (wanted > eligible)
        return FAIL(VL_ERROR_FORMAT,
                    "%s: cannot hold out %zu speakers: only %zu have two utterances or more",
                    corpus->name, wanted, eligible);
    uint64_t seed = random_bits(recipe->seed, DRAW_HELD_OUT);
    for (size_t i = 0; i < roll->speaker_count; i++) {
        struct pupil *speaker = &roll->speakers[i];
        speaker->is_held_out = speaker->utterances > 1 &&
                               random_below(seed, i, eligible--) < wanted - syllabus->held_out;
        if (speaker->is_held_out)
            speaker->number = (uint32_t)syllabus->held_out++;
        else if (speaker->crops > 0)
            speaker->number = (uint32_t)syllabus->speakers++;
    }
    return VL_OK;
}

static vl_status require_speakers(const struct corpus *corpus, const struct recipe *recipe,
                                  const struct roll *roll, const struct syllabus *syllabus)
{
    if (roll->speaker_count < 2)
        return FAIL(VL_ERROR_FORMAT, "%s has %s; training needs at least two speakers",
                    corpus->name, roll->speaker_count ? "one speaker" : "no usable speech");
    if (syllabus->speakers >= 2)
        return VL_OK;
    if (roll->speaker_count - syllabus->held_out < 2)
        return FAIL(VL_ERROR_FORMAT,
                    "%s: holding out %zu of its %zu speakers leaves fewer than two to train on",
                    corpus->name, syllabus->held_out, roll->speaker_count);
    return FAIL(VL_ERROR_FORMAT,
                "%s: fewer than two speakers have an utterance of %g s, the %s recipe's crop",
                corpus->name, (double)recipe->crop_samples / MODEL_RATE, recipe->name);
}

static vl_status new_lessons(struct pool *pool, size_t capacity, struct lessons *lessons)
{
    *lessons = (struct lessons){POOL_NEW(pool, struct lesson, capacity), 0};
    return lessons->items ? VL_OK : VL_ERROR_MEMORY;
}

/* Up to `limit` lessons of each speaker, at random. `chosen` may be `all`. */
static vl_status choose(struct lessons all, size_t speakers, size_t limit, uint64_t seed,
                        struct pool *pool, struct lessons *chosen)
{
    size_t *counts = POOL_NEW(pool, size_t, speakers);
    TRY(counts ? new_lessons(pool, all.count, chosen) : VL_ERROR_MEMORY);
    shuffle_lessons(all, seed, chosen->items);
    for (size_t i = 0; i < all.count; i++)
        if (counts[chosen->items[i].speaker]++ < limit)
            chosen->items[chosen->count++] = chosen->items[i];
    return VL_OK;
}

static vl_status list_lessons(const struct corpus *corpus, const struct recipe *recipe,
                              const struct roll *roll, struct pool *pool, struct syllabus *syllabus)
{
    struct lessons *epoch = &syllabus->epoch, *validation = &syllabus->validation;
    size_t crops = 0;
    for (size_t i = 0; i < roll->speaker_count; i++)
        crops += roll->speakers[i].crops;
    TRY(new_lessons(pool, crops, epoch));
    TRY(new_lessons(pool, roll->utterances.count, validation));
    for (size_t i = 0; i < roll->utterances.count; i++) {
        struct lesson lesson = roll->utterances.items[i];
        const struct pupil *speaker = &roll->speakers[lesson.speaker];
        lesson.speaker = speaker->number;
        if (speaker->is_held_out)
            validation->items[validation->count++] = lesson;
        else
            for (size_t n = crops_in(&corpus->utterances[lesson.utterance], recipe); n > 0; n--)
                epoch->items[epoch->count++] = lesson;
    }
    uint64_t seed = random_bits(recipe->seed, DRAW_SURVEY);
    TRY(choose(*epoch, syllabus->speakers, SURVEY_CROPS, seed, pool, &syllabus->survey));
    return choose(*validation, syllabus->held_out, VALIDATION_UTTERANCES, seed, pool, validation);
}

vl_status syllabus_make(const struct corpus *corpus, const struct recipe *recipe, struct pool *pool,
                        struct syllabus *syllabus)
{
    *syllabus = (struct syllabus){0};
    struct roll roll = {.speakers = POOL_NEW(pool, struct pupil, corpus->count)};
    TRY(roll.speakers ? new_lessons(pool, corpus->count, &roll.utterances) : VL_ERROR_MEMORY);
    struct names names = {0};
    vl_status status = call_roll(corpus, recipe, &names, &roll);
    pool_free(&names.pool);
    TRY(status);
    TRY(hold_out(corpus, recipe, &roll, syllabus));
    TRY(require_speakers(corpus, recipe, &roll, syllabus));
    TRY(list_lessons(corpus, recipe, &roll, pool, syllabus));
    syllabus->batch = min_size(recipe->batch, syllabus->epoch.count);
    assert(syllabus->batch >= 2); /* each speaker has a crop */
    syllabus->epoch_steps = syllabus->epoch.count / syllabus->batch;
    return VL_OK;
}
