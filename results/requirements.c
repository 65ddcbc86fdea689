#include "results/requirements.h"

#include "base/lines.h"

#include <string.h>
#include <strings.h>

const char *const decision_names[] = {"met", "not enough data", "missed"};

/* The figures that a name covers. */
struct quantity {
    const char *name, *task, *metric, *versus;
    bool of_groups;
    bool is_eer; /* it must be high enough; the others must be low enough */
};

static const struct quantity quantities[] = {
    {"eer", "speaker", "eer_strongest", "", false, true},
    {"accent-eer", "accent", "eer_strongest", "", false, true},
    {"group-eer", "speaker", "eer", "", true, true},
    {"rank1", "speaker", "rank1", "", false, false},
    {"war", "accent-id", "war", "", false, false},
    {"wer", "asr", "wer", "", false, false},
    {"group-wer", "asr", "wer", "", true, false},
    {"wer-increase", "asr", "wer_difference", "original", false, false},
};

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
        if (strcasecmp(quantities[i].name, name) == 0 && quantities[i].is_eer == at_least)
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
    return strcmp(figure->subject.system, system) == 0 &&
           strcmp(figure->subject.task, quantity->task) == 0 &&
           strcmp(figure->metric, quantity->metric) == 0 &&
           strcmp(figure->versus, quantity->versus) == 0 &&
           (quantity->of_groups ? is_of_group(figure) : is_of_all(figure));
}

/* How far a figure's interval lies on the right side of the threshold, at its worst and best. An
 * EER of 80% protects as little as one of 20%: the attacker need only turn the decision round. */
static struct interval margins(const struct requirement *requirement, const struct figure *figure)
{
    double threshold = requirement->threshold;
    if (!requirement->quantity->is_eer)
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
                const struct results *results, struct verdicts *verdicts)
{
    struct verdict verdict = {requirement, system, NULL, DECISION_UNDECIDED};
    for (size_t i = 0; i < results->figure_count; i++) {
        const struct figure *figure = &results->figures[i];
        if (!covers(requirement->quantity, system, figure))
            continue;
        enum decision decision = decide(requirement, figure);
        if (!verdict.figure || decision > verdict.decision ||
            (decision == verdict.decision &&
             margins(requirement, figure).low < margins(requirement, verdict.figure).low)) {
            verdict.figure = figure;
            verdict.decision = decision;
        }
    }
    verdicts->items = pool_grow(pool, verdicts->items, verdicts->count, sizeof verdict);
    if (!verdicts->items)
        return FAIL_MEMORY();
    verdicts->items[verdicts->count++] = verdict;
    if (verdict.decision > verdicts->worst)
        verdicts->worst = verdict.decision;
    return VL_OK;
}
