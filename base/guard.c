#include "base/guard.h"

#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct identity {
    uint64_t device, inode;
};

static _Thread_local int depth;
static _Thread_local void *inputs; /* a tsearch tree of identities */

void guard_begin(void)
{
    depth++;
}

void guard_end(void)
{
    if (--depth > 0)
        return;
    tdestroy(inputs, free);
    inputs = NULL;
}

static int compare_identities(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct identity));
}

static struct identity *find(const struct stat *file)
{
    const struct identity key = {file->st_dev, file->st_ino};
    struct identity **node = (struct identity **)tfind(&key, &inputs, compare_identities);
    return node ? *node : NULL;
}

static vl_status note(const struct stat *file)
{
    if (find(file))
        return VL_OK;
    struct identity *identity = malloc(sizeof *identity);
    if (identity) {
        *identity = (struct identity){file->st_dev, file->st_ino};
        if (tsearch(identity, &inputs, compare_identities))
            return VL_OK;
    }
    free(identity);
    return FAIL_MEMORY();
}

vl_status guard_path(const char *path)
{
    struct stat file;
    return depth > 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode) ? note(&file) : VL_OK;
}

vl_status guard_descriptor(int descriptor)
{
    struct stat file;
    return depth > 0 && fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) ? note(&file)
                                                                               : VL_OK;
}

static struct identity *find_path(const char *path)
{
    struct stat file;
    return inputs && stat(path, &file) == 0 ? find(&file) : NULL;
}

void guard_release(const char *path)
{
    struct identity *identity = find_path(path);
    if (identity)
        tdelete(identity, &inputs, compare_identities);
    free(identity);
}

bool is_guarded(const char *path)
{
    return find_path(path) != NULL;
}

vl_status guard_check(const char *path)
{
    return is_guarded(path)
               ? FAIL(VL_ERROR_ARGUMENT, "%s is an input, and would be overwritten", path)
               : VL_OK;
}
