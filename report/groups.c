/* The bias paper's figures: verification and word errors, group by group. */
#include "report/curves.h"
#include "report/tables.h"

enum { MAX_COLOURED_GROUPS = 4 };

/* One task's rows for a grouping: for its groups and its whole. */
struct attribute {
    const struct group *whole;
    const char *name; /* such as "sex and accent" */
    struct figures results, det;
};

static struct figures rows_within(struct page *page, struct figures from, enum task task,
                                  const struct group *whole)
{
    struct figures rows = {0};
    FOR_EACH(row, from)
        if (row->task == task && is_part_of(row->group, whole))
            figures_append(page->store, &rows, row);
    return rows;
}

static struct attribute attribute_of(struct page *page, enum task task, const struct group *whole)
{
    const char *name = "";
    for (size_t a = 0; a < whole->count; a++)
        name = say(page->store, "%s%s%s", name, a ? " and " : "", whole->attributes[a]);
    return (struct attribute){whole, name,
                              rows_within(page, page->sheets[SHEET_RESULTS], task, whole),
                              rows_within(page, page->sheets[SHEET_DET], task, whole)};
}

static const char *describe(struct page *page, const struct figure *attack)
{
    return say(page->store, "%s, %s", attack->model, attack_name(attack));
}

static const char *file_of(struct page *page, const char *kind, const struct attribute *by,
                           const struct figure *attack)
{
    return say(page->store, "%s %s %s %s %s", kind, by->name, attack->system, attack->model,
               is_original(attack) && !attackers[attack->attacker].label ? ""
                                                                         : attack_name(attack));
}

static const char *const *row_labels(struct page *page, struct figures groups)
{
    const char **labels = STORE_NEW(page->store, const char *, groups.count);
    for (size_t i = 0; labels && i < groups.count; i++)
        labels[i] =
            say(page->store, "%s (n=%zu)", group_name(page->store, groups.items[i]->group, false),
                groups.items[i]->speakers);
    return labels;
}

static void draw_rates(struct plot *plot, struct figures groups, struct figures rates, size_t index,
                       size_t series)
{
    for (size_t g = 0; g < groups.count; g++)
        draw_interval(plot, g, index, series, FIRST(rates, .group = groups.items[g]->group));
}

/* ---- Verification ---- */

/* Each group's EER before and after, since one that was never recognised well only looks safe. */
static void add_eer_plot(struct page *page, const struct attribute *by, const struct figure *attack)
{
    struct figures eers = WHERE(by->results, .metric = METRIC_EER);
    struct figures after = WHERE(eers, SAME_CONDITION(attack));
    const char *const *labels = row_labels(page, after);
    if (!labels || after.count == 0)
        return;
    size_t series = is_original(attack) ? 1 : 2;
    struct plot plot = start_row_plot(
        page, say(page->store, "%s, by %s", attack->system, by->name), describe(page, attack),
        rate_axis("Speaker EER, %", after, 0.55), labels, after.count, series);
    const char *baseline = baseline_model(page, attack);
    start_series(&plot, 0,
                 same(baseline, attack->model) ? "original"
                                               : say(page->store, "original (%s)", baseline));
    draw_rates(&plot, after,
               is_original(attack) ? after
                                   : WHERE(eers, .system = ORIGINAL_SYSTEM, .model = baseline),
               0, series);
    if (series == 2) {
        start_series(&plot, 1, attack->system);
        draw_rates(&plot, after, after, 1, series);
    }
    draw_reference(&plot, "chance", 0.5, -INFINITY, 0.5, INFINITY);
    finish_plot(&plot, file_of(page, "eer", by, attack));
}

/* The paper's Figure 1. Of many groups, only the two extremes get a colour. */
static void add_det_plot(struct page *page, const struct attribute *by, const struct figure *attack)
{
    struct store *store = page->store;
    struct figures curves = WHERE(by->det, SAME_CONDITION(attack));
    struct figures eers = WHERE(by->results, SAME_CONDITION(attack), .metric = METRIC_EER);
    if (curves.count == 0)
        return;
    const struct figure *lowest = NULL, *highest = NULL;
    bool many = eers.count > MAX_COLOURED_GROUPS + 1;
    struct plot plot = start_det_plot(page, say(store, "%s, by %s", attack->system, by->name),
                                      describe(page, attack));
    int drawn = 0;
    FOR_EACH(eer, eers) {
        if (!is_one_group(eer->group) || isnan(eer->value))
            continue;
        const char *label = !many        ? group_name(page->store, eer->group, false)
                            : drawn == 0 ? "each group"
                                         : NULL;
        draw_det(&plot, many ? STYLE_FAINT : drawn, label, WHERE(curves, .group = eer->group));
        drawn++;
        if (!many || eer->status == STATUS_TOO_FEW_SPEAKERS)
            continue;
        lowest = !lowest || eer->value < lowest->value ? eer : lowest;
        highest = !highest || eer->value >= highest->value ? eer : highest;
    }
    if (lowest != highest) {
        draw_det(&plot, 1,
                 say(store, "lowest EER: %s", group_name(page->store, lowest->group, false)),
                 WHERE(curves, .group = lowest->group));
        draw_det(&plot, 0,
                 say(store, "highest EER: %s", group_name(page->store, highest->group, false)),
                 WHERE(curves, .group = highest->group));
    }
    draw_det(&plot, STYLE_OVERALL, "pooled", WHERE(curves, .group = by->whole));
    finish_plot(&plot, file_of(page, "det", by, attack));
}

static void add_group_table(struct page *page, const struct attribute *by,
                            const struct figure *attack)
{
    TABULATE(page, WHERE(by->results, SAME_CONDITION(attack)),
             .name = file_of(page, "groups", by, attack),
             .title =
                 say(page->store, "%s by %s: %s", attack->system, by->name, describe(page, attack)),
             .note = "A negative gap, or a bias below 1, marks a less protected group. The p-value "
                     "is corrected for every group and attacker of the system. The bias is at "
                     "bt4vt's threshold (target prior 0.05), at a prior of 0.5, and at the EER's.",
             .rows = BY_GROUP,
             TABLE_COLUMNS({.metric = METRIC_EER, CELL_SPEAKERS},
                           {.metric = METRIC_EER, CELL_TRIALS}, {.metric = METRIC_EER},
                           {METRIC_EER_DIFFERENCE, .heading = "Change from original"},
                           {METRIC_EER_GAP, .above = "Gap to others"},
                           {METRIC_EER_GAP, CELL_P, .above = "Gap to others"},
                           {METRIC_SUBGROUP_BIAS, .above = "Subgroup bias"},
                           {METRIC_SUBGROUP_BIAS_EVEN, .above = "Subgroup bias"},
                           {METRIC_SUBGROUP_BIAS_EER, .above = "Subgroup bias"},
                           {METRIC_FPR_RATIO, .above = "Ratio to pool"},
                           {METRIC_FNR_RATIO, .above = "Ratio to pool"}));
}

static struct plot start_bias_plot(struct page *page, const char *title, const char *subtitle,
                                   struct figures xs, struct figures ys, const char *x,
                                   const char *y)
{
    double low = 0.9, high = 1.1;
    for (size_t i = 0; i < xs.count + ys.count; i++) {
        const struct figure *row = i < xs.count ? xs.items[i] : ys.items[i - xs.count];
        low = fmin(low, row->value - 0.03);
        high = fmax(high, row->value + 0.03);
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
    struct store *store = page->store;
    struct figures biases = WHERE(by->results, .model = model, .metric = METRIC_SUBGROUP_BIAS);
    struct figures xs = WHERE(biases, .system = first), ys = WHERE(biases, .system = second);
    if (xs.count == 0 || ys.count == 0)
        return;
    struct plot plot =
        start_bias_plot(page, say(store, "Subgroup bias by %s", by->name),
                        say(store, "%s; below 1 is less protected", model), xs, ys,
                        say(store, "Bias of %s", first), say(store, "Bias of %s", second));
    struct bias_point least = {.x = 1, .y = 1}, most = least;
    FOR_EACH(attack, figures_distinct(ys, BY_ATTACK)) {
        struct figures paired = same(first, ORIGINAL_SYSTEM) ? xs : WHERE(xs, SAME_ATTACK(attack));
        start_series(&plot, attack_style(attack), attack_name(attack));
        FOR_EACH(y, WHERE(ys, SAME_ATTACK(attack))) {
            struct bias_point at = {FIRST(paired, .group = y->group)->value, y->value,
                                    group_name(page->store, y->group, false)};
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

/* Each pair of a few systems. One alone, or each of many, is set against original speech. */
static void add_bias_plots(struct page *page, const struct attribute *by, const char *model)
{
    const struct figure **systems = page->systems.items;
    bool in_pairs = page->systems.count > 2 && !page->is_brief;
    for (size_t a = in_pairs; a < (in_pairs ? page->systems.count : 1); a++)
        for (size_t b = a + 1; b < page->systems.count; b++)
            add_bias_plot(page, by, model, systems[a]->system, systems[b]->system);
}

/* How far the groups' biases depend on which trials were drawn. */
static void add_variation_plot(struct page *page, const struct attribute *by,
                               const struct figure *attack)
{
    struct figures biases =
        rows_within(page,
                    WHERE(page->sheets[SHEET_VARIATIONS], SAME_CONDITION(attack),
                          .metric = METRIC_SUBGROUP_BIAS),
                    TASK_SPEAKER, by->whole);
    struct figures firsts = WHERE(biases, .at = 1);
    struct figures seconds = WHERE(biases, .at = 2);
    if (seconds.count == 0)
        return;
    struct plot plot = start_bias_plot(
        page, say(page->store, "%s, by %s", attack->system, by->name), describe(page, attack),
        firsts, seconds, "Subgroup bias, variation 1", "Subgroup bias, variation 2");
    start_series(&plot, attack_style(attack), "each group");
    FOR_EACH(y, seconds)
        draw_marker(&plot, FIRST(firsts, .group = y->group)->value, y->value,
                    group_name(page->store, y->group, false));
    finish_plot(&plot, file_of(page, "variations", by, attack));
}

static void add_disparities(struct page *page, const struct attribute *by, struct figures leaders)
{
    start_part(page, "Disparity across groups, and between trial variations", true);
    FOR_EACH(attack, leaders)
        add_variation_plot(page, by, attack);
    TABULATE(page, abridged(page, WHERE(by->results, .group = by->whole)),
             .name = say(page->store, "disparity %s", by->name),
             .title = say(page->store, "Disparity by %s", by->name),
             .note = "GARBE is 0 when fair; the discrepancy and inequity rates are then 1. A low "
                     "correlation between variations means that the groups' biases depend on which "
                     "trials were drawn.",
             .rows = BY_SYSTEM | BY_ATTACK,
             TABLE_COLUMNS({.metric = METRIC_MIN_DCF_NORMALISED}, {.metric = METRIC_GARBE},
                           {.metric = METRIC_GARBE_EER}, {.metric = METRIC_FAIRNESS_DISCREPANCY},
                           {.metric = METRIC_INEQUITY}, {.metric = METRIC_VARIATION_CORRELATION}));
}

static void add_attribute(struct page *page, const struct attribute *by)
{
    struct figures leaders =
        WHERE(page->overall, .task = TASK_SPEAKER, .metric = METRIC_EER_STRONGEST);
    struct figures attacks = figures_distinct(by->results, BY_SYSTEM | BY_ATTACK);
    if (leaders.count > 1) /* original speech is in each system's figure */
        leaders = (struct figures){leaders.items + 1, leaders.count - 1, leaders.store};
    if (leaders.count == 0 || by->det.count == 0)
        return;

    start_part(page, say(page->store, "By %s", by->name), page->is_brief);
    FOR_EACH(attack, leaders)
        add_eer_plot(page, by, attack);
    start_part(page, page->is_brief ? "DET curves and subgroup bias" : "", page->is_brief);
    FOR_EACH(attack, leaders)
        add_det_plot(page, by, attack);
    const char *first_model = baseline_model(page, leaders.items[0]);
    add_bias_plots(page, by, first_model);
    bool long_tables =
        page->is_brief || figures_distinct(by->det, BY_GROUP).count > MAX_COLOURED_GROUPS + 1;
    start_part(page, long_tables ? "Each group against the strongest attackers" : "", long_tables);
    FOR_EACH(attack, leaders)
        add_group_table(page, by, attack);
    add_disparities(page, by, leaders);

    FOR_EACH(model, figures_distinct(attacks, BY_MODEL)) {
        start_extra_part(page, say(page->store, "Other attacks with %s", model->model));
        FOR_EACH(attack, WHERE(attacks, .model = model->model))
            if (!ANY(leaders, SAME_CONDITION(attack))) {
                add_det_plot(page, by, attack);
                add_group_table(page, by, attack);
            }
        if (!same(model->model, first_model))
            add_bias_plots(page, by, model->model);
    }
}

void add_groups(struct page *page)
{
    start_section(page, "groups");
    for (size_t i = 0; i < page->whole_count; i++) {
        struct attribute by = attribute_of(page, TASK_SPEAKER, page->wholes[i]);
        add_attribute(page, &by);
    }
}

/* ---- Word errors ---- */

static const char *recogniser_name(struct page *page, const struct figure *row)
{
    return say(page->store, "%s, %s%s", row->system, row->model,
               row->attacker == ATTACKER_RETRAINED ? " (retrained)" : "");
}

/* The paper's Figure 3: original speech, the system, and the system with its own recogniser. */
static void add_error_plot(struct page *page, const struct text_unit_info *unit, const char *name,
                           struct figures rates, const char *system)
{
    struct figures groups = figures_distinct(rates, BY_GROUP);
    struct figures before = figures_distinct(WHERE(rates, .system = ORIGINAL_SYSTEM), BY_ATTACK);
    struct figures after = figures_distinct(WHERE(rates, .system = system), BY_ATTACK);
    const char *const *labels = row_labels(page, groups);
    if (!labels || after.count == 0)
        return;
    size_t series = before.count + (same(system, ORIGINAL_SYSTEM) ? 0 : after.count);
    struct plot plot = start_row_plot(
        page, say(page->store, "%s, by %s", system, name),
        say(page->store, "%s error rate; lower is more useful", unit->noun),
        rate_axis(say(page->store, "%s, %%", metrics[unit->rate].heading), rates, 0.05), labels,
        groups.count, series);
    for (size_t i = 0; i < series; i++) {
        const struct figure *row =
            i < before.count ? before.items[i] : after.items[i - before.count];
        start_series(&plot, (int)(i % COLOURS), recogniser_name(page, row));
        draw_rates(&plot, groups, WHERE(rates, SAME_CONDITION(row)), i, series);
    }
    finish_plot(&plot, say(page->store, "%s %s %s", metrics[unit->rate].name, name, system));
}

static void add_error_table(struct page *page, const struct text_unit_info *unit, const char *name,
                            struct figures results)
{
    struct figures hearings = figures_distinct(results, BY_SYSTEM | BY_ATTACK);
    struct table_column *columns =
        STORE_NEW(page->store, struct table_column, 1 + 3 * hearings.count);
    if (!columns)
        return;
    size_t count = 0;
    columns[count++] = (struct table_column){unit->rate, CELL_TRIALS,
                                             .heading = say(page->store, "%ss", unit->title)};
    FOR_EACH(row, hearings) {
        const char *above = recogniser_name(page, row);
        struct figure own = {SAME_CONDITION(row)},
                      change = {SAME_CONDITION(row), .versus = ORIGINAL_SYSTEM};
        columns[count++] = (struct table_column){unit->rate, CELL_VALUE, NULL, above, own};
        columns[count++] =
            (struct table_column){unit->difference, CELL_VALUE, "change", above, change};
        columns[count++] = (struct table_column){unit->gap, CELL_P, "gap p", above, own};
    }
    TABULATE(page, results, .name = say(page->store, "%s %s", metrics[unit->rate].name, name),
             .title = say(page->store, "%s error rate by %s, %%", unit->title, name),
             .note = "The change is from original speech. The p-value tests "
                     "the group against the others.",
             .rows = BY_GROUP, .columns = columns, .column_count = count);
}

static void add_error_rates(struct page *page, const struct text_unit_info *unit,
                            struct figures overall)
{
    TABULATE(
        page, overall, .name = metrics[unit->rate].name,
        .title = say(page->store, "%s error rate, %%", unit->title),
        .note = "With 95% intervals. The change is paired, in percentage points.",
        .rows = BY_SYSTEM | BY_ATTACK,
        TABLE_COLUMNS({unit->rate, CELL_TRIALS, .heading = say(page->store, "%ss", unit->title)},
                      {.metric = unit->errors}, {.metric = unit->rate},
                      {unit->difference, .pattern = {.versus = ORIGINAL_SYSTEM}},
                      {unit->difference, CELL_P, .pattern = {.versus = ORIGINAL_SYSTEM}}));

    for (size_t i = 0; i < page->whole_count; i++) {
        struct attribute by = attribute_of(page, TASK_ASR, page->wholes[i]);
        start_part(page, say(page->store, "By %s", by.name), i > 0 || page->is_brief);
        FOR_EACH(system, page->systems)
            if (!is_original(system) || page->systems.count == 1)
                add_error_plot(page, unit, by.name, WHERE(by.results, .metric = unit->rate),
                               system->system);
        add_error_table(page, unit, by.name, by.results);
    }
}

void add_recognition(struct page *page)
{
    struct figures overall = WHERE(page->overall, .task = TASK_ASR);
    bool started = false;
    for (const struct text_unit_info *unit = text_units; unit < text_units + TEXT_UNITS; unit++) {
        if (!ANY(overall, .metric = unit->errors))
            continue;
        if (started)
            start_part(page, say(page->store, "In %ss", unit->noun), false);
        else
            start_section(page, "recognition");
        started = true;
        add_error_rates(page, unit, overall);
    }
    struct figures all = page->sheets[SHEET_RESULTS];
    if (ANY(all, .metric = METRIC_WER_CHALLENGE))
        start_part(page, "", false);
    TABULATE(page, WHERE(all, .metric = METRIC_WER_CHALLENGE), .name = "voiceprivacy wer",
             .title = "Word error rate in each VoicePrivacy set, %",
             .note = "Of the trial utterances, with words exactly as they are written.",
             .rows = BY_SYSTEM | BY_ATTACK | BY_GROUP, .group_heading = "Set",
             TABLE_COLUMNS({METRIC_WER_CHALLENGE, CELL_TRIALS, .heading = "Words"},
                           {.metric = METRIC_WER_CHALLENGE}));
    if (!started)
        start_section(page, "recognition");
    TABULATE(page, WHERE(page->is_brief ? overall : all, .metric = METRIC_WORDS_CHANGED),
             .name = "words changed", .title = "Words that change from the original speech, %",
             .note = "The corpus has no texts, so the reference is the recogniser's own reading of "
                     "the original. This is no word error rate: that reading has errors too.",
             .rows = BY_SYSTEM | BY_MODEL | BY_GROUP,
             TABLE_COLUMNS({METRIC_WORDS_CHANGED, CELL_TRIALS, .heading = "Words"},
                           {.metric = METRIC_WORDS_CHANGED}));
}
