#include "results/figure.h"

#define METRIC_INFO(id, name, heading, unit, better) {name, heading, UNIT_##unit, BETTER_##better},
const struct metric_info metrics[METRIC_COUNT] = {{.name = ""}, METRIC_TABLE(METRIC_INFO)};

#define ATTACKER_INFO(id, attack, ...) {__VA_ARGS__},
const struct attacker_info attackers[ATTACKER_COUNT] = {{.name = ""},
                                                        ATTACKER_TABLE(ATTACKER_INFO)};

const struct scenario_info scenarios[SCENARIO_COUNT] = {
    {"", ""}, {"original", "O"}, {"ignorant", "I"}, {"lazy-informed", "L"}, {"semi-informed", "S"}};

const struct status_info statuses[STATUS_COUNT] = {
    {"ok", "", NULL},
    {"few speakers", "~", "5 to 9 speakers: read with care"},
    {"too few speakers", "?", "under 5 speakers: no verdict"},
    {"near chance", "", "this threshold rejects nearly every trial, so all groups look alike"},
    {"inverted", "!", "above 50% by more than chance: an attacker can turn the scores round"},
    {"not computed: ", "", NULL}};

const struct verdict_info verdicts[VERDICT_COUNT] = {
    {"inconclusive", "inconclusive"},
    {"recognised", "recognised"},
    {"not recognised by these attackers", "unrecognised"}};

const char *attack_name(const struct figure *figure)
{
    const struct attacker_info *attacker = &attackers[figure->attacker];
    if (attacker->label)
        return attacker->label;
    return figure->scenario ? scenarios[figure->scenario].name : attacker->name;
}
