/* MPEG audio, MP3 above all: a row of frames with no header over them. libsndfile guesses the
 * length unless the first frame states it, and finds a time by reading all that comes before. Here
 * the frames are counted once, and every eighth is marked. */
#include "nn/audio/formats/layout.h"

#include "base/sizes.h"

#include <stdlib.h>
#include <string.h>

enum {
    FRAMES_PER_MARK = 8,     /* the decoder's order of summing repeats after so many */
    FRAMES_AS_PROOF = 3,     /* so many in a row are no accident */
    RESERVOIR_BYTES = 511,   /* a frame's data may begin this far back */
    MARKS_IN_RESERVOIR = 32, /* or this far, in the smallest frames: each has one byte of it */
    DECODER_DELAY = 529,     /* samples */
    MAX_LEADING_BYTES = 1 << 16
};

struct frame {
    int layer, rate, channels, samples;
    int size, side_size; /* bytes: of the whole, and of layer III's side information */
    int data_at;
    bool is_tag; /* a Xing or Info frame, which describes the rest and holds no sound */
};

static bool parse_frame(const uint8_t *head, struct frame *frame)
{
    static const short kilobits[][14] = {
        {32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448}, /* MPEG-1, layer I */
        {32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384},
        {32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
        {32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256}, /* MPEG-2 and 2.5 */
        {8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
        {8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
    };
    static const int rates[] = {44100, 48000, 32000}, rate_divisors[] = {4, 0, 2, 1};
    int divisor = rate_divisors[head[1] >> 3 & 3], layer = 4 - (head[1] >> 1 & 3);
    int speed = head[2] >> 4, rate = head[2] >> 2 & 3, padding = head[2] >> 1 & 1;
    if (head[0] != 0xff || head[1] < 0xe0 || divisor == 0 || layer == 4 || speed == 0 ||
        speed == 15 || rate == 3)
        return false;

    bool is_first_version = divisor == 1, is_mono = head[3] >> 6 == 3;
    int bits = 1000 * kilobits[(is_first_version ? 0 : 3) + layer - 1][speed - 1];
    int slot = layer == 1 ? 4 : 1;
    frame->layer = layer;
    frame->rate = rates[rate] / divisor;
    frame->channels = is_mono ? 1 : 2;
    frame->samples = layer == 1 ? 384 : layer == 2 || is_first_version ? 1152 : 576;
    frame->size = (frame->samples / 8 / slot * bits / frame->rate + padding) * slot;
    frame->side_size = is_first_version ? (is_mono ? 17 : 32) : (is_mono ? 9 : 17);
    frame->data_at = 4 + (head[1] & 1 ? 0 : 2) + frame->side_size; /* perhaps after a checksum */

    static const uint8_t zeros[32];
    const uint8_t *name = head + 4 + frame->side_size;
    frame->is_tag = layer == 3 && (memcmp(name, "Xing", 4) == 0 || memcmp(name, "Info", 4) == 0) &&
                    memcmp(head + 6, zeros, (size_t)frame->side_size - 2) == 0;
    return true;
}

static bool read_frame(struct media *media, off_t at, struct frame *frame)
{
    return parse_frame(media_peek(media, at), frame) && at + frame->size <= media->size;
}

/* Whether the frame at `at` goes on with the stream that `first` began. */
static bool read_next(struct media *media, off_t at, const struct frame *first, struct frame *next)
{
    return read_frame(media, at, next) && !next->is_tag && next->layer == first->layer &&
           next->rate == first->rate && next->channels == first->channels;
}

static bool begins_stream(struct media *media, off_t at, struct frame *first)
{
    if (!read_frame(media, at, first))
        return false;
    struct frame next = *first;
    for (int i = 1; i < FRAMES_AS_PROOF; i++)
        if (!read_next(media, at += next.size, first, &next))
            return false;
    return true;
}

struct tag {
    int64_t frames;     /* 0 if it does not say */
    int delay, padding; /* samples that the encoder put before and after the sound */
};

/* The name, flags for four optional fields, and then perhaps LAME's own. */
static struct tag read_tag(struct media *media, off_t at, const struct frame *frame)
{
    enum { HAS_FRAMES = 1, GAPS_AT = 21, GAPS_BYTES = 3 };
    static const int field_sizes[] = {4, 4, 100, 4};
    struct tag tag = {0};
    off_t field = at + 4 + frame->side_size + 8;
    uint64_t flags = media_number(media, field - 4, 4, true);
    if (flags & HAS_FRAMES)
        tag.frames = (int64_t)media_number(media, field, 4, true);
    for (size_t i = 0; i < COUNT_OF(field_sizes); i++)
        field += flags >> i & 1 ? field_sizes[i] : 0;
    if (field + GAPS_AT + GAPS_BYTES <= at + frame->size && *media_peek(media, field) != 0) {
        uint64_t gaps = media_number(media, field + GAPS_AT, GAPS_BYTES, true);
        tag.delay = (int)(gaps >> 12);
        tag.padding = (int)(gaps & 0xfff);
    }
    return tag;
}

static vl_status add_mark(struct layout *layout, off_t at)
{
    size_t count = layout->mark_count;
    if ((count & (count - 1)) == 0) {
        uint32_t *grown = reallocarray(layout->marks, 2 * count + 1, sizeof *grown);
        if (!grown)
            return FAIL_MEMORY();
        layout->marks = grown;
    }
    layout->marks[layout->mark_count++] = (uint32_t)at;
    return VL_OK;
}

/* Adds the stream at *at as a link, and moves *at past it. */
static vl_status scan_stream(struct media *media, off_t *at, const struct frame *first,
                             struct layout *layout)
{
    struct tag tag = first->is_tag ? read_tag(media, *at, first) : (struct tag){0};
    *at += first->is_tag ? first->size : 0;
    struct link link = {.begin = *at,
                        .mpeg = {.frame_samples = first->samples,
                                 .has_reservoir = first->layer == 3,
                                 .delay = tag.frames > 0 ? tag.delay + DECODER_DELAY : 0,
                                 .first_mark = layout->mark_count}};
    int64_t frames = 0;
    for (struct frame frame; read_next(media, *at, first, &frame); *at += frame.size)
        if (frames++ % FRAMES_PER_MARK == 0)
            TRY(add_mark(layout, *at));
    double frame_seconds = (double)first->samples / first->rate;
    if (frames < tag.frames)
        return FAIL(VL_ERROR_FORMAT,
                    "truncated or damaged after %.2f s of the %.2f s in its header",
                    (double)frames * frame_seconds, (double)tag.frames * frame_seconds);

    layout->past_header |= tag.frames > 0 && frames > tag.frames;
    int64_t length = frames * first->samples - link.mpeg.delay;
    if (frames == tag.frames && tag.padding > DECODER_DELAY)
        length -= tag.padding - DECODER_DELAY;
    link.length = length > 0 ? length : 0;
    link.end = *at;
    return layout_add(layout, link);
}

vl_status scan_mpeg(struct media *media, off_t at, struct layout *layout)
{
    off_t start = media_skip_zeros(media, at), in_streams = 0;
    for (at = start; at < media->size && (in_streams > 0 || at - start < MAX_LEADING_BYTES);) {
        struct frame first;
        off_t begin = at = skip_tags(media, at);
        if (begins_stream(media, at, &first)) {
            TRY(scan_stream(media, &at, &first, layout));
            in_streams += at - begin;
        } else {
            at = media_find(media, at + 1, "\xff", 1);
        }
    }
    /* A recording of a broadcast begins in the middle of a frame. So does a file of another kind in
     * which a few frames turn up, but there they are the smaller part. */
    struct frame first;
    if (!begins_stream(media, start, &first) && in_streams < (media->size - start) / 2)
        layout_free(layout);
    return VL_OK;
}

/* Writes a silent frame to stand for the one at `last`. It ends in the data that the frames from
 * `at` to that one leave to later frames. Without it, the decoder prints complaints about those. */
static void write_lead(struct media *media, off_t at, off_t last, struct link *link,
                       struct lead *lead)
{
    uint8_t data[RESERVOIR_BYTES + MAX_FRAME_BYTES] = {0};
    memset(lead->bytes, 0, sizeof lead->bytes);
    media_read(media, last, lead->bytes, 4);
    for (struct frame frame; at <= last && read_frame(media, at, &frame); at += frame.size) {
        size_t size = frame.size > frame.data_at ? (size_t)(frame.size - frame.data_at) : 0;
        media_read(media, at + frame.data_at, data + RESERVOIR_BYTES, size);
        memmove(data, data + size, RESERVOIR_BYTES);
    }
    lead->bytes[1] |= 1;                             /* no checksum */
    lead->bytes[2] = 0xe0 | (lead->bytes[2] & 0x0d); /* the highest bit rate, and no padding */
    struct frame silent;
    if (!parse_frame(lead->bytes, &silent))
        return;
    size_t size = min_size((size_t)(silent.size - silent.data_at), RESERVOIR_BYTES);
    memcpy(lead->bytes + silent.size - size, data + RESERVOIR_BYTES - size, size);
    lead->size = silent.size;
    link->begin = at;
}

int64_t mpeg_approach(struct media *media, const struct layout *layout, int64_t first,
                      struct link *link, struct lead *lead)
{
    /* A frame's sound depends on the two before it, and the lead takes the place of a third. */
    const uint32_t *marks = layout->marks + link->mpeg.first_mark;
    int64_t sample = first + link->mpeg.delay, frame = sample / link->mpeg.frame_samples;
    int64_t mark = frame > 3 ? (frame - 3) / FRAMES_PER_MARK : 0;
    link->begin = marks[mark];
    if (mark > 0 && link->mpeg.has_reservoir)
        write_lead(media, marks[mark > MARKS_IN_RESERVOIR ? mark - MARKS_IN_RESERVOIR : 0],
                   marks[mark], link, lead);
    return sample - mark * FRAMES_PER_MARK * link->mpeg.frame_samples;
}
