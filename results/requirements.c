#include "results/requirements.h"

#include "base/lines.h"
#include "base/table.h"
#include "metrics/gaps.h"

#include <strings.h>

const char *const decision_names[] = {"met", "not enough data", "missed"};

/* The figures that a name covers. */
struct quantity {
    const char *name;
    struct figure like;
    bool of_groups;
    enum metric of_sets; /* each of VoicePrivacy's sets must meet it too */
};

static const struct quantity quantities[] = {
    {"eer",
     {.task = TASK_SPEAKER, .metric = METRIC_EER_STRONGEST},
     .of_sets = METRIC_SET_EER_STRONGEST},
    {"accent-eer", {.task = TASK_ACCENT, .metric = METRIC_EER_STRONGEST}, .of_groups = false},
    {"group-eer", {.task = TASK_SPEAKER, .metric = METRIC_EER}, .of_groups = true},
    {"rank1", {.task = TASK_SPEAKER, .metric = METRIC_RANK1}, .of_groups = false},
    {"war", {.task = TASK_ACCENT_ID, .metric = METRIC_WAR}, .of_groups = false},
    {"inferred", {.task = TASK_ATTRIBUTE, .metric = METRIC_UAR_STRONGEST}, .of_groups = false},
    {"wer", {.task = TASK_ASR, .metric = METRIC_WER}, .of_sets = METRIC_WER_CHALLENGE},
    {"words-changed", {.task = TASK_ASR, .metric = METRIC_WORDS_CHANGED}, .of_groups = false},
    {"group-words-changed", {.task = TASK_ASR, .metric = METRIC_WORDS_CHANGED}, .of_groups = true},
    {"group-wer", {.task = TASK_ASR, .metric = METRIC_WER}, .of_groups = true},
    {"wer-increase",
     {.task = TASK_ASR, .metric = METRIC_WER_DIFFERENCE, .versus = ORIGINAL_SYSTEM},
     .of_groups = false},
    {"cer", {.task = TASK_ASR, .metric = METRIC_CER}, .of_groups = false},
    {"group-cer", {.task = TASK_ASR, .metric = METRIC_CER}, .of_groups = true},
    {"cer-increase",
     {.task = TASK_ASR, .metric = METRIC_CER_DIFFERENCE, .versus = ORIGINAL_SYSTEM},
     .of_groups = false},
    {"uar", {.task = TASK_EMOTION, .metric = METRIC_EMOTION_UAR}, .of_sets = METRIC_UAR_CHALLENGE},
    {"group-uar", {.task = TASK_EMOTION, .metric = METRIC_EMOTION_UAR}, .of_groups = true},
    {"pitch-correlation",
     {.task = TASK_PITCH, .metric = METRIC_PITCH},
     .of_sets = METRIC_SET_PITCH},
    {"group-pitch-correlation", {.task = TASK_PITCH, .metric = METRIC_PITCH}, .of_groups = true},
};

static bool must_be_high(const struct quantity *quantity)
{
    return metrics[quantity->like.metric].better == BETTER_HIGHER;
}

static bool is_eer(const struct quantity *quantity)
{
    return must_be_high(quantity) && !tasks[quantity->like.task].is_utility;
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
    size_t stem = strlen("inferred");
    if (strncasecmp(name, "inferred", stem) == 0 && (name[stem] == '-' || !name[stem])) {
        requirement->attribute = name[stem] ? column_name(name + stem + 1) : "";
        name[stem] = '\0';
    }
    for (size_t i = 0; i < COUNT_OF(quantities); i++)
        if (strcasecmp(quantities[i].name, name) == 0 && must_be_high(&quantities[i]) == at_least)
            requirement->quantity = &quantities[i];
    if (!requirement->quantity)
        return FAIL(VL_ERROR_ARGUMENT,
                    "--require '%s': eer, accent-eer, group-eer, uar, group-uar, pitch-correlation "
                    "and group-pitch-correlation go with >=; "
                    "rank1, war, inferred, inferred-ATTRIBUTE, wer, group-wer, wer-increase, their "
                    "like for cer, words-changed and group-words-changed go with <=",
                    text);
    return VL_OK;
}

static bool covers(const struct requirement *requirement, const char *system,
                   const struct figure *figure)
{
    const struct quantity *quantity = requirement->quantity;
    if (quantity->of_sets && figure->metric == quantity->of_sets)
        return same(figure->system, system);
    if (!figure_matches(figure, &quantity->like) || !same(figure->system, system))
        return false;
    if (requirement->attribute)
        return !*requirement->attribute ||
               same(requirement->attribute, figure->group->attributes[0]);
    return quantity->of_groups ? is_one_group(figure->group) : figure->group == &everyone;
}

/* How far a figure's interval lies on the right side of the threshold, at its worst and best. An
 * EER of 80% protects as little as one of 20%: the attacker need only turn the decision round. */
static struct interval margins(const struct requirement *requirement, const struct figure *figure)
{
    double threshold = requirement->threshold;
    if (!must_be_high(requirement->quantity))
        return (struct interval){threshold - figure->high, threshold - figure->low, 0};
    if (!is_eer(requirement->quantity))
        return (struct interval){figure->low - threshold, figure->high - threshold, 0};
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

/* A classifier that is wrong far more often than a guess is wrong in a pattern, which an attacker
 * can learn. */
static struct objection pattern_objection(const struct results *results, const struct figure *war)
{
    struct figures all = results->sheets[SHEET_RESULTS];
    if (war->high < FIRST(all, SUBJECT(*war), .metric = METRIC_CHANCE)->value &&
        FIRST(all, SUBJECT(*war), .metric = METRIC_INFORMATION)->p < SIGNIFICANCE)
        return (struct objection){"The classifier is right less often than a guess, and its labels "
                                  "depend on the true class.",
                                  "See in confusion.csv which label each class is given."};
    return (struct objection){0};
}

static struct ruling rule_on(const struct requirement *requirement, const struct figure *figure,
                             struct results *results)
{
    struct ruling ruling = {requirement, figure->system, figure,
                            .decision = decide(requirement, figure)};
    if (ruling.decision != DECISION_MISSED && !tasks[figure->task].is_utility &&
        !isnan(figure->low))
        ruling.objection = objection_to(results, figure, requirement->threshold);
    if (ruling.decision == DECISION_MET && figure->metric == METRIC_WAR && !ruling.objection.cause)
        ruling.objection = pattern_objection(results, figure);
    if (ruling.decision == DECISION_MET && !ruling.objection.cause && results->has_ungrouped &&
        is_eer(requirement->quantity) && is_one_group(figure->group))
        ruling.objection = (struct objection){
            "Some speakers are in no group, and they may be the least protected.",
            "Give each one value of every attribute in --by, such as 'undisclosed'."};
    if (ruling.objection.cause)
        ruling.decision = DECISION_UNDECIDED;
    return ruling;
}

vl_status judge(struct pool *pool, const struct requirement *requirement, const char *system,
                struct results *results, struct rulings *rulings)
{
    struct ruling worst = {requirement, system, &no_figure, .decision = DECISION_UNDECIDED};
    FOR_EACH(figure, results->sheets[SHEET_RESULTS]) {
        if (!covers(requirement, system, figure))
            continue;
        struct ruling ruling = rule_on(requirement, figure, results);
        if (worst.figure == &no_figure || ruling.decision > worst.decision ||
            (ruling.decision == worst.decision &&
             margins(requirement, figure).low < margins(requirement, worst.figure).low))
            worst = ruling;
    }
    if (worst.decision > rulings->worst)
        rulings->worst = worst.decision;
    return POOL_APPEND(pool, rulings->items, rulings->count, worst);
}

const struct figure *verdict_behind(const struct results *results, const struct ruling *ruling)
{
    const struct figure *verdict =
        FIRST(results->sheets[SHEET_VERDICTS], .system = ruling->system,
              .task = ruling->requirement->quantity->like.task, .group = ruling->figure->group);
    return verdict == &no_figure ? NULL : verdict;
}
