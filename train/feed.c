#include "train/feed.h"

#include "base/random.h"
#include "corpus/extract/check.h"
#include "nn/audio/resample.h"

#include <stdio.h>
#include <string.h>

struct feeder {
    struct pass pass;

    /* Its first failure in the batch. */
    vl_status status;
    size_t crop;
    char message[MESSAGE_SIZE];
};

vl_status feed_open(struct feed *feed, const struct corpus *corpus, const struct fbank *fbank,
                    size_t batch, size_t crop_samples, const struct pass *like, struct pool *pool)
{
    size_t rows = batch * (1 + crop_samples / FBANK_HOP), bands = fbank->bands;
    *feed = (struct feed){corpus, fbank, crop_samples, like->threads,
                          .crops = {batch,
                                    {POOL_NEW(pool, float, rows *bands), rows, bands, bands},
                                    POOL_NEW(pool, uint32_t, batch)}};
    feed->feeders = POOL_NEW(pool, struct feeder, (size_t)feed->threads);
    if (!feed->feeders || !feed->crops.features.data || !feed->crops.speakers)
        return VL_ERROR_MEMORY;
    for (int i = 0; i < feed->threads; i++)
        feed->feeders[i].pass = (struct pass){like->kernels, .threads = 1};
    return VL_OK;
}

void feed_close(struct feed *feed)
{
    for (int i = 0; feed->feeders && i < feed->threads; i++)
        pass_free(&feed->feeders[i].pass);
}

static vl_status cut(struct audio *audio, size_t count, uint64_t seed)
{
    size_t length = min_size(divide_up(count * (size_t)audio->rate, MODEL_RATE), audio->count);
    size_t start = random_below(seed, 0, audio->count - length + 1);
    memmove(audio->samples, audio->samples + start, length * sizeof(float));
    audio->count = length;
    if (audio->rate != MODEL_RATE) {
        struct audio resampled;
        TRY(resample_sinc(*audio, MODEL_RATE, &resampled));
        audio_free(audio);
        *audio = resampled;
    }
    audio->count = min_size(audio->count, count);
    return VL_OK;
}

vl_status read_excerpt(const struct utterance *utterance, size_t count, uint64_t seed,
                       struct audio *excerpt)
{
    struct utterance now = *utterance;
    TRY(utterance_load(&now, 0, excerpt));
    vl_status status =
        strcmp(now.digest.hex, utterance->digest.hex) == 0
            ? cut(excerpt, count, seed)
            : FAIL(VL_ERROR_FILE, "%s: it has changed since training began", utterance_name(&now));
    if (status != VL_OK)
        audio_free(excerpt);
    return status;
}

struct crop_job {
    const struct feed *feed;
    struct audio excerpt;
    struct matrix features;
};

static void find_features(struct pass *pass, void *argument)
{
    const struct crop_job *job = argument;
    struct matrix samples = new_dense_matrix(pass, job->feed->crop_samples, 1);
    for (size_t at = 0; at < samples.rows && !pass->is_rehearsal; at += job->excerpt.count)
        memcpy(samples.data + at, job->excerpt.samples,
               min_size(job->excerpt.count, samples.rows - at) * sizeof(float));
    elementwise(pass, ecapa_features(pass, job->feed->fbank, samples), PLAIN, job->features);
}

struct batch_job {
    const struct feed *feed;
    struct lessons lessons;
    size_t first;
    uint64_t seed;
};

static vl_status load_crop(const struct batch_job *batch, size_t crop, struct pass *pass)
{
    const struct feed *feed = batch->feed;
    size_t place = batch->first + crop;
    struct lesson lesson = batch->lessons.items[place % batch->lessons.count];
    struct crop_job job = {feed, .features =
                                     share_of_rows(feed->crops.features, crop, feed->crops.count)};
    feed->crops.speakers[crop] = lesson.speaker;
    TRY(read_excerpt(&feed->corpus->utterances[lesson.utterance], feed->crop_samples,
                     random_bits(batch->seed, place), &job.excerpt));
    vl_status status = pass_run(pass, find_features, &job);
    audio_free(&job.excerpt);
    return status;
}

static void feed_crop(void *argument, size_t crop, int thread)
{
    const struct batch_job *batch = argument;
    struct feeder *feeder = &batch->feed->feeders[thread];
    if (feeder->status != VL_OK)
        return;
    feeder->crop = crop;
    feeder->status = load_crop(batch, crop, &feeder->pass);
    if (feeder->status != VL_OK)
        snprintf(feeder->message, sizeof feeder->message, "%s", vl_last_error());
}

vl_status feed_batch(struct feed *feed, struct lessons lessons, size_t first, uint64_t seed)
{
    parallel_for(feed->threads, feed->crops.count, feed_crop,
                 &(struct batch_job){feed, lessons, first, seed});
    const struct feeder *earliest = NULL;
    for (const struct feeder *each = feed->feeders; each < feed->feeders + feed->threads; each++)
        if (each->status != VL_OK && (!earliest || each->crop < earliest->crop))
            earliest = each;
    return earliest ? FAIL(earliest->status, "%s", earliest->message) : VL_OK;
}
