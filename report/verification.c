/* Speaker and accent verification over all speakers, and who is most exposed. */
#include "report/curves.h"
#include "report/tables.h"

#include <stdlib.h>

enum { MOST_EXPOSED = 10 };

/* The accent paper's Tables 1 and 2: a system to a row, and each model's attackers side by side. */
static void add_eer_table(struct page *page, enum task task, struct figures eers)
{
    struct figures attacks = figures_distinct(eers, BY_ATTACK);
    struct table_column *columns = STORE_NEW(page->store, struct table_column, attacks.count);
    size_t count = 0;
    FOR_EACH(model, figures_distinct(attacks, BY_MODEL)) {
        struct figures own = WHERE(attacks, .model = model->model);
        FOR_EACH(attack, own)
            if (columns && (!is_original(attack) || is_original(own.items[own.count - 1])))
                columns[count++] = (struct table_column){METRIC_EER,
                                                         .heading = attack_name(attack),
                                                         attack->model,
                                                         {SAME_ATTACK(attack)}};
    }
    TABULATE(page, eers, .name = say(page->store, "%s eer", tasks[task].name),
             .title = say(page->store, "EER of %s verification, %%", tasks[task].name),
             .note = "With 95% intervals. Lower is less private, and 50 is "
                     "chance. Bold marks each system's strongest attacker.",
             .rows = BY_SYSTEM, .columns = columns, .column_count = count);
}

static void add_det_plots(struct page *page, enum task task, struct figures eers, bool strongest)
{
    struct store *store = page->store;
    struct figures curves = WHERE(page->sheets[SHEET_DET], .task = task, .group = &everyone);
    FOR_EACH(pair, figures_distinct(curves, BY_SYSTEM | BY_MODEL)) {
        bool leads = same(pair->model, strongest_attack(page, pair->system, task)->model);
        if (leads != strongest || (is_original(pair) && page->systems.count > 1))
            continue;
        struct plot plot = start_det_plot(
            page, pair->system, say(store, "%s verification by %s", tasks[task].name, pair->model));
        const char *baseline = baseline_model(page, pair);
        draw_det(&plot, 0,
                 same(baseline, pair->model) ? "original" : say(store, "original (%s)", baseline),
                 WHERE(curves, .system = ORIGINAL_SYSTEM, .model = baseline));
        FOR_EACH(attack, WHERE(eers, .system = pair->system, .model = pair->model))
            if ((!is_original(attack) || attackers[attack->attacker].label) &&
                (!page->is_brief ||
                 ANY(page->overall, SAME_CONDITION(attack), .metric = METRIC_EER_STRONGEST)))
                draw_det(&plot, attack_style(attack), attack_name(attack),
                         WHERE(curves, SAME_CONDITION(attack)));
        draw_reference(&plot, "chance", 0, 1, 1, 0);
        finish_plot(&plot, say(store, "det %s %s %s", tasks[task].name, pair->system, pair->model));
    }
}

static void add_score_tables(struct page *page, enum task task, struct figures results)
{
    TABULATE(page, results, .name = say(page->store, "%s scores", tasks[task].name),
             .title = "Counts and other score metrics",
             .note = "Min Cllr is 1 and D_sys near its floor when scores say nothing. ZEBRA gives "
                     "the expected disclosure in bits and the worst case as a log10 likelihood "
                     "ratio, which few trials keep low. minDCF has a target prior of 0.05.",
             .rows = BY_SYSTEM | BY_ATTACK,
             TABLE_COLUMNS(
                 {.metric = METRIC_EER, CELL_SPEAKERS}, {.metric = METRIC_TARGETS},
                 {.metric = METRIC_NONTARGETS}, {.metric = METRIC_EER_ROCCH},
                 {.metric = METRIC_MIN_DCF}, {.metric = METRIC_CLLR}, {.metric = METRIC_MIN_CLLR},
                 {METRIC_D_SYS, .above = "D_sys"}, {METRIC_D_SYS_FLOOR, .above = "D_sys"},
                 {METRIC_ZEBRA_DECE, .above = "ZEBRA"}, {METRIC_ZEBRA_WORST, .above = "ZEBRA"}));
    TABULATE(page, results, .name = say(page->store, "%s checks", tasks[task].name),
             .title = "EER under other trials, %",
             .note = "Variations are smaller random draws of trials, which may enrol several "
                     "utterances. Own copy sets each utterance against its anonymised self. An EER "
                     "far above the attacker's validation EER suggests a badly trained attacker.",
             .rows = BY_SYSTEM | BY_ATTACK,
             TABLE_COLUMNS({METRIC_EER_VARIATION_MEAN, .above = "Variations"},
                           {METRIC_EER_VARIATION_SD, .above = "Variations"},
                           {.metric = METRIC_EER_OWN_COPY}, {.metric = METRIC_EER_VALIDATION},
                           {.metric = METRIC_EER_VALIDATION_GAP}));
}

void add_verification(struct page *page, enum task task)
{
    struct figures results = WHERE(page->overall, .task = task);
    struct figures eers = WHERE(results, .metric = METRIC_EER);
    if (!ANY(results, .metric = METRIC_EER_STRONGEST))
        return;
    start_section(page, tasks[task].name);
    add_eer_table(page, task, eers);
    TABULATE(page, WHERE(page->sheets[SHEET_RESULTS], .task = task, .metric = METRIC_EER_CHALLENGE),
             .name = "voiceprivacy eer", .title = "EER on the VoicePrivacy lists, %",
             .note = "A set without a gender is the mean of its lists.",
             .rows = BY_SYSTEM | BY_ATTACK | BY_GROUP, .group_heading = "List",
             TABLE_COLUMNS({.metric = METRIC_EER_CHALLENGE, CELL_TRIALS},
                           {.metric = METRIC_EER_CHALLENGE}));
    start_part(page, page->is_brief ? "DET curves" : "", page->is_brief);
    add_det_plots(page, task, eers, true);
    start_extra_part(page, "DET curves of the other models");
    add_det_plots(page, task, eers, false);

    start_part(page, "Differences between systems", true);
    TABULATE(
        page,
        abridged(page, chief_differences(page, WHERE(results, .metric = METRIC_EER_DIFFERENCE))),
        .name = say(page->store, "%s differences", tasks[task].name),
        .title = "Paired differences in EER, percentage points",
        .note = "A positive difference makes the system the more private of the two. The "
                "p-values are corrected for all rows; the intervals are not.",
        .rows = BY_SYSTEM | BY_VERSUS | BY_ATTACK,
        TABLE_COLUMNS({.metric = METRIC_EER_DIFFERENCE},
                      {.metric = METRIC_EER_DIFFERENCE, CELL_P}));
    start_part(page, "Counts and other metrics", true);
    add_score_tables(page, task, abridged(page, results));
}

/* ---- Exposure ---- */

static int most_exposed_first(const void *a, const void *b)
{
    const struct figure *x = *(const struct figure *const *)a,
                        *y = *(const struct figure *const *)b;
    double keys[2][2] = {{fmax(y->value, -1), fmax(x->value, -1)},
                         {fmax(y->target_score, -1e9), fmax(x->target_score, -1e9)}};
    for (size_t i = 0; i < 2; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return strcmp(x->item, y->item);
}

static void add_most_exposed(struct page *page, const struct figure *attack)
{
    struct store *store = page->store;
    struct figures speakers = WHERE(page->sheets[SHEET_SPEAKERS], SAME_CONDITION(attack));
    if (speakers.count == 0)
        return;
    qsort((void *)speakers.items, speakers.count, sizeof(void *), most_exposed_first);
    json_t *table = new_table(
        page, say(store, "The most exposed speakers of %s", attack->system),
        say(store, "Against %s (%s). All %zu speakers are in speakers.csv.", attack->model,
            attack_name(attack), speakers.count),
        1, TEXTS("Speaker", "Tests", "Ranked first, %", "Mean rank", "Mean target score"));
    for (size_t i = 0; i < speakers.count && i < MOST_EXPOSED && !isnan(speakers.items[i]->value);
         i++) {
        const struct figure *row = speakers.items[i];
        add_table_row(page, table,
                      TEXTS(row->item, say(store, "%.0f", row->count),
                            percent(page->store, row->value), say(store, "%.1f", row->mean_rank),
                            say(store, "%.3f", row->target_score)));
    }
    show_table(page, say(store, "exposed %s", attack->system), table);
}

static void draw_population(struct plot *plot, struct figures rows, bool chance)
{
    struct plot_point points[64] = {0};
    size_t count = 0;
    FOR_EACH(row, rows)
        if (count < COUNT_OF(points))
            points[count++] =
                (struct plot_point){row->at, chance ? row->chance : row->value, NAN, NAN};
    draw_curve(plot, points, count);
    for (size_t i = 0; !chance && i < count; i++)
        draw_marker(plot, points[i].x, points[i].y,
                    say(plot->page->store, "%.1f%%", 100 * points[i].y));
}

static void add_population_plot(struct page *page, enum metric metric, const char *title)
{
    struct figures all = WHERE(page->sheets[SHEET_POPULATION], .metric = metric), rows = {0};
    double largest = 0;
    FOR_EACH(row, all)
        largest = fmax(largest, row->at);
    if (largest <= 2)
        return;
    struct plot plot = start_plot(page, title, "against each system's strongest attacker",
                                  (struct axis){"Speakers to choose from", SCALE_LOG, 2, largest},
                                  (struct axis){"Success, %", SCALE_PERCENT, 0, 1});
    for (size_t i = 0; i < page->systems.count; i++) {
        const struct figure *attack =
            strongest_attack(page, page->systems.items[i]->system, TASK_SPEAKER);
        struct figures own = WHERE(all, SAME_CONDITION(attack));
        if (own.count == 0)
            continue;
        rows = own;
        bool is_plain =
            page->systems.count > COLOURS && i > 0 &&
            !(page->ranking.choice && same(attack->system, page->ranking.choice->system));
        start_series(&plot,
                     is_plain                        ? STYLE_FAINT
                     : page->systems.count > COLOURS ? i > 0
                                                     : (int)i,
                     is_plain ? NULL : attack->system);
        draw_population(&plot, rows, false);
    }
    start_series(&plot, STYLE_OVERALL, "chance");
    draw_population(&plot, rows, true);
    finish_plot(&plot, metrics[metric].name);
}

void add_exposure(struct page *page)
{
    start_section(page, "exposure");
    add_population_plot(page, METRIC_LINKABILITY, "Linkability");
    add_population_plot(page, METRIC_SINGLING_OUT, "Singling out");
    start_part(page, "The most exposed speakers", true);
    FOR_EACH(system, page->systems)
        if (!is_original(system) || page->systems.count == 1)
            add_most_exposed(page, strongest_attack(page, system->system, TASK_SPEAKER));
    if (page->sheets[SHEET_SPEAKERS].count == 0)
        return;
    start_part(page, page->is_brief ? "Line-ups" : "Every attacker", true);
    TABULATE(page, abridged(page, WHERE(page->overall, .task = TASK_SPEAKER)), .name = "exposure",
             .title = "Identification among all speakers",
             .note = "Chance for singling out is about 37%. DeID is 100% at best. "
                     "G_VD is 0 dB when voices stay as distinct as they were.",
             .rows = BY_SYSTEM | BY_ATTACK,
             TABLE_COLUMNS({.metric = METRIC_RANK1}, {.metric = METRIC_LINKABILITY_CHANCE},
                           {.metric = METRIC_SINGLING_OUT}, {.metric = METRIC_MEDIAN_RANK},
                           {.metric = METRIC_DEID}, {.metric = METRIC_GVD}));
}
