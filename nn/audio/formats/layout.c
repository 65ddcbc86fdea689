#include "nn/audio/formats/layout.h"

#include <stdlib.h>
#include <string.h>

vl_status layout_add(struct layout *layout, struct link link)
{
    size_t count = layout->link_count;
    if (count == MAX_LINKS)
        return FAIL(VL_ERROR_LIMIT, "more than the limit of %d streams in a row", MAX_LINKS);
    if ((count & (count - 1)) == 0) {
        struct link *grown = reallocarray(layout->links, 2 * count + 1, sizeof *grown);
        if (!grown)
            return FAIL_MEMORY();
        layout->links = grown;
    }
    layout->links[layout->link_count++] = link;
    return VL_OK;
}

void layout_free(struct layout *layout)
{
    free(layout->links);
    free(layout->marks);
    *layout = (struct layout){0};
}

off_t skip_tags(struct media *media, off_t at)
{
    enum { HEAD_BYTES = 10, HAS_FOOTER = 0x10 };
    while (media_holds(media, at, "ID3")) {
        const uint8_t *head = media_peek(media, at);
        if (head[3] < 2 || head[3] > 4) /* the version */
            break;
        off_t size = 0;
        for (int i = 6; i < HEAD_BYTES; i++)
            size = size << 7 | (head[i] & 0x7f);
        size += head[5] & HAS_FOOTER ? 2 * HEAD_BYTES : HEAD_BYTES;
        at = media_skip_zeros(media, at + size);
    }
    return at;
}

static bool is_transport_stream(const uint8_t *head, size_t packet_size)
{
    for (size_t i = 0; i < 5; i++) /* the last 188 bytes of each packet begin with a mark */
        if (head[(i + 1) * packet_size - 188] != 0x47)
            return false;
    return true;
}

/* By content and never by name, so that ffmpeg can be held to one demuxer that opens nothing else.
 */
static struct foreign find_foreign(const uint8_t *head)
{
    static const struct {
        size_t at, size;
        const char *bytes;
        struct foreign format;
    } signatures[] = {
        {4, 4, "ftyp", {"M4A or MP4", "mov", true}},
        {4, 4, "moov", {"QuickTime", "mov", true}},
        {4, 4, "mdat", {"QuickTime", "mov", true}},
        {4, 4, "wide", {"QuickTime", "mov", true}},
        {0, 4, "\x1a\x45\xdf\xa3", {"WebM or Matroska", "matroska", true}},
        {0, 8, "\x30\x26\xb2\x75\x8e\x66\xcf\x11", {"WMA or WMV", "asf", true}},
        {8, 8, "AVI LIST", {"AVI", "avi", true}},
        {0, 4, "FLV\x01", {"FLV", "flv", true}},
        {0, 4, "\0\0\x01\xba", {"MPEG video", "mpeg", false}},
        {0, 5, "#!AMR", {"AMR", "amr", true}},
        {0, 2, "\x0b\x77", {"AC-3", "ac3", true}},
        {0, 4, "wvpk", {"WavPack", "wv", true}},
    };
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (memcmp(head + signatures[i].at, signatures[i].bytes, signatures[i].size) == 0)
            return signatures[i].format;
    if (head[0] == 0xff && (head[1] & 0xf6) == 0xf0)
        return (struct foreign){"AAC", "aac", true};
    if (is_transport_stream(head, 188) || is_transport_stream(head, 192))
        return (struct foreign){"MPEG-TS", "mpegts", true};
    return (struct foreign){0};
}

/* A stream opens with "fLaC" and the head of its STREAMINFO block, which may be the last block. */
static bool is_flac(struct media *media, off_t at)
{
    return media_holds(media, at, "fLaC") &&
           (media_number(media, at + 4, 4, true) & 0x7fffffff) == 34;
}

/* Nothing short of decoding shows that STREAMINFO's count is too low. A count of 0 stands for an
 * unknown one, and has libsndfile read on; but then it seeks badly. */
static vl_status scan_flac(struct media *media, off_t at, bool to_end, struct layout *layout)
{
    enum { COUNT_AT = 21, COUNT_BYTES = 5, COUNT_BITS = 36 };
    while (is_flac(media, at)) {
        uint64_t field = media_number(media, at + COUNT_AT, COUNT_BYTES, true);
        uint64_t stated = field & ((1ULL << COUNT_BITS) - 1);
        struct link link = {
            .begin = at, .end = at, .length = (int64_t)stated, .runs_on = to_end || stated == 0};
        if (to_end)
            link.patch = (struct patch){at + COUNT_AT, COUNT_BYTES, true, field - stated};
        do
            link.end = media_find(media, link.end + 4, "fLaC", 4);
        while (link.end < media->size && !is_flac(media, link.end));
        TRY(layout_add(layout, link));
        at = link.end;
    }
    return VL_OK;
}

/* Of MP4 files in a row, ffmpeg reads the first and says nothing. Each has one "moov" box. */
static vl_status refuse_joined_movies(struct media *media)
{
    int movies = 0;
    for (off_t at = 0; at < media->size;) {
        if (media_holds(media, at + 4, "moov") && ++movies > 1)
            return FAIL(VL_ERROR_FORMAT, "several M4A or MP4 files in a row, of which only the "
                                         "first could be read; convert each before joining them");
        uint64_t size = media_number(media, at, 4, true);
        size = size == 1 ? media_number(media, at + 8, 8, true) : size;
        at = size < 8 || size > (uint64_t)media->size ? media->size : at + (off_t)size;
    }
    return VL_OK;
}

static bool is_found(const struct layout *layout)
{
    return layout->foreign.name || layout->link_count > 0;
}

vl_status layout_find(struct media *media, bool to_end, struct layout *layout)
{
    off_t at = skip_tags(media, 0);
    *layout = (struct layout){.foreign = find_foreign(media_peek(media, at))};
    if (layout->foreign.name && strcmp(layout->foreign.demuxer, "mov") == 0)
        return refuse_joined_movies(media);
    if (!is_found(layout))
        TRY(scan_chunks(media, at, layout));
    if (!is_found(layout))
        TRY(scan_flac(media, at, to_end, layout));
    if (!is_found(layout))
        TRY(scan_ogg(media, at, layout));
    if (!is_found(layout) && !media_holds(media, at, "NIST"))
        TRY(scan_mpeg(media, at, layout));
    return is_found(layout) ? VL_OK
                            : layout_add(layout, (struct link){.begin = at, .end = media->size});
}
