/* Each copy is first judged against its own original. One that shows no likeness to it is then
 * judged by the habits of its system: that is a fault in a system that keeps the timing, and no
 * fault in one that speaks the words anew. */
#include "audit/soundness/faults.h"
#include "audit/soundness/likeness.h"
#include "base/elementary.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "metrics/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Movement, in dB. Noise has under 0.8, and speech about 5. */
static const double MOST_FOR_NOISE = 1, LEAST_FOR_SPEECH = 2.5;

/* Likeness. Unrelated sentences have about 0.35, and a signal-processed copy 0.95. */
static const double UNLIKE = 0.5, ALIKE = 0.85, CLOSE = 0.9, CLEAR_LEAD = 0.15;

/* Over the root of the frames of speech: a likeness that chance does not give a long recording. */
static const double BEYOND_CHANCE = 7;

/* Shares of the original's speech. A synthesiser says a slow reader's words in a third. */
static const double FRAGMENT = 0.2, USUAL_FRAGMENT = 0.35, PART = 0.65;

/* Durations are evidence if their logarithms have this deviation, which rates of speech alone do
 * not give. They are unrelated if their correlation is surely, at 99.5%, under 0.4. */
static const double VARIED = 0.22, FISHER_LIMIT = 0.4236, SURELY = 2.576;

enum {
    TELLING_FRAMES = 35, /* of speech; any two single words rise and fall alike */
    LENGTH_SLACK = 3,    /* frames that a system's windows may add or drop */
    NEIGHBOURS = 16      /* originals of about its duration, among which a copy's is sought */
};

struct comparison {
    struct recordings originals, copies;
    const struct utterance **by_duration; /* the originals */
    size_t count;
    double *likenesses;   /* [count]; NaN where it tells nothing */
    struct fault *faults; /* [count] */
    bool *failed;         /* [threads] */
};

/* What a system does to the recordings that could tell. */
struct habits {
    double usual_likeness, high_likeness; /* the median, and the upper quartile */
    double usual_share;                   /* of the original's speech that a copy holds */
    double keeping_length;                /* the share of copies that do */
    bool unrelated_durations;
};

static bool is_speech(const struct contour *contour)
{
    return contour->movement >= LEAST_FOR_SPEECH;
}

static bool can_tell(const struct contour *original)
{
    return is_speech(original) && original->loud_frames >= TELLING_FRAMES;
}

static double share_kept(const struct contour *original, const struct contour *copy)
{
    size_t kept = is_speech(original) ? copy->loud_frames : copy->frames;
    return (double)kept / (double)max_size(original->loud_frames, 1);
}

static bool keeps_length(const struct contour *original, const struct contour *copy)
{
    return copy->frames + LENGTH_SLACK >= original->frames &&
           copy->frames <= original->frames + LENGTH_SLACK;
}

/* The faults that need no likeness. What was not speech before need not be speech after. */
static struct fault plain_fault(const struct contour *original, const struct contour *copy)
{
    double share = (double)copy->frames / (double)max_size(original->loud_frames, 1);
    if (share < FRAGMENT && original->loud_frames > 0)
        return (struct fault){.kind = FAULT_SHORT, .gravity = -share};
    if (is_speech(original) && copy->movement < MOST_FOR_NOISE &&
        copy->loud_frames >= TELLING_FRAMES / 2)
        return (struct fault){.kind = FAULT_NO_SPEECH, .gravity = -copy->movement};
    return (struct fault){0};
}

/* ---- One copy ---- */

static int compare_durations(const void *a, const void *b)
{
    const struct utterance *x = *(struct utterance *const *)a, *y = *(struct utterance *const *)b;
    return x->seconds != y->seconds ? (x->seconds > y->seconds ? 1 : -1) : (x > y) - (x < y);
}

static size_t first_neighbour(const struct comparison *all, double seconds)
{
    size_t low = 0, high = all->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (all->by_duration[middle]->seconds < seconds)
            low = middle + 1;
        else
            high = middle;
    }
    return low - min_size(low, NEIGHBOURS / 2);
}

static vl_status seek_source(struct pool *pool, const struct comparison *all, size_t row,
                             const struct rhythm *copy, struct fault *fault)
{
    double best = fmax(ALIKE, all->likenesses[row] + CLEAR_LEAD);
    size_t first = first_neighbour(all, all->copies.corpus->utterances[row].seconds);
    for (size_t n = first; n < min_size(first + NEIGHBOURS, all->count); n++) {
        const struct utterance *other = all->by_duration[n];
        const struct contour *contour =
            &all->originals.contours[other - all->originals.corpus->utterances];
        if (!can_tell(contour))
            continue;
        struct rhythm rhythm;
        TRY(rhythm_of(pool, contour, &rhythm));
        double value = likeness(&rhythm, copy);
        if (value > best) {
            best = value;
            *fault = (struct fault){FAULT_SWAPPED, value, other->id};
        }
    }
    return VL_OK;
}

static vl_status compare(struct pool *pool, const struct comparison *all, size_t row)
{
    const struct contour *original = &all->originals.contours[row];
    const struct contour *copy = &all->copies.contours[row];
    struct fault *fault = &all->faults[row];
    *fault = plain_fault(original, copy);
    if (fault->kind || !can_tell(original))
        return VL_OK;

    struct rhythm before, after;
    TRY(rhythm_of(pool, original, &before));
    TRY(rhythm_of(pool, copy, &after));
    double forwards = all->likenesses[row] = likeness(&before, &after);
    if (forwards >= ALIKE)
        return VL_OK;

    double share = share_kept(original, copy);
    bool stops_early = share < PART && (double)copy->end < PART * (double)original->end &&
                       likeness_of_opening(&before, &after) >= ALIKE;
    if (share < FRAGMENT || stops_early) {
        *fault = (struct fault){.kind = FAULT_SHORT, .gravity = -share};
        return VL_OK;
    }
    TRY(seek_source(pool, all, row, &after, fault));
    rhythm_reverse(&after);
    double backwards = likeness(&before, &after);
    if (!fault->kind && backwards >= fmax(ALIKE, forwards + CLEAR_LEAD))
        *fault = (struct fault){.kind = FAULT_BACKWARDS, .gravity = backwards};
    return VL_OK;
}

static void compare_task(void *job, size_t row, int thread)
{
    const struct comparison *all = job;
    all->likenesses[row] = NAN;
    if (all->originals.corpus->utterances[row].bad || all->copies.corpus->utterances[row].bad)
        return;
    struct pool pool = {0};
    all->failed[thread] |= compare(&pool, all, row) != VL_OK;
    pool_free(&pool);
}

/* ---- The whole system ---- */

static double log_count(size_t count)
{
    return fixed_log((double)count + 1);
}

/* Both are logarithms. Copies that all last the same count as uncorrelated. */
static bool are_unrelated(const double *originals, const double *copies, size_t count)
{
    if (count <= 3 || !(deviation_of(originals, count) >= VARIED))
        return false;
    double r = deviation_of(copies, count) > 1e-6 ? correlation_of(originals, copies, count) : 0;
    double fisher = r > 0.9 ? INFINITY : fixed_log((1 + fmax(r, 0)) / (1 - fmax(r, 0))) / 2;
    return fisher + SURELY / sqrt((double)count - 3) < FISHER_LIMIT;
}

static vl_status find_habits(struct pool *pool, const struct comparison *all, struct habits *habits)
{
    enum { LIKENESS, SHARE, ORIGINAL_SPEECH, COPY_SPEECH, TEXT, COLUMNS };
    double *columns[COLUMNS];
    for (int c = 0; c < COLUMNS; c++)
        if (!(columns[c] = POOL_NEW(pool, double, all->count)))
            return VL_ERROR_MEMORY;
    size_t count = 0, keeping = 0, texts = 0;
    for (size_t row = 0; row < all->count; row++) {
        if (isnan(all->likenesses[row]))
            continue;
        const struct contour *original = &all->originals.contours[row];
        const struct contour *copy = &all->copies.contours[row];
        size_t letters = strlen(all->originals.corpus->utterances[row].text);
        columns[LIKENESS][count] = all->likenesses[row];
        columns[SHARE][count] = share_kept(original, copy);
        columns[ORIGINAL_SPEECH][count] = log_count(original->loud_frames);
        columns[COPY_SPEECH][count] = log_count(copy->loud_frames);
        columns[TEXT][count++] = log_count(letters);
        keeping += keeps_length(original, copy);
        texts += letters > 0;
    }
    if (count == 0)
        return VL_OK;
    /* If all read the same words, a synthesiser rightly takes the same time over each. */
    bool one_text = texts == count && deviation_of(columns[TEXT], count) < VARIED / 2;
    *habits = (struct habits){
        .usual_likeness = quantile_of(columns[LIKENESS], count, 0.5),
        .high_likeness = quantile_of(columns[LIKENESS], count, 0.75),
        .usual_share = quantile_of(columns[SHARE], count, 0.5),
        .keeping_length = (double)keeping / (double)count,
        .unrelated_durations =
            !one_text && are_unrelated(columns[ORIGINAL_SPEECH], columns[COPY_SPEECH], count)};
    return VL_OK;
}

static struct fault fault_by_habit(const struct habits *habits, const struct contour *original,
                                   const struct contour *copy, double likeness)
{
    double share = share_kept(original, copy);
    if (likeness < ALIKE && habits->usual_share < USUAL_FRAGMENT && share < USUAL_FRAGMENT)
        return (struct fault){.kind = FAULT_SHORT, .gravity = -share};
    if (likeness >= fmin(UNLIKE, BEYOND_CHANCE / sqrt((double)original->loud_frames)))
        return (struct fault){0};
    if (habits->usual_likeness < UNLIKE && habits->unrelated_durations)
        return (struct fault){.kind = FAULT_UNRELATED, .gravity = -likeness};

    bool same_length = keeps_length(original, copy);
    bool lost_only_pauses = !same_length && copy->frames < original->frames && share >= PART;
    bool others_follow = habits->high_likeness >= CLOSE;
    bool others_keep_length = habits->keeping_length >= 0.5;
    /* A length that is kept to the frame is inherited, and says nothing of the words. */
    bool none_follows = others_keep_length && habits->usual_likeness < UNLIKE;
    if (!lost_only_pauses &&
        (others_follow || none_follows || (others_keep_length && !same_length)))
        return (struct fault){.kind = FAULT_STRAY, .gravity = -likeness};
    return (struct fault){0};
}

static vl_status find_faults(struct pool *scratch, struct comparison *all, int threads)
{
    all->by_duration = POOL_NEW(scratch, const struct utterance *, all->count);
    all->likenesses = POOL_NEW(scratch, double, all->count);
    all->faults = POOL_NEW(scratch, struct fault, all->count);
    all->failed = POOL_NEW(scratch, bool, (size_t)threads);
    if (!all->by_duration || !all->likenesses || !all->faults || !all->failed)
        return VL_ERROR_MEMORY;
    for (size_t row = 0; row < all->count; row++)
        all->by_duration[row] = &all->originals.corpus->utterances[row];
    qsort((void *)all->by_duration, all->count, sizeof(struct utterance *), compare_durations);
    parallel_for(threads, all->count, compare_task, all);
    for (int thread = 0; thread < threads; thread++)
        if (all->failed[thread])
            return FAIL_MEMORY();

    struct habits habits = {0};
    TRY(find_habits(scratch, all, &habits));
    for (size_t row = 0; row < all->count; row++)
        if (!all->faults[row].kind && !isnan(all->likenesses[row]))
            all->faults[row] = fault_by_habit(&habits, &all->originals.contours[row],
                                              &all->copies.contours[row], all->likenesses[row]);
    return VL_OK;
}

vl_status check_copies(struct pool *pool, struct recordings originals, struct recordings copies,
                       int threads, struct damage *damage)
{
    struct pool scratch = {0};
    struct comparison all = {originals, copies, .count = copies.corpus->count};
    vl_status status = find_faults(&scratch, &all, threads);
    if (status == VL_OK)
        status = sum_up_faults(pool, copies.corpus, all.faults, damage);
    pool_free(&scratch);
    size_t telling = 0;
    for (size_t row = 0; row < all.count; row++)
        telling += can_tell(&originals.contours[row]);
    damage->unchecked = 2 * telling < all.count;
    return status;
}

vl_status check_strangers(struct pool *pool, struct recordings originals,
                          struct recordings strangers, struct damage *damage)
{
    size_t count = 0;
    double *movements = POOL_NEW(pool, double, originals.corpus->count);
    double *lengths = POOL_NEW(pool, double, originals.corpus->count);
    struct fault *faults = POOL_NEW(pool, struct fault, strangers.corpus->count);
    if (!movements || !lengths || !faults)
        return VL_ERROR_MEMORY;
    for (size_t row = 0; originals.contours && row < originals.corpus->count; row++) {
        if (originals.corpus->utterances[row].bad)
            continue;
        movements[count] = originals.contours[row].movement;
        lengths[count++] = (double)originals.contours[row].loud_frames;
    }
    /* A typical original stands in for each one's own. Another corpus may have shorter turns. */
    struct contour typical = {.loud_frames = CONTOUR_RATE, .movement = LEAST_FOR_SPEECH};
    if (count > 0) {
        typical.loud_frames = min_size((size_t)quantile_of(lengths, count, 0.5), CONTOUR_RATE);
        typical.movement = quantile_of(movements, count, 0.5);
    }
    for (size_t row = 0; row < strangers.corpus->count; row++)
        if (!strangers.corpus->utterances[row].bad)
            faults[row] = plain_fault(&typical, &strangers.contours[row]);
    return sum_up_faults(pool, strangers.corpus, faults, damage);
}
