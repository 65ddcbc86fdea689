#include "nn/audio/formats/link.h"

#include "nn/audio/channels.h"
#include "nn/audio/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* SF_FORMAT_MPEG, which libsndfile has had since 1.1. */
enum { FORMAT_MPEG = 0x230000 };

/* libsndfile stops at the length that the size and the first frame's bit rate suggest. No two bit
 * rates are this many times apart, so with the size overstated by as much, it never stops early. */
enum { MPEG_SIZE_FACTOR = 32 };

/* A program that writes WAV to a pipe cannot know the length, and declares at least this. */
#define UNKNOWN_DATA_BYTES 0x7f000000

/* ---- A link, as a file of its own ---- */

static sf_count_t link_size(void *user)
{
    return ((const struct reader *)user)->size;
}

static sf_count_t link_tell(void *user)
{
    return ((const struct reader *)user)->position;
}

static sf_count_t link_seek(sf_count_t offset, int whence, void *user)
{
    struct reader *reader = user;
    off_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? reader->position : reader->size;
    if (offset < -base || offset > INT64_MAX / 2 - base)
        return -1;
    return reader->position = base + offset;
}

static off_t clamp(off_t count, off_t most)
{
    return most < 0 ? 0 : count < most ? count : most;
}

static sf_count_t link_read(void *buffer, sf_count_t count, void *user)
{
    struct reader *reader = user;
    const struct patch *patch = &reader->link.patch;
    off_t size = clamp(count, reader->size - reader->position);
    if (size <= 0)
        return 0;
    off_t lead_size = reader->lead ? reader->lead->size : 0;
    off_t led = clamp(size, lead_size - reader->position);
    if (reader->lead && led > 0)
        memcpy(buffer, reader->lead->bytes + reader->position, (size_t)led);

    uint8_t *bytes = (uint8_t *)buffer + led;
    off_t at = reader->link.begin + reader->position + led - lead_size;
    off_t real = clamp(size - led, reader->link.end - at);
    media_read(reader->media, at, bytes, (size_t)real);
    memset(bytes + real, 0, (size_t)(size - led - real));
    for (int i = 0; i < patch->size; i++) {
        off_t place = patch->at + (patch->big_endian ? patch->size - 1 - i : i) - at;
        if (place >= 0 && place < real)
            bytes[place] = (uint8_t)(patch->value >> 8 * i);
    }
    reader->position += size;
    return reader->media->error ? 0 : size;
}

/* ---- Opening ---- */

/* From `pipe`, which it closes, or if that is -1 from the link. */
static vl_status open_file(int pipe, struct reader *reader)
{
    /* libsndfile keeps the reason for a failed open in a global. */
    static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
    SF_VIRTUAL_IO calls = {link_size, link_seek, link_read, NULL, link_tell};
    SF_INFO *info = &reader->info;
    pthread_mutex_lock(&opening);
    errno = 0;
    reader->file = pipe >= 0 ? sf_open_fd(pipe, SFM_READ, info, SF_TRUE)
                             : sf_open_virtual(&calls, SFM_READ, info, reader);
    bool lacks_memory = errno == ENOMEM; /* its code for that is private */
    int error = reader->file ? 0 : sf_error(NULL);
    pthread_mutex_unlock(&opening);

    if (!reader->file && lacks_memory)
        return FAIL_MEMORY();
    if (!reader->file)
        return FAIL(VL_ERROR_FORMAT, "damaged, or not WAV, FLAC, MP3, Ogg or SPHERE audio (%s)",
                    sf_error_number(error));
    if (info->samplerate < MIN_SAMPLE_RATE || info->samplerate > MAX_SAMPLE_RATE)
        return FAIL(VL_ERROR_LIMIT, "a sample rate of %d Hz is outside the limits of %d to %d",
                    info->samplerate, MIN_SAMPLE_RATE, MAX_SAMPLE_RATE);
    if (info->channels > MAX_CHANNELS)
        return FAIL(VL_ERROR_LIMIT, "more than the limit of %d channels", MAX_CHANNELS);
    return VL_OK;
}

vl_status reader_open(struct media *media, struct link link, const struct lead *lead,
                      struct reader *reader)
{
    off_t size = (link.end - link.begin + (lead ? lead->size : 0)) *
                 (link.mpeg.frame_samples ? MPEG_SIZE_FACTOR : 1);
    *reader = (struct reader){.media = media, .link = link, .lead = lead, .size = size};
    vl_status status = open_file(-1, reader);
    if (status == VL_ERROR_FORMAT &&
        memmem(media_peek(media, link.begin), PEEK_BYTES, "embedded-shorten", 16))
        return FAIL(VL_ERROR_FORMAT, "SPHERE compressed with shorten; unpack it with sph2pipe");
    return status;
}

vl_status reader_open_pipe(int pipe, struct reader *reader)
{
    *reader = (struct reader){0};
    int copy = fcntl(pipe, F_DUPFD_CLOEXEC, 0); /* a failed open closes it, asked to or not */
    return copy < 0 ? FAIL_ERRNO("cannot read") : open_file(copy, reader);
}

void reader_close(struct reader *reader)
{
    if (reader->file)
        sf_close(reader->file);
    reader->file = NULL;
}

/* ---- Measuring ---- */

static long long number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}

/* libsndfile shortens these formats to what the file holds, and says so only in its log. */
static bool header_promises_more(const struct reader *reader)
{
    char text[4096] = "";
    switch (reader->info.format & SF_FORMAT_TYPEMASK) {
    case SF_FORMAT_NIST:
        media_read(reader->media, reader->link.begin, text, PEEK_BYTES);
        return number_after(text, "sample_count -i ") > reader->info.frames;
    case SF_FORMAT_OGG:
        return reader->info.frames == SF_COUNT_MAX;
    default:
        sf_command(reader->file, SFC_GET_LOG_INFO, text, sizeof text);
    }
    /* Such as "data : 32000 (should be 100)", for WAV, AIFF, AU, W64 and RF64. */
    static const char *const labels[] = {
        "\ndata : ", " SSND : ", " Data Size   : ", "\nriff : ", " Riff size : "};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const char *entry = strstr(text, labels[i]);
        char *rest = NULL;
        long long declared = entry ? strtoll(entry + strlen(labels[i]), &rest, 10) : 0;
        if (declared > 0 && declared < UNKNOWN_DATA_BYTES &&
            strncmp(rest, " (should be", 11) == 0 && number_after(rest, " (should be") < declared)
            return true;
    }
    return false;
}

static vl_status measure(const struct reader *reader, struct link *link, struct layout *layout)
{
    const SF_INFO *info = &reader->info;
    if (header_promises_more(reader))
        return FAIL(VL_ERROR_FORMAT, "truncated: it holds less audio than its header promises");
    if (link > layout->links &&
        (info->samplerate != layout->rate || info->channels != layout->channels))
        return FAIL(VL_ERROR_FORMAT,
                    "it changes from %d Hz with %d channel%s to %d Hz with %d; convert it with "
                    "`ffmpeg -i FILE OUT.flac`",
                    layout->rate, layout->channels, layout->channels == 1 ? "" : "s",
                    info->samplerate, info->channels);
    layout->rate = info->samplerate;
    layout->channels = info->channels;
    if (link->mpeg.frame_samples > 0 || link->runs_on)
        return VL_OK;
    /* MPEG audio that the scan did not know has a free bit rate, and its length is a guess. */
    link->runs_on =
        info->frames == SF_COUNT_MAX || (info->format & SF_FORMAT_TYPEMASK) == FORMAT_MPEG;
    link->length = link->runs_on ? 0 : info->frames;
    return VL_OK;
}

static bool has_mpeg_decoder(void)
{
    SF_FORMAT_INFO about = {.format = FORMAT_MPEG};
    return sf_command(NULL, SFC_GET_FORMAT_INFO, &about, sizeof about) == 0;
}

vl_status links_measure(struct media *media, struct layout *layout)
{
    if (layout->mark_count > 0 && !has_mpeg_decoder())
        layout->foreign = (struct foreign){"MP3, which this libsndfile lacks,", "mp3", true};
    for (size_t i = 0; !layout->foreign.name && i < layout->link_count; i++) {
        struct reader reader;
        vl_status status = reader_open(media, layout->links[i], NULL, &reader);
        if (status == VL_OK)
            status = measure(&reader, &layout->links[i], layout);
        reader_close(&reader);
        TRY(status);
    }
    return VL_OK;
}
