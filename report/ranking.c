#include "report/ranking.h"

#include "metrics/gaps.h"
#include "report/wording.h"
#include "results/verdict.h"

#include <stdlib.h>

/* "a, b, c" becomes "a, b and c". */
static const char *with_and(struct store *store, const char *list)
{
    const char *last = strrchr(list, ',');
    return last ? say(store, "%.*s and%s", (int)(last - list), list, last + 1) : list;
}

/* ---- One system ---- */

/* Of the groups that fall below the rest by more than chance, the one with the lowest EER: against
 * the strongest attacker if there is one, else against any. */
static const struct figure *least_protected(struct figures own, const struct figure *verdict)
{
    struct figures gaps = WHERE(own, .metric = METRIC_EER_GAP),
                   eers = WHERE(own, .metric = METRIC_EER);
    const struct figure *group =
        lowest_group(WHERE(gaps, SAME_ATTACK(verdict)), eers, SIGNIFICANCE);
    return group != &no_figure ? group : lowest_group(gaps, eers, SIGNIFICANCE);
}

/* A pretrained recogniser's, since a retrained one would favour its own system. */
static const struct figure *cost_of(struct figures own)
{
    for (size_t unit = 0; unit < TEXT_UNITS; unit++)
        FOR_EACH(row, WHERE(own, .group = &everyone, .attacker = ATTACKER_PRETRAINED,
                            .metric = text_units[unit].rate))
            if (!isnan(row->value))
                return row;
    return FIRST(own, .group = &everyone, .metric = METRIC_WORDS_CHANGED);
}

static void note_verdicts(struct store *store, struct figures own, struct standing *standing)
{
    FOR_EACH(row, own) {
        bool recognised = row->verdict == VERDICT_RECOGNISED;
        if (row->task == TASK_SPEAKER) {
            if (recognised && is_one_group(row->group))
                standing->groups = listed(store, standing->groups,
                                          say(store, "“%s”", group_name(store, row->group, true)));
        } else if (is_task_verdict(row)) {
            standing->is_probed = true;
            if (recognised)
                standing->leaks = listed(store, standing->leaks, attribute_in(row));
        }
    }
    FOR_EACH(row, own)
        if (row->task != TASK_SPEAKER && is_task_verdict(row) &&
            row->verdict == VERDICT_INCONCLUSIVE && !is_listed(standing->leaks, attribute_in(row)))
            standing->unsure = listed(store, standing->unsure, attribute_in(row));
}

/* A system that met fewer attackers only looks better. A retrained model is each system's own. */
static const char *untried_attacks(struct figures eers, const char *system)
{
    struct figures own = WHERE(eers, .system = system);
    const char *list = "";
    FOR_EACH(row, figures_distinct(eers, BY_SYSTEM | BY_ATTACK)) {
        if (isnan(row->value) || is_original(row) || same(row->model, FUSION_MODEL))
            continue;
        bool retrained =
            ANY(eers, .system = row->system, .model = row->model, .attacker = ATTACKER_RETRAINED);
        if (!has_values(retrained ? WHERE(own, .attacker = ATTACKER_RETRAINED)
                                  : WHERE(own, .model = row->model)))
            list = listed(eers.store, list, retrained ? "a retrained model" : row->model);
    }
    return list;
}

static void note_run(struct store *store, const json_t *run, struct standing *standing)
{
    const json_t *rules = json_object_get(run, "requirements"),
                 *inputs = json_object_get(run, "inputs");
    for (size_t i = 0; i < json_array_size(rules); i++) {
        if (same(string_at(json_array_get(rules, i), "system"), standing->system)) {
            standing->rules++;
            standing->has_privacy_rule |= string_at(json_array_get(rules, i), "verdict") != NULL;
            standing->rules_met += same(string_at(json_array_get(rules, i), "outcome"), "met");
        }
    }
    const char *role = say(store, "audio of %s", standing->system);
    for (size_t i = 0; i < json_array_size(inputs); i++)
        standing->has_audio |= same(string_at(json_array_get(inputs, i), "role"), role);
}

static struct standing standing_of(struct results *results, const json_t *run, struct figures eers,
                                   const char *system)
{
    struct figures own = WHERE(results->sheets[SHEET_RESULTS], .system = system);
    struct figures judged = WHERE(results->sheets[SHEET_VERDICTS], .system = system);
    const struct figure *verdict = FIRST(judged, .task = TASK_SPEAKER, .group = &everyone);
    struct standing standing = {
        system, verdict, cost_of(own), least_protected(WHERE(own, .task = TASK_SPEAKER), verdict),
        "",     "",      "",           .untried = untried_attacks(eers, system)};
    standing.is_retrained_for =
        has_values(WHERE(eers, .system = system, .attacker = ATTACKER_RETRAINED));
    note_verdicts(&results->store, judged, &standing);
    note_run(&results->store, run, &standing);
    return standing;
}

/* ---- The order ---- */

static bool is_trusted(const struct standing *standing)
{
    return same(standing->verdict->label, CONTROLS_PASSED);
}

/* Their intervals lie apart. Or the strongest attacker of `b` does worse against `a` by more than
 * chance, on the same trials, and no other attacker of `a` is likely to do as well. */
static bool is_clearly_better(struct figures differences, const struct figure *a,
                              const struct figure *b)
{
    double least = fmin(a->low, 1 - a->high);
    if (least > fmin(b->high, 1 - b->low))
        return true;
    bool has_same_attacker = figure_matches(a, LIKE(SAME_ATTACK(b)));
    if (b->value > 0.5 || !((has_same_attacker && a->value < 0.5 ? a->value : least) > b->value))
        return false;
    return FIRST(differences, SAME_ATTACK(b), .system = a->system, .versus = b->system)->p <
               SIGNIFICANCE ||
           FIRST(differences, SAME_ATTACK(b), .system = b->system, .versus = a->system)->p <
               SIGNIFICANCE;
}

static bool beats_on_both(const struct standing *a, const struct standing *b)
{
    double privacy = folded(a->verdict->value) - folded(b->verdict->value),
           saving = b->cost->value - a->cost->value;
    return privacy >= 0 && saving >= 0 && privacy + saving > 0;
}

/* The trusted systems by their EERs, then the others. */
static int by_privacy(const void *first, const void *second)
{
    const struct standing *a = first, *b = second;
    if (is_trusted(a) != is_trusted(b))
        return is_trusted(a) ? -1 : 1;
    double lead = is_trusted(a) ? folded(a->verdict->value) - folded(b->verdict->value) : 0;
    return lead != 0 ? (lead > 0 ? -1 : 1) : strcmp(a->system, b->system);
}

/* Ranks never improve down the order: a wide interval must not lift a system over a better one. */
static void place(struct figures differences, struct standing *systems, size_t count)
{
    qsort(systems, count, sizeof *systems, by_privacy);
    while (count > 0 && !is_trusted(&systems[count - 1]))
        count--;
    for (struct standing *own = systems; own < systems + count; own++) {
        own->rank = 1;
        own->is_efficient = !isnan(own->cost->value);
        for (const struct standing *other = systems; other < systems + count; other++) {
            own->rank += is_clearly_better(differences, other->verdict, own->verdict);
            own->is_efficient &= !beats_on_both(other, own);
        }
        own->rank = own > systems && own[-1].rank > own->rank ? own[-1].rank : own->rank;
    }
}

static bool meets_rules(const struct standing *standing)
{
    return standing->rules_met == standing->rules;
}

static bool hides_all(const struct standing *standing)
{
    return standing->verdict->verdict == VERDICT_NOT_RECOGNISED && !*standing->groups;
}

/* `a` comes later in the order than `b`. */
static bool is_better_choice(const struct standing *a, const struct standing *b)
{
    if (meets_rules(a) != meets_rules(b))
        return meets_rules(a);
    if (hides_all(a) != hides_all(b))
        return hides_all(a);
    return a->rank == b->rank && a->cost->value < b->cost->value;
}

/* ---- The answer ---- */

static const char *answer_for(struct store *store, const struct ranking *ranking)
{
    const struct standing *best = ranking->choice;
    if (ranking->count == 0)
        return "There is no system to choose: only the original speech was audited.";
    if (!best)
        return "No system is shown to be good enough: there is no figure to trust, for the reason "
               "below.";
    enum verdict verdict = best->verdict->verdict;
    const char *fault = verdict == VERDICT_RECOGNISED ? "its speakers can still be recognised"
                        : verdict == VERDICT_INCONCLUSIVE
                            ? "its verdict is inconclusive"
                            : say(store, "speakers are still recognised within %s", best->groups);
    if (ranking->is_good_enough)
        return hides_all(best)
                   ? say(store, "Choose %s: its speakers were not recognised by these attackers%s.",
                         best->system, best->rules ? ", and it meets your requirements" : "")
                   : say(store, "Choose %s: it meets your requirements, although %s.", best->system,
                         fault);
    if (hides_all(best))
        fault = "it does not meet your requirements";
    if (ranking->count == 1)
        return say(store, "%s is not %sgood enough: %s.", best->system,
                   verdict == VERDICT_RECOGNISED ? "" : "shown to be ", fault);
    return say(store, "No system is shown to be good enough. %s comes closest, but %s.",
               best->system, fault);
}

static const char *ties_of(struct store *store, const struct ranking *ranking)
{
    enum { MOST_NAMED = 4 };
    const struct standing *best = ranking->choice;
    const char *list = "";
    size_t count = 0;
    bool is_cheapest = true;
    for (const struct standing *other = ranking->systems; other < ranking->systems + ranking->count;
         other++) {
        if (other == best || other->rank != best->rank)
            continue;
        list = ++count <= MOST_NAMED ? listed(store, list, other->system) : list;
        is_cheapest &= best->cost->value < other->cost->value;
    }
    if (count == 0)
        return "";
    return say(store, " The data cannot tell its privacy from that of %s%s%s.", list,
               count > MOST_NAMED ? say(store, " and %zu more", count - MOST_NAMED) : "",
               is_cheapest ? "; of these it keeps the most words" : "");
}

/* Such as " Its WER is 2.1% in libri_dev, 2.4% in libri_test.", by the first model that has one. */
static const char *by_set(struct figures own, enum metric metric, const char *what)
{
    struct figures rows = WHERE(own, .metric = metric);
    const char *list = "";
    FOR_EACH(row, figures_distinct(rows, BY_GROUP))
        list = listed(own.store, list,
                      say(own.store, "%.1f%% in %s", 100 * row->value, row->group->values[0]));
    return *list ? say(own.store, " %s is %s.", what, list) : "";
}

static const char *further_figures(struct figures all, const char *system)
{
    struct figures own = WHERE(all, .system = system);
    const struct figure *uar = FIRST(own, .group = &everyone, .metric = METRIC_EMOTION_UAR);
    const char *emotion = by_set(own, METRIC_UAR_CHALLENGE, "The UAR of emotion");
    if (!*emotion && !isnan(uar->value))
        emotion =
            say(all.store, " A classifier names %.1f%% of its emotions rightly.", 100 * uar->value);
    double pitch = FIRST(own, .group = &everyone, .metric = METRIC_PITCH)->value;
    return say(all.store, "%s%s%s%s",
               by_set(own, METRIC_SET_EER_STRONGEST, "The strongest attacker's EER"),
               by_set(own, METRIC_WER_CHALLENGE, "The challenge's WER"), emotion,
               isnan(pitch) ? "" : say(all.store, " Its pitch correlation is %.2f.", pitch));
}

static const char *reasons_for(struct figures all, const struct ranking *ranking)
{
    struct store *store = all.store;
    const struct standing *best = ranking->choice;
    if (!best)
        return "";
    const struct figure *cost = best->cost, *before = ranking->original.cost;
    const char *words =
        isnan(cost->value) ? " Whether its words can be understood was not measured."
        : cost->metric == METRIC_WORDS_CHANGED
            ? say(store, " A recogniser reads %.1f%% of its words otherwise than in the original.",
                  100 * cost->value)
            : say(store, " A recogniser gets %.1f%% of its %s wrong%s.", 100 * cost->value,
                  cost->metric == METRIC_CER ? "characters" : "words",
                  isnan(before->value)
                      ? ""
                      : say(store, ", against %.1f%% of the original's", 100 * before->value));
    return say(
        store,
        "Asked whether two recordings are of one person, its strongest attacker errs "
        "%.1f%% of the time, where guessing errs 50%%.%s%s%s%s%s%s",
        100 * best->verdict->value, ties_of(store, ranking), words,
        further_figures(all, best->system),
        *best->leaks ? say(store, " It gives away the speaker's %s.", with_and(store, best->leaks))
                     : "",
        best->is_retrained_for
            ? ""
            : " No attacker was retrained on its speech, which is usually the strongest attack.",
        best->has_audio ? "" : " Its audio was not given, and so not checked.");
}

struct ranking rank_systems(struct results *results, const json_t *run)
{
    struct figures overall =
        WHERE(results->sheets[SHEET_RESULTS], .task = TASK_SPEAKER, .group = &everyone);
    struct figures eers = WHERE(overall, .metric = METRIC_EER);
    struct figures systems = figures_distinct(results->sheets[SHEET_VERDICTS], BY_SYSTEM);
    struct ranking ranking = {standing_of(results, run, eers, ORIGINAL_SYSTEM),
                              .systems =
                                  STORE_NEW(&results->store, struct standing, systems.count)};
    FOR_EACH(row, systems)
        if (ranking.systems && !is_original(row))
            ranking.systems[ranking.count++] = standing_of(results, run, eers, row->system);
    if (ranking.count > 0)
        place(WHERE(overall, .metric = METRIC_EER_DIFFERENCE), ranking.systems, ranking.count);
    for (size_t i = 0; i < ranking.count && ranking.systems[i].rank; i++)
        if (!ranking.choice || is_better_choice(&ranking.systems[i], ranking.choice))
            ranking.choice = &ranking.systems[i];
    const struct standing *best = ranking.choice;
    ranking.is_good_enough =
        best && meets_rules(best) && (hides_all(best) || best->has_privacy_rule);
    ranking.answer = answer_for(&results->store, &ranking);
    ranking.reasons = reasons_for(results->sheets[SHEET_RESULTS], &ranking);
    return ranking;
}
