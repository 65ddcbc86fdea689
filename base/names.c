#include "base/names.h"

#include "base/random.h"

#include <string.h>

static uint64_t load_half(const char *bytes)
{
    uint32_t half;
    memcpy(&half, bytes, sizeof half);
    return half;
}

uint64_t hash_text(uint64_t seed, const char *text)
{
    size_t length = strlen(text);
    uint64_t hash = random_bits(seed, length), word = 0;
    for (; length > sizeof word; length -= sizeof word, text += sizeof word)
        hash = random_bits(hash ^ (load_half(text) << 32 | load_half(text + 4)), 0);
    if (length >= 4) /* the halves may overlap */
        word = load_half(text) << 32 | load_half(text + length - 4);
    for (size_t i = 0; length < 4 && i < length; i++)
        word = word << 8 | (unsigned char)text[i];
    return random_bits(hash ^ word, 0);
}

/* The slot that holds the name, or the empty one where it belongs. */
static uint32_t *slot_of(const struct names *names, const char *name)
{
    size_t mask = names->slot_count - 1, i = hash_text(0, name) & mask;
    while (names->slots[i] && strcmp(names->items[names->slots[i] - 1], name) != 0)
        i = (i + 1) & mask;
    return &names->slots[i];
}

static vl_status add_slots(struct names *names)
{
    size_t count = names->slot_count ? 2 * names->slot_count : 64;
    uint32_t *slots = POOL_NEW(&names->pool, uint32_t, count);
    if (!slots)
        return VL_ERROR_MEMORY;
    names->slots = slots;
    names->slot_count = count;
    for (uint32_t i = 0; i < names->count; i++)
        *slot_of(names, names->items[i]) = i + 1;
    return VL_OK;
}

bool names_hold(const struct names *names, const char *name)
{
    return names->count > 0 && *slot_of(names, name) != 0;
}

vl_status names_add(struct names *names, const char *name, uint32_t *number)
{
    if (2 * names->count >= names->slot_count)
        TRY(add_slots(names));
    uint32_t *slot = slot_of(names, name);
    if (*slot == 0) {
        const char **items = pool_grow(&names->pool, names->items, names->count, sizeof *items);
        if (!items)
            return VL_ERROR_MEMORY;
        names->items = items;
        items[names->count] = pool_strdup(&names->pool, name);
        if (!items[names->count])
            return VL_ERROR_MEMORY;
        *slot = (uint32_t)++names->count;
    }
    *number = *slot - 1;
    return VL_OK;
}

void keep_first(const char **first, const char *text)
{
    if (!*first || strcmp(text, *first) < 0)
        *first = text;
}
