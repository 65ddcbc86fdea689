#include "nn/audio/formats/media.h"

#include "nn/audio/decode.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static vl_status too_large(void)
{
    return FAIL(VL_ERROR_LIMIT, "larger than the limit of %lld GiB", MAX_AUDIO_BYTES >> 30);
}

static vl_status write_all(int descriptor, const uint8_t *bytes, size_t size)
{
    for (ssize_t done; size > 0; bytes += done, size -= (size_t)done)
        if ((done = write(descriptor, bytes, size)) < 0)
            return FAIL_ERRNO("cannot keep it in memory");
    return VL_OK;
}

/* Decoders seek, so what comes down a pipe is first copied to a file in memory. */
static vl_status spool(int from, struct media *media)
{
    if ((media->descriptor = memfd_create("audio", MFD_CLOEXEC)) < 0)
        return FAIL_ERRNO("cannot keep it in memory");
    media->is_spooled = true;
    for (;;) {
        ssize_t size = TEMP_FAILURE_RETRY(read(from, media->buffer, sizeof media->buffer));
        if (size < 0)
            return FAIL_ERRNO("cannot read");
        if (size == 0)
            return media->size > 0 ? VL_OK : FAIL(VL_ERROR_FORMAT, "no data came");
        if ((media->size += size) > MAX_AUDIO_BYTES)
            return too_large();
        TRY(write_all(media->descriptor, media->buffer, (size_t)size));
    }
}

/* Kaldi writes a WAV as it is. For other formats kaldiio, and so ESPnet, writes "AUDIO", the size
 * of the size in one byte, the size, and then the file. */
static vl_status narrow_to_member(struct media *media, off_t offset)
{
    bool is_inside = offset < media->size;
    int width = is_inside ? (int)media_number(media, offset + 5, 1, false) : 0;
    uint64_t size;
    if (is_inside && media_holds(media, offset, "RIFF")) {
        size = 8 + media_number(media, offset + 4, 4, false);
    } else if (is_inside && media_holds(media, offset, "AUDIO") && width <= 8) {
        size = media_number(media, offset + 6, width, false);
        offset += 6 + width;
    } else {
        return FAIL(VL_ERROR_FORMAT, "no audio begins at byte %lld", (long long)offset);
    }
    if (offset > media->size || size > (uint64_t)(media->size - offset))
        return FAIL(VL_ERROR_FORMAT, "truncated: the audio at byte %lld runs past its end",
                    (long long)offset);
    media->begin = offset;
    media->size = (off_t)size;
    media->buffered_at = -1;
    return VL_OK;
}

vl_status media_open(int descriptor, off_t offset, struct media *media)
{
    *media = (struct media){.descriptor = descriptor, .buffered_at = -1};
    if (fstat(descriptor, &media->file) != 0)
        return FAIL_ERRNO("cannot read");
    if (S_ISREG(media->file.st_mode))
        media->size = media->file.st_size;
    else
        TRY(spool(descriptor, media));
    if (offset > 0)
        TRY(narrow_to_member(media, offset));
    if (media->size == 0)
        return FAIL(VL_ERROR_FORMAT, "the file is empty");
    return media->size > MAX_AUDIO_BYTES ? too_large() : VL_OK;
}

vl_status media_close(struct media *media, vl_status status)
{
    if (media->is_spooled)
        close(media->descriptor);
    if (media->error == 0)
        return status;
    errno = media->error;
    return FAIL_ERRNO("cannot read");
}

struct identity media_identity(const struct media *media)
{
    const struct stat *file = &media->file;
    return (struct identity){file->st_dev, file->st_ino,         media->begin,
                             media->size,  file->st_ctim.tv_sec, file->st_ctim.tv_nsec};
}

void media_read(struct media *media, off_t at, void *bytes, size_t size)
{
    uint8_t *next = bytes, *end = next + size;
    while (next < end && at < media->size && media->error == 0) {
        off_t wanted = end - next < media->size - at ? end - next : media->size - at;
        ssize_t done =
            TEMP_FAILURE_RETRY(pread(media->descriptor, next, (size_t)wanted, media->begin + at));
        if (done <= 0) {
            media->error = done < 0 ? errno : ESTALE; /* it has shrunk since it was opened */
            break;
        }
        next += done;
        at += done;
    }
    memset(next, 0, (size_t)(end - next));
}

const uint8_t *media_peek(struct media *media, off_t at)
{
    if (media->buffered_at < 0 || at < media->buffered_at ||
        at - media->buffered_at > MEDIA_BUFFER_BYTES - PEEK_BYTES) {
        media_read(media, at, media->buffer, sizeof media->buffer);
        media->buffered_at = at;
    }
    return media->buffer + (at - media->buffered_at);
}

bool media_holds(struct media *media, off_t at, const char *text)
{
    return memcmp(media_peek(media, at), text, strlen(text)) == 0;
}

uint64_t media_number(struct media *media, off_t at, int size, bool big_endian)
{
    const uint8_t *bytes = media_peek(media, at);
    uint64_t number = 0;
    for (int i = 0; i < size; i++)
        number = number << 8 | bytes[big_endian ? i : size - 1 - i];
    return number;
}

off_t media_find(struct media *media, off_t from, const char *bytes, size_t size)
{
    for (; from < media->size; from += PEEK_BYTES + 1 - (off_t)size) {
        const uint8_t *start = media_peek(media, from);
        const uint8_t *found = memmem(start, PEEK_BYTES, bytes, size);
        if (found)
            return from + (found - start);
    }
    return media->size;
}

off_t media_skip_zeros(struct media *media, off_t from)
{
    for (; from < media->size; from += PEEK_BYTES) {
        const uint8_t *bytes = media_peek(media, from);
        for (int i = 0; i < PEEK_BYTES; i++)
            if (bytes[i] != 0)
                return from + i;
    }
    return media->size;
}
