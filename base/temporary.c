#include "base/temporary.h"

#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct temporary {
    struct temporary *next;
    char path[];
};

static struct temporary *listed;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

vl_status temporary_make(const char *path, temporary_maker *make, void *user)
{
    size_t size = strlen(path) + 1;
    struct temporary *temporary = malloc(sizeof *temporary + size);
    if (!temporary)
        return FAIL_MEMORY();
    memcpy(temporary->path, path, size);
    pthread_mutex_lock(&lock);
    vl_status status = make(path, user);
    if (status == VL_OK) {
        temporary->next = listed;
        listed = temporary;
    } else {
        free(temporary);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

void temporary_forget(const char *path)
{
    pthread_mutex_lock(&lock);
    struct temporary **link = &listed;
    while (*link && strcmp((*link)->path, path) != 0)
        link = &(*link)->next;
    struct temporary *found = *link;
    if (found)
        *link = found->next;
    pthread_mutex_unlock(&lock);
    free(found);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

void temporary_remove(const char *path)
{
    remove_tree(path);
    temporary_forget(path);
}

void temporaries_hold(void)
{
    pthread_mutex_lock(&lock);
}

void temporaries_resume(void)
{
    pthread_mutex_unlock(&lock);
}

void temporaries_abandon(void)
{
    pthread_mutex_lock(&lock);
    for (const struct temporary *temporary = listed; temporary; temporary = temporary->next)
        remove_tree(temporary->path);
}
