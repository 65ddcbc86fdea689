#include "weights/verified.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* In seconds, at most: a step of the clock that dates files, where it has fractions and where not.
 */
static const double FINE_TICK = 0.02, COARSE_TICK = 2;

/* A second write within one tick leaves the times as they are. Waits out a fine tick. */
static bool settle(struct timespec changed)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double age =
        difftime(now.tv_sec, changed.tv_sec) + 1e-9 * (double)(now.tv_nsec - changed.tv_nsec);
    if (age > (changed.tv_nsec ? FINE_TICK : COARSE_TICK))
        return true;
    return changed.tv_nsec && age >= 0 &&
           nanosleep(&(struct timespec){0, (long)(1e9 * (FINE_TICK - age))}, NULL) == 0;
}

/* The device is left out: its number differs between the machines that share a folder. */
static struct file_state state_of(const char *path)
{
    struct file_state state = {""};
    struct stat info;
    if (stat(path, &info) == 0 && settle(info.st_ctim))
        snprintf(state.name, sizeof state.name, "%ju-%jd-%jd.%09ld-%jd.%09ld",
                 (uintmax_t)info.st_ino, (intmax_t)info.st_size, (intmax_t)info.st_mtime,
                 info.st_mtim.tv_nsec, (intmax_t)info.st_ctime, info.st_ctim.tv_nsec);
    return state;
}

vl_status map_with_state(const char *path, struct mapping *file, struct file_state *state)
{
    *state = state_of(path);
    TRY(mapping_open(path, file));
    if (strcmp(state->name, state_of(path).name) != 0) /* replaced meanwhile */
        *state->name = '\0';
    return VL_OK;
}

/* ---- The folders of records: each function gives a descriptor, or -1 ---- */

static int open_home(bool make)
{
    char models[PATH_MAX], path[PATH_MAX];
    if (models_folder(models) != VL_OK || path_printf(path, "%s/.verified", models) != VL_OK)
        return -1;
    if (make)
        make_folders(path, ACCESS_USUAL);
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* Anyone can make a folder of this name, so it counts only if it is the user's alone. */
static int open_temporary(bool make)
{
    const char *parent = getenv("TMPDIR");
    char path[PATH_MAX];
    if (path_printf(path, "%s/voxleak-verified-%u", parent && *parent ? parent : P_tmpdir,
                    geteuid()) != VL_OK)
        return -1;
    if (make)
        mkdir(path, 0700);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat info;
    if (folder < 0 || (fstat(folder, &info) == 0 && info.st_uid == geteuid() &&
                       !(info.st_mode & (S_IWGRP | S_IWOTH))))
        return folder;
    close(folder);
    return -1;
}

static bool has_record(int folder, const char *name, bool make)
{
    if (folder < 0)
        return false;
    int record = openat(folder, name, O_RDONLY | O_CLOEXEC | (make ? O_CREAT : 0), 0644);
    close(folder);
    return record >= 0 && close(record) == 0;
}

static bool find_record(const struct file_state *state, bool make)
{
    return *state->name && (has_record(open_home(make), state->name, make) ||
                            has_record(open_temporary(make), state->name, make));
}

bool was_verified(const struct file_state *state)
{
    return find_record(state, false);
}

void record_verified(const struct file_state *state)
{
    find_record(state, true);
}
