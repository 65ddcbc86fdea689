/* The answer, the ranking and the rules, in one screen of a terminal. */
#include "report/terminal.h"

#include "report/grid.h"
#include "report/ranking.h"
#include "report/wording.h"

enum { MOST_LISTED = 10, MOST_CAUSES = 2 };

static void print_standing(struct grid *grid, struct store *store, const struct standing *own,
                           const char *rank)
{
    const char *row = say(store, "%2s %s", rank, own->system);
    const struct figure *eer = own->verdict;
    grid_put(grid, row, "verdict on speakers", "", "%s", verdicts[eer->verdict].name);
    grid_put(grid, row, "EER % [95%]", "", "%s%s",
             isnan(eer->value) ? "-" : percent(store, eer->value),
             isnan(eer->low) ? "" : say(store, " [%.0f, %.0f]", 100 * eer->low, 100 * eer->high));
    if (!isnan(eer->value))
        grid_put(grid, row, "by attacker", "", "%s", attack_name(eer));
    if (!isnan(own->cost->value))
        grid_put(grid, row, say(store, "%s %%", metrics[own->cost->metric].heading), "", "%.1f",
                 100 * own->cost->value);
    if (*own->leaks)
        grid_put(grid, row, "also leaks", "", "%s", own->leaks);
    if (own->group != &no_figure)
        grid_put(grid, row, "worst group", "", "%s", own->group->group->name);
}

static vl_status print_ranking(FILE *stream, struct store *store, const struct ranking *ranking)
{
    struct grid grid = {0};
    size_t left_out = 0;
    for (const struct standing *own = ranking->systems; own < ranking->systems + ranking->count;
         own++) {
        if (own < ranking->systems + MOST_LISTED || own == ranking->choice)
            print_standing(&grid, store, own, own->rank ? say(store, "%zu", own->rank) : "-");
        else
            left_out++;
    }
    print_standing(&grid, store, &ranking->original, "");
    return grid_print(&grid, stream, "",
                      left_out ? say(store, "%zu more systems are in the report.", left_out)
                               : NULL);
}

/* A rule on many systems gets one line for them all. */
static void print_rules(FILE *stream, struct store *store, const json_t *rules)
{
    size_t count = json_array_size(rules);
    for (size_t i = 0, next; i < count; i = next) {
        const json_t *rule = json_array_get(rules, i);
        const char *text = string_at(rule, "text");
        for (next = i + 1;
             next < count && same(string_at(json_array_get(rules, next), "text"), text);)
            next++;
        if (next - i > MOST_LISTED / 2) {
            size_t met = 0;
            for (size_t r = i; r < next; r++)
                met += same(string_at(json_array_get(rules, r), "outcome"), "met");
            print_wrapped(stream, say(store, "%s: met by %zu of %zu systems", text, met, next - i));
            continue;
        }
        print_wrapped(stream, describe_rule(store, rule));
        next = i + 1;
    }
}

/* Why verdicts are inconclusive and rules undecided, each cause once. */
static void print_causes(FILE *stream, struct store *store, struct figures rows,
                         const json_t *rules)
{
    size_t count = 0;
    FOR_EACH(row, rows) {
        const char *systems = systems_sharing_cause(rows, row);
        if (systems && count++ < MOST_CAUSES)
            print_wrapped(stream, say(store, "%s: %s %s", systems, row->reason, row->remedy));
    }
    const char *last = NULL;
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const json_t *rule = json_array_get(rules, i);
        const char *cause = string_at(rule, "cause"), *remedy = string_at(rule, "remedy");
        if (!cause || same(cause, last) ||
            same(cause, FIRST(rows, .system = string_at(rule, "system"))->reason))
            continue;
        if (count++ < MOST_CAUSES)
            print_wrapped(stream, say(store, "%s: %s %s", string_at(rule, "text"), cause,
                                      remedy ? remedy : ""));
        last = cause;
    }
    if (count > MOST_CAUSES)
        fprintf(stream, "%zu more such causes are in the report.\n", count - MOST_CAUSES);
}

vl_status print_answer(FILE *stream, struct report *report)
{
    struct results *results = &report->results;
    const json_t *run = report->run;
    struct store *store = &results->store;
    struct ranking ranking = rank_systems(results, run);
    const json_t *rules = json_object_get(run, "requirements"),
                 *overruled = json_object_get(run, "overruled");
    print_wrapped(stream, ranking.answer);
    print_wrapped(stream, ranking.reasons);
    for (size_t i = 0; i < json_array_size(overruled); i++)
        print_wrapped(stream, json_string_value(json_array_get(overruled, i)));
    TRY(print_ranking(stream, store, &ranking));
    print_rules(stream, store, rules);
    print_causes(stream, store,
                 WHERE(results->sheets[SHEET_VERDICTS], .task = TASK_SPEAKER, .group = &everyone),
                 rules);
    print_wrapped(stream, "This is a lower bound on the risk: a better attacker may exist. "
                          "--tables prints every table.");
    return store->failed ? FAIL_MEMORY() : VL_OK;
}
