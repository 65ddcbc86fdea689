#include "report/terminal.h"

#include "report/grid.h"

#include <string.h>

#define SCENARIOS                                                                                  \
    "O original, I ignorant, L lazy-informed, S semi-informed with a fitted back end, R with a "   \
    "retrained model."
#define GAPS "* differs from the other groups by more than chance (corrected p < 0.05)."
#define MARKS "~ fewer than 10 speakers, ? fewer than 5: no verdict, ! inverted, - not computed."

static const struct figure *end_of(const struct results *results)
{
    return results->figures + results->figure_count;
}

static bool equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static bool is(const struct figure *figure, const char *task, const char *metric)
{
    return equal(figure->subject.task, task) && equal(figure->metric, metric);
}

static bool same_attack(const struct subject *a, const struct subject *b)
{
    return equal(a->system, b->system) && equal(a->model, b->model) &&
           equal(a->scenario, b->scenario) && equal(a->attacker, b->attacker);
}

static const char *mark_of(const struct figure *figure)
{
    return equal(figure->status, STATUS_FEW_SPEAKERS)       ? "~"
           : equal(figure->status, STATUS_TOO_FEW_SPEAKERS) ? "?"
           : equal(figure->status, STATUS_INVERTED)         ? "!"
                                                            : "";
}

static const char *letter_of(const struct subject *subject)
{
    if (equal(subject->attacker, "retrained"))
        return "R";
    return equal(subject->scenario, "original")        ? "O"
           : equal(subject->scenario, "ignorant")      ? "I"
           : equal(subject->scenario, "lazy-informed") ? "L"
           : equal(subject->scenario, "semi-informed") ? "S"
                                                       : "";
}

/* A table being filled. */
struct view {
    FILE *stream;
    const struct results *results;
    struct grid grid;
    bool marked; /* some cell needs the legend of marks */
};

enum form { FORM_VALUE, FORM_INTERVAL, FORM_STARRED };

static void put(struct view *view, const char *row, const char *heading, const char *column,
                const struct figure *figure, enum form form)
{
    const char *mark = mark_of(figure);
    view->marked |= *mark || isnan(figure->value);
    view->grid.failed |= !row || !heading;
    if (!row || !heading)
        return;
    if (isnan(figure->value))
        grid_put(&view->grid, row, heading, column, "-");
    else if (form == FORM_VALUE || isnan(figure->low))
        grid_put(&view->grid, row, heading, column, "%s%.2f", mark, 100 * figure->value);
    else
        grid_put(&view->grid, row, heading, column, "%s%s%.2f [%.1f, %.1f]",
                 form == FORM_STARRED ? "*" : "", mark, 100 * figure->value, 100 * figure->low,
                 100 * figure->high);
}

static vl_status show(struct view *view, const char *title, const char *legend)
{
    char text[512];
    snprintf(text, sizeof text, "%s%s%s", legend, *legend && view->marked ? "\n" : "",
             view->marked ? MARKS : "");
    view->marked = false;
    return grid_print(&view->grid, view->stream, title, *text ? text : NULL);
}

static bool has_values(const struct results *results, const char *task)
{
    for (const struct figure *f = results->figures; f < end_of(results); f++)
        if (equal(f->subject.task, task) && !isnan(f->value))
            return true;
    return false;
}

static vl_status show_verification(struct view *view, const char *task, const char *title)
{
    if (!has_values(view->results, task))
        return VL_OK;
    for (const struct figure *f = view->results->figures; f < end_of(view->results); f++)
        if (is(f, task, "eer") && is_of_all(f))
            put(view, f->subject.system, f->subject.model, letter_of(&f->subject), f, FORM_VALUE);
    return show(view, title, SCENARIOS);
}

static vl_status show_challenge(struct view *view)
{
    for (const struct figure *f = view->results->figures; f < end_of(view->results); f++)
        if (is(f, "speaker", "eer_challenge"))
            put(view, pool_printf(&view->grid.pool, "%s  %s", f->subject.system, f->subject.group),
                f->subject.model, letter_of(&f->subject), f, FORM_VALUE);
    return show(view, "VoicePrivacy EER (%), for each list and as the mean of a set's lists", "");
}

static const char *row_of_model(struct view *view, const struct subject *subject)
{
    return pool_printf(&view->grid.pool, "%s (%s%s)", subject->system, subject->model,
                       equal(subject->attacker, "retrained") ? ", retrained" : "");
}

static vl_status show_accents(struct view *view)
{
    if (!has_values(view->results, "accent-id"))
        return VL_OK;
    for (const struct figure *f = view->results->figures; f < end_of(view->results); f++) {
        const char *heading = is(f, "accent-id", "war")      ? "WAR"
                              : is(f, "accent-id", "uar")    ? "UAR"
                              : is(f, "accent-id", "chance") ? "chance"
                              : is(f, "accent-id", "recall") ? strchr(f->subject.group, '=') + 1
                                                             : NULL;
        if (heading)
            put(view, row_of_model(view, &f->subject), heading, "", f, FORM_VALUE);
    }
    return show(view, "Accent identification: recall (%). Lower means less of the accent is left.",
                "Chance is the WAR of the same predictions handed out at random.");
}

static vl_status show_words(struct view *view)
{
    if (!has_values(view->results, "asr"))
        return VL_OK;
    for (const struct figure *f = view->results->figures; f < end_of(view->results); f++) {
        const struct subject *subject = &f->subject;
        if (is(f, "asr", "wer") && is_of_all(f))
            put(view, row_of_model(view, subject), "WER", "", f, FORM_INTERVAL);
        else if (is(f, "asr", "wer_difference") && is_of_all(f) && equal(f->versus, "original"))
            put(view, row_of_model(view, subject), "change", "", f, FORM_INTERVAL);
    }
    return show(view, "Word error rate (%), with 95% intervals", "");
}

static bool has_real_gap(const struct results *results, const struct subject *subject)
{
    for (const struct figure *f = results->figures; f < end_of(results); f++)
        if (f->p < 0.05 && equal(f->versus, "rest") && same_attack(&f->subject, subject) &&
            equal(f->subject.group, subject->group))
            return true;
    return false;
}

static void put_group(struct view *view, const char *heading, const struct figure *figure)
{
    bool gap = has_real_gap(view->results, &figure->subject);
    put(view, figure->subject.group, heading, "", figure, gap ? FORM_STARRED : FORM_INTERVAL);
}

static vl_status show_groups(struct view *view)
{
    for (const struct figure *best = view->results->figures; best < end_of(view->results); best++) {
        if (!is(best, "speaker", "eer_strongest"))
            continue;
        for (const struct figure *f = view->results->figures; f < end_of(view->results); f++)
            if (is(f, "speaker", "eer") && is_of_group(f) &&
                same_attack(&f->subject, &best->subject))
                put_group(view, f->subject.system, f);
    }
    TRY(show(view,
             "Speaker EER (%) by group, under each system's strongest attacker. Lower means "
             "less protected.",
             GAPS));
    for (const struct figure *f = view->results->figures; f < end_of(view->results); f++)
        if (is(f, "asr", "wer") && is_of_group(f))
            put_group(view, row_of_model(view, &f->subject), f);
    return show(view, "Word error rate (%) by group", GAPS);
}

static void print_interval(FILE *stream, const struct figure *figure)
{
    fprintf(stream, "%.2f%%", 100 * figure->value);
    if (!isnan(figure->low))
        fprintf(stream, " [%.1f, %.1f]", 100 * figure->low, 100 * figure->high);
    if (!equal(figure->status, STATUS_OK))
        fprintf(stream, " (%s)", figure->status);
}

static void print_headlines(FILE *stream, const struct results *results)
{
    bool any = false;
    for (const struct figure *f = results->figures; f < end_of(results); f++) {
        if (!equal(f->metric, "eer_strongest"))
            continue;
        if (!any)
            fputs("The strongest attacker tried. It is a lower bound on the risk: a better one may "
                  "exist.\n",
                  stream);
        any = true;
        fputs("  ", stream);
        print_plain(stream, f->subject.system);
        fprintf(stream, ": %s EER ", f->subject.task);
        print_interval(stream, f);
        fputs(" by ", stream);
        print_plain(stream, f->subject.model);
        fprintf(stream, ", %s, %s\n", f->subject.scenario,
                equal(f->subject.attacker, "fitted") ? "fitted back end" : f->subject.attacker);
    }
    fputs(any ? "\n" : "", stream);
}

static void print_verdicts(FILE *stream, const struct verdicts *verdicts)
{
    for (size_t i = 0; i < verdicts->count; i++) {
        const struct verdict *verdict = &verdicts->items[i];
        fputs(i == 0 ? "\nRequirements\n  " : "  ", stream);
        print_plain(stream, verdict->requirement->text);
        fputs(" on ", stream);
        print_plain(stream, verdict->system);
        fprintf(stream, ": %s", decision_names[verdict->decision]);
        if (verdict->figure && !isnan(verdict->figure->value)) {
            fputs(", at ", stream);
            print_interval(stream, verdict->figure);
        }
        if (verdict->figure && !is_of_all(verdict->figure)) {
            fputs(" for ", stream);
            print_plain(stream, verdict->figure->subject.group);
        }
        fputc('\n', stream);
    }
}

vl_status print_results(FILE *stream, const struct results *results,
                        const struct verdicts *verdicts)
{
    struct view view = {.stream = stream, .results = results};
    TRY(show_verification(&view, "speaker",
                          "Speaker verification EER (%). Lower means weaker anonymisation."));
    TRY(show_challenge(&view));
    TRY(show_verification(&view, "accent",
                          "Accent verification EER (%). Lower means more of the accent is left."));
    TRY(show_accents(&view));
    TRY(show_words(&view));
    TRY(show_groups(&view));
    print_headlines(stream, results);
    for (size_t i = 0; i < results->not_tested.count; i++) {
        fputs(i == 0 ? "Not tested\n  " : "  ", stream);
        print_plain(stream, results->not_tested.items[i]);
        fputc('\n', stream);
    }
    print_verdicts(stream, verdicts);
    return VL_OK;
}
