#include "nn/audio/formats/scratch.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define MAX_SCRATCH_BYTES 0x1p32

static pthread_once_t once = PTHREAD_ONCE_INIT;
static int descriptor = -1;
static off_t room; /* 0 if the file could not be made */
static _Atomic off_t claimed;

static void make_file(void)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/voxleak-XXXXXX", folder && *folder ? folder : "/tmp");
    descriptor = mkostemp(path, O_CLOEXEC); /* NFS has no O_TMPFILE */
    struct statvfs disk;
    struct rlimit size; /* a write past this limit would end the process */
    if (descriptor >= 0 && unlink(path) == 0 && fstatvfs(descriptor, &disk) == 0 &&
        getrlimit(RLIMIT_FSIZE, &size) == 0)
        room = (off_t)fmin(fmin(MAX_SCRATCH_BYTES, (double)size.rlim_cur),
                           (double)disk.f_bavail * (double)disk.f_frsize / 2);
}

bool scratch_has_room(void)
{
    pthread_once(&once, make_file);
    return claimed < room;
}

vl_status scratch_add(const void *bytes, size_t size, off_t *at)
{
    pthread_once(&once, make_file);
    *at = atomic_fetch_add(&claimed, (off_t)size);
    if (*at + (off_t)size > room || pwrite(descriptor, bytes, size, *at) != (ssize_t)size)
        return FAIL(VL_ERROR_SYSTEM, "no room in the temporary file");
    return VL_OK;
}

vl_status scratch_read(off_t at, void *bytes, size_t size)
{
    if (TEMP_FAILURE_RETRY(pread(descriptor, bytes, size, at)) != (ssize_t)size)
        return FAIL(VL_ERROR_SYSTEM, "cannot read its samples back from the temporary file");
    return VL_OK;
}
