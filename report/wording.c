#include "report/wording.h"

const char *group_name(struct store *store, const struct group *group, bool in_full)
{
    if (!is_one_group(group))
        return group->count ? "pooled" : group->name;
    const char *name = "";
    for (size_t a = 0; a < group->count; a++)
        name = say(store, "%s%s%s%s%s", name, a ? ", " : "", in_full ? group->attributes[a] : "",
                   in_full ? ": " : "", group->values[a]);
    return name;
}

const char *percent(struct store *store, double rate)
{
    return isnan(rate) ? "" : say(store, "%.1f", 100 * rate);
}

bool is_listed(const char *list, const char *item)
{
    size_t length = strlen(item);
    for (const char *at = list; *item && (at = strstr(at, item)); at++)
        if ((at == list || (at - list > 1 && at[-2] == ',')) && (!at[length] || at[length] == ','))
            return true;
    return false;
}

const char *listed(struct store *store, const char *list, const char *item)
{
    return is_listed(list, item) ? list : say(store, "%s%s%s", list, *list ? ", " : "", item);
}

bool is_task_verdict(const struct figure *verdict)
{
    return !is_one_group(verdict->group);
}

const char *attribute_in(const struct figure *verdict)
{
    return verdict->group->count ? verdict->group->attributes[0] : tasks[verdict->task].attribute;
}

const struct figure *lowest_group(struct figures gaps, struct figures eers, double below_p)
{
    const struct figure *lowest = &no_figure;
    FOR_EACH(gap, gaps) {
        if (!(gap->p < below_p && gap->value <= 0))
            continue;
        const struct figure *eer = FIRST(eers, SAME_ATTACK(gap), .group = gap->group);
        if (lowest == &no_figure || eer->value < lowest->value)
            lowest = eer;
    }
    return lowest;
}

const char *systems_sharing_cause(struct figures rows, const struct figure *row)
{
    const char *list = "";
    FOR_EACH(other, rows) {
        if (!*row->reason || !same(other->reason, row->reason) ||
            (is_original(other) && rows.count > 1))
            continue;
        if (!*list && other != row)
            return NULL;
        list = listed(rows.store, list, other->system);
    }
    return *list ? list : NULL;
}

const char *plain_estimate(struct store *store, double value, double low, double high)
{
    return say(store, "%.2f%s", value, isnan(low) ? "" : say(store, " [%.2f, %.2f]", low, high));
}

bool is_plain_rule(const json_t *rule)
{
    for (enum metric metric = 1; metric < METRIC_COUNT; metric++)
        if (same(string_at(rule, "figure"), metrics[metric].name))
            return metrics[metric].unit == UNIT_NUMBER;
    return false;
}

static double number_at(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

static const char *figure_of_rule(struct store *store, const json_t *rule)
{
    double value = number_at(rule, "value"), low = number_at(rule, "low"),
           high = number_at(rule, "high");
    if (isnan(value))
        return "";
    if (is_plain_rule(rule))
        return say(store, ", at %s", plain_estimate(store, value, low, high));
    return say(store, ", at %.2f%%%s", 100 * value,
               isnan(low) ? "" : say(store, " [%.1f, %.1f]", 100 * low, 100 * high));
}

const char *describe_rule(struct store *store, const json_t *rule)
{
    const char *group = string_at(rule, "group"), *verdict = string_at(rule, "verdict");
    return say(store, "%s on %s: %s%s%s%s", string_at(rule, "text"), string_at(rule, "system"),
               string_at(rule, "outcome"), figure_of_rule(store, rule),
               group && !same(group, everyone.name) ? say(store, " for %s", group) : "",
               verdict ? say(store, "; the verdict is %s", verdict) : "");
}

const char *describe_undoing(struct store *store, const json_t *run, const char *system)
{
    const json_t *tries = json_object_get(run, "undoing");
    const char *text = "";
    bool tried = false;
    for (size_t t = 0; t < json_array_size(tries); t++) {
        const json_t *try = json_array_get(tries, t), *inverses = json_object_get(try, "inverses");
        if (!same(string_at(try, "system"), system) || !string_at(try, "model"))
            continue;
        tried = true;
        const char *names = "";
        for (size_t i = 0; json_is_string(json_array_get(inverses, i)); i++)
            names = listed(store, names, json_string_value(json_array_get(inverses, i)));
        if (*names)
            text = say(store, "%s%sThe inverses that help %s, best first: %s.", text,
                       *text ? " " : "", string_at(try, "model"), names);
    }
    return tried && !*text ? "No inverse of pitch, speed, warping or McAdams helped." : text;
}
