#include "base/labels.h"

#include <stdlib.h>
#include <string.h>

static int by_text(const void *a, const void *b, void *texts)
{
    uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    int order = strcmp(((const char **)texts)[i], ((const char **)texts)[j]);
    return order ? order : (i > j) - (i < j);
}

vl_status labels_from(struct pool *pool, const char *const *texts, size_t items,
                      struct labels *labels)
{
    *labels = (struct labels){.items = items,
                              .of = POOL_NEW(pool, uint32_t, items),
                              .names = POOL_NEW(pool, const char *, items),
                              .members = POOL_NEW(pool, uint32_t, items),
                              .starts = POOL_NEW(pool, size_t, items + 1)};
    if (!labels->of || !labels->names || !labels->members || !labels->starts)
        return FAIL_MEMORY();

    size_t known = 0;
    for (uint32_t i = 0; i < items; i++) {
        labels->of[i] = NO_GROUP;
        if (texts[i] && *texts[i])
            labels->members[known++] = i;
    }
    qsort_r(labels->members, known, sizeof *labels->members, by_text, (void *)texts);
    for (size_t i = 0; i < known; i++) {
        const char *text = texts[labels->members[i]];
        if (i == 0 || strcmp(text, labels->names[labels->count - 1]) != 0)
            labels->names[labels->count++] = text;
        labels->of[labels->members[i]] = labels->count - 1;
        labels->starts[labels->count] = i + 1;
    }
    return VL_OK;
}

static int to_name(const void *name, const void *item)
{
    return strcmp(name, *(const char *const *)item);
}

uint32_t labels_find(const struct labels *labels, const char *name)
{
    const char **found = bsearch(name, labels->names, labels->count, sizeof *found, to_name);
    return found ? found - labels->names : NO_GROUP;
}
