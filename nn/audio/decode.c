#include "nn/audio/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <sndfile.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_SAMPLES = 8192, HEAD_BYTES = 1024 };

/* A segment may end this far past its recording, as in Kaldi's extract-segments. */
#define MAX_OVERSHOOT_SECONDS 0.5

/* A program that writes WAV to a pipe cannot know the length, and declares at least this. */
#define UNKNOWN_DATA_BYTES 0x7f000000

/* An MP3's length, guessed from its first frame, can be this many times too long. */
#define MP3_BIT_RATE_RANGE 10

struct decoder {
    int descriptor; /* of a file that can seek */
    off_t size;
    SNDFILE *file;
    SF_INFO info;
    bool length_is_exact; /* else info.frames is a guess, or SF_COUNT_MAX */
    int channel;
    sf_count_t first, count; /* the frames wanted */
};

static vl_status system_failure(const char *action)
{
    return FAIL_ERRNO("cannot %s", action);
}

static vl_status too_large(void)
{
    return FAIL(VL_ERROR_LIMIT, "larger than the limit of %lld GiB", MAX_AUDIO_BYTES >> 30);
}

static vl_status too_long(void)
{
    return FAIL(VL_ERROR_LIMIT, "longer than the limit of %d s; cut it into segments",
                MAX_AUDIO_SECONDS);
}

/* FLAC and MP3 decoders seek, so what comes down a pipe is first copied to a file in memory. */
static vl_status spool(int from, struct decoder *decoder)
{
    char block[1 << 16];
    int to = decoder->descriptor;
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(from, block, sizeof block))) != 0;) {
        if (size < 0 || write(to, block, (size_t)size) != size)
            return system_failure("read");
        if ((decoder->size += size) > MAX_AUDIO_BYTES)
            return too_large();
    }
    if (lseek(to, 0, SEEK_SET) != 0)
        return system_failure("read");
    return decoder->size > 0 ? VL_OK : FAIL(VL_ERROR_FORMAT, "no data came");
}

static vl_status make_seekable(int descriptor, struct decoder *decoder)
{
    struct stat info;
    if (fstat(descriptor, &info) != 0)
        return system_failure("read");
    bool is_regular = S_ISREG(info.st_mode);
    if (is_regular && info.st_size == 0)
        return FAIL(VL_ERROR_FORMAT, "the file is empty");
    if (is_regular && info.st_size > MAX_AUDIO_BYTES)
        return too_large();
    decoder->descriptor =
        is_regular ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0) : memfd_create("audio", MFD_CLOEXEC);
    if (decoder->descriptor < 0)
        return system_failure("read");
    decoder->size = is_regular ? info.st_size : 0;
    return is_regular ? VL_OK : spool(descriptor, decoder);
}

/* Puts a copy of the WAV at `offset` in the place of the archive that holds it. */
static vl_status extract_member(struct decoder *decoder, off_t offset)
{
    struct {
        char tag[4];
        uint32_t size;
    } head;
    int archive = decoder->descriptor;
    if (pread(archive, &head, sizeof head, offset) != sizeof head ||
        memcmp(head.tag, "RIFF", 4) != 0)
        return FAIL(VL_ERROR_FORMAT, "no WAV begins at byte %lld", (long long)offset);
    decoder->descriptor = memfd_create("audio", MFD_CLOEXEC);
    decoder->size = sendfile(decoder->descriptor, archive, &offset, sizeof head + head.size);
    bool copied = decoder->size >= 0 && lseek(decoder->descriptor, 0, SEEK_SET) == 0;
    vl_status status = copied ? VL_OK : system_failure("read");
    close(archive);
    return status;
}

/* The bytes at `offset`, padded with zeros and so also a string. */
static void peek(const struct decoder *decoder, off_t offset, char head[HEAD_BYTES + 1])
{
    memset(head, 0, HEAD_BYTES + 1);
    if (pread(decoder->descriptor, head, HEAD_BYTES, offset) < 0)
        head[0] = '\0';
}

/* Only a Xing or Info tag, in the first frame after any ID3 block, states an MP3's length. */
static bool mp3_states_length(const struct decoder *decoder)
{
    char head[HEAD_BYTES + 1];
    peek(decoder, 0, head);
    if (memcmp(head, "ID3", 3) == 0) {
        off_t size = 0;
        for (int i = 6; i < 10; i++)
            size = size << 7 | (head[i] & 0x7f);
        peek(decoder, 10 + size, head);
    }
    return memmem(head, 64, "Xing", 4) || memmem(head, 64, "Info", 4);
}

static long long number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}

/* libsndfile shortens these formats to what the file holds, and says so only in its log. */
static bool header_promises_more(const struct decoder *decoder)
{
    char log[4096] = "", head[HEAD_BYTES + 1];
    sf_command(decoder->file, SFC_GET_LOG_INFO, log, sizeof log);
    switch (decoder->info.format & SF_FORMAT_TYPEMASK) {
    case SF_FORMAT_NIST:
        peek(decoder, 0, head);
        return number_after(head, "sample_count -i ") > decoder->info.frames;
    case SF_FORMAT_OGG:
        return decoder->info.frames == SF_COUNT_MAX || strstr(log, "lacks an end-of-stream");
    default:
        break;
    }
    /* Such as "data : 32000 (should be 100)", for WAV, AIFF, AU, W64 and RF64. */
    static const char *const labels[] = {
        "\ndata : ", " SSND : ", " Data Size   : ", "\nriff : ", " Riff size : "};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const char *entry = strstr(log, labels[i]);
        char *rest = NULL;
        long long declared = entry ? strtoll(entry + strlen(labels[i]), &rest, 10) : 0;
        if (declared > 0 && declared < UNKNOWN_DATA_BYTES &&
            strncmp(rest, " (should be", 11) == 0 && number_after(rest, " (should be") < declared)
            return true;
    }
    return false;
}

static vl_status read_header(struct decoder *decoder)
{
    /* libsndfile keeps the reason for a failed open in a global, and then closes the descriptor
     * whether or not it was asked to. So it gets its own. */
    static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
    int copy = fcntl(decoder->descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return system_failure("read");
    pthread_mutex_lock(&opening);
    decoder->file = sf_open_fd(copy, SFM_READ, &decoder->info, SF_TRUE);
    int error = decoder->file ? 0 : sf_error(NULL);
    pthread_mutex_unlock(&opening);

    if (!decoder->file) {
        char head[HEAD_BYTES + 1];
        peek(decoder, 0, head);
        if (strstr(head, "embedded-shorten"))
            return FAIL(VL_ERROR_FORMAT, "SPHERE compressed with shorten; unpack it with sph2pipe");
        return FAIL(VL_ERROR_FORMAT, "damaged, or not WAV, FLAC, MP3, Ogg or SPHERE audio (%s)",
                    sf_error_number(error));
    }
    if (decoder->info.samplerate < MIN_SAMPLE_RATE || decoder->info.samplerate > MAX_SAMPLE_RATE)
        return FAIL(VL_ERROR_LIMIT, "a sample rate of %d Hz is outside the limits of %d to %d",
                    decoder->info.samplerate, MIN_SAMPLE_RATE, MAX_SAMPLE_RATE);
    if (header_promises_more(decoder))
        return FAIL(VL_ERROR_FORMAT, "truncated: it holds less audio than its header promises");
    bool is_mp3 = (decoder->info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG;
    decoder->length_is_exact =
        decoder->info.frames != SF_COUNT_MAX && (!is_mp3 || mp3_states_length(decoder));
    return VL_OK;
}

static vl_status select_frames(struct decoder *decoder, struct segment segment)
{
    double rate = decoder->info.samplerate, frames = (double)decoder->info.frames;
    double first = round(segment.start * rate);
    double end = segment.end > 0 ? round(segment.end * rate) : frames;
    if ((first > 0 && first >= frames) || end > frames + MAX_OVERSHOOT_SECONDS * rate)
        return FAIL(VL_ERROR_AUDIO, "the segment from %g to %g s lies outside its %.2f s",
                    segment.start, end / rate, frames / rate);
    double count = fmax(fmin(end, frames) - first, 0), limit = MAX_AUDIO_SECONDS * rate;
    double slack = decoder->length_is_exact ? 1 : MP3_BIT_RATE_RANGE;
    if (first >= 0x1p62 || (count > slack * limit && decoder->info.frames != SF_COUNT_MAX))
        return too_long();
    decoder->first = (sf_count_t)first;
    decoder->count = (sf_count_t)fmin(count, limit + 1);
    return VL_OK;
}

static vl_status decoder_open(int descriptor, struct segment segment, struct decoder *decoder)
{
    *decoder = (struct decoder){.descriptor = -1};
    TRY(make_seekable(descriptor, decoder));
    if (segment.offset > 0)
        TRY(extract_member(decoder, segment.offset));
    TRY(read_header(decoder));
    if (segment.channel > decoder->info.channels)
        return FAIL(VL_ERROR_AUDIO, "it has no channel %d, only %d", segment.channel,
                    decoder->info.channels);
    decoder->channel = segment.channel;
    return select_frames(decoder, segment);
}

static void decoder_close(struct decoder *decoder)
{
    if (decoder->file)
        sf_close(decoder->file);
    if (decoder->descriptor >= 0)
        close(decoder->descriptor);
}

/* Summed in double, so that equal channels give exactly that channel. */
static void mix_down(const float *block, size_t frames, size_t channels, float *mono)
{
    if (channels == 1) {
        memcpy(mono, block, frames * sizeof *mono);
        return;
    }
    for (size_t frame = 0; frame < frames; frame++) {
        double sum = 0;
        for (size_t channel = 0; channel < channels; channel++)
            sum += block[frame * channels + channel];
        mono[frame] = (float)(sum / (double)channels);
    }
}

/* Memory follows the samples that really come, so a header that lies cannot claim it. */
static vl_status read_frames(const struct decoder *decoder, struct audio *audio)
{
    size_t wanted = (size_t)decoder->count, channels = (size_t)decoder->info.channels, room = 0;
    while (audio->count < wanted) {
        float block[BLOCK_SAMPLES];
        size_t frames = BLOCK_SAMPLES / channels;
        if (frames > wanted - audio->count)
            frames = wanted - audio->count;
        frames = (size_t)sf_readf_float(decoder->file, block, (sf_count_t)frames);
        if (sf_error(decoder->file))
            return FAIL(VL_ERROR_FORMAT, "truncated or damaged after %.2f s (%s)",
                        (double)audio->count / audio->rate, sf_strerror(decoder->file));
        if (frames == 0)
            break;
        if (audio->count + frames > room) {
            room = room ? 2 * room : 1 << 20;
            room = room < wanted ? room : wanted;
            float *grown = realloc(audio->samples, room * sizeof *grown);
            if (!grown)
                return FAIL_MEMORY();
            audio->samples = grown;
        }
        if (decoder->channel == 0)
            mix_down(block, frames, channels, audio->samples + audio->count);
        for (size_t i = 0; decoder->channel > 0 && i < frames; i++)
            audio->samples[audio->count + i] = block[i * channels + (size_t)decoder->channel - 1];
        audio->count += frames;
    }
    return VL_OK;
}

/* Without a stated length libsndfile guesses one from the first frame's bit rate, and stops there
 * even if frames remain. */
static bool stopped_early(const struct decoder *decoder, const struct audio *audio)
{
    if (decoder->length_is_exact ||
        decoder->first + (sf_count_t)audio->count < decoder->info.frames)
        return false;
    char head[HEAD_BYTES + 1];
    off_t offset = lseek(decoder->descriptor, 0, SEEK_CUR), left = decoder->size - offset;
    peek(decoder, offset, head);
    bool at_frame = (head[0] & 0xff) == 0xff && (head[1] & 0xe0) == 0xe0;
    return at_frame && left > HEAD_BYTES * 4 && left > decoder->size / 100;
}

static vl_status decode(const struct decoder *decoder, struct audio *audio)
{
    audio->rate = decoder->info.samplerate;
    if (decoder->first > 0 && sf_seek(decoder->file, decoder->first, SEEK_SET) < 0)
        return FAIL(VL_ERROR_FORMAT, "truncated or damaged before the segment's start");
    TRY(read_frames(decoder, audio));
    if (audio->count > (size_t)MAX_AUDIO_SECONDS * (size_t)audio->rate)
        return too_long();
    if (decoder->length_is_exact && audio->count < (size_t)decoder->count)
        return FAIL(VL_ERROR_FORMAT, "truncated: it holds %.2f s of the %.2f s in its header",
                    (double)audio->count / audio->rate, (double)decoder->count / audio->rate);
    if (stopped_early(decoder, audio))
        return FAIL(VL_ERROR_FORMAT, "an MP3 of variable bit rate that does not state its length "
                                     "cannot be read whole; convert it to WAV or FLAC");
    return audio->count > 0 ? VL_OK : FAIL(VL_ERROR_AUDIO, "too short: it holds no samples");
}

vl_status audio_read_descriptor(int descriptor, const char *name, struct segment segment,
                                struct audio *audio)
{
    *audio = (struct audio){0};
    struct decoder decoder;
    vl_status status = decoder_open(descriptor, segment, &decoder);
    if (status == VL_OK)
        status = decode(&decoder, audio);
    decoder_close(&decoder);
    if (status != VL_OK)
        audio_free(audio);
    return blame(name, status);
}

vl_status audio_read_segment(const char *path, struct segment segment, struct audio *audio)
{
    if (strcmp(path, "-") == 0)
        return audio_read_descriptor(STDIN_FILENO, "standard input", segment, audio);
    *audio = (struct audio){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return blame(path, system_failure("open"));
    vl_status status = audio_read_descriptor(descriptor, path, segment, audio);
    close(descriptor);
    return status;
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
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return blame(path, system_failure("open"));
    struct decoder decoder;
    vl_status status = decoder_open(descriptor, segment, &decoder);
    if (status == VL_OK)
        *seconds = (double)decoder.count / decoder.info.samplerate;
    decoder_close(&decoder);
    close(descriptor);
    return blame(path, status);
}

void audio_free(struct audio *audio)
{
    free(audio->samples);
    *audio = (struct audio){0};
}
