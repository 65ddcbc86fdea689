/* Every attacker, and the scenarios in which they play. Each has its code in audit/attack. */
#ifndef RESULTS_ATTACKERS_H
#define RESULTS_ATTACKERS_H

/* What the attacker holds. Tasks other than verification have no scenario. */
enum scenario {
    NO_SCENARIO,
    SCENARIO_ORIGINAL, /* original speech on both sides of a trial */
    SCENARIO_IGNORANT, /* original speech to enrol */
    SCENARIO_LAZY,     /* anonymised speech to enrol */
    SCENARIO_SEMI,     /* and labelled anonymised speech to learn from */
    SCENARIO_COUNT
};

/* The name of its `struct attack`, then its attacker_info. Attackers play in this order. */
/* clang-format off */
#define ATTACKER_TABLE(X)                                                                          \
    X(PRETRAINED, pretrained_attack, .name = "pretrained")                                         \
    X(FITTED, fitted_attack, "fitted", "fitted back end", "S",                                     \
      "semi-informed with a fitted back end")                                                      \
    X(RETRAINED, retrained_attack, "retrained", "retrained", "R", "with a retrained model")        \
    X(NORMALISED, normalised_attack, "normalised", "normalised back end", "N",                     \
      "as S with normalised scores")                                                               \
    X(UNDO, undo_attack, "undo", "disguise undone", "U", "ignorant with the disguise undone")      \
    X(FUSED, fused_attack, .name = "fused")                                                        \
    X(WEIGHTED, weighted_attack, "weighted", "weighted fusion", "W", "fused with fitted weights")
/* clang-format on */

#define ATTACKER_ID(id, ...) ATTACKER_##id,
enum attacker { NO_ATTACKER, ATTACKER_TABLE(ATTACKER_ID) ATTACKER_COUNT };

#define FUSION_MODEL "fusion" /* the model of an attacker who combines others */

extern const struct scenario_info {
    const char *name, *letter;
} scenarios[SCENARIO_COUNT];

/* One that has only a name goes by its scenario. */
extern const struct attacker_info {
    const char *name, *label;    /* in results.csv, and for people */
    const char *letter, *legend; /* in the terminal's tables */
} attackers[ATTACKER_COUNT];

#endif
