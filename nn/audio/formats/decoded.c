#include "nn/audio/formats/decoded.h"

#include "base/sizes.h"
#include "nn/audio/formats/ffmpeg.h"
#include "nn/audio/formats/link.h"
#include "nn/audio/formats/scratch.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Of all channels together. Threads take turns in the scratch file, a page at a time. */
enum { PAGE_SAMPLES = 1 << 16 };

struct recording {
    struct identity identity;
    off_t link_begin;
    pthread_mutex_t decoding;
    uint64_t requests;
    bool is_whole;
    struct decoded decoded;
};

static size_t page_length(const struct decoded *decoded)
{
    return PAGE_SAMPLES / (size_t)decoded->channels;
}

static size_t frame_bytes(const struct decoded *decoded)
{
    return (size_t)decoded->channels * (decoded->is_16_bit ? sizeof(short) : sizeof(float));
}

/* ---- Decoding ---- */

static vl_status keep_pages(SNDFILE *file, void *page, struct decoded *decoded)
{
    sf_count_t full = (sf_count_t)page_length(decoded), got = full;
    for (size_t i = 0; got == full; i++) {
        got = decoded->is_16_bit ? sf_readf_short(file, page, full)
                                 : sf_readf_float(file, page, full);
        if (sf_error(file))
            return FAIL(VL_ERROR_FORMAT, "damaged (%s)", sf_strerror(file));
        off_t *grown = reallocarray(decoded->pages, i + 1, sizeof *grown);
        if (!grown)
            return FAIL_MEMORY();
        decoded->pages = grown;
        TRY(scratch_add(page, (size_t)got * frame_bytes(decoded), &decoded->pages[i]));
        decoded->length += got;
    }
    return VL_OK;
}

static vl_status keep_samples(const struct reader *reader, struct decoded *decoded)
{
    decoded->rate = reader->info.samplerate;
    decoded->channels = reader->info.channels;
    void *page = malloc(PAGE_SAMPLES * sizeof(float));
    vl_status status = page ? keep_pages(reader->file, page, decoded) : FAIL_MEMORY();
    free(page);
    return status;
}

static bool decode_link(struct media *media, struct link link, struct decoded *decoded)
{
    decoded->is_16_bit = true; /* as is every codec in which libsndfile cannot seek */
    struct reader reader;
    bool is_whole = reader_open(media, link, NULL, &reader) == VL_OK &&
                    keep_samples(&reader, decoded) == VL_OK && decoded->length == link.length;
    reader_close(&reader);
    return is_whole && media->error == 0;
}

static bool decode_foreign(const struct media *media, struct foreign format,
                           struct decoded *decoded)
{
    struct ffmpeg ffmpeg;
    struct reader reader = {0};
    vl_status status = ffmpeg_start(media, format, 0, INT32_MAX, &ffmpeg);
    if (status == VL_OK)
        status = reader_open_pipe(ffmpeg.sound, &reader);
    if (status == VL_OK)
        status = keep_samples(&reader, decoded);
    reader_close(&reader);
    return ffmpeg_finish(&ffmpeg, status) == VL_OK;
}

/* ---- Finding ---- */

static int compare_recordings(const void *a, const void *b)
{
    const struct recording *one = a, *other = b;
    if (one->link_begin != other->link_begin)
        return one->link_begin < other->link_begin ? -1 : 1;
    return memcmp(&one->identity, &other->identity, sizeof one->identity);
}

/* The one that there is, or a new one. NULL without memory. */
static struct recording *recording_of(const struct media *media, off_t link_begin)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *tree;
    struct recording *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return NULL;
    *fresh = (struct recording){.identity = media_identity(media),
                                .link_begin = link_begin,
                                .decoding = PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_lock(&lock);
    struct recording **node = (struct recording **)tsearch(fresh, &tree, compare_recordings);
    struct recording *recording = node ? *node : NULL;
    pthread_mutex_unlock(&lock);
    if (recording != fresh)
        free(fresh);
    return recording;
}

const struct decoded *decoded_find(struct media *media, const struct layout *layout,
                                   const struct link *link)
{
    struct recording *recording =
        media->is_spooled ? NULL : recording_of(media, link ? link->begin : 0);
    if (!recording)
        return NULL;
    pthread_mutex_lock(&recording->decoding);
    if (++recording->requests == 2 && scratch_has_room()) /* a lone segment is cheaper by itself */
        recording->is_whole = link ? decode_link(media, *link, &recording->decoded)
                                   : decode_foreign(media, layout->foreign, &recording->decoded);
    const struct decoded *decoded = recording->is_whole ? &recording->decoded : NULL;
    pthread_mutex_unlock(&recording->decoding);
    return decoded;
}

/* ---- Reading ---- */

/* In place, so from the back. The scale is libsndfile's. */
static void widen(float *samples, size_t count)
{
    while (count-- > 0) {
        short sample;
        memcpy(&sample, (const char *)samples + count * sizeof sample, sizeof sample);
        samples[count] = (float)sample / 0x8000;
    }
}

vl_status decoded_read(const struct decoded *decoded, int64_t first, float *samples, size_t *count)
{
    size_t page = (size_t)first / page_length(decoded);
    size_t within = (size_t)first % page_length(decoded);
    size_t left = first < decoded->length ? (size_t)(decoded->length - first) : 0;
    *count = min_size(min_size(*count, left), page_length(decoded) - within);
    if (*count == 0)
        return VL_OK;
    TRY(scratch_read(decoded->pages[page] + (off_t)(within * frame_bytes(decoded)), samples,
                     *count * frame_bytes(decoded)));
    if (decoded->is_16_bit)
        widen(samples, *count * (size_t)decoded->channels);
    return VL_OK;
}
