/* What each step up in the attacker's means costs a system, and which layer of an encoder leaks
 * what. */
#include "report/plots.h"

#include <stdlib.h>

/* Fusion is a step of its own only where its scenario has no plain attacker to stand in for. */
static const char *step_name(const struct figure *row)
{
    return row->attacker == ATTACKER_FUSED && row->scenario == SCENARIO_SEMI ? FUSION_MODEL
                                                                             : attack_name(row);
}

/* The ignorant attacker first, then from the weakest to the strongest. */
static int by_strength(const void *first, const void *second)
{
    const struct figure *a = *(const struct figure *const *)first,
                        *b = *(const struct figure *const *)second;
    bool a_leads = same(step_name(a), scenarios[SCENARIO_IGNORANT].name),
         b_leads = same(step_name(b), scenarios[SCENARIO_IGNORANT].name);
    if (a_leads != b_leads)
        return a_leads ? -1 : 1;
    double lead = folded(a->value) - folded(b->value);
    return lead != 0 ? (lead > 0 ? -1 : 1) : strcmp(step_name(a), step_name(b));
}

/* Each kind of attack, with the model that does best at it. */
static struct figures ladder_of(struct page *page, const char *system)
{
    struct figures steps = {0};
    FOR_EACH(row,
             WHERE(page->overall, .system = system, .task = TASK_SPEAKER, .metric = METRIC_EER)) {
        size_t i = 0;
        while (i < steps.count && !same(step_name(steps.items[i]), step_name(row)))
            i++;
        if (i == steps.count && !isnan(row->value))
            figures_append(page->store, &steps, row);
        else if (i < steps.count && folded(row->value) < folded(steps.items[i]->value))
            steps.items[i] = row;
    }
    if (steps.count > 0)
        qsort((void *)steps.items, steps.count, sizeof(void *), by_strength);
    return steps;
}

void add_ladder(struct page *page, const char *system)
{
    struct figures steps = ladder_of(page, system);
    const char **labels = STORE_NEW(page->store, const char *, steps.count + 1);
    const struct figure *original = page->ranking.original.verdict;
    if (!labels || steps.count < 2)
        return;
    for (size_t i = 0; i < steps.count; i++)
        labels[i] = step_name(steps.items[i]);
    labels[steps.count] = "original speech";
    bool has_original = !isnan(original->value) && !same(system, ORIGINAL_SYSTEM);
    struct plot plot = start_row_plot(page, say(page->store, "Attacks on %s", system),
                                      "each with its best model; further left is less private",
                                      rate_axis("Speaker EER, %", steps, 0.55), labels,
                                      steps.count + has_original, 1);
    start_series(&plot, 1, "EER and 95% interval");
    for (size_t i = 0; i < steps.count; i++)
        draw_interval(&plot, i, 0, 1, steps.items[i]);
    if (has_original) {
        start_series(&plot, 0, NULL);
        draw_interval(&plot, steps.count, 0, 1, original);
    }
    draw_reference(&plot, "chance", 0.5, -INFINITY, 0.5, INFINITY);
    finish_plot(&plot, say(page->store, "attacks %s", system));
}

/* ---- Layers ---- */

enum { MAX_LAYER = 128 };

/* N, if the model is called `encoder`:N; else -1. */
static long layer_of(const char *model, const char *encoder)
{
    size_t length = strlen(encoder);
    if (strncmp(model, encoder, length) != 0 || model[length] != ':')
        return -1;
    char *end;
    long layer = strtol(model + length + 1, &end, 10);
    return end > model + length + 1 && !*end && layer < MAX_LAYER ? layer : -1;
}

/* How far a figure is from guessing: 0 at chance, and 1 for an attacker who never errs. */
static double advantage(const struct figure *row, double chance)
{
    return row->metric == METRIC_EER ? 1 - 2 * folded(row->value)
                                     : (row->value - chance) / (1 - chance);
}

/* One thing that may leak: the best attack on it at each layer. `verdict` is the system's on it. */
static bool draw_leak(struct plot *plot, const struct figure *verdict, const char *encoder,
                      int style)
{
    struct plot_point points[MAX_LAYER];
    double best[MAX_LAYER];
    size_t count = 0;
    for (size_t layer = 0; layer < MAX_LAYER; layer++)
        best[layer] = NAN;
    FOR_EACH(row, WHERE(plot->page->sheets[SHEET_RESULTS], .system = verdict->system,
                        .task = verdict->task, .group = verdict->group,
                        .metric = verdict->metric == METRIC_UAR ? METRIC_UAR : METRIC_EER)) {
        long layer = layer_of(row->model, encoder);
        if (layer >= 0)
            best[layer] = fmax(best[layer], advantage(row, verdict->chance));
    }
    for (size_t layer = 0; layer < MAX_LAYER; layer++)
        if (!isnan(best[layer]))
            points[count++] = (struct plot_point){(double)layer, best[layer], NAN, NAN};
    if (count == 0)
        return false;
    struct store *store = plot->page->store;
    start_series(plot, style % COLOURS,
                 say(store, verdict->metric == METRIC_UAR ? "naming %s" : "same %s?",
                     attribute_in(verdict)));
    draw_curve(plot, points, count);
    for (size_t i = 0; i < count; i++)
        draw_marker(plot, points[i].x, points[i].y, say(store, "%.0f%%", 100 * points[i].y));
    return true;
}

static void add_layer_plot(struct page *page, const char *system, const char *encoder, long last)
{
    struct plot plot = start_plot(page, say(page->store, "%s, by layer of %s", system, encoder),
                                  "the best attack at each; 0 is guessing, 100 never errs",
                                  (struct axis){"Layer", SCALE_WHOLE, 0, (double)last},
                                  (struct axis){"Leak, %", SCALE_PERCENT, 0, 1});
    int style = 0;
    FOR_EACH(verdict, WHERE(page->sheets[SHEET_VERDICTS], .system = system))
        if (is_task_verdict(verdict))
            style += draw_leak(&plot, verdict, encoder, style);
    finish_plot(&plot, say(page->store, "layers %s %s", encoder, system));
}

void add_layers(struct page *page)
{
    struct figures models =
        figures_distinct(WHERE(page->overall, .metric = METRIC_TARGETS), BY_MODEL);
    const char *done = "";
    start_section(page, "layers");
    FOR_EACH(first, models) {
        const char *colon = strrchr(first->model, ':');
        const char *encoder =
            say(page->store, "%.*s", colon ? (int)(colon - first->model) : 0, first->model);
        long probes = 0, last = 0;
        FOR_EACH(model, models) {
            long layer = layer_of(model->model, encoder);
            probes += layer >= 0;
            last = layer > last ? layer : last;
        }
        if (probes < 2 || last == 0 || is_listed(done, encoder))
            continue;
        done = listed(page->store, done, encoder);
        start_part(page, page->is_brief ? encoder : "", page->is_brief);
        FOR_EACH(system, page->systems)
            add_layer_plot(page, system->system, encoder, last);
    }
}
