#include "tools/commands.h"

#include "audit/eval/eval.h"

#include "report/terminal.h"

enum { MAX_EVAL_REPLICATES = 100000 };

/* 0 for a null. */
static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void print_notices(const struct call *call, const json_t *all)
{
    if (number(all, "repeated_trials") > 0)
        notice(call, "%.0f lines repeat an earlier trial, which counts once",
               number(all, "repeated_trials"));
    if (number(all, "surplus_scores") > 0)
        notice(call, "%.0f scores are of pairs that the trial list lacks, and are not used",
               number(all, "surplus_scores"));
    if (number(all, "unlisted_speakers") > 0)
        notice(call, "%.0f enrolled speakers are not in the speaker table, and so in no group",
               number(all, "unlisted_speakers"));
    if (!json_object_get(all, "speakers"))
        notice(call, "an interval needs to know the speakers: give --speakers or --utt2spk");
    else if (number(all, "speakers") < VERDICT_SPEAKERS)
        notice(call, "an interval needs %d speakers with target trials, and there are %.0f",
               VERDICT_SPEAKERS, number(all, "speakers"));
}

static enum exit_code print_result(const struct call *call, const char *path, json_t *result)
{
    if (json_is_null(json_object_get(result, "eer"))) {
        exit_with(FAIL(VL_ERROR_FORMAT, "%s: there are no %s trials, so nothing can be measured",
                       path, number(result, "targets") == 0 ? "target" : "non-target"));
        return EXIT_TOO_LITTLE_DATA;
    }
    print_notices(call, result);
    if (call->json)
        return exit_with(print_json(json_incref(result)));
    print_evaluation(stdout, result);
    return EXIT_OK;
}

static vl_status check_settings(const struct eval_settings *settings, long replicates)
{
    struct costs costs = settings->bias.costs;
    if (settings->by_count > MAX_EVAL_ATTRIBUTES)
        return FAIL(VL_ERROR_ARGUMENT, "--by takes at most %d columns", MAX_EVAL_ATTRIBUTES);
    if (settings->by_count > 0 && !settings->speakers)
        return FAIL(VL_ERROR_ARGUMENT, "--by needs --speakers");
    if (!(costs.target_prior > 0 && costs.target_prior < 1))
        return FAIL(VL_ERROR_ARGUMENT, "--p-target must lie between 0 and 1");
    if (!(costs.false_positive > 0 && costs.false_negative > 0))
        return FAIL(VL_ERROR_ARGUMENT, "--c-fp and --c-fn must be positive");
    if (replicates != 0 && (replicates < 100 || replicates > MAX_EVAL_REPLICATES))
        return FAIL(VL_ERROR_ARGUMENT, "--replicates must be 0, or 100 to %d", MAX_EVAL_REPLICATES);
    return VL_OK;
}

static enum exit_code run(struct call *call)
{
    struct eval_settings settings = {.bias.costs = DEFAULT_COSTS};
    struct costs *costs = &settings.bias.costs;
    struct string_list by = {0}, words;
    const char *variant = eer_variant_names[EER_INTERPOLATED];
    long replicates = DEFAULT_REPLICATES, seed = 0;
    bool split_ties = false;
    const struct flag flags[] = {
        {"trials", 0, "KEY", "the trial list that labels the scores", .text = &settings.trials},
        {"speakers", 0, "TABLE", "a speaker table, for intervals and groups",
         .text = &settings.speakers},
        {"utt2spk", 0, "FILE", "whose each id is, if it does not begin with its speaker",
         .text = &settings.utt2spk},
        {"by", 0, "COLUMNS", "groups by these, such as sex,accent, and their intersection",
         .list = &by},
        {"eer", 0, "VARIANT", "interpolated (default), rocch, speechbrain, bt4vt, kaldi, pyannote",
         .text = &variant},
        {"p-target", 0, "P", "minDCF's target prior (default 0.05)",
         .number = &costs->target_prior},
        {"c-fp", 0, "COST", "of a false positive (default 1)", .number = &costs->false_positive},
        {"c-fn", 0, "COST", "of a false negative (default 1)", .number = &costs->false_negative},
        {"replicates", 0, "N", "of the bootstrap (default 1000)", .integer = &replicates},
        {"seed", 0, "N", "of the bootstrap and the permutations (default 0)", .integer = &seed},
        {"det", 0, "FILE", "write the DET curves as CSV", .text = &settings.det},
        {"nearest-threshold", 0, NULL, "read a group at its nearest score, as bt4vt does",
         .on = &settings.bias.nearest},
        {"nontargets-first", 0, NULL, "order tied scores as VoicePrivacy's min Cllr does",
         .on = &split_ties},
    };
    parse_options(call, flags, COUNT_OF(flags));
    if (call->operands.count != 1)
        return usage_error(call, "eval takes one score list");
    if (split_words(&call->pool, &by, &words) != VL_OK)
        return exit_with(VL_ERROR_MEMORY);
    settings.by = words.items;
    settings.by_count = words.count;
    if (find_eer_variant(variant, &settings.variant) != VL_OK ||
        check_settings(&settings, replicates) != VL_OK)
        return usage_error(call, "%s", vl_last_error());
    settings.scores = call->operands.items[0];
    settings.ties = split_ties ? TIES_NONTARGETS_FIRST : TIES_POOLED;
    settings.replicates = (size_t)replicates;
    settings.seed = (uint64_t)seed;
    settings.threads = call->threads;

    json_t *result = json_object();
    vl_status status = evaluate(&settings, result);
    enum exit_code code =
        status == VL_OK
            ? print_result(call, settings.trials ? settings.trials : settings.scores, result)
            : exit_with(status);
    json_decref(result);
    return code;
}

const struct command eval_command = {
    .name = "eval",
    .arguments = "SCORES [--trials KEY] [--speakers TABLE --by COLUMNS]",
    .summary = "Measure EER, minDCF, Cllr and bias from any system's scores",
    .details =
        "SCORES has lines of `ENROL TEST SCORE`, and KEY of `ENROL TEST target|nontarget` or\n"
        "`1|0 ENROL TEST`. Without a KEY, SCORES has a label column too. Either may be a\n"
        "table with a header, and `-` is standard input. A higher score means more alike.",
    .run = run,
};
