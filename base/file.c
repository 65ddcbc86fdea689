#include "base/file.h"

#include "base/guard.h"
#include "base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static vl_status system_failure(const char *path, const char *action)
{
    return FAIL_ERRNO("%s: cannot %s", path, action);
}

static vl_status map_descriptor(const char *path, int descriptor, struct mapping *mapping)
{
    struct stat info;
    if (fstat(descriptor, &info) != 0)
        return system_failure(path, "read");
    if (!S_ISREG(info.st_mode))
        return FAIL(VL_ERROR_FILE, "%s: not a regular file", path);
    TRY(guard_descriptor(descriptor));
    const void *bytes = "";
    if (info.st_size > 0)
        bytes = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return system_failure(path, "map");
    *mapping = (struct mapping){bytes, (size_t)info.st_size};
    return VL_OK;
}

vl_status mapping_open(const char *path, struct mapping *mapping)
{
    *mapping = (struct mapping){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return system_failure(path, "open");
    vl_status status = map_descriptor(path, descriptor, mapping);
    close(descriptor);
    return status;
}

void mapping_close(struct mapping *mapping)
{
    if (mapping->size > 0)
        munmap((void *)mapping->bytes, mapping->size);
    *mapping = (struct mapping){0};
}

vl_status output_check(const char *path)
{
    /* "new/../input" leads somewhere only once `new` is made, as writing would. */
    for (const char *up = path; (up = strstr(up, "/../")); up++) {
        char folder[PATH_MAX];
        TRY(path_printf(folder, "%.*s", (int)(up - path), path));
        TRY(make_folders(folder, ACCESS_USUAL));
    }
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return FAIL(VL_ERROR_FILE, "%s: exists and is not a regular file; choose another name",
                    path);
    return guard_check(path);
}

struct creation {
    const char *folder, *name; /* of the finished file */
    enum access access;
    int descriptor;
};

static vl_status create(const char *temporary, void *user)
{
    struct creation *creation = user;
    if (!is_folder(creation->folder))
        TRY(make_folders(creation->folder, creation->access));
    creation->descriptor = open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                                creation->access == ACCESS_OWNER_ONLY ? 0600 : 0666);
    return creation->descriptor < 0 ? system_failure(creation->name, "write") : VL_OK;
}

vl_status output_open(struct output *output, const char *path, enum access access)
{
    output->stream = NULL;
    TRY(path_printf(output->path, "%s", path));
    char folder[PATH_MAX];
    TRY(path_printf(folder, "%.*s", (int)(basename(path) - path), path));
    TRY(output_check(path));

    /* A process id would not do: several machines may write to one folder. */
    uint64_t tag;
    if (getentropy(&tag, sizeof tag) != 0)
        return system_failure(path, "name a temporary file");
    TRY(path_printf(output->temporary, "%s.%016" PRIx64 ".partial", folder, tag));
    struct creation creation = {folder, path, access, -1};
    TRY(temporary_make(output->temporary, create, &creation));
    output->stream = fdopen(creation.descriptor, "w+b");
    if (!output->stream) {
        close(creation.descriptor);
        temporary_remove(output->temporary);
        return FAIL_MEMORY();
    }
    return VL_OK;
}

vl_status output_close_unsynced(struct output *output, vl_status status)
{
    bool failed = ferror(output->stream);
    failed |= fclose(output->stream) != 0;
    output->stream = NULL;
    if (status == VL_OK && (failed || rename(output->temporary, output->path) != 0))
        status = system_failure(output->path, "write");
    if (status != VL_OK)
        unlink(output->temporary);
    temporary_forget(output->temporary);
    return status;
}

vl_status output_close(struct output *output, vl_status status)
{
    if (status == VL_OK && (fflush(output->stream) != 0 || fsync(fileno(output->stream)) != 0))
        status = system_failure(output->path, "write");
    return output_close_unsynced(output, status);
}

vl_status make_folders(const char *path, enum access access)
{
    char folder[PATH_MAX];
    TRY(path_printf(folder, "%s/", path));
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(folder, access == ACCESS_OWNER_ONLY ? 0700 : 0777) != 0 && !is_folder(folder))
            return system_failure(folder, "make the folder");
        *slash = '/';
    }
    return VL_OK;
}

bool is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool is_file(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

vl_status path_printf(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length < 0 || length >= PATH_MAX)
        return FAIL(VL_ERROR_LIMIT, "%.60s...: the path is longer than %d bytes", path, PATH_MAX);
    return VL_OK;
}

static const char *setting(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

static vl_status home_folder(char path[PATH_MAX], const char *name, const char *xdg_variable,
                             const char *xdg_default)
{
    if (setting("VOXLEAK_HOME"))
        return path_printf(path, "%s/%s", setting("VOXLEAK_HOME"), name);
    if (setting(xdg_variable))
        return path_printf(path, "%s/voxleak/%s", setting(xdg_variable), name);
    if (setting("HOME"))
        return path_printf(path, "%s/%s/voxleak/%s", setting("HOME"), xdg_default, name);
    return FAIL(VL_ERROR_FILE, "no home folder for the %s: set VOXLEAK_HOME", name);
}

vl_status models_folder(char path[PATH_MAX])
{
    return home_folder(path, "models", "XDG_DATA_HOME", ".local/share");
}

vl_status cache_folder(char path[PATH_MAX])
{
    return home_folder(path, "cache", "XDG_CACHE_HOME", ".cache");
}
