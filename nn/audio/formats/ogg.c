/* Ogg (RFC 3533). Streams may follow one another, or be interleaved as in a video. */
#include "nn/audio/formats/layout.h"

#include <string.h>

enum { FLAGS_AT = 5, SEGMENTS_AT = 26, HEAD_BYTES = 27, BEGINS_STREAM = 2, ENDS_STREAM = 4 };

struct page {
    off_t end;
    int flags;
    bool names_known_codec;
};

static struct page read_page(struct media *media, off_t at)
{
    const uint8_t *head = media_peek(media, at), *body = head + HEAD_BYTES + head[SEGMENTS_AT];
    struct page page = {
        .end = at + (body - head),
        .flags = head[FLAGS_AT],
        .names_known_codec = memcmp(body, "\x01vorbis", 7) == 0 || memcmp(body, "OpusHead", 8) == 0,
    };
    for (const uint8_t *size = head + HEAD_BYTES; size < body; size++)
        page.end += *size;
    return page;
}

/* With its version, 0. Tags and other bytes may lie between pages. */
static off_t find_page(struct media *media, off_t from)
{
    return media_find(media, from, "OggS\0", 5);
}

vl_status scan_ogg(struct media *media, off_t at, struct layout *layout)
{
    if (!media_holds(media, at, "OggS"))
        return VL_OK;
    off_t begin = at;
    bool is_open = false, after_first_page = false;
    for (struct page page; at < media->size; at = find_page(media, page.end)) {
        page = read_page(media, at);
        bool begins = page.flags & BEGINS_STREAM;
        if (page.end > media->size || (begins && is_open && !after_first_page))
            break;
        if (begins && (is_open || !page.names_known_codec)) {
            layout->foreign = (struct foreign){"Ogg with video or a rare codec", "ogg", true};
            return VL_OK;
        }
        if (!begins && !is_open)
            return FAIL(VL_ERROR_FORMAT, "damaged: the Ogg page at byte %lld is in no stream",
                        (long long)at);
        begin = begins ? at : begin;
        after_first_page = begins;
        is_open = !(page.flags & ENDS_STREAM);
        if (!is_open)
            TRY(layout_add(layout, (struct link){.begin = begin, .end = page.end}));
    }
    return is_open || at < media->size
               ? FAIL(VL_ERROR_FORMAT, "truncated: an Ogg stream in it has no end")
               : VL_OK;
}
