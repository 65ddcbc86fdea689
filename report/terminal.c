#include "report/terminal.h"

#include "metrics/gaps.h"
#include "report/grid.h"
#include "report/wording.h"

#define GAPS "* differs from the other groups by more than chance (corrected p < 0.05)."
#define MARKS "~ fewer than 10 speakers, ? fewer than 5: no verdict, ! inverted, - not computed."

/* A table being filled. */
struct view {
    FILE *stream;
    struct store *store;
    struct figures all;
    struct grid grid;
    bool marked; /* some cell needs the legend of marks */
};

static const char *letter_of(struct view *view, const struct figure *row)
{
    const char *own = attackers[row->attacker].letter;
    return say(view->store, "%s%s", own && !is_original(row) ? "" : scenarios[row->scenario].letter,
               own ? own : "");
}

enum form { FORM_VALUE, FORM_INTERVAL, FORM_STARRED };

static void put(struct view *view, const char *row, const char *heading, const char *column,
                const struct figure *figure, enum form form)
{
    const char *mark = statuses[figure->status].mark;
    view->marked |= *mark || isnan(figure->value);

    if (isnan(figure->value))
        grid_put(&view->grid, row, heading, column, "-");
    else if (metrics[figure->metric].unit == UNIT_COUNT)
        grid_put(&view->grid, row, heading, column, "%.0f", figure->value);
    else if (metrics[figure->metric].unit == UNIT_NUMBER)
        grid_put(&view->grid, row, heading, column, "%s%s", mark,
                 plain_estimate(view->store, figure->value, figure->low, figure->high));
    else if (form == FORM_VALUE || isnan(figure->low))
        grid_put(&view->grid, row, heading, column, "%s%.2f", mark, 100 * figure->value);
    else
        grid_put(&view->grid, row, heading, column, "%s%s%.2f [%.1f, %.1f]",
                 form == FORM_STARRED ? "*" : "", mark, 100 * figure->value, 100 * figure->low,
                 100 * figure->high);
}

static vl_status show(struct view *view, const char *title, const char *legend)
{
    if (view->marked)
        legend = say(view->store, "%s%s%s", legend, *legend ? "\n" : "", MARKS);
    view->marked = false;
    return grid_print(&view->grid, view->stream, title, *legend ? legend : NULL);
}

static vl_status show_verification(struct view *view, enum task task, const char *title)
{
    const char *legend = "O original, I ignorant, L lazy-informed";
    for (enum attacker a = 1; a < ATTACKER_COUNT; a++)
        if (attackers[a].letter && ANY(view->all, .attacker = a, .task = task))
            legend =
                say(view->store, "%s, %s %s", legend, attackers[a].letter, attackers[a].legend);
    FOR_EACH(row, WHERE(view->all, .task = task, .group = &everyone, .metric = METRIC_EER))
        put(view, row->system, row->model, letter_of(view, row), row, FORM_VALUE);
    return show(view, title,
                say(view->store,
                    "%s.\nAfter an O, a letter is that attacker on the original speech.", legend));
}

static vl_status show_challenge(struct view *view)
{
    FOR_EACH(row, WHERE(view->all, .metric = METRIC_EER_CHALLENGE))
        put(view, say(view->store, "%s  %s", row->system, row->group->name), row->model,
            letter_of(view, row), row, FORM_VALUE);
    return show(view, "VoicePrivacy EER (%), for each list and as the mean of a set's lists", "");
}

static const char *system_and_model(struct view *view, const struct figure *row)
{
    return say(view->store, "%s (%s%s)", row->system, row->model,
               row->attacker == ATTACKER_RETRAINED ? ", retrained" : "");
}

static vl_status show_classification(struct view *view, enum task task)
{
    FOR_EACH(row, WHERE(view->all, .task = task)) {
        const char *heading = row->metric == METRIC_WAR      ? "WAR"
                              : row->metric == METRIC_UAR    ? "UAR"
                              : row->metric == METRIC_CHANCE ? "chance"
                              : row->metric == METRIC_RECALL ? row->group->values[0]
                                                             : NULL;
        if (heading)
            put(view, system_and_model(view, row), heading, "", row, FORM_VALUE);
    }
    return show(view,
                say(view->store, "%s: recall (%%). Lower means less of the %s is left.",
                    tasks[task].title, tasks[task].attribute),
                "Chance is the WAR of the same predictions handed out at random.");
}

static vl_status show_metric(struct view *view, enum metric metric, const char *title)
{
    FOR_EACH(row, WHERE(view->all, .metric = metric))
        put(view, system_and_model(view, row), row->group->name, "", row, FORM_INTERVAL);
    return show(view, title, "");
}

static vl_status show_words(struct view *view, enum task task)
{
    for (const struct text_unit_info *unit = text_units; unit < text_units + TEXT_UNITS; unit++) {
        FOR_EACH(row, WHERE(view->all, .task = task, .group = &everyone))
            if (row->metric == unit->rate ||
                (row->metric == unit->difference && same(row->versus, ORIGINAL_SYSTEM)))
                put(view, system_and_model(view, row),
                    *row->versus ? "change" : metrics[unit->rate].heading, "", row, FORM_INTERVAL);
        TRY(show(view, say(view->store, "%s error rate (%%), with 95%% intervals", unit->title),
                 ""));
    }
    TRY(show_metric(view, METRIC_WER_CHALLENGE, "VoicePrivacy WER (%), of each set's trials"));
    return show_metric(view, METRIC_WORDS_CHANGED,
                       "Words (%) that differ from the recogniser's reading of the original");
}

static vl_status show_emotion(struct view *view)
{
    TRY(show_metric(view, METRIC_EMOTION_UAR, "Emotion: UAR (%). Higher means more is kept."));
    return show_metric(view, METRIC_UAR_CHALLENGE, "VoicePrivacy UAR (%), of each set");
}

static vl_status show_pitch(struct view *view, enum task task)
{
    if (!has_values(WHERE(view->all, .metric = METRIC_PITCH)))
        return VL_OK;
    FOR_EACH(row, WHERE(view->all, .task = task))
        put(view, say(view->store, "%s  %s", row->system, row->group->name),
            metrics[row->metric].heading, "", row, FORM_INTERVAL);
    return show(view, "Correlation of pitch with the original's. Higher keeps more intonation.",
                "All frames is VoicePrivacy 2022's figure. pitch.csv names the utterances of the "
                "last two columns.");
}

static vl_status show_inference(struct view *view, enum task task)
{
    FOR_EACH(row, WHERE(view->all, .task = task, .metric = METRIC_UAR)) {
        double chance = FIRST(view->all, SUBJECT(*row), .metric = METRIC_CHANCE)->value;
        put(view, system_and_model(view, row),
            say(view->store, "%s (chance %.1f)", row->group->attributes[0], 100 * chance), "", row,
            FORM_INTERVAL);
    }
    return show(view, "Inferring attributes: UAR (%). Lower means less of the attribute is left.",
                "");
}

static vl_status show_task(struct view *view, enum task task)
{
    if (task == TASK_EMOTION)
        return show_emotion(view);
    if (task == TASK_PITCH)
        return show_pitch(view, task);
    if (task == TASK_ATTRIBUTE)
        return show_inference(view, task);
    if (tasks[task].kind != OUTPUT_EMBEDDINGS)
        return tasks[task].kind == OUTPUT_PREDICTIONS ? show_classification(view, task)
                                                      : show_words(view, task);
    if (task == TASK_ACCENT)
        return show_verification(
            view, task, "Accent verification EER (%). Lower means more of the accent is left.");
    TRY(show_verification(view, task,
                          "Speaker verification EER (%). Lower means weaker anonymisation."));
    return show_challenge(view);
}

static void put_group(struct view *view, const char *heading, const struct figure *row)
{
    const struct figure *gap = FIRST(view->all, SUBJECT(*row), .versus = OTHER_GROUPS);
    if (is_one_group(row->group))
        put(view, row->group->name, heading, "", row,
            gap->p < SIGNIFICANCE ? FORM_STARRED : FORM_INTERVAL);
}

static vl_status show_groups(struct view *view)
{
    FOR_EACH(best, WHERE(view->all, .task = TASK_SPEAKER, .metric = METRIC_EER_STRONGEST))
        FOR_EACH(row, WHERE(view->all, SAME_CONDITION(best), .metric = METRIC_EER))
            put_group(view, row->system, row);
    TRY(show(view,
             "Speaker EER (%) by group, under each system's strongest attacker. Lower means "
             "less protected.",
             GAPS));
    for (const struct text_unit_info *unit = text_units; unit < text_units + TEXT_UNITS; unit++) {
        FOR_EACH(row, WHERE(view->all, .metric = unit->rate))
            put_group(view, system_and_model(view, row), row);
        TRY(show(view, say(view->store, "%s error rate (%%) by group", unit->title), GAPS));
    }
    return VL_OK;
}

static const char *with_interval(struct store *store, const struct figure *row)
{
    return say(store, "%.2f%%%s%s", 100 * row->value,
               isnan(row->low) ? "" : say(store, " [%.1f, %.1f]", 100 * row->low, 100 * row->high),
               row->status == STATUS_OK ? "" : say(store, " (%s)", statuses[row->status].name));
}

/* An item of a list, with the list's title before the first. */
static void print_item(struct view *view, const char *title, bool is_first, const char *item)
{
    fprintf(view->stream, "%s  ", is_first ? title : "");
    print_plain(view->stream, item ? item : "");
    fputc('\n', view->stream);
}

static void print_objection(struct view *view, const char *cause, const char *remedy)
{
    if (cause && *cause)
        print_item(view, "", false,
                   say(view->store, "  %s%s%s", cause, remedy ? " " : "", remedy ? remedy : ""));
}

static vl_status show_group_verdicts(struct view *view, struct figures rows)
{
    FOR_EACH(row, rows)
        if (is_one_group(row->group))
            grid_put(&view->grid,
                     say(view->store, "%s: %s", tasks[row->task].name, row->group->name),
                     row->system, "", "%s", verdicts[row->verdict].name);
    return show(view, "Verdicts by group",
                "verdicts.csv gives the cause of each that is inconclusive.");
}

static const char *task_name(struct view *view, const struct figure *row)
{
    return row->task == TASK_ATTRIBUTE ? say(view->store, "inferring %s", attribute_in(row))
                                       : tasks[row->task].name;
}

static void print_verdicts(struct view *view, struct figures rows)
{
    FOR_EACH(row, rows) {
        if (!is_task_verdict(row))
            continue;
        const struct attacker_info *by = &attackers[row->attacker];
        const char *evidence =
            isnan(row->value)
                ? ""
                : say(view->store, ". %s %s by %s, %s%s%s",
                      row->metric == METRIC_UAR ? "UAR" : "EER", with_interval(view->store, row),
                      row->model, scenarios[row->scenario].name, row->scenario ? ", " : "",
                      row->task == TASK_ATTRIBUTE ? "fitted classifier"
                      : by->label                 ? by->label
                                                  : by->name);
        print_item(view,
                   "Verdicts, by the strongest attacker tried. They are a lower bound on the risk: "
                   "a better one may exist.\n",
                   row == rows.items[0],
                   say(view->store, "%s, %s: %s%s", row->system, task_name(view, row),
                       verdicts[row->verdict].name, evidence));
        print_objection(view, row->reason, row->remedy);
    }
}

static void print_rules(struct view *view, const json_t *rules)
{
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const json_t *rule = json_array_get(rules, i);
        print_item(view, "\nRequirements\n", i == 0, describe_rule(view->store, rule));
        print_objection(view, string_at(rule, "cause"), string_at(rule, "remedy"));
    }
}

static void print_undoing(struct view *view, const json_t *run)
{
    size_t count = 0;
    FOR_EACH(row, figures_distinct(view->all, BY_SYSTEM)) {
        const char *text = describe_undoing(view->store, run, row->system);
        if (*text)
            print_item(view, "Undoing the disguise\n", count++ == 0,
                       say(view->store, "%s: %s", row->system, text));
    }
    fputs(count ? "\n" : "", view->stream);
}

vl_status print_tables(FILE *stream, struct report *report)
{
    struct results *results = &report->results;
    const json_t *run = report->run;
    struct view *view =
        &(struct view){stream, &results->store, .all = results->sheets[SHEET_RESULTS]};
    for (enum task task = 1; task < TASK_COUNT; task++)
        if (has_values(WHERE(view->all, .task = task)))
            TRY(show_task(view, task));
    TRY(show_groups(view));
    TRY(show_group_verdicts(view, results->sheets[SHEET_VERDICTS]));
    print_undoing(view, run);
    const json_t *untested = json_object_get(run, "not_tested");
    for (size_t i = 0; i < json_array_size(untested); i++)
        print_item(view, "Not tested\n", i == 0, json_string_value(json_array_get(untested, i)));
    fputs(json_array_size(untested) ? "\n" : "", stream);
    print_verdicts(view, results->sheets[SHEET_VERDICTS]);
    print_rules(view, json_object_get(run, "requirements"));
    fputc('\n', stream);
    return view->store->failed ? FAIL_MEMORY() : VL_OK;
}
