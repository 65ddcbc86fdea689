/* The scans that find the audio in a file, and the decoding that they steer. */
#include "tests/fuzz/fuzz.h"

#include "nn/audio/decode.h"
#include "nn/audio/formats/layout.h"

#include <fcntl.h>
#include <unistd.h>

/* Returns whether the file is one for ffmpeg, which is not run. */
static bool check_layout(int descriptor, off_t offset)
{
    static struct media media;
    struct layout layout = {0};
    if (media_open(descriptor, offset, &media) == VL_OK)
        layout_find(&media, true, &layout);
    for (size_t i = 1; i < layout.link_count; i++)
        if (layout.links[i].begin < layout.links[i - 1].end || layout.links[i].end > media.size)
            abort();
    bool is_foreign = layout.foreign.name;
    layout_free(&layout);
    media_close(&media, VL_OK);
    return is_foreign;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct segment segments[] = {
        {.channel = 1}, {.start = 0.4, .end = 0.5}, {.start = 0.01}, {.offset = 2}};
    int descriptor = open(fuzz_file("audio", data, size), O_RDONLY | O_CLOEXEC);
    for (size_t i = 0; i < COUNT_OF(segments); i++) {
        struct audio audio;
        if (!check_layout(descriptor, segments[i].offset) &&
            audio_read_descriptor(descriptor, "audio", segments[i], &audio) == VL_OK)
            audio_free(&audio);
    }
    close(descriptor);
    return 0;
}
