#include "tools/audit_options.h"

#include "train/recipe.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {

    DEFAULT_VARIATIONS = 10, /* with --by */
    MAX_FOLDS = 20,
    MAX_VARIATIONS = 1000,
    MAX_REPLICATES = 100000
};

#define NOT_GIVEN LONG_MIN

/* As typed. */
struct method_flags {
    const char *pairs, *impostors, *backend, *eer, *words;
    struct string_list by, inferred, excluded, aliases, requirements;
    long variations, benchmark_speakers, folds, train_epochs, replicates, seed;
};

static vl_status take_count(const char *flag, long value, long least, long most, size_t *count)
{
    if (value == NOT_GIVEN)
        return VL_OK;
    if (value < least || value > most)
        return FAIL(VL_ERROR_ARGUMENT, "%s takes %ld to %ld, not %ld", flag, least, most, value);
    *count = (size_t)value;
    return VL_OK;
}

static vl_status parse_pairs(const char *text, struct settings *settings)
{
    char *end;
    long quota = strtol(text, &end, 10);
    settings->pairs_chosen = true;
    settings->pairs = PAIRS_SAMPLED;
    if (end > text && !*end)
        return take_count("--pairs", quota, 1, MAX_PAIRS, &settings->quota);
    int choice;
    TRY(find_choice("--pairs, if not a number,", text, pairs_names, &choice));
    settings->pairs = choice;
    return VL_OK;
}

static vl_status parse_trials(struct pool *pool, const struct method_flags *flags,
                              struct settings *settings)
{
    int choice;
    if (flags->pairs)
        TRY(parse_pairs(flags->pairs, settings));
    TRY(find_choice("--impostors", flags->impostors, impostors_names, &choice));
    settings->rules.impostors = choice;

    struct string_list words;
    TRY(split_words(pool, &flags->excluded, &words));
    for (size_t i = 0; i < words.count; i++) {
        TRY(find_choice("--exclude", words.items[i], (const char *[]){"recording", "text", NULL},
                        &choice));
        *(choice == 0 ? &settings->rules.exclude_recording : &settings->rules.exclude_text) = true;
    }
    TRY(split_words(pool, &flags->inferred, &words));
    settings->inferred = words.items;
    settings->inferred_count = words.count;
    TRY(split_words(pool, &flags->by, &words));
    settings->attributes = words.items;
    settings->attribute_count = words.count;
    settings->variations = words.count > 0 ? DEFAULT_VARIATIONS : 0;
    TRY(take_count("--variations", flags->variations, 0, MAX_VARIATIONS, &settings->variations));
    TRY(take_count("--benchmark-speakers", flags->benchmark_speakers, 2, MAX_PAIRS,
                   &settings->benchmark_speakers));
    return VL_OK;
}

static vl_status parse_statistics(const struct method_flags *flags, struct settings *settings)
{
    int choice;
    TRY(find_choice("--back-end", flags->backend, backend_names, &choice));
    settings->backend = choice;
    TRY(find_choice("--words", flags->words, words_names, &choice));
    settings->words = choice;
    settings->eer_chosen = flags->eer != NULL;
    if (flags->eer)
        TRY(find_eer_variant(flags->eer, &settings->eer));
    settings->seed = (uint64_t)flags->seed;
    TRY(take_count("--train-epochs", flags->train_epochs, 1, MAX_EPOCHS, &settings->train_epochs));
    TRY(take_count("--folds", flags->folds, 3, MAX_FOLDS, &settings->folds));
    return take_count("--replicates", flags->replicates, 0, MAX_REPLICATES, &settings->replicates);
}

static vl_status parse_lists(struct pool *pool, const struct method_flags *flags,
                             struct settings *settings)
{
    settings->aliases = POOL_NEW(pool, struct accent_alias, flags->aliases.count);
    settings->requirements = POOL_NEW(pool, struct requirement, flags->requirements.count);
    if (!settings->aliases || !settings->requirements)
        return FAIL_MEMORY();
    for (size_t i = 0; i < flags->aliases.count; i++) {
        char *accent;
        struct accent_alias *alias = &settings->aliases[settings->alias_count++];
        TRY(split_assignment(pool, "--accent-map ACCENT=LABEL", flags->aliases.items[i], &accent,
                             &alias->label));
        alias->accent = accent;
    }
    for (size_t i = 0; i < flags->requirements.count; i++)
        TRY(requirement_parse(pool, flags->requirements.items[i],
                              &settings->requirements[settings->requirement_count++]));
    return VL_OK;
}

static void read_flags(struct call *call, struct batch *batch, struct source_flags *sources,
                       struct method_flags *method, struct settings *settings,
                       struct audit_output *output)
{
    /* clang-format off */
    const struct flag flags[] = {
        {"original", 0, "CORPUS", "the speech before anonymisation", .text = &settings->systems[ORIGINAL].corpora[PART_TEST]},
        {"system", 0, "NAME=CORPUS", "an anonymised copy of it; repeat for each system",
         .list = &sources->corpora[PART_TEST]},
        {"model", 'm', "MODEL", "an attacker or recogniser; repeat for each",
         .list = &sources->models},
        {"output", 'o', "DIR", "where the results and the report go", .text = &output->folder},
        {"tables", 0, NULL, "print every table before the answer", .on = &output->tables},
        {"by", 0, "A,B", "groups: each attribute, and their intersection", .list = &method->by},
        {"infer", 0, "A,B", "attributes to infer from the embeddings, besides those of --by",
         .list = &method->inferred},
        {"speakers", 0, "TABLE", "more attributes of the speakers",
         .text = &settings->speaker_table},
        {"require", 0, "RULE", "such as 'eer>=30%': exit 3 if missed, 4 if undecided",
         .list = &method->requirements},
        {"enrol", 0, "SYSTEM=CORPUS", "a second anonymised copy, for the attacker to enrol",
         .list = &sources->corpora[PART_ENROL]},
        {"level", 0, "SYSTEM=LEVEL", "a new pseudo-voice for each utterance or speaker, or fixed",
         .list = &sources->levels},
        {"trust-output", 0, "SYSTEM", "give it verdicts although its output looks broken",
         .list = &sources->trusted},
        {"retrained", 0, "SYSTEM=MODEL", "a model that you retrained on that system's speech",
         .list = &sources->retrained},
        {"train", 0, "SYSTEM=CORPUS", "other speakers' anonymised speech, to retrain a model on here",
         .list = &sources->trained},
        {"train-epochs", 0, "N", "passes over that speech (default: 2)", .integer = &method->train_epochs},
        {"validation", 0, "SYSTEM=FILE", "a retrained model's labelled scores on its held-out data",
         .list = &sources->validations},
        {"no-undo", 0, NULL, "do not try to undo shifts of pitch, warping or McAdams",
         .on = &settings->no_undo},
        {"no-pitch", 0, NULL, "do not measure the correlation of pitch", .on = &settings->no_pitch},
        {"back-end", 0, "NAME", "wccn (default), lda or none", .text = &method->backend},
        {"folds", 0, "N", "folds of speakers to cross-fit it on (default: 5)",
         .integer = &method->folds},
        {"fit", 0, "SYSTEM=CORPUS", "other speakers' anonymised speech to fit it on instead",
         .list = &sources->corpora[PART_FIT]},
        {"embeddings", 0, "KEY=FILE", "made elsewhere; KEY is SYSTEM:MODEL",
         .list = &sources->imports[OUTPUT_EMBEDDINGS]},
        {"predictions", 0, "KEY=FILE", "accent labels, likewise",
         .list = &sources->imports[OUTPUT_PREDICTIONS]},
        {"transcripts", 0, "KEY=FILE", "a recogniser's output, likewise",
         .list = &sources->imports[OUTPUT_TRANSCRIPTS]},
        {"standardise", 0, "MODEL", "score it as a probe", .list = &sources->standardised},
        {"accent-map", 0, "NAME=LABEL", "the classifier's label for an accent of the corpus",
         .list = &method->aliases},
        {"pairs", 0, "HOW", "weighted (default), unweighted, benchmark, or N for each speaker",
         .text = &method->pairs},
        {"trials", 0, "FILE", "a Kaldi or VoxCeleb trial list for speaker verification",
         .text = &settings->trials},
        {"enrolls", 0, "FILE", "the utterances that enrol its speakers",
         .text = &settings->enrolls},
        {"impostors", 0, "POLICY", "any (default), same-sex or same-sex-accent",
         .text = &method->impostors},
        {"exclude", 0, "A,B", "no pairs that share a recording, or a text",
         .list = &method->excluded},
        {"same-speaker-accents", 0, NULL, "count one speaker's pairs as accent targets",
         .on = &settings->rules.same_speaker_accents},
        {"own-copy", 0, NULL, "also match each utterance with its own anonymised copy",
         .on = &settings->own_copy},
        {"variations", 0, "N", "redraws of the trials (default: 10 with --by)",
         .integer = &method->variations},
        {"benchmark-speakers", 0, "N", "speakers from each group in a balanced benchmark",
         .integer = &method->benchmark_speakers},
        {"eer", 0, "NAME", "interpolated (default), rocch, speechbrain, bt4vt, kaldi, pyannote",
         .text = &method->eer},
        {"nearest-threshold", 0, NULL, "read a group's rates as bt4vt does",
         .on = &settings->nearest_threshold},
        {"nontargets-first", 0, NULL, "order tied scores as VoicePrivacy's min Cllr does",
         .on = &settings->nontargets_first},
        {"words", 0, "HOW", "folded (default: no case or punctuation) or exact",
         .text = &method->words},
        {"replicates", 0, "N", "bootstrap replicates (default: 1000)",
         .integer = &method->replicates},
        {"seed", 0, "N", "of every random draw (default: 0)", .integer = &method->seed},
        CORPUS_FLAGS(*batch), MODEL_FLAGS(*batch), SHARD_FLAG(*batch),
    };
    /* clang-format on */
    parse_options(call, flags, COUNT_OF(flags));
}

vl_status parse_audit_options(struct call *call, struct batch *batch, struct settings *settings,
                              struct audit_output *output)
{
    struct source_flags sources = {0};
    struct method_flags method = {.impostors = impostors_names[IMPOSTORS_ANY],
                                  .backend = backend_names[BACKEND_WCCN],
                                  .words = words_names[WORDS_FOLDED],
                                  .variations = NOT_GIVEN,
                                  .benchmark_speakers = NOT_GIVEN,
                                  .folds = NOT_GIVEN,
                                  .train_epochs = NOT_GIVEN,
                                  .replicates = NOT_GIVEN};
    *output = (struct audit_output){0};
    TRY(settings_start(&call->pool, settings));
    read_flags(call, batch, &sources, &method, settings, output);
    settings->precision = call->precision;
    settings->arguments = (const char *const *)call->argv;
    settings->argument_count = (size_t)call->argc;
    if (call->operands.count > 0)
        return FAIL(VL_ERROR_ARGUMENT, "'%s' follows no flag; each system and model needs its own",
                    call->operands.items[0]);
    if (!settings->systems[ORIGINAL].corpora[PART_TEST])
        return FAIL(VL_ERROR_ARGUMENT, "--original CORPUS is missing");
    if (!batch->shard && (!output->folder || !*output->folder))
        return FAIL(VL_ERROR_ARGUMENT, "-o DIR is missing");
    if (method.train_epochs != NOT_GIVEN && sources.trained.count == 0)
        return FAIL(VL_ERROR_ARGUMENT, "--train-epochs goes with --train");
    TRY(parse_sources(&call->pool, &sources, settings));
    TRY(parse_trials(&call->pool, &method, settings));
    TRY(parse_statistics(&method, settings));
    TRY(parse_lists(&call->pool, &method, settings));
    return settings_check(settings);
}
