#include "base/paths.h"

#include "base/file.h"
#include "base/table.h"

#include <ctype.h>
#include <string.h>

bool holds_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return path_printf(path, "%s/%s", folder, name) == VL_OK && is_file(path);
}

const char *path_extension(const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    return dot && dot > name ? dot : name + strlen(name);
}

bool is_plain_path(const char *path)
{
    for (size_t length;; path += length + 1) {
        length = strcspn(path, "/");
        if (length <= 2 && strspn(path, ".") == length)
            return false;
        if (!path[length])
            return true;
    }
}

const char *without_ascent(const char *path)
{
    while (path[0] == '/' || strncmp(path, "./", 2) == 0 || strncmp(path, "../", 3) == 0)
        path = strchr(path, '/') + 1;
    return path;
}

bool has_extension(const char *path, const char *extensions)
{
    char lower[16] = "";
    const char *extension = path_extension(path);
    for (size_t i = 0; extension[i] && i < sizeof lower - 1; i++)
        lower[i] = (char)tolower((unsigned char)extension[i]);
    return is_one_of(lower, extensions);
}

bool has_audio_extension(const char *path)
{
    return has_extension(path, ".wav|.wave|.flac|.mp3|.mp2|.ogg|.oga|.opus|.sph|.nist|.aif|.aiff|"
                               ".aifc|.au|.caf|.w64|.rf64|.m4a|.m4b|.aac|.wma|.webm|.weba|.mka|"
                               ".amr|.awb|.3ga|.spx|.ac3|.wv|" VIDEO_EXTENSIONS);
}
