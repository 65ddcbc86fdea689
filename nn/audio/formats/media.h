/* The bytes of one recording: a file, what came down a pipe, or a member of a Kaldi archive. */
#ifndef NN_AUDIO_FORMATS_MEDIA_H
#define NN_AUDIO_FORMATS_MEDIA_H

#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

enum { PEEK_BYTES = 1024, MEDIA_BUFFER_BYTES = 16 * PEEK_BYTES };

/* Offsets count from the recording's first byte, and zeros follow its last. A read that fails gives
 * zeros too, so parsers check nothing: media_close reports it, in place of what they concluded. */
struct media {
    int descriptor;   /* it can seek */
    bool is_spooled;  /* the descriptor is our copy of a pipe */
    struct stat file; /* as it was when opened */
    off_t begin, size;
    int error; /* the first errno */

    off_t buffered_at; /* -1 at first */
    uint8_t buffer[MEDIA_BUFFER_BYTES];
};

/* `descriptor` stays the caller's. Call media_close either way. */
vl_status media_open(int descriptor, off_t offset, struct media *media);
vl_status media_close(struct media *media, vl_status status);

/* Tells a recording from any other, and from itself after a change. A pipe's means nothing. */
struct identity {
    uint64_t device, inode, begin, size, changed_seconds, changed_nanoseconds;
};

struct identity media_identity(const struct media *media);

void media_read(struct media *media, off_t at, void *bytes, size_t size);

/* PEEK_BYTES bytes, which last until the next call. */
const uint8_t *media_peek(struct media *media, off_t at);

bool media_holds(struct media *media, off_t at, const char *text);
uint64_t media_number(struct media *media, off_t at, int size, bool big_endian);

/* The next place of these bytes, and the next that is not zero. Else the size. */
off_t media_find(struct media *media, off_t from, const char *bytes, size_t size);
off_t media_skip_zeros(struct media *media, off_t from);

#endif
