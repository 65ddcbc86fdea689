#include "corpus/extract/check.h"

#include "corpus/extract/remarks.h"
#include "corpus/extract/sweep.h"
#include "nn/audio/speech.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SILENCE 1e-4      /* -80 dBFS: above the dither of 16-bit audio */
#define FULL_SCALE 0.9999 /* within three steps of the 16-bit limit */
#define MAX_CLIPPED_SHARE 0.01

static vl_status check_samples(const struct audio *audio, double min_seconds)
{
    double seconds = (double)audio->count / audio->rate;
    if (seconds < min_seconds)
        return FAIL(VL_ERROR_AUDIO, "too short: it lasts %.3g s, and %.3g s are needed", seconds,
                    min_seconds);
    float least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < audio->count; i++) {
        float sample = audio->samples[i];
        if (!isfinite(sample))
            return FAIL(VL_ERROR_AUDIO, "sample %zu is not finite", i);
        least = sample < least ? sample : least;
        most = sample > most ? sample : most;
    }
    if ((double)most - least < 2 * SILENCE)
        return FAIL(VL_ERROR_AUDIO, "silent: it holds nothing but silence");
    return VL_OK;
}

static struct digest audio_digest(const struct audio *audio)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, sizeof audio->rate, (const uint8_t *)&audio->rate);
    sha256_update(&hash, audio->count * sizeof(float), (const uint8_t *)audio->samples);
    return digest_finish(&hash);
}

/* This and the next leave the audio for the caller to free, even after a failure. */
static vl_status load_as_recorded(struct utterance *utterance, double min_seconds,
                                  struct audio *audio)
{
    TRY(utterance_audio(utterance, audio));
    vl_status status = check_samples(audio, min_seconds);
    if (status != VL_OK && audio->remarks & AUDIO_CHANNELS_CANCEL)
        set_message("%s, as its channels cancel; choose one with --channel N", vl_last_error());
    TRY(blame(utterance_name(utterance), status));
    utterance->seconds = (double)audio->count / audio->rate;
    utterance->rate = audio->rate;
    utterance->remarks = audio->remarks;
    return VL_OK;
}

/* The digest is of what a model gets, so the cache tells apart each channel and --speech-only. */
static vl_status prepare_for_model(struct utterance *utterance, struct audio *audio)
{
    if (utterance->speech_only) {
        TRY(drop_pauses(audio));
        utterance->speech_seconds = (double)audio->count / audio->rate;
    }
    utterance->digest = audio_digest(audio);
    return VL_OK;
}

vl_status utterance_load(struct utterance *utterance, double min_seconds, struct audio *audio)
{
    vl_status status = load_as_recorded(utterance, min_seconds, audio);
    if (status == VL_OK)
        status = prepare_for_model(utterance, audio);
    if (status != VL_OK)
        audio_free(audio);
    return status;
}

struct checking {
    const struct corpus *corpus;
    double min_seconds;
    struct outlines outlines;
};

void outlines_free(struct outlines outlines, size_t count)
{
    for (size_t i = 0; outlines.contours && i < count; i++)
        contour_free(&outlines.contours[i]);
    for (size_t i = 0; outlines.pitches && i < count; i++)
        pitch_free(&outlines.pitches[i]);
}

static double clipped_share(const struct audio *audio)
{
    size_t clipped = 0;
    for (size_t i = 0; i < audio->count; i++)
        clipped += fabsf(audio->samples[i]) >= FULL_SCALE;
    return (double)clipped / (double)audio->count;
}

static vl_status examine(const struct checking *checking, struct utterance *utterance,
                         struct audio *audio, double *clipped)
{
    TRY(load_as_recorded(utterance, checking->min_seconds, audio));
    *clipped = clipped_share(audio);
    size_t row = (size_t)(utterance - checking->corpus->utterances);
    if (checking->outlines.contours)
        TRY(contour_of(audio, &checking->outlines.contours[row]));
    if (checking->outlines.pitches)
        TRY(track_pitch(audio, &checking->outlines.pitches[row]));
    if (!utterance->speech_only) {
        size_t speech;
        TRY(count_speech(audio, &speech));
        utterance->speech_seconds = (double)speech / audio->rate;
    }
    return prepare_for_model(utterance, audio);
}

static enum outcome check_one(void *job, struct utterance *utterance, int thread)
{
    (void)thread;
    struct audio audio;
    double share = 0;
    vl_status status = examine(job, utterance, &audio, &share);
    audio_free(&audio);
    if (status != VL_OK || share <= MAX_CLIPPED_SHARE)
        return outcome_of(status);
    set_message("%s: clipping: %.1f%% of its samples are at full scale", utterance_name(utterance),
                100 * share);
    return OUTCOME_SUSPECT;
}

static int compare_digests(const void *a, const void *b)
{
    const struct utterance *x = *(struct utterance *const *)a, *y = *(struct utterance *const *)b;
    int order = strcmp(x->digest.hex, y->digest.hex);
    return order ? order : (x > y) - (x < y);
}

static vl_status note_repeats(struct corpus *corpus, struct problems *problems)
{
    struct utterance **order = POOL_NEW(&corpus->pool, struct utterance *, corpus->count);
    if (!order)
        return VL_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < corpus->count; i++)
        if (!corpus->utterances[i].bad)
            order[count++] = &corpus->utterances[i];
    qsort((void *)order, count, sizeof(struct utterance *), compare_digests);
    for (size_t first = 0, i = 1; i < count; i++) {
        if (strcmp(order[first]->digest.hex, order[i]->digest.hex) != 0)
            first = i;
        else
            TRY(utterance_problem(corpus, order[i], problems, PROBLEM_WARNING,
                                  "%s: '%s' has the same audio as '%s'", utterance_name(order[i]),
                                  order[i]->id, order[first]->id));
    }
    return VL_OK;
}

vl_status corpus_check(struct corpus *corpus, double min_seconds, int threads,
                       struct watcher watcher, const struct outlines *outlines,
                       struct problems *problems)
{
    struct checking checking = {corpus, min_seconds, outlines ? *outlines : (struct outlines){0}};
    TRY(sweep_corpus(corpus, threads, check_one, &checking, watcher, problems));
    TRY(corpus_tell_remarks(corpus, problems));
    return note_repeats(corpus, problems);
}

static enum outcome probe_one(void *job, struct utterance *utterance, int thread)
{
    (void)job, (void)thread;
    if (utterance->seconds > 0)
        return OUTCOME_CACHED;
    if (utterance->path && !utterance->held)
        return outcome_of(audio_probe(utterance->path, utterance->segment, &utterance->seconds));
    struct audio audio; /* a pipe has no header to look at */
    vl_status status = utterance_load(utterance, 0, &audio);
    audio_free(&audio);
    return outcome_of(status);
}

vl_status corpus_probe(struct corpus *corpus, int threads, struct problems *problems)
{
    return sweep_corpus(corpus, threads, probe_one, NULL, (struct watcher){0}, problems);
}

vl_status corpus_check_changed(const struct corpus *original, struct corpus *system,
                               struct problems *problems)
{
    const char *first = NULL;
    size_t unchanged = 0;
    for (size_t i = 0; i < system->count; i++) {
        const struct utterance *source = &original->utterances[i];
        struct utterance *copy = &system->utterances[i];
        if (copy->bad || !*copy->digest.hex || strcmp(copy->digest.hex, source->digest.hex) != 0)
            continue;
        first = unchanged++ ? first : utterance_name(copy);
        TRY(utterance_problem(system, copy, problems, PROBLEM_ERROR,
                              "%s: identical to its original, %s, so not anonymised",
                              utterance_name(copy), utterance_name(source)));
    }
    /* To skip them leaves them out of the figures, but not out of the release. */
    return unchanged
               ? problems_doubt(
                     problems, system->name,
                     "%zu of the files of %s, such as %s, are the original recordings and give "
                     "their speakers away. Anonymise them, or remove them from both corpora.",
                     unchanged, system->name, first)
               : VL_OK;
}

struct digest corpus_digest(const struct corpus *corpus)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    for (size_t i = 0; i < corpus->count; i++) {
        const struct utterance *utterance = &corpus->utterances[i];
        sha256_update(&hash, strlen(utterance->id) + 1, (const uint8_t *)utterance->id);
        sha256_update(&hash, sizeof utterance->digest.hex, (const uint8_t *)utterance->digest.hex);
    }
    return digest_finish(&hash);
}
