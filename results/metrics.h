/* Every metric that an audit reports. docs/audit.md says which task and group has which. */
#ifndef RESULTS_METRICS_H
#define RESULTS_METRICS_H

enum unit { UNIT_RATE, UNIT_POINTS /* a difference of rates */, UNIT_NUMBER, UNIT_COUNT };
enum better { BETTER_NEITHER, BETTER_HIGHER, BETTER_LOWER }; /* for an anonymiser */

/* clang-format off */
#define METRIC_TABLE(X) /* name in results.csv, heading in a table, unit, better direction */      \
    X(EER, "eer", "EER, %", RATE, HIGHER)                                                          \
    X(EER_STRONGEST, "eer_strongest", "EER, %", RATE, HIGHER)                                      \
    X(EER_CHALLENGE, "eer_challenge", "EER", RATE, HIGHER)                                         \
    X(SET_EER_STRONGEST, "set_eer_strongest", "EER, %", RATE, HIGHER)                              \
    X(EER_ROCCH, "eer_rocch", "ROCCH-EER, %", RATE, HIGHER)                                        \
    X(EER_OWN_COPY, "eer_own_copy", "Own copy", RATE, HIGHER)                                      \
    X(EER_DIFFERENCE, "eer_difference", "Difference", POINTS, HIGHER)                              \
    X(EER_VARIATION_MEAN, "eer_variation_mean", "mean", RATE, HIGHER)                              \
    X(EER_VARIATION_SD, "eer_variation_sd", "deviation", RATE, NEITHER)                            \
    X(EER_VALIDATION, "eer_validation", "Validation", RATE, NEITHER)                               \
    X(EER_VALIDATION_GAP, "eer_validation_gap", "Gap to validation", POINTS, NEITHER)              \
    X(TARGETS, "targets", "Targets", COUNT, NEITHER)                                               \
    X(NONTARGETS, "nontargets", "Non-targets", COUNT, NEITHER)                                     \
    X(UNDEFINED_REPLICATES, "undefined_replicates", "Undefined", COUNT, NEITHER)                   \
    X(MIN_DCF, "min_dcf", "minDCF", NUMBER, HIGHER)                                                \
    X(CLLR, "cllr", "Cllr", NUMBER, HIGHER)                                                        \
    X(MIN_CLLR, "min_cllr", "min Cllr", NUMBER, HIGHER)                                            \
    X(D_SYS, "d_sys", "value", NUMBER, LOWER)                                                      \
    X(D_SYS_SUM, "d_sys_sum", "sum", NUMBER, LOWER)                                                \
    X(D_SYS_FLOOR, "d_sys_floor", "floor", NUMBER, NEITHER)                                        \
    X(ZEBRA_DECE, "zebra_dece", "expected", NUMBER, LOWER)                                         \
    X(ZEBRA_WORST, "zebra_worst", "worst", NUMBER, LOWER)                                          \
    X(DEID, "deid", "DeID, %", RATE, HIGHER)                                                       \
    X(GVD, "gvd", "G_VD, dB", NUMBER, HIGHER)                                                      \
    /* Line-ups */                                                                                 \
    X(RANK1, "rank1", "Ranked first, %", RATE, LOWER)                                              \
    X(MEDIAN_RANK, "median_rank", "Median rank", NUMBER, HIGHER)                                   \
    X(WORST_RANK, "worst_rank", "Worst rank", NUMBER, HIGHER)                                      \
    X(RANK_DISCLOSURE, "rank_disclosure", "bits", NUMBER, LOWER)                                   \
    X(RANK_DISCLOSURE_MAX, "rank_disclosure_max", "most", NUMBER, LOWER)                           \
    X(RANK_DISCLOSURE_FLOOR, "rank_disclosure_floor", "floor", NUMBER, NEITHER)                    \
    X(LINKABILITY, "linkability", "Linkability, %", RATE, LOWER)                                   \
    X(LINKABILITY_CHANCE, "linkability_chance", "Chance, %", RATE, NEITHER)                        \
    X(SINGLING_OUT, "singling_out", "Singling out, %", RATE, LOWER)                                \
    /* Groups */                                                                                   \
    X(GROUP_EER_STRONGEST, "group_eer_strongest", "EER, %", RATE, HIGHER)                          \
    X(EER_RATIO, "eer_ratio", "EER", NUMBER, NEITHER)                                              \
    X(EER_GAP, "eer_gap", "points", POINTS, NEITHER)                                               \
    X(SUBGROUP_BIAS, "subgroup_bias", "bt4vt", NUMBER, NEITHER)                                    \
    X(SUBGROUP_BIAS_EVEN, "subgroup_bias_even", "even prior", NUMBER, NEITHER)                     \
    X(SUBGROUP_BIAS_EER, "subgroup_bias_eer", "at EER", NUMBER, NEITHER)                           \
    X(FPR, "fpr", "FPR, %", RATE, HIGHER)                                                          \
    X(FNR, "fnr", "FNR, %", RATE, HIGHER)                                                          \
    X(FPR_RATIO, "fpr_ratio", "FPR", NUMBER, NEITHER)                                              \
    X(FNR_RATIO, "fnr_ratio", "FNR", NUMBER, NEITHER)                                              \
    X(THRESHOLD_RATIO, "threshold_ratio", "threshold", NUMBER, NEITHER)                            \
    X(MIN_DCF_NORMALISED, "min_dcf_normalised", "Normalised minDCF", NUMBER, HIGHER)               \
    X(GARBE, "garbe", "GARBE", NUMBER, LOWER)                                                      \
    X(GARBE_EER, "garbe_eer", "GARBE at EER", NUMBER, LOWER)                                       \
    X(FAIRNESS_DISCREPANCY, "fairness_discrepancy", "Fairness discrepancy", NUMBER, HIGHER)        \
    X(INEQUITY, "inequity", "Inequity", NUMBER, LOWER)                                             \
    X(VARIATION_CORRELATION, "variation_correlation", "Correlation of variations", NUMBER, NEITHER)\
    /* Classification */                                                                           \
    X(WAR, "war", "WAR, %", RATE, LOWER)                                                           \
    X(UAR, "uar", "UAR, %", RATE, LOWER)                                                           \
    X(UAR_STRONGEST, "uar_strongest", "Strongest, %", RATE, LOWER)                                 \
    X(WAR_DIFFERENCE, "war_difference", "Difference", POINTS, LOWER)                               \
    X(CHANCE, "chance", "Chance, %", RATE, NEITHER)                                                \
    X(MAJORITY, "majority", "Largest class, %", RATE, NEITHER)                                     \
    X(TOP_PREDICTION_SHARE, "top_prediction_share", "Commonest prediction, %", RATE, NEITHER)      \
    X(INFORMATION, "mutual_information", "bits", NUMBER, LOWER)                                    \
    X(INFORMATION_FLOOR, "mutual_information_floor", "floor", NUMBER, NEITHER)                     \
    X(RECALL, "recall", "Recall, %", RATE, LOWER)                                                  \
    X(RECALL_EXCESS, "recall_excess", "Excess", POINTS, LOWER)                                     \
    X(PREDICTED_SHARE, "predicted_share", "Predicted, %", RATE, NEITHER)                           \
    X(PRECISION, "precision", "Precision, %", RATE, LOWER)                                         \
    /* Emotion */                                                                                  \
    X(EMOTION_UAR, "emotion_uar", "UAR, %", RATE, HIGHER)                                          \
    X(EMOTION_UAR_DIFFERENCE, "emotion_uar_difference", "Change from original", POINTS, HIGHER)    \
    X(EMOTION_RECALL, "emotion_recall", "Recall, %", RATE, HIGHER)                                 \
    X(UAR_CHALLENGE, "uar_challenge", "UAR, %", RATE, HIGHER)                                      \
    /* Pitch */                                                                                    \
    X(PITCH, "pitch_correlation", "voiced frames", NUMBER, HIGHER)                                 \
    X(SET_PITCH, "set_pitch_correlation", "voiced frames", NUMBER, HIGHER)                         \
    X(PITCH_ALL_FRAMES, "pitch_correlation_all_frames", "all frames", NUMBER, HIGHER)              \
    X(PITCH_LOST, "pitch_lost", "Counted as 0", COUNT, LOWER)                                      \
    X(PITCH_LEFT_OUT, "pitch_left_out", "Left out", COUNT, NEITHER)                                \
    /* Recognition */                                                                              \
    X(WER, "wer", "WER", RATE, LOWER)                                                              \
    X(WER_CHALLENGE, "wer_challenge", "WER", RATE, LOWER)                                          \
    X(WORDS_CHANGED, "words_changed", "Words changed", RATE, LOWER)                                \
    X(WORD_ERRORS, "word_errors", "Errors", COUNT, LOWER)                                          \
    X(WER_DIFFERENCE, "wer_difference", "Change from original", POINTS, LOWER)                     \
    X(WER_GAP, "wer_gap", "points", POINTS, NEITHER)                                               \
    X(CER, "cer", "CER", RATE, LOWER)                                                              \
    X(CHARACTER_ERRORS, "character_errors", "Errors", COUNT, LOWER)                                \
    X(CER_DIFFERENCE, "cer_difference", "Change from original", POINTS, LOWER)                     \
    X(CER_GAP, "cer_gap", "points", POINTS, NEITHER)
/* clang-format on */

#define METRIC_ID(id, ...) METRIC_##id,
enum metric { NO_METRIC, METRIC_TABLE(METRIC_ID) METRIC_COUNT };

extern const struct metric_info {
    const char *name, *heading;
    enum unit unit;
    enum better better;
} metrics[METRIC_COUNT];

#endif
