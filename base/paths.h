/* What a path's text says. */
#ifndef BASE_PATHS_H
#define BASE_PATHS_H

#include <stdbool.h>

#define VIDEO_EXTENSIONS                                                                           \
    ".mp4|.m4v|.mov|.3gp|.mkv|.avi|.wmv|.asf|.flv|.ogv|.mpg|.mpeg|.ts|.mts|.m2ts"

bool holds_file(const char *folder, const char *name);

/* The ending of a path's last part, dot included; "" at the path's end if it has none. */
const char *path_extension(const char *path);

/* Whether that is one of `extensions`, such as ".csv|.tsv", in either letter case. */
bool has_extension(const char *path, const char *extensions);
bool has_audio_extension(const char *path);

/* Whether it stays inside its folder: no "/" at either end, and no part is "", "." or "..". */
bool is_plain_path(const char *path);

/* Past any "/", "./" and "../" in front. */
const char *without_ascent(const char *path);

#endif
