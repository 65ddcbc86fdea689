/* Where the audio in a file really is. libsndfile reads one stream and believes its header. Real
 * files hold several streams in a row, tags and padding, and sizes that were never brought up to
 * date. So a file is first divided into links, each of which libsndfile reads whole. */
#ifndef NN_AUDIO_FORMATS_LAYOUT_H
#define NN_AUDIO_FORMATS_LAYOUT_H

#include "nn/audio/formats/media.h"

enum { MAX_LINKS = 10000, MAX_FRAME_BYTES = 1441 /* of MP3 */ };

/* A number that is read in place of the one in the file. */
struct patch {
    off_t at;
    int size; /* in bytes; 0 for no patch */
    bool big_endian;
    uint64_t value;
};

struct link {
    off_t begin, end;
    struct patch patch;
    int64_t length; /* samples in each channel; unless a scan knows it, links_measure sets it */
    bool runs_on;   /* more may follow those */

    struct {
        int frame_samples;  /* 0 unless it is MPEG audio */
        bool has_reservoir; /* a frame's data may begin in earlier ones */
        int delay;          /* samples that are decoded before the first real one */
        size_t first_mark;
    } mpeg;
};

/* Bytes that are read before a link's own. */
struct lead {
    int size;
    uint8_t bytes[MAX_FRAME_BYTES];
};

/* A format that is left to ffmpeg. */
struct foreign {
    const char *name, *demuxer;
    bool seeks; /* ffmpeg finds a time in it rightly; else it must decode all that comes before */
};

struct layout {
    struct foreign foreign; /* if it has a name, the rest means nothing */
    struct link *links;
    size_t link_count;
    uint32_t *marks; /* where every few MPEG frames begin */
    size_t mark_count;
    bool past_header;   /* a header understates its audio */
    int rate, channels; /* from links_measure */
};

/* `to_end` says that it will be read to its end. Call layout_free either way. */
vl_status layout_find(struct media *media, bool to_end, struct layout *layout);
void layout_free(struct layout *layout);

/* ---- For the scans of each format ---- */

vl_status layout_add(struct layout *layout, struct link link);

/* Past any ID3v2 tags, and the padding after them. */
off_t skip_tags(struct media *media, off_t at);

/* Each adds the links from `at` on, or none if the bytes there are not in its format. */
vl_status scan_chunks(struct media *media, off_t at, struct layout *layout);
vl_status scan_ogg(struct media *media, off_t at, struct layout *layout);
vl_status scan_mpeg(struct media *media, off_t at, struct layout *layout);

/* Moves an MPEG link's beginning to shortly before sample `first`. Decoding the lead and then the
 * link gives the bits that decoding it all would. Returns how many samples then come before that
 * one. */
int64_t mpeg_approach(struct media *media, const struct layout *layout, int64_t first,
                      struct link *link, struct lead *lead);

#endif
