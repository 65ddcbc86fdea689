/* The bias paper's figures: verification and word errors, group by group. */
#include "report/curves.h"
#include "report/tables.h"

#include "results/results.h"

enum { MAX_COLOURED_GROUPS = 4 };

/* One of run.json's groupings, such as "sex=*;accent=*". */
struct attribute {
    const char *pool, *name;
    struct records results, det; /* of the speaker task, for its groups and its pool */
};

/* Whether a group, such as "sex=f;accent=irish", is one of the pool's. */
static bool is_in_pool(const char *group, const char *pool)
{
    for (;;) {
        size_t key = strcspn(pool, "*");
        if (strncmp(group, pool, key) != 0)
            return false;
        group += key;
        pool += key + (pool[key] == '*');
        if (!*pool)
            return true;
        for (key = strcspn(pool, "*"); *group && strncmp(group, pool, key) != 0;)
            group++;
    }
}

/* The last grouping that fits: "sex=*" also fits the groups of "sex=*;accent=*", listed after it.
 */
static const char *pool_of(const struct page *page, const char *group)
{
    const json_t *pools = json_object_get(page->run, "groupings");
    for (size_t i = json_array_size(pools); i-- > 0;)
        if (is_in_pool(group, json_string_value(json_array_get(pools, i))))
            return json_string_value(json_array_get(pools, i));
    return "";
}

static struct records rows_in_pool(struct page *page, struct records from, const char *task,
                                   const char *pool)
{
    struct records rows = records_like(&page->store, from, LIKE(.task = task));
    size_t count = 0;
    FOR_EACH(row, rows)
        if (same(pool_of(page, row->group), pool))
            rows.items[count++] = row;
    if (count < rows.count)
        rows.items[count] = NULL;
    return (struct records){rows.items, count};
}

static const char *pool_name(struct page *page, const char *pool)
{
    const char *name = "";
    for (; *pool; pool += strspn(pool, "=*;")) {
        int length = (int)strcspn(pool, "=");
        name = say(&page->store, "%s%s%.*s", name, *name ? " and " : "", length, pool);
        pool += length;
    }
    return name;
}

static const char *describe(struct page *page, const struct record *attack)
{
    return say(&page->store, "%s, %s", attack->model, attack_name(attack));
}

static const char *file_of(struct page *page, const char *kind, const struct attribute *by,
                           const struct record *attack)
{
    return say(&page->store, "%s %s %s %s %s", kind, by->name, attack->system, attack->model,
               is_original(attack) ? "" : attack_name(attack));
}

static const char *const *row_labels(struct page *page, struct records groups, const char *pool)
{
    const char **labels = POOL_NEW(&page->store.pool, const char *, groups.count);
    page->store.failed |= !labels;
    for (size_t i = 0; labels && i < groups.count; i++) {
        const struct record *row = groups.items[i];
        labels[i] = say(&page->store, "%s (n=%s)",
                        same(row->group, pool) ? "pooled" : group_name(page, row->group, false),
                        *row->speakers ? row->speakers : "0");
    }
    return labels;
}

static void draw_rates(struct plot *plot, struct records groups, struct records rates, size_t index,
                       size_t series)
{
    for (size_t g = 0; g < groups.count; g++)
        draw_interval(plot, g, index, series,
                      record_like(rates, LIKE(.group = groups.items[g]->group)));
}

/* ---- Verification ---- */

/* Each group's EER before and after, since one that was never recognised well only looks safe. */
static void add_eer_plot(struct page *page, const struct attribute *by, const struct record *attack)
{
    struct store *store = &page->store;
    struct records eers = records_like(store, by->results, LIKE(.metric = "eer"));
    struct records after = records_like(store, eers, LIKE(SAME_CONDITION(attack)));
    const char *const *labels = row_labels(page, after, by->pool);
    if (!labels || after.count == 0)
        return;
    size_t series = is_original(attack) ? 1 : 2;
    struct plot plot = start_row_plot(
        page, say(store, "%s, by %s", attack->system, by->name), describe(page, attack),
        rate_axis("Speaker EER, %", after, 0.55), labels, after.count, series);
    const char *baseline = baseline_model(page, attack);
    start_series(&plot, 0,
                 same(baseline, attack->model) ? "original"
                                               : say(store, "original (%s)", baseline));
    draw_rates(&plot, after,
               records_like(store, eers, LIKE(.system = ORIGINAL_SYSTEM, .model = baseline)), 0,
               series);
    if (series == 2) {
        start_series(&plot, 1, attack->system);
        draw_rates(&plot, after, after, 1, series);
    }
    draw_reference(&plot, "chance", 0.5, -INFINITY, 0.5, INFINITY);
    finish_plot(&plot, file_of(page, "eer", by, attack));
}

/* The paper's Figure 1. Of many groups, only the two extremes get a colour. */
static void add_det_plot(struct page *page, const struct attribute *by, const struct record *attack)
{
    struct store *store = &page->store;
    struct records curves = records_like(store, by->det, LIKE(SAME_CONDITION(attack)));
    struct records eers =
        records_like(store, by->results, LIKE(SAME_CONDITION(attack), .metric = "eer"));
    if (curves.count == 0)
        return;
    const struct record *lowest = NULL, *highest = NULL;
    bool many = eers.count > MAX_COLOURED_GROUPS + 1;
    struct plot plot = start_det_plot(page, say(store, "%s, by %s", attack->system, by->name),
                                      describe(page, attack));
    int drawn = 0;
    FOR_EACH(eer, eers) {
        if (same(eer->group, by->pool) || !*eer->value)
            continue;
        const char *label = !many        ? group_name(page, eer->group, false)
                            : drawn == 0 ? "each group"
                                         : NULL;
        draw_det(&plot, many ? STYLE_FAINT : drawn, label,
                 records_like(store, curves, LIKE(.group = eer->group)));
        drawn++;
        if (!many || same(eer->status, STATUS_TOO_FEW_SPEAKERS))
            continue;
        lowest = !lowest || number_in(eer->value) < number_in(lowest->value) ? eer : lowest;
        highest = !highest || number_in(eer->value) >= number_in(highest->value) ? eer : highest;
    }
    if (lowest != highest) {
        draw_det(&plot, 1, say(store, "lowest EER: %s", group_name(page, lowest->group, false)),
                 records_like(store, curves, LIKE(.group = lowest->group)));
        draw_det(&plot, 0, say(store, "highest EER: %s", group_name(page, highest->group, false)),
                 records_like(store, curves, LIKE(.group = highest->group)));
    }
    draw_det(&plot, STYLE_OVERALL, "pooled", records_like(store, curves, LIKE(.group = by->pool)));
    finish_plot(&plot, file_of(page, "det", by, attack));
}

static void add_group_table(struct page *page, const struct attribute *by,
                            const struct record *attack)
{
    struct store *store = &page->store;
    tabulate(
        page, records_like(store, by->results, LIKE(SAME_CONDITION(attack))),
        &(struct table_plan){
            .name = file_of(page, "groups", by, attack),
            .title = say(store, "%s by %s: %s", attack->system, by->name, describe(page, attack)),
            .note = "A negative gap, or a bias below 1, marks a less protected group. The p-value "
                    "is corrected for every group and attacker of the system. The bias is at "
                    "bt4vt's threshold (target prior 0.05), at a prior of 0.5, and at the EER's.",
            .rows = {.group = ""},
            TABLE_COLUMNS(
                {"Speakers", "eer", .format = CELL_SPEAKERS},
                {"Trials", "eer", .format = CELL_TRIALS}, {"EER, %", .metric = "eer"},
                {"Change from original", "eer_difference", .format = CELL_POINTS},
                {"points", "eer_gap", CELL_POINTS, .above = "Gap to others"},
                {"p", "eer_gap", CELL_P, .above = "Gap to others"},
                {"bt4vt", "subgroup_bias", CELL_DECIMAL, .above = "Subgroup bias"},
                {"even prior", "subgroup_bias_even", CELL_DECIMAL, .above = "Subgroup bias"},
                {"at EER", "subgroup_bias_eer", CELL_DECIMAL, .above = "Subgroup bias"},
                {"FPR", "fpr_ratio", CELL_DECIMAL, .above = "Ratio to pool"},
                {"FNR", "fnr_ratio", CELL_DECIMAL, .above = "Ratio to pool"})});
}

static struct plot start_bias_plot(struct page *page, const char *title, const char *subtitle,
                                   struct records xs, struct records ys, const char *x,
                                   const char *y)
{
    double low = 0.9, high = 1.1;
    for (size_t i = 0; i < xs.count + ys.count; i++) {
        const struct record *row = i < xs.count ? xs.items[i] : ys.items[i - xs.count];
        low = fmin(low, number_in(row->value) - 0.03);
        high = fmax(high, number_in(row->value) + 0.03);
    }
    struct plot plot = start_plot(page, title, subtitle, (struct axis){x, SCALE_PLAIN, low, high},
                                  (struct axis){y, SCALE_PLAIN, low, high});
    draw_reference(&plot, "equal", low, low, high, high);
    return plot;
}

struct bias_point {
    double x, y;
    const char *group;
};

/* The paper's Figure 2: a marker for each group and attacker. The two extremes are named. */
static void add_bias_plot(struct page *page, const struct attribute *by, const char *model,
                          const char *first, const char *second)
{
    struct store *store = &page->store;
    struct records biases =
        records_like(store, by->results, LIKE(.model = model, .metric = "subgroup_bias"));
    struct records xs = records_like(store, biases, LIKE(.system = first)),
                   ys = records_like(store, biases, LIKE(.system = second));
    if (xs.count == 0 || ys.count == 0)
        return;
    struct plot plot =
        start_bias_plot(page, say(store, "Subgroup bias by %s", by->name),
                        say(store, "%s; below 1 is less protected", model), xs, ys,
                        say(store, "Bias of %s", first), say(store, "Bias of %s", second));
    struct bias_point least = {.x = 1, .y = 1}, most = least;
    FOR_EACH(attack, records_distinct(store, ys, LIKE(BY_ATTACK))) {
        struct records paired =
            same(first, ORIGINAL_SYSTEM) ? xs : records_like(store, xs, LIKE(SAME_ATTACK(attack)));
        start_series(&plot, attack_style(attack), attack_name(attack));
        FOR_EACH(y, records_like(store, ys, LIKE(SAME_ATTACK(attack)))) {
            struct bias_point at = {number_in(record_like(paired, LIKE(.group = y->group))->value),
                                    number_in(y->value), group_name(page, y->group, false)};
            draw_marker(&plot, at.x, at.y, at.group);
            least = at.x + at.y < least.x + least.y ? at : least;
            most = at.x + at.y > most.x + most.y ? at : most;
        }
    }
    if (least.group && most.group && most.x + most.y - least.x - least.y > 0.02) {
        name_marker(&plot, least.x, least.y, least.group);
        name_marker(&plot, most.x, most.y, most.group);
    }
    finish_plot(&plot, say(store, "bias %s %s %s %s", by->name, model, first, second));
}

/* Each pair of systems, or the only one against original speech. */
static void add_bias_plots(struct page *page, const struct attribute *by, const char *model)
{
    const struct record **systems = page->systems.items;
    for (size_t a = page->systems.count > 2 ? 1 : 0; a < page->systems.count; a++)
        for (size_t b = a + 1; b < page->systems.count; b++)
            add_bias_plot(page, by, model, systems[a]->system, systems[b]->system);
}

/* How far the groups' biases depend on which trials were drawn. */
static void add_variation_plot(struct page *page, const struct attribute *by,
                               const struct record *attack)
{
    struct store *store = &page->store;
    struct records biases =
        rows_in_pool(page,
                     records_like(store, page->variations,
                                  LIKE(SAME_CONDITION(attack), .metric = "subgroup_bias")),
                     "speaker", by->pool);
    struct records firsts = records_like(store, biases, LIKE(.variation = "1"));
    struct records seconds = records_like(store, biases, LIKE(.variation = "2"));
    if (seconds.count == 0)
        return;
    struct plot plot = start_bias_plot(page, say(store, "%s, by %s", attack->system, by->name),
                                       describe(page, attack), firsts, seconds,
                                       "Subgroup bias, variation 1", "Subgroup bias, variation 2");
    start_series(&plot, attack_style(attack), "each group");
    FOR_EACH(y, seconds)
        draw_marker(&plot, number_in(record_like(firsts, LIKE(.group = y->group))->value),
                    number_in(y->value), group_name(page, y->group, false));
    finish_plot(&plot, file_of(page, "variations", by, attack));
}

static void add_disparities(struct page *page, const struct attribute *by, struct records leaders)
{
    struct store *store = &page->store;
    start_part(page, "groups", "Disparity across groups, and between trial variations", true);
    FOR_EACH(attack, leaders)
        add_variation_plot(page, by, attack);
    tabulate(
        page, records_like(store, by->results, LIKE(.group = by->pool)),
        &(struct table_plan){
            .name = say(store, "disparity %s", by->name),
            .title = say(store, "Disparity by %s", by->name),
            .note = "GARBE is 0 when fair; the discrepancy and inequity rates are then 1. A low "
                    "correlation between variations means that the groups' biases depend on which "
                    "trials were drawn.",
            .rows = {.system = "", BY_ATTACK},
            TABLE_COLUMNS(
                {"Normalised minDCF", "min_dcf_normalised", .format = CELL_DECIMAL},
                {"GARBE", "garbe", .format = CELL_DECIMAL},
                {"GARBE at EER", "garbe_eer", .format = CELL_DECIMAL},
                {"Fairness discrepancy", "fairness_discrepancy", .format = CELL_DECIMAL},
                {"Inequity", "inequity", .format = CELL_DECIMAL},
                {"Correlation of variations", "variation_correlation", .format = CELL_DECIMAL})});
}

static void add_attribute(struct page *page, const struct attribute *by)
{
    struct store *store = &page->store;
    struct records leaders =
        records_like(store, page->overall, LIKE(.task = "speaker", .metric = "eer_strongest"));
    struct records attacks = records_distinct(store, by->results, LIKE(.system = "", BY_ATTACK));
    if (leaders.count > 1) /* original speech is in each system's figure */
        leaders = (struct records){leaders.items + 1, leaders.count - 1};
    if (leaders.count == 0 || by->det.count == 0)
        return;

    start_part(page, "groups", say(store, "By %s", by->name), false);
    FOR_EACH(attack, leaders)
        add_eer_plot(page, by, attack);
    start_part(page, "groups", "", false);
    FOR_EACH(attack, leaders)
        add_det_plot(page, by, attack);
    const char *first_model = baseline_model(page, leaders.items[0]);
    add_bias_plots(page, by, first_model);
    bool long_tables =
        records_distinct(store, by->det, LIKE(.group = "")).count > MAX_COLOURED_GROUPS + 1;
    start_part(page, "groups", long_tables ? "Each group against the strongest attackers" : "",
               long_tables);
    FOR_EACH(attack, leaders)
        add_group_table(page, by, attack);
    add_disparities(page, by, leaders);

    FOR_EACH(model, records_distinct(store, attacks, LIKE(.model = ""))) {
        start_part(page, "groups", say(store, "Other attacks with %s", model->model), true);
        FOR_EACH(attack, records_like(store, attacks, LIKE(.model = model->model)))
            if (!record_exists(record_like(leaders, LIKE(SAME_CONDITION(attack))))) {
                add_det_plot(page, by, attack);
                add_group_table(page, by, attack);
            }
        if (!same(model->model, first_model))
            add_bias_plots(page, by, model->model);
    }
}

void add_groups(struct page *page)
{
    const json_t *pools = json_object_get(page->run, "groupings");
    for (size_t i = 0; i < json_array_size(pools); i++) {
        const char *pool = json_string_value(json_array_get(pools, i));
        add_attribute(page, &(struct attribute){pool, pool_name(page, pool),
                                                rows_in_pool(page, page->results, "speaker", pool),
                                                rows_in_pool(page, page->det, "speaker", pool)});
    }
}

/* ---- Word errors ---- */

/* The paper's Figure 3: original speech, the system, and the system with its own recogniser. */
static void add_wer_plot(struct page *page, const char *name, struct records wers,
                         const char *system)
{
    struct store *store = &page->store;
    struct records groups = records_distinct(store, wers, LIKE(.group = ""));
    struct records before = records_distinct(
        store, records_like(store, wers, LIKE(.system = ORIGINAL_SYSTEM)), LIKE(BY_ATTACK));
    struct records after =
        records_distinct(store, records_like(store, wers, LIKE(.system = system)), LIKE(BY_ATTACK));
    const char *const *labels = row_labels(page, groups, "");
    if (!labels || after.count == 0)
        return;
    size_t series = before.count + (same(system, ORIGINAL_SYSTEM) ? 0 : after.count);
    struct plot plot = start_row_plot(
        page, say(store, "%s, by %s", system, name), "word error rate; lower is more useful",
        rate_axis("WER, %", wers, 0.05), labels, groups.count, series);
    for (size_t i = 0; i < series; i++) {
        const struct record *row =
            i < before.count ? before.items[i] : after.items[i - before.count];
        start_series(&plot, (int)(i % COLOURS),
                     say(store, "%s, %s%s", row->system, row->model,
                         same(row->attacker, "retrained") ? " (retrained)" : ""));
        draw_rates(&plot, groups, records_like(store, wers, LIKE(SAME_CONDITION(row))), i, series);
    }
    finish_plot(&plot, say(store, "wer %s %s", name, system));
}

static void add_wer_table(struct page *page, const char *name, struct records results)
{
    struct records hearings =
        records_distinct(&page->store, results, LIKE(.system = "", BY_ATTACK));
    struct table_column *columns = new_columns(page, 1 + 3 * hearings.count);
    if (!columns)
        return;
    size_t count = 0;
    columns[count++] = (struct table_column){"Words", "wer", .format = CELL_TRIALS};
    FOR_EACH(row, hearings) {
        const char *above = say(&page->store, "%s, %s%s", row->system, row->model,
                                same(row->attacker, "retrained") ? " (retrained)" : "");
        columns[count++] =
            (struct table_column){"WER", "wer", CELL_PERCENT, above, {SAME_CONDITION(row)}};
        columns[count++] = (struct table_column){"change",
                                                 "wer_difference",
                                                 CELL_POINTS,
                                                 above,
                                                 {SAME_CONDITION(row), .versus = ORIGINAL_SYSTEM}};
        columns[count++] =
            (struct table_column){"gap p", "wer_gap", CELL_P, above, {SAME_CONDITION(row)}};
    }
    tabulate(page, results,
             &(struct table_plan){.name = say(&page->store, "wer %s", name),
                                  .title = say(&page->store, "Word error rate by %s, %%", name),
                                  .note = "The change is from original speech. The p-value tests "
                                          "the group against the others.",
                                  .rows = {.group = ""},
                                  .columns = columns,
                                  .column_count = count});
}

void add_recognition(struct page *page)
{
    struct store *store = &page->store;
    struct records overall = records_like(store, page->overall, LIKE(.task = "asr"));
    if (!record_exists(record_like(overall, LIKE(.metric = "word_errors"))))
        return;
    start_part(page, "recognition", "", false);
    tabulate(page, overall,
             &(struct table_plan){
                 .name = "wer",
                 .title = "Word error rate, %",
                 .note = "With 95% intervals. The change is paired, in percentage points.",
                 .rows = {.system = "", BY_ATTACK},
                 TABLE_COLUMNS(
                     {"Words", "wer", .format = CELL_TRIALS},
                     {"Errors", "word_errors", .format = CELL_COUNT}, {"WER", .metric = "wer"},
                     {"Change from original", "wer_difference", CELL_POINTS,
                      .pattern = {.versus = ORIGINAL_SYSTEM}},
                     {"p", "wer_difference", CELL_P, .pattern = {.versus = ORIGINAL_SYSTEM}})});

    const json_t *pools = json_object_get(page->run, "groupings");
    for (size_t i = 0; i < json_array_size(pools); i++) {
        const char *pool = json_string_value(json_array_get(pools, i)),
                   *name = pool_name(page, pool);
        struct records results = rows_in_pool(page, page->results, "asr", pool);
        start_part(page, "recognition", say(store, "By %s", name), i > 0);
        FOR_EACH(system, page->systems)
            if (!is_original(system) || page->systems.count == 1)
                add_wer_plot(page, name, records_like(store, results, LIKE(.metric = "wer")),
                             system->system);
        add_wer_table(page, name, results);
    }
}
