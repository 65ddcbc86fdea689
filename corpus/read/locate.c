#include "corpus/read/locate.h"

#include "base/file.h"
#include "base/paths.h"

#include <assert.h>
#include <string.h>

vl_status locator_start(struct locator *locator, struct pool *pool, const char *const *bases,
                        size_t count, const struct corpus_options *options)
{
    assert(count < MAX_BASES);
    *locator = (struct locator){.pool = pool};
    for (size_t i = 0; i < count; i++)
        if (!bases[i])
            return VL_ERROR_MEMORY;
        else if (!options->data_root || options->is_system)
            locator->bases[locator->base_count++] = bases[i];
    if (!options->data_root)
        return VL_OK;
    locator->root = pool_printf(pool, "%s/", options->data_root);
    locator->bases[locator->base_count++] = locator->root;
    return locator->root ? VL_OK : VL_ERROR_MEMORY;
}

/* A path from another machine is looked for under the root, by ever shorter endings. */
static const char *locate_absolute(const struct locator *locator, const char *path)
{
    if (locator->root && (locator->root_first || !is_file(path)))
        for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
            if (holds_file(locator->root, slash + 1))
                return pool_printf(locator->pool, "%s%s", locator->root, slash + 1);
    return pool_strdup(locator->pool, path);
}

const char *locate(const struct locator *locator, const char *path)
{
    if (path[0] == '/' || (path[0] && strncmp(path + 1, ":/", 2) == 0))
        return locate_absolute(locator, path);
    const char *base = locator->bases[0];
    for (size_t i = 0; locator->base_count > 1 && i < locator->base_count; i++) {
        if (holds_file(*locator->bases[i] ? locator->bases[i] : ".", path)) {
            base = locator->bases[i];
            break;
        }
    }
    bool is_stdin = !*base && strcmp(path, "-") == 0;
    return pool_printf(locator->pool, "%s%s", is_stdin ? "./" : base, path);
}
