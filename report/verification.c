/* Speaker and accent verification over all speakers, and who is most exposed. */
#include "report/curves.h"
#include "report/tables.h"

#include <stdlib.h>

enum { MOST_EXPOSED = 10 };

/* The accent paper's Tables 1 and 2: a system to a row, and each model's attackers side by side. */
static void add_eer_table(struct page *page, const char *task, struct records eers)
{
    struct store *store = &page->store;
    struct records attacks = records_distinct(store, eers, LIKE(BY_ATTACK));
    struct table_column *columns = new_columns(page, attacks.count);
    size_t count = 0;
    FOR_EACH(model, records_distinct(store, attacks, LIKE(.model = ""))) {
        struct records own = records_like(store, attacks, LIKE(.model = model->model));
        FOR_EACH(attack, own)
            if (columns && (!is_original(attack) || own.count == 1))
                columns[count++] = (struct table_column){
                    attack_name(attack), "eer", CELL_PERCENT, attack->model, {SAME_ATTACK(attack)}};
    }
    tabulate(page, eers,
             &(struct table_plan){.name = say(store, "%s eer", task),
                                  .title = say(store, "EER of %s verification, %%", task),
                                  .note = "With 95% intervals. Lower is less private, and 50 is "
                                          "chance. Bold marks each system's strongest attacker.",
                                  .rows = {.system = ""},
                                  .columns = columns,
                                  .column_count = count});
}

static void add_det_plots(struct page *page, const char *task, struct records eers, bool strongest)
{
    struct store *store = &page->store;
    struct records curves = records_like(store, page->det, LIKE(.task = task, .group = "all"));
    FOR_EACH(pair, records_distinct(store, curves, LIKE(.system = "", .model = ""))) {
        bool leads = same(pair->model, strongest_attack(page, pair->system, task)->model);
        if (leads != strongest || (is_original(pair) && page->systems.count > 1))
            continue;
        struct plot plot = start_det_plot(page, pair->system,
                                          say(store, "%s verification by %s", task, pair->model));
        const char *baseline = baseline_model(page, pair);
        draw_det(&plot, 0,
                 same(baseline, pair->model) ? "original" : say(store, "original (%s)", baseline),
                 records_like(store, curves, LIKE(.system = ORIGINAL_SYSTEM, .model = baseline)));
        FOR_EACH(attack,
                 records_like(store, eers, LIKE(.system = pair->system, .model = pair->model)))
            if (!is_original(attack))
                draw_det(&plot, attack_style(attack), attack_name(attack),
                         records_like(store, curves, LIKE(SAME_CONDITION(attack))));
        draw_reference(&plot, "chance", 0, 1, 1, 0);
        finish_plot(&plot, say(store, "det %s %s %s", task, pair->system, pair->model));
    }
}

static void add_score_tables(struct page *page, const char *task, struct records results)
{
    tabulate(page, results,
             &(struct table_plan){
                 .name = say(&page->store, "%s scores", task),
                 .title = "Counts and other score metrics",
                 .note =
                     "Min Cllr is 1 and D_sys near its floor when scores say nothing. ZEBRA gives "
                     "the expected disclosure in bits and the worst case as a log10 likelihood "
                     "ratio, which few trials keep low. minDCF has a target prior of 0.05.",
                 .rows = {.system = "", BY_ATTACK},
                 TABLE_COLUMNS({"Speakers", "eer", .format = CELL_SPEAKERS},
                               {"Targets", "targets", .format = CELL_COUNT},
                               {"Non-targets", "nontargets", .format = CELL_COUNT},
                               {"ROCCH-EER, %", "eer_rocch", .format = CELL_PERCENT},
                               {"minDCF", "min_dcf", .format = CELL_DECIMAL},
                               {"Cllr", "cllr", .format = CELL_DECIMAL},
                               {"min Cllr", "min_cllr", .format = CELL_DECIMAL},
                               {"value", "d_sys", CELL_DECIMAL, .above = "D_sys"},
                               {"floor", "d_sys_floor", CELL_DECIMAL, .above = "D_sys"},
                               {"expected", "zebra_dece", CELL_DECIMAL, .above = "ZEBRA"},
                               {"worst", "zebra_worst", CELL_DECIMAL, .above = "ZEBRA"})});
    tabulate(
        page, results,
        &(struct table_plan){
            .name = say(&page->store, "%s checks", task),
            .title = "EER under other trials, %",
            .note = "Variations are smaller random draws of trials, which may enrol several "
                    "utterances. Own copy sets each utterance against its anonymised self. An EER "
                    "far above the attacker's validation EER suggests a badly trained attacker.",
            .rows = {.system = "", BY_ATTACK},
            TABLE_COLUMNS({"mean", "eer_variation_mean", .above = "Variations"},
                          {"deviation", "eer_variation_sd", .above = "Variations"},
                          {"Own copy", .metric = "eer_own_copy"},
                          {"Validation", .metric = "eer_validation"},
                          {"Gap to validation", "eer_validation_gap", .format = CELL_POINTS})});
}

void add_verification(struct page *page, const char *task)
{
    struct store *store = &page->store;
    struct records results = records_like(store, page->overall, LIKE(.task = task));
    struct records eers = records_like(store, results, LIKE(.metric = "eer"));
    if (!record_exists(record_like(results, LIKE(.metric = "eer_strongest"))))
        return;
    start_part(page, task, "", false);
    add_eer_table(page, task, eers);
    tabulate(page,
             records_like(store, page->results, LIKE(.task = task, .metric = "eer_challenge")),
             &(struct table_plan){.name = "voiceprivacy eer",
                                  .title = "EER on the VoicePrivacy lists, %",
                                  .note = "A set without a gender is the mean of its lists.",
                                  .rows = {.system = "", BY_ATTACK, .group = ""},
                                  .group_heading = "List",
                                  TABLE_COLUMNS({"Trials", "eer_challenge", .format = CELL_TRIALS},
                                                {"EER", .metric = "eer_challenge"})});
    start_part(page, task, "", false);
    add_det_plots(page, task, eers, true);
    start_part(page, task, "DET curves of the other models", true);
    add_det_plots(page, task, eers, false);

    start_part(page, task, "Differences between systems", true);
    tabulate(page, records_like(store, results, LIKE(.metric = "eer_difference")),
             &(struct table_plan){
                 .name = say(store, "%s differences", task),
                 .title = "Paired differences in EER, percentage points",
                 .note = "A positive difference makes the system the more private of the two. The "
                         "p-values are corrected for all rows; the intervals are not.",
                 .rows = {.system = "", .versus = "", BY_ATTACK},
                 TABLE_COLUMNS({"Difference", "eer_difference", .format = CELL_POINTS},
                               {"p", "eer_difference", .format = CELL_P})});
    start_part(page, task, "Counts and other metrics", true);
    add_score_tables(page, task, results);
}

/* ---- Exposure ---- */

static int most_exposed_first(const void *a, const void *b)
{
    const struct record *x = *(const struct record *const *)a,
                        *y = *(const struct record *const *)b;
    double keys[2][2] = {
        {fmax(number_in(y->rank1), -1), fmax(number_in(x->rank1), -1)},
        {fmax(number_in(y->target_score), -1e9), fmax(number_in(x->target_score), -1e9)}};
    for (size_t i = 0; i < 2; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return strcmp(x->speaker, y->speaker);
}

static void add_most_exposed(struct page *page, const struct record *attack)
{
    struct store *store = &page->store;
    struct records speakers = records_like(store, page->speakers, LIKE(SAME_CONDITION(attack)));
    if (speakers.count == 0)
        return;
    qsort((void *)speakers.items, speakers.count, sizeof(void *), most_exposed_first);
    json_t *table = new_table(
        page, say(store, "The most exposed speakers of %s", attack->system),
        say(store, "Against %s (%s). All %zu speakers are in speakers.csv.", attack->model,
            attack_name(attack), speakers.count),
        1, TEXTS("Speaker", "Tests", "Ranked first, %", "Mean rank", "Mean target score"));
    for (size_t i = 0; i < speakers.count && i < MOST_EXPOSED && *speakers.items[i]->rank1; i++) {
        const struct record *row = speakers.items[i];
        add_table_row(page, table,
                      TEXTS(row->speaker, row->tests, percent(page, row->rank1),
                            say(store, "%.1f", number_in(row->mean_rank)),
                            say(store, "%.3f", number_in(row->target_score))));
    }
    show_table(page, say(store, "exposed %s", attack->system), table);
}

static void draw_population(struct plot *plot, struct records rows, bool chance)
{
    struct plot_point points[64] = {0};
    size_t count = 0;
    FOR_EACH(row, rows)
        if (count < COUNT_OF(points))
            points[count++] = (struct plot_point){
                number_in(row->population), number_in(chance ? row->chance : row->value), NAN, NAN};
    draw_curve(plot, points, count);
    for (size_t i = 0; !chance && i < count; i++)
        draw_marker(plot, points[i].x, points[i].y,
                    say(&plot->page->store, "%.1f%%", 100 * points[i].y));
}

static void add_population_plot(struct page *page, const char *metric, const char *title)
{
    struct records all = records_like(&page->store, page->population, LIKE(.metric = metric)),
                   rows = {0};
    double largest = 0;
    FOR_EACH(row, all)
        largest = fmax(largest, number_in(row->population));
    if (largest <= 2)
        return;
    struct plot plot = start_plot(page, title, "against each system's strongest attacker",
                                  (struct axis){"Speakers to choose from", SCALE_LOG, 2, largest},
                                  (struct axis){"Success, %", SCALE_PERCENT, 0, 1});
    for (size_t i = 0; i < page->systems.count; i++) {
        const struct record *attack =
            strongest_attack(page, page->systems.items[i]->system, "speaker");
        struct records own = records_like(&page->store, all, LIKE(SAME_CONDITION(attack)));
        if (own.count == 0)
            continue;
        rows = own;
        start_series(&plot, (int)(i % COLOURS), attack->system);
        draw_population(&plot, rows, false);
    }
    start_series(&plot, STYLE_OVERALL, "chance");
    draw_population(&plot, rows, true);
    finish_plot(&plot, metric);
}

void add_exposure(struct page *page)
{
    start_part(page, "exposure", "", false);
    add_population_plot(page, "linkability", "Linkability");
    add_population_plot(page, "singling_out", "Singling out");
    start_part(page, "exposure", "The most exposed speakers", true);
    FOR_EACH(system, page->systems)
        if (!is_original(system) || page->systems.count == 1)
            add_most_exposed(page, strongest_attack(page, system->system, "speaker"));
    if (page->speakers.count == 0)
        return;
    start_part(page, "exposure", "Every attacker", true);
    tabulate(
        page, records_like(&page->store, page->overall, LIKE(.task = "speaker")),
        &(struct table_plan){.name = "exposure",
                             .title = "Identification among all speakers",
                             .note = "Chance for singling out is about 37%. DeID is 100% at best. "
                                     "G_VD is 0 dB when voices stay as distinct as they were.",
                             .rows = {.system = "", BY_ATTACK},
                             TABLE_COLUMNS({"Ranked first, %", .metric = "rank1"},
                                           {"Chance, %", .metric = "linkability_chance"},
                                           {"Singling out, %", .metric = "singling_out"},
                                           {"Median rank", "median_rank", .format = CELL_DECIMAL},
                                           {"DeID, %", .metric = "deid"},
                                           {"G_VD, dB", "gvd", .format = CELL_DECIMAL})});
}
