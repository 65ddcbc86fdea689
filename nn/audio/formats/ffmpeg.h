/* The ffmpeg program, for the formats that libsndfile lacks. It is run without a shell, is given
 * the open file and no name, and is held to one demuxer and to local reading. */
#ifndef NN_AUDIO_FORMATS_FFMPEG_H
#define NN_AUDIO_FORMATS_FFMPEG_H

#include "nn/audio/formats/layout.h"

struct ffmpeg {
    struct foreign format;
    pid_t process; /* 0 if none was started */
    int sound;     /* a pipe of float samples in the AU format, at the file's rate and channels */
    int errors;    /* a file in memory */
};

/* Asks for `seconds` from the second `from`, and returns once there is something to read. Call
 * ffmpeg_finish either way. */
vl_status ffmpeg_start(const struct media *media, struct foreign format, long from, long seconds,
                       struct ffmpeg *ffmpeg);

/* `status` is that of reading the sound. If it is VL_OK or a fault of format, any complaint of
 * ffmpeg's takes its place. */
vl_status ffmpeg_finish(struct ffmpeg *ffmpeg, vl_status status);

#endif
