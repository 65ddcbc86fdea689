#include "nn/audio/formats/memo.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* An hour of MP3 takes about 70 KB here. A small file is scanned as quickly as it is looked up. */
enum { SLOT_COUNT = 1021, MIN_KEPT_BYTES = 1 << 18 };

static struct slot {
    struct identity identity;
    struct layout layout;
} slots[SLOT_COUNT];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* NULL for media that are not to be kept. */
static struct slot *slot_of(const struct media *media, struct identity *identity)
{
    if (media->is_spooled || media->error || media->size < MIN_KEPT_BYTES)
        return NULL;
    *identity = media_identity(media);
    return &slots[(identity->inode + identity->begin) % SLOT_COUNT];
}

static void *copy_of(const void *items, size_t size)
{
    void *copy = malloc(size + 1);
    return copy && size > 0 ? memcpy(copy, items, size) : copy;
}

static bool copy_layout(const struct layout *from, struct layout *to)
{
    *to = *from;
    to->links = copy_of(from->links, from->link_count * sizeof *from->links);
    to->marks = copy_of(from->marks, from->mark_count * sizeof *from->marks);
    if (to->links && to->marks)
        return true;
    layout_free(to);
    return false;
}

bool memo_recall(const struct media *media, struct layout *layout)
{
    struct identity identity;
    const struct slot *slot = slot_of(media, &identity);
    pthread_mutex_lock(&lock);
    bool found = slot && memcmp(&slot->identity, &identity, sizeof identity) == 0 &&
                 copy_layout(&slot->layout, layout);
    pthread_mutex_unlock(&lock);
    return found;
}

void memo_keep(const struct media *media, const struct layout *layout)
{
    struct slot fresh, *slot = slot_of(media, &fresh.identity);
    if (!slot || !copy_layout(layout, &fresh.layout))
        return;
    pthread_mutex_lock(&lock);
    layout_free(&slot->layout);
    *slot = fresh;
    pthread_mutex_unlock(&lock);
}
