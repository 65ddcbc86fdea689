#include "results/requirements.h"

#include "base/lines.h"

#include <strings.h>

const char *const decision_names[] = {"met", "not enough data", "missed"};

/* The figures that a name covers. */
struct quantity {
    const char *name;
    struct figure like;
    bool of_groups;
};

static const struct quantity quantities[] = {
    {"eer", {.task = TASK_SPEAKER, .metric = METRIC_EER_STRONGEST}, false},
    {"accent-eer", {.task = TASK_ACCENT, .metric = METRIC_EER_STRONGEST}, false},
    {"group-eer", {.task = TASK_SPEAKER, .metric = METRIC_EER}, true},
    {"rank1", {.task = TASK_SPEAKER, .metric = METRIC_RANK1}, false},
    {"war", {.task = TASK_ACCENT_ID, .metric = METRIC_WAR}, false},
    {"wer", {.task = TASK_ASR, .metric = METRIC_WER}, false},
    {"group-wer", {.task = TASK_ASR, .metric = METRIC_WER}, true},
    {"wer-increase", {.metric = METRIC_WER_DIFFERENCE, .versus = ORIGINAL_SYSTEM}, false},
};

/* It must be high enough; the others must be low enough. */
static bool is_eer(const struct quantity *quantity)
{
    return metrics[quantity->like.metric].better == BETTER_HIGHER;
}

/* A bare 30 could be meant either way, so only fractions may go without a per cent sign. */
static bool parse_threshold(char *text, double *threshold)
{
    size_t length = strlen(text);
    bool percent = length > 0 && text[length - 1] == '%';
    text[length - percent] = '\0';
    if (!parse_number(trim(text), threshold) || *threshold < 0 || (!percent && *threshold > 1))
        return false;
    *threshold /= percent ? 100 : 1;
    return true;
}

vl_status requirement_parse(struct pool *pool, const char *text, struct requirement *requirement)
{
    char *name = pool_strdup(pool, text);
    if (!name)
        return FAIL_MEMORY();
    *requirement = (struct requirement){.text = text};
    char *colon = strchr(name, ':');
    if (colon) {
        *colon = '\0';
        requirement->system = trim(name);
        name = colon + 1;
    }
    char *sign = name + strcspn(name, "<>");
    bool at_least = *sign == '>';
    if (!*sign || sign[1] != '=' || !parse_threshold(trim(sign + 2), &requirement->threshold))
        return FAIL(VL_ERROR_ARGUMENT,
                    "--require takes a form such as 'eer>=30%%' or 'wer<=0.1', in quotes, not '%s'",
                    text);
    *sign = '\0';
    name = trim(name);
    for (size_t i = 0; i < COUNT_OF(quantities); i++)
        if (strcasecmp(quantities[i].name, name) == 0 && is_eer(&quantities[i]) == at_least)
            requirement->quantity = &quantities[i];
    if (!requirement->quantity)
        return FAIL(
            VL_ERROR_ARGUMENT,
            "--require '%s': eer, accent-eer and group-eer go with >=, and rank1, war, wer, "
            "group-wer and wer-increase with <=",
            text);
    return VL_OK;
}

static bool covers(const struct quantity *quantity, const char *system, const struct figure *figure)
{
    return figure_matches(figure, &quantity->like) && same(figure->system, system) &&
           (quantity->of_groups ? is_one_group(figure->group) : figure->group == &everyone);
}

/* How far a figure's interval lies on the right side of the threshold, at its worst and best. An
 * EER of 80% protects as little as one of 20%: the attacker need only turn the decision round. */
static struct interval margins(const struct requirement *requirement, const struct figure *figure)
{
    double threshold = requirement->threshold;
    if (!is_eer(requirement->quantity))
        return (struct interval){threshold - figure->high, threshold - figure->low, 0};
    return (struct interval){fmin(figure->low, 1 - figure->high) - threshold,
                             fmin(figure->high, 1 - figure->low) - threshold, 0};
}

static enum decision decide(const struct requirement *requirement, const struct figure *figure)
{
    struct interval margin = margins(requirement, figure);
    if (figure->speakers < VERDICT_SPEAKERS)
        return DECISION_UNDECIDED;
    return margin.low >= 0 ? DECISION_MET : margin.high < 0 ? DECISION_MISSED : DECISION_UNDECIDED;
}

vl_status judge(struct pool *pool, const struct requirement *requirement, const char *system,
                const struct results *results, struct rulings *rulings)
{
    struct ruling ruling = {requirement, system, &no_figure, DECISION_UNDECIDED};
    FOR_EACH(figure, results->sheets[SHEET_RESULTS]) {
        if (!covers(requirement->quantity, system, figure))
            continue;
        enum decision decision = decide(requirement, figure);
        if (ruling.figure == &no_figure || decision > ruling.decision ||
            (decision == ruling.decision &&
             margins(requirement, figure).low < margins(requirement, ruling.figure).low)) {
            ruling.figure = figure;
            ruling.decision = decision;
        }
    }
    if (ruling.decision > rulings->worst)
        rulings->worst = ruling.decision;
    return POOL_APPEND(pool, rulings->items, rulings->count, ruling);
}
