#include "results/group.h"

#include <string.h>

const struct group everyone = {.name = "all"};

vl_status group_new(struct pool *pool, const char *const *attributes, const char *const *values,
                    size_t count, const struct group **group)
{
    struct group *made = POOL_NEW(pool, struct group, 1);
    const char **copies = POOL_NEW(pool, const char *, 2 * count), *name = "";
    for (size_t a = 0; copies && name && a < count; a++) {
        copies[a] = attributes[a];
        copies[count + a] = values ? values[a] : "*";
        name = pool_printf(pool, "%s%s%s=%s", name, a ? ";" : "", copies[a], copies[count + a]);
    }
    if (!made || !copies || !name)
        return FAIL_MEMORY();
    *made = (struct group){name, copies, values ? copies + count : NULL, count};
    *group = made;
    return VL_OK;
}

vl_status group_parse(struct pool *pool, const char *name, const struct group **group)
{
    size_t count = 0, stars = 0, room = strlen(name);
    const char **attributes = POOL_NEW(pool, const char *, 2 * room), **values = attributes + room;
    char *key = pool_strdup(pool, name);
    if (!attributes || !key)
        return FAIL_MEMORY();
    for (char *value; key && (value = strchr(key, '=')); count++) {
        *value++ = '\0';
        attributes[count] = key;
        values[count] = value;
        /* A value may hold a semicolon too, so it ends at the last one before the next key. */
        const char *next = strchr(value, '=');
        if ((key = next ? memrchr(value, ';', (size_t)(next - value)) : NULL))
            *key++ = '\0';
        stars += strcmp(value, "*") == 0;
    }
    *group = &everyone;
    return count ? group_new(pool, attributes, stars < count ? values : NULL, count, group) : VL_OK;
}

bool is_part_of(const struct group *group, const struct group *whole)
{
    bool same = group->count == whole->count;
    for (size_t a = 0; same && a < whole->count; a++)
        same = strcmp(group->attributes[a], whole->attributes[a]) == 0;
    return same;
}

/* A speaker's values are `stride` after the last one's. */
static vl_status divide(struct pool *pool, const char *const *attributes, size_t count,
                        const char *const *values, size_t stride, size_t speakers,
                        struct division *division)
{
    const struct group **own = POOL_NEW(pool, const struct group *, speakers);
    const char **names = POOL_NEW(pool, const char *, speakers);
    division->groups = POOL_NEW(pool, const struct group *, speakers);
    if (!own || !names || !division->groups)
        return FAIL_MEMORY();
    for (size_t s = 0; s < speakers; s++, values += stride) {
        size_t known = 0;
        while (known < count && values[known] && *values[known])
            known++;
        if (known == count)
            TRY(group_new(pool, attributes, values, count, &own[s]));
        names[s] = own[s] ? own[s]->name : NULL;
    }
    TRY(labels_from(pool, names, speakers, &division->labels));
    for (size_t g = 0; g < division->labels.count; g++)
        division->groups[g] = own[*members_of(&division->labels, g)];
    division->grouping = grouping_of(&division->labels);
    return group_new(pool, attributes, NULL, count, &division->whole);
}

vl_status divide_speakers(struct pool *pool, const char *const *attributes, size_t count,
                          const char *const *values, size_t speakers, struct division **divisions,
                          size_t *division_count)
{
    *division_count = count + (count > 1);
    if (!(*divisions = POOL_NEW(pool, struct division, *division_count)))
        return FAIL_MEMORY();
    for (size_t a = 0; a < count; a++)
        TRY(divide(pool, attributes + a, 1, values + a, count, speakers, *divisions + a));
    return count > 1 ? divide(pool, attributes, count, values, count, speakers, *divisions + count)
                     : VL_OK;
}
