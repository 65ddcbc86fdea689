/* WAV and its kin: chunks, each with a name and a size. A recorder that is cut off leaves the size
 * of the audio's chunk too low, and `cat` leaves one file after another. */
#include "nn/audio/formats/layout.h"

#include <ctype.h>
#include <string.h>

/* Fewer bytes after the audio are a tag or a slip, and too few to matter. */
enum { MIN_UNCLAIMED_BYTES = 256 };

static const struct dialect {
    const char *magic, *audio_chunk;
    int first_chunk, name_size, size_size, alignment;
    bool big_endian, size_counts_head;
    int audio_size_at; /* if it is not in the chunk's head; it has 8 bytes there */
} dialects[] = {
    {"RIFF", "data", 12, 4, 4, 2, false, false, 0}, /* WAV */
    {"RIFX", "data", 12, 4, 4, 2, true, false, 0},  {"RF64", "data", 12, 4, 4, 2, false, false, 28},
    {"riff", "data", 40, 16, 8, 8, false, true, 0}, /* W64 */
    {"FORM", "SSND", 12, 4, 4, 2, true, false, 0},  /* AIFF */
    {"caff", "data", 8, 4, 8, 1, true, false, 0},
};

struct scan {
    struct media *media;
    const struct dialect *dialect;
    off_t begin; /* of the present stream */
};

struct chunk {
    struct patch size; /* the field, as it stands */
    off_t origin;      /* the place that it counts from */
    off_t body;
    bool fits; /* else it claims more than the file has, and `end` is the file's */
    off_t end;
};

static struct chunk place_chunk(struct media *media, struct patch size, off_t origin, off_t body)
{
    size.value = media_number(media, size.at, size.size, size.big_endian);
    bool fits = body <= media->size && size.value <= (uint64_t)(media->size - origin);
    off_t end = fits ? origin + (off_t)size.value : media->size;
    return (struct chunk){size, origin, body, fits, fits && end < body ? body : end};
}

static struct chunk read_chunk(const struct scan *scan, off_t at)
{
    const struct dialect *dialect = scan->dialect;
    struct patch size = {at + dialect->name_size, dialect->size_size, dialect->big_endian, 0};
    off_t body = size.at + size.size;
    if (dialect->audio_size_at && media_holds(scan->media, at, dialect->audio_chunk))
        size = (struct patch){scan->begin + dialect->audio_size_at, 8, false, 0};
    return place_chunk(scan->media, size, dialect->size_counts_head ? at : body, body);
}

static bool is_name(const uint8_t *bytes)
{
    for (int i = 0; i < 4; i++)
        if (bytes[i] > 0x7f || !(isalnum(bytes[i]) || bytes[i] == ' ' || bytes[i] == '_'))
            return false;
    return true;
}

/* Some writers leave out the padding. */
static off_t next_chunk(const struct scan *scan, struct chunk chunk)
{
    int alignment = scan->dialect->alignment;
    if (is_name(media_peek(scan->media, chunk.end)))
        return chunk.end;
    return chunk.end + (alignment - (chunk.end - scan->begin) % alignment) % alignment;
}

/* All the way to the end, as a stretch of quiet mu-law or A-law can be printable too. */
static bool is_text(struct media *media, off_t at)
{
    for (; at < media->size; at++) {
        uint8_t byte = *media_peek(media, at);
        if (byte > 0x7f || !(isprint(byte) || isspace(byte) || byte == 0))
            return false;
    }
    return true;
}

/* The last link. What follows its audio, and is nothing else that we know, is more of the audio. */
static vl_status add_last(struct media *media, off_t begin, struct chunk audio, off_t rest,
                          struct layout *layout)
{
    struct link link = {.begin = begin, .end = media->size};
    rest = media_skip_zeros(media, skip_tags(media, rest));
    if (media->size - rest >= MIN_UNCLAIMED_BYTES && !is_text(media, rest) &&
        !media_holds(media, rest, "APETAGEX") && !media_holds(media, rest, "LIST")) {
        link.patch = audio.size;
        link.patch.value = (uint64_t)(media->size - audio.origin);
        layout->past_header = true;
    }
    return layout_add(layout, link);
}

/* WAV's numbers for the codecs that libsndfile has: PCM, ADPCM, float, A-law, mu-law, IMA, GSM,
 * NMS, G.721, and the extensible form. */
static bool is_known_codec(uint64_t codec)
{
    static const uint64_t known[] = {1, 2, 3, 6, 7, 0x11, 0x31, 0x38, 0x40, 0xfffe};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (codec == known[i])
            return true;
    return false;
}

/* False if there is none, which is libsndfile's to explain. *codec stays if no chunk names one. */
static bool find_audio(const struct scan *scan, struct chunk *chunk, uint64_t *codec)
{
    struct media *media = scan->media;
    for (off_t at = scan->begin + scan->dialect->first_chunk;
         at < media->size && *media_peek(media, at) != 0; at = next_chunk(scan, *chunk)) {
        *chunk = read_chunk(scan, at);
        if (media_holds(media, at, scan->dialect->audio_chunk))
            return true;
        if (media_holds(media, at, "fmt "))
            *codec = media_number(media, chunk->body, 2, scan->dialect->big_endian);
    }
    return false;
}

/* Moves *at past the chunks that follow the audio. */
static vl_status skip_chunks(const struct scan *scan, off_t *at)
{
    struct media *media = scan->media;
    while (is_name(media_peek(media, *at)) && !media_holds(media, *at, scan->dialect->magic)) {
        struct chunk chunk = read_chunk(scan, *at);
        if (!chunk.fits)
            break;
        if (media_holds(media, *at, scan->dialect->audio_chunk))
            return FAIL(VL_ERROR_FORMAT, "damaged: it has a second chunk of audio");
        *at = next_chunk(scan, chunk);
    }
    return VL_OK;
}

static vl_status scan_streams(struct scan *scan, struct layout *layout)
{
    enum { CODEC_PCM = 1, CODEC_MP3 = 0x55 };
    struct media *media = scan->media;
    for (;;) {
        struct chunk audio;
        struct link link = {.begin = scan->begin, .end = media->size};
        uint64_t codec = CODEC_PCM;
        if (!find_audio(scan, &audio, &codec))
            return layout_add(layout, link);
        if (codec == CODEC_MP3 && layout->link_count == 0)
            return scan_mpeg(media, audio.body, layout);
        if (!is_known_codec(codec) && media_holds(media, 0, "RIFF")) {
            layout->foreign = (struct foreign){"WAV with a rare codec", "wav", false};
            return VL_OK;
        }
        off_t after_audio = next_chunk(scan, audio), rest = after_audio;
        TRY(skip_chunks(scan, &rest));
        off_t next = media_skip_zeros(media, skip_tags(media, rest));
        if (!media_holds(media, next, scan->dialect->magic))
            return rest == after_audio ? add_last(media, scan->begin, audio, rest, layout)
                                       : layout_add(layout, link);
        link.end = scan->begin = next;
        TRY(layout_add(layout, link));
    }
}

/* AU has no chunks: only where its audio begins, and its size. */
static vl_status scan_au(struct media *media, off_t at, struct layout *layout)
{
    for (;;) {
        off_t body = at + (off_t)media_number(media, at + 4, 4, true);
        struct chunk audio = place_chunk(media, (struct patch){at + 8, 4, true, 0}, body, body);
        if (audio.end == at || !media_holds(media, audio.end, ".snd"))
            return add_last(media, at, audio, audio.end, layout);
        TRY(layout_add(layout, (struct link){.begin = at, .end = audio.end}));
        at = audio.end;
    }
}

vl_status scan_chunks(struct media *media, off_t at, struct layout *layout)
{
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        if (media_holds(media, at, dialects[i].magic))
            return scan_streams(&(struct scan){media, &dialects[i], at}, layout);
    return media_holds(media, at, ".snd") ? scan_au(media, at, layout) : VL_OK;
}
