#include "nn/audio/decode.h"

#include "base/sizes.h"
#include "nn/audio/channels.h"
#include "nn/audio/formats/decoded.h"
#include "nn/audio/formats/ffmpeg.h"
#include "nn/audio/formats/link.h"
#include "nn/audio/formats/memo.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_SAMPLES = 8192 };

/* A segment may end this far past its recording, as in Kaldi's extract-segments. */
#define MAX_OVERSHOOT_SECONDS 0.5

/* A decoder that starts in the middle of a stream is right after this long. */
#define SETTLING_SECONDS 0.5

/* A segment that starts this early is not worth decoding its whole recording for. */
#define EARLY_SECONDS 10

/* 128 kbit/s: a probe's guess, where only decoding would tell the duration. */
#define USUAL_BYTES_PER_SECOND 16000.0

struct decoder {
    struct segment segment;
    struct media media;
    struct layout layout;
    struct lead lead;

    /* In samples of each channel. */
    int64_t first;
    size_t promised; /* by the headers */
    size_t wanted;   /* more than that, if the recording may run on */

    struct mixer mixer;
    struct audio audio;
    size_t room;
};

static vl_status too_long(void)
{
    return FAIL(VL_ERROR_LIMIT, "longer than the limit of %d s; cut it into segments",
                MAX_AUDIO_SECONDS);
}

/* ---- What to read ---- */

static vl_status find_layout(struct decoder *decoder)
{
    bool to_end = decoder->segment.end == 0;
    if (!to_end && memo_recall(&decoder->media, &decoder->layout))
        return VL_OK;
    TRY(layout_find(&decoder->media, to_end, &decoder->layout));
    TRY(links_measure(&decoder->media, &decoder->layout));
    if (!to_end)
        memo_keep(&decoder->media, &decoder->layout);
    return VL_OK;
}

static vl_status select_channel(struct decoder *decoder, int channels)
{
    int channel = decoder->segment.channel;
    if (channel > channels && !(channels == 1 && decoder->segment.mono_will_do))
        return FAIL(VL_ERROR_AUDIO, "it has no channel %d, only %d", channel, channels);
    decoder->audio.remarks |= channel > channels ? AUDIO_FROM_MONO : 0;
    decoder->mixer.channels = (size_t)channels;
    decoder->mixer.chosen = (size_t)channel;
    return VL_OK;
}

/* `length` is what the headers promise, which is 0 if they do not say. */
static vl_status select_samples(struct decoder *decoder, int rate, double length, bool runs_on)
{
    struct segment segment = decoder->segment;
    double first = round(segment.start * rate), limit = (double)MAX_AUDIO_SECONDS * rate;
    double end = segment.end > 0 ? round(segment.end * rate) : length;
    if ((length > 0 || !runs_on) &&
        ((first > 0 && first >= length) || end > length + MAX_OVERSHOOT_SECONDS * rate))
        return FAIL(VL_ERROR_AUDIO, "the segment from %g to %g s lies outside its %.2f s",
                    segment.start, end / rate, length / rate);
    double promised = fmax(fmin(end, length) - first, 0);
    if (first >= 0x1p62 || promised > limit)
        return too_long();
    double most = segment.end > 0 ? fmin(fmax(end - first, 0), limit + 1) : limit + 1;
    decoder->first = (int64_t)first;
    decoder->promised = (size_t)promised;
    decoder->wanted = (size_t)(runs_on ? most : promised);
    decoder->audio.rate = rate;
    return VL_OK;
}

static vl_status select_from_links(struct decoder *decoder)
{
    const struct layout *layout = &decoder->layout;
    const struct link *last = &layout->links[layout->link_count - 1];
    bool is_whole = decoder->segment.start == 0 && decoder->segment.end == 0, runs_on = false;
    double length = 0;
    for (const struct link *link = layout->links; link <= last; link++) {
        if (link->runs_on && link->length == 0 && layout->link_count > 1 && !is_whole)
            return FAIL(VL_ERROR_FORMAT, "it joins streams of unknown length, so no time can be "
                                         "found in it; convert it to one WAV or FLAC stream");
        length += (double)link->length;
        runs_on |= link->runs_on;
    }
    decoder->audio.remarks |= layout->past_header ? AUDIO_PAST_HEADER : 0;
    TRY(select_channel(decoder, layout->channels));
    return select_samples(decoder, layout->rate, length, runs_on);
}

/* ---- Reading ---- */

/* Memory follows the samples that really come, so a header that lies cannot claim it. */
static vl_status keep_block(struct decoder *decoder, const float *block, size_t count)
{
    struct audio *audio = &decoder->audio;
    if (audio->count + count > decoder->room) {
        size_t most =
            audio->count + count <= decoder->promised ? decoder->promised : decoder->wanted;
        decoder->room = min_size(max_size(2 * decoder->room, 1 << 20), most);
        float *grown = realloc(audio->samples, decoder->room * sizeof *grown);
        if (!grown)
            return FAIL_MEMORY();
        audio->samples = grown;
    }
    mixer_add(&decoder->mixer, block, count, audio->samples + audio->count);
    audio->count += count;
    return VL_OK;
}

/* Passes over `skipped` samples, and keeps the next `count`, or as many as there are. */
static vl_status read_samples(struct decoder *decoder, SNDFILE *file, size_t skipped, size_t count)
{
    while (count > 0) {
        float block[BLOCK_SAMPLES];
        size_t asked = min_size(BLOCK_SAMPLES / decoder->mixer.channels, skipped ? skipped : count);
        errno = 0;
        size_t got = (size_t)sf_readf_float(file, block, (sf_count_t)asked);
        bool lacks_memory = errno == ENOMEM;
        if (got > 0 && skipped == 0)
            TRY(keep_block(decoder, block, got));
        if (lacks_memory && got < asked)
            return FAIL_MEMORY();
        if (sf_error(file))
            return FAIL(VL_ERROR_FORMAT, "truncated or damaged after %.2f s (%s)",
                        (double)decoder->audio.count / decoder->audio.rate, sf_strerror(file));
        if (got == 0)
            break;
        *(skipped ? &skipped : &count) -= got;
    }
    return VL_OK;
}

/* Keeps `count` samples from `first` on, or as many as there are. */
static vl_status read_decoded(struct decoder *decoder, const struct decoded *decoded, int64_t first,
                              size_t count)
{
    for (size_t got; count > 0; count -= got, first += (int64_t)got) {
        float block[BLOCK_SAMPLES];
        got = min_size(BLOCK_SAMPLES / decoder->mixer.channels, count);
        TRY(decoded_read(decoded, first, block, &got));
        if (got == 0)
            break;
        TRY(keep_block(decoder, block, got));
    }
    return VL_OK;
}

/* What follows the promised samples is more of them, or a tag that the decoder takes for damage. */
static vl_status read_on(struct decoder *decoder, const struct reader *reader)
{
    size_t before = decoder->audio.count;
    vl_status status = read_samples(decoder, reader->file, 0, decoder->wanted - before);
    if (reader->link.length == 0)
        return status;
    if (decoder->audio.count == before)
        return status == VL_ERROR_FORMAT ? VL_OK : status;
    decoder->audio.remarks |= AUDIO_PAST_HEADER;
    return status;
}

static vl_status read_link(struct decoder *decoder, struct link link, int64_t first,
                           struct reader *reader)
{
    struct audio *audio = &decoder->audio;
    bool is_mpeg = link.mpeg.frame_samples > 0;
    decoder->lead.size = 0;
    int64_t skipped =
        is_mpeg ? mpeg_approach(&decoder->media, &decoder->layout, first, &link, &decoder->lead)
                : 0;
    TRY(reader_open(&decoder->media, link, &decoder->lead, reader));
    if (reader->info.channels != decoder->layout.channels)
        return FAIL(VL_ERROR_FORMAT, "damaged: its headers disagree");
    size_t promised = first < link.length ? (size_t)(link.length - first) : 0;
    size_t end = min_size(audio->count + promised, decoder->wanted);
    if (!reader->info.seekable && !is_mpeg) { /* such as GSM */
        bool is_late = first > EARLY_SECONDS * (int64_t)audio->rate && !link.runs_on;
        const struct decoded *decoded =
            is_late ? decoded_find(&decoder->media, &decoder->layout, &link) : NULL;
        if (decoded)
            return read_decoded(decoder, decoded, first, end - audio->count);
        skipped = first;
    } else if (first > 0 && !is_mpeg && sf_seek(reader->file, first, SEEK_SET) != first) {
        return FAIL(VL_ERROR_FORMAT, "truncated or damaged before the segment's start");
    }

    TRY(read_samples(decoder, reader->file, (size_t)skipped, end - audio->count));
    if (audio->count < end)
        return FAIL(VL_ERROR_FORMAT, "truncated: it holds %.2f s of the %.2f s in its header",
                    (double)audio->count / audio->rate, (double)end / audio->rate);
    return link.runs_on ? read_on(decoder, reader) : VL_OK;
}

static vl_status read_links(struct decoder *decoder)
{
    TRY(select_from_links(decoder));
    int64_t first = decoder->first;
    for (size_t i = 0; i < decoder->layout.link_count && decoder->audio.count < decoder->wanted;
         i++) {
        struct link link = decoder->layout.links[i];
        if (first >= link.length && (link.length > 0 || !link.runs_on)) {
            first -= link.length;
            continue;
        }
        struct reader reader = {0};
        vl_status status = read_link(decoder, link, first, &reader);
        reader_close(&reader);
        TRY(status);
        first = 0;
    }
    return VL_OK;
}

static vl_status read_pipe(struct decoder *decoder, int pipe, long from, struct reader *reader)
{
    TRY(reader_open_pipe(pipe, reader));
    int rate = reader->info.samplerate;
    TRY(select_channel(decoder, reader->info.channels));
    TRY(select_samples(decoder, rate, 0, true));
    TRY(read_samples(decoder, reader->file, (size_t)(decoder->first - from * rate),
                     decoder->wanted));
    return decoder->audio.count > (size_t)MAX_AUDIO_SECONDS * (size_t)rate ? too_long() : VL_OK;
}

/* ffmpeg is asked for whole seconds, which are whole samples at any rate. */
static vl_status read_foreign(struct decoder *decoder)
{
    struct segment segment = decoder->segment;
    if (segment.start > INT32_MAX || segment.end - segment.start > MAX_AUDIO_SECONDS)
        return too_long();
    bool is_late = !decoder->layout.foreign.seeks && segment.start > EARLY_SECONDS;
    const struct decoded *decoded =
        is_late ? decoded_find(&decoder->media, &decoder->layout, NULL) : NULL;
    if (decoded) {
        TRY(select_channel(decoder, decoded->channels));
        TRY(select_samples(decoder, decoded->rate, 0, true));
        return read_decoded(decoder, decoded, decoder->first, decoder->wanted);
    }
    long from = decoder->layout.foreign.seeks ? (long)fmax(segment.start - SETTLING_SECONDS, 0) : 0;
    double end = segment.end > 0 ? segment.end : segment.start + MAX_AUDIO_SECONDS;
    struct ffmpeg ffmpeg;
    struct reader reader = {0};
    vl_status status =
        ffmpeg_start(&decoder->media, decoder->layout.foreign, from, (long)end + 2 - from, &ffmpeg);
    if (status == VL_OK)
        status = read_pipe(decoder, ffmpeg.sound, from, &reader);
    reader_close(&reader);
    return ffmpeg_finish(&ffmpeg, status);
}

static vl_status decode(struct decoder *decoder)
{
    TRY(find_layout(decoder));
    TRY(decoder->layout.foreign.name ? read_foreign(decoder) : read_links(decoder));
    struct audio *audio = &decoder->audio;
    struct segment segment = decoder->segment;
    if (audio->count > (size_t)MAX_AUDIO_SECONDS * (size_t)audio->rate)
        return too_long();
    if ((double)(decoder->wanted - audio->count) > MAX_OVERSHOOT_SECONDS * audio->rate &&
        segment.end > 0)
        return FAIL(VL_ERROR_AUDIO, "the segment from %g to %g s lies outside its audio",
                    segment.start, segment.end);
    audio->remarks |= mixer_remarks(&decoder->mixer);
    return audio->count > 0 ? VL_OK : FAIL(VL_ERROR_AUDIO, "too short: it holds no samples");
}

/* ---- Probing ---- */

/* The layout of FLAC or Ogg takes reading all of it, which a job over a whole corpus should do only
 * once. So the first header is believed, unless it gives cause to look closer. */
static bool glance(struct decoder *decoder, double *seconds)
{
    struct media *media = &decoder->media;
    if (decoder->segment.start > 0 || decoder->segment.end > 0 ||
        !(media_holds(media, 0, "fLaC") || media_holds(media, 0, "OggS")))
        return false;
    struct reader reader;
    bool opens = reader_open(media, (struct link){.end = media->size}, NULL, &reader) == VL_OK;
    reader_close(&reader);
    *seconds = opens ? (double)reader.info.frames / reader.info.samplerate : 0;
    return *seconds > 0 && *seconds <= MAX_AUDIO_SECONDS &&
           decoder->segment.channel <= reader.info.channels;
}

static vl_status probe(struct decoder *decoder, double *seconds)
{
    if (glance(decoder, seconds))
        return VL_OK;
    TRY(find_layout(decoder));
    if (!decoder->layout.foreign.name)
        TRY(select_from_links(decoder));
    struct segment segment = decoder->segment;
    if (decoder->promised > 0)
        *seconds = (double)decoder->promised / decoder->audio.rate;
    else
        *seconds = segment.end > 0 ? segment.end - segment.start
                                   : (double)decoder->media.size / USUAL_BYTES_PER_SECOND;
    return VL_OK;
}

/* ---- The entrances ---- */

/* Decodes into *audio, or if that is NULL, probes for *seconds. */
static vl_status examine(int descriptor, struct segment segment, struct audio *audio,
                         double *seconds)
{
    struct decoder *decoder = calloc(1, sizeof *decoder); /* too large for a host's small stack */
    if (!decoder)
        return FAIL_MEMORY();
    decoder->segment = segment;
    vl_status status = media_open(descriptor, segment.offset, &decoder->media);
    if (status == VL_OK)
        status = audio ? decode(decoder) : probe(decoder, seconds);
    status = media_close(&decoder->media, status);
    if (status == VL_OK && audio)
        *audio = decoder->audio;
    else
        audio_free(&decoder->audio);
    layout_free(&decoder->layout);
    free(decoder);
    return status;
}

static vl_status examine_path(const char *path, struct segment segment, struct audio *audio,
                              double *seconds)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_ERRNO("%s: cannot open", path);
    vl_status status = examine(descriptor, segment, audio, seconds);
    close(descriptor);
    return blame(path, status);
}

vl_status audio_read_descriptor(int descriptor, const char *name, struct segment segment,
                                struct audio *audio)
{
    *audio = (struct audio){0};
    return blame(name, examine(descriptor, segment, audio, NULL));
}

vl_status audio_read_segment(const char *path, struct segment segment, struct audio *audio)
{
    if (strcmp(path, "-") == 0)
        return audio_read_descriptor(STDIN_FILENO, "standard input", segment, audio);
    *audio = (struct audio){0};
    return examine_path(path, segment, audio, NULL);
}

vl_status audio_read(const char *path, struct audio *audio)
{
    return audio_read_segment(path, (struct segment){0}, audio);
}

vl_status audio_probe(const char *path, struct segment segment, double *seconds)
{
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return FAIL(VL_ERROR_FILE, "%s: not a regular file", path);
    return examine_path(path, segment, NULL, seconds);
}

void audio_free(struct audio *audio)
{
    free(audio->samples);
    *audio = (struct audio){0};
}
