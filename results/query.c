#include "results/query.h"

#include <stdarg.h>
#include <stdio.h>

const struct figure no_figure = {
    .system = "", .model = "", .group = &everyone, .value = NAN, .low = NAN, .high = NAN, .p = NAN};

void *store_alloc(struct store *store, size_t count, size_t size)
{
    void *room = pool_alloc(&store->pool, count, size);
    store->failed |= !room;
    return room;
}

const char *say(struct store *store, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = STORE_NEW(store, char, size);
    if (text)
        vsnprintf(text, size, format, again);
    va_end(again);
    va_end(arguments);
    return text ? text : "";
}

void figures_append(struct store *store, struct figures *figures, const struct figure *row)
{
    const struct figure **items = figures->items;
    if (!items)
        items = pool_grow(&store->pool, NULL, 0, sizeof(void *));
    if (items)
        items = pool_grow(&store->pool, items, figures->count + 1, sizeof(void *));
    store->failed |= !items;
    if (items) {
        items[figures->count++] = row;
        figures->items = items;
        figures->store = store;
    }
}

bool figure_matches(const struct figure *row, const struct figure *like)
{
    return (!like->metric || row->metric == like->metric) &&
           (!like->task || row->task == like->task) &&
           (!like->scenario || row->scenario == like->scenario) &&
           (!like->attacker || row->attacker == like->attacker) &&
           (!like->system || same(row->system, like->system)) &&
           (!like->model || same(row->model, like->model)) &&
           (!like->group || same(row->group->name, like->group->name)) &&
           (!like->versus || same(row->versus, like->versus)) &&
           (!like->item || same(row->item, like->item)) &&
           (!like->label || same(row->label, like->label)) && (!like->at || row->at == like->at);
}

struct figures figures_like(struct figures from, const struct figure *pattern)
{
    struct figures found = {0};
    FOR_EACH(row, from)
        if (figure_matches(row, pattern))
            figures_append(from.store, &found, row);
    return found;
}

const struct figure *figure_like(struct figures from, const struct figure *pattern)
{
    FOR_EACH(row, from)
        if (figure_matches(row, pattern))
            return row;
    return &no_figure;
}

bool has_values(struct figures from)
{
    FOR_EACH(row, from)
        if (!isnan(row->value))
            return true;
    return false;
}

struct figure figure_key(const struct figure *row, unsigned fields)
{
    return (struct figure){.system = fields & BY_SYSTEM ? row->system : NULL,
                           .versus = fields & BY_VERSUS ? row->versus : NULL,
                           .model = fields & BY_MODEL ? row->model : NULL,
                           .scenario = fields & BY_ATTACKER ? row->scenario : NO_SCENARIO,
                           .attacker = fields & BY_ATTACKER ? row->attacker : NO_ATTACKER,
                           .group = fields & BY_GROUP ? row->group : NULL,
                           .item = fields & BY_ITEM ? row->item : NULL,
                           .label = fields & BY_LABEL ? row->label : NULL};
}

struct figures figures_distinct(struct figures from, unsigned fields)
{
    struct figures found = {0};
    FOR_EACH(row, from) {
        struct figure key = figure_key(row, fields);
        bool as_last =
            found.count > 0 && figure_matches(found.items[found.count - 1], &key); /* usual */
        if (!as_last && figure_like(found, &key) == &no_figure)
            figures_append(from.store, &found, row);
    }
    return found;
}

const char *status_text(struct store *store, const struct figure *figure)
{
    const char *name = statuses[figure->status].name;
    return figure->reason ? say(store, "%s%s", name, figure->reason) : name;
}
