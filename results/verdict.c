#include "results/verdict.h"

#include "metrics/gaps.h"
#include "metrics/statistics.h"

enum verdict verdict_of_eer(double low, double high)
{
    if (high < 0.5 || low > 0.5)
        return VERDICT_RECOGNISED;
    return low >= 0.5 - CHANCE_BAND && high <= 0.5 + CHANCE_BAND ? VERDICT_NOT_RECOGNISED
                                                                 : VERDICT_INCONCLUSIVE;
}

void add_doubt(struct results *results, const char *system, const char *cause)
{
    add_row(results, SHEET_DOUBTS, (struct figure){.system = system, .reason = cause});
}

/* ---- Controls ---- */

static bool is_eer(const struct figure *figure)
{
    return metrics[figure->metric].better == BETTER_HIGHER;
}

/* The least that the attacker achieves, by its interval, on a scale where higher is stronger. An
 * EER of 80% is as strong as one of 20%. NaN without an interval. */
static double least_strength(const struct figure *figure)
{
    return is_eer(figure) ? -fmin(figure->high, 1 - figure->low) : figure->low;
}

/* A model counts only if it also played an informed attacker: the ignorant one is easy to beat. */
static bool has_attacked(struct figures own, const char *model)
{
    FOR_EACH(row, own)
        if (same(row->model, model) && !isnan(row->value) && row->scenario != SCENARIO_IGNORANT)
            return true;
    return false;
}

const struct figure *control_of(struct figures all, const struct figure *figure)
{
    enum metric metric = figure->metric == METRIC_SET_EER_STRONGEST ? METRIC_EER_CHALLENGE
                         : is_eer(figure)                           ? METRIC_EER
                         : figure->metric == METRIC_UAR_STRONGEST   ? METRIC_UAR
                                                                    : figure->metric;
    struct figures alike =
        WHERE(all, .task = figure->task, .group = figure->group, .metric = metric);
    struct figures own = WHERE(alike, .system = figure->system);
    const struct figure *best = &no_figure;
    /* A fusion of the originals may hold models that never met this system. */
    FOR_EACH(row, WHERE(alike, .system = ORIGINAL_SYSTEM))
        if (!isnan(row->value) && !same(row->model, FUSION_MODEL) &&
            has_attacked(own, row->model) &&
            (isnan(best->low) || least_strength(row) > least_strength(best)))
            best = row;
    return best;
}

/* Such as "an EER of 47.1% (41.0 to 53.2)". */
static const char *describe(struct store *store, const struct figure *figure)
{
    enum metric metric = figure->metric;
    const char *name = is_eer(figure)                                           ? "an EER"
                       : metric == METRIC_UAR || metric == METRIC_UAR_STRONGEST ? "a UAR"
                       : metric == METRIC_WAR                                   ? "a WAR"
                                              : say(store, "a %s", metrics[metric].name);
    return say(store, "%s of %.1f%%%s", name, 100 * figure->value,
               isnan(figure->low)
                   ? ""
                   : say(store, " (%.1f to %.1f)", 100 * figure->low, 100 * figure->high));
}

static const char *doubt_about(const struct results *results, const char *system)
{
    FOR_EACH(doubt, results->sheets[SHEET_DOUBTS])
        if (!doubt->system || same(doubt->system, system))
            return doubt->reason;
    return NULL;
}

struct objection objection_to(struct results *results, const struct figure *figure, double bound)
{
    const char *doubt = doubt_about(results, figure->system);
    if (doubt)
        return (struct objection){doubt, NULL};
    const struct figure *control = control_of(results->sheets[SHEET_RESULTS], figure);
    if (control == &no_figure)
        return (struct objection){
            "No model was scored both on the original speech and as an informed attacker of this "
            "system, so nothing shows that the attackers can recognise anyone.",
            "Give the originals' audio, or the same model's outputs for them."};
    if (least_strength(control) > (is_eer(figure) ? -bound : bound))
        return (struct objection){0};
    return (struct objection){
        say(&results->store,
            "The attackers are not shown to work: on the original speech the best has %s, which is "
            "not clearly %s %.4g%%.",
            describe(&results->store, control), is_eer(figure) ? "below" : "above", 100 * bound),
        "Use a stronger model, check the corpus's labels, or audit more speakers."};
}

/* ---- Verdicts ---- */

/* `row` has an interval that holds chance, and reaches past the band. */
static struct objection too_wide(struct store *store, const struct figure *row)
{
    struct interval interval = {row->low, row->high, 0};
    double least = is_eer(row) ? row->chance - CHANCE_BAND : -INFINITY;
    bool is_below = is_eer(row) && row->value < row->chance;
    size_t within =
        speakers_needed(row->value, interval, row->speakers, least, row->chance + CHANCE_BAND);
    size_t apart =
        speakers_needed(row->value, interval, row->speakers, is_below ? -INFINITY : row->chance,
                        is_below ? row->chance : INFINITY);
    size_t needed = within && (!apart || within < apart) ? within : apart;
    return (struct objection){
        say(store,
            "%zu speakers are too few to tell: the strongest attacker has %s, which allows both "
            "chance and a real leak.",
            row->speakers, describe(store, row)),
        needed > row->speakers ? say(store, "About %zu speakers would settle it.", needed)
                               : "More speakers, or more recordings of each, would settle it."};
}

/* A few speakers who are left wholly exposed barely move the EER of many. */
static struct objection line_up_objection(struct results *results, const struct figure *row)
{
    struct figures own = WHERE(results->sheets[SHEET_RESULTS], .system = row->system,
                               .task = row->task, .group = row->group);
    FOR_EACH(rank1, WHERE(own, .metric = METRIC_RANK1))
        if (rank1->low * (double)rank1->speakers > 2)
            return (struct objection){
                say(&results->store,
                    "The EER is near chance, but out of %zu speakers %s (%s) picks the right one "
                    "for %.1f%% of recordings, clearly over twice as often as a guess.",
                    rank1->speakers, rank1->model, attack_name(rank1), 100 * rank1->value),
                "Look up the most exposed speakers in speakers.csv: the system may fail for them."};
    return (struct objection){0};
}

/* `row` is the strongest attacker's figure, with its `chance`, and the `verdict` that its interval
 * alone would give. `other` is any further reason not to be reassured. */
static void add_verdict(struct results *results, struct figure row, struct objection other)
{
    struct store *store = &results->store;
    const char *doubt = doubt_about(results, row.system);
    struct objection why = {0};
    if (isnan(row.value))
        why.cause = say(store, "It was not tested: %s.", row.reason);
    else if (doubt || row.verdict == VERDICT_RECOGNISED)
        why.cause = doubt;
    else if (row.speakers < VERDICT_SPEAKERS)
        why = (struct objection){
            say(store, "It rests on %zu speakers, too few for an interval.", row.speakers),
            say(store, "Audit more: it takes %d at the very least.", VERDICT_SPEAKERS)};
    else if (isnan(row.low))
        why = (struct objection){
            "There is no interval, as most draws of the speakers have no trials.",
            "Give each speaker more trials."};
    else {
        why = objection_to(results, &row, row.chance + (is_eer(&row) ? -1 : 1) * CHANCE_BAND);
        why = why.cause ? why : other;
    }
    row.label = why.cause ? CONTROLS_FAILED : CONTROLS_PASSED;
    if (!why.cause && row.verdict == VERDICT_INCONCLUSIVE)
        why = too_wide(store, &row);
    if (why.cause && row.verdict != VERDICT_RECOGNISED) /* no fault of an audit undoes a leak */
        row.verdict = VERDICT_INCONCLUSIVE;
    row.reason = why.cause;
    row.remedy = why.remedy;
    add_row(results, SHEET_VERDICTS, row);
}

static void judge_eer(struct results *results, struct figure row)
{
    row.chance = 0.5;
    row.verdict = verdict_of_eer(row.low, row.high);
    add_verdict(results, row, line_up_objection(results, &row));
}

/* `own` is one system's figures of one task, and `eer` one of a group. */
static void judge_verification(struct results *results, struct figures own,
                               const struct figure *eer)
{
    enum metric metric =
        eer->group == &everyone ? METRIC_EER_STRONGEST : METRIC_GROUP_EER_STRONGEST;
    const struct figure *best = FIRST(own, .group = eer->group, .metric = metric);
    if (best == &no_figure) { /* none was computed, or the results are 0.1.0's */
        best = eer;
        FOR_EACH(each, WHERE(own, .group = eer->group, .metric = METRIC_EER))
            best = isnan(best->value) || least_strength(each) > least_strength(best) ? each : best;
    }
    judge_eer(results, *best);
}

/* What the interval of a rate of hits shows, beside its `chance`. */
static enum verdict verdict_of_hits(const struct figure *row)
{
    return row->low > row->chance                   ? VERDICT_RECOGNISED
           : row->high <= row->chance + CHANCE_BAND ? VERDICT_NOT_RECOGNISED
                                                    : VERDICT_INCONCLUSIVE;
}

/* The classifiers' best UAR, or best excess of one class's recall. Bonferroni's correction allows
 * for the pick, and the interval reaches as high as any of theirs does. */
static void judge_classification(struct results *results, struct figures own,
                                 const struct figure *any)
{
    bool of_all = any->group == &everyone;
    struct figures rows =
        WHERE(own, .group = any->group, .metric = of_all ? METRIC_UAR : METRIC_RECALL_EXCESS);
    struct figure row = *any;
    double most = -INFINITY, reach = -INFINITY, p = 1;
    FOR_EACH(each, rows) {
        size_t classes = WHERE(own, SAME_ATTACK(each), .metric = METRIC_RECALL).count;
        double chance = of_all ? 1.0 / (double)classes : 0;
        reach = fmax(reach, each->high - chance);
        if (each->value - chance > most) {
            most = each->value - chance;
            row = *each;
            row.chance = chance;
        }
    }
    if (rows.count > 0 && !isnan(row.low)) {
        double tail = SIGNIFICANCE / 2, widening = probit(tail / (double)rows.count) / probit(tail);
        row.low = fmax(row.value - (row.value - row.low) * widening, of_all ? 0 : -1);
        row.high = row.chance + reach;
    }

    /* Labels that are wrong, but wrong in a pattern, tell an attacker as much as right ones. */
    struct figures tests = WHERE(own, .metric = METRIC_INFORMATION);
    FOR_EACH(test, tests)
        p = fmin(p, test->p * (double)tests.count);
    bool informative = p < SIGNIFICANCE / 2;
    row.verdict = informative && of_all ? VERDICT_RECOGNISED : verdict_of_hits(&row);
    struct objection other = {
        "It is seldom named, but the labels that are given do depend on the true class.",
        "See in confusion.csv whether it is mostly given one other label."};
    add_verdict(results, row, informative ? other : (struct objection){0});
}

/* One verdict for each attribute that could be inferred of any system. */
static void judge_inference(struct results *results, struct figures own)
{
    FOR_EACH(best, WHERE(own, .metric = METRIC_UAR_STRONGEST)) {
        struct figure row = *best;
        row.metric = METRIC_UAR;
        row.chance = FIRST(results->sheets[SHEET_RESULTS], .task = row.task, .group = row.group,
                           .metric = METRIC_CHANCE)
                         ->value;
        row.verdict = verdict_of_hits(&row);
        if (!isnan(row.chance))
            add_verdict(results, row, (struct objection){0});
    }
}

/* The speaker task has a verdict even if it was not computed: it is what an audit is asked. */
void add_verdicts(struct results *results, const char *system)
{
    struct figures all = results->sheets[SHEET_RESULTS];
    for (enum task task = 1; task < TASK_COUNT; task++) {
        enum output_kind kind = tasks[task].kind;
        struct figures own = WHERE(all, .system = system, .task = task);
        if (tasks[task].is_utility ||
            (task != TASK_SPEAKER && !has_values(WHERE(all, .task = task))))
            continue;
        if (task == TASK_ATTRIBUTE) {
            judge_inference(results, own);
        } else if (own.count == 0) {
            struct figure row =
                basis_of((struct figure){system, .task = task, .group = &everyone}, 0, 0);
            row.reason = kinds[kind].no_model;
            row.chance = NAN;
            add_verdict(results, row, (struct objection){0});
        } else if (kind == OUTPUT_PREDICTIONS) {
            FOR_EACH(first, figures_distinct(own, BY_GROUP))
                judge_classification(results, own, first);
        } else {
            FOR_EACH(eer, figures_distinct(WHERE(own, .metric = METRIC_EER), BY_GROUP))
                if (eer->group == &everyone || is_one_group(eer->group))
                    judge_verification(results, own, eer);
            FOR_EACH(set, WHERE(own, .metric = METRIC_SET_EER_STRONGEST))
                judge_eer(results, *set);
        }
    }
}

void add_late_verdicts(struct results *results)
{
    FOR_EACH(system, figures_distinct(results->sheets[SHEET_RESULTS], BY_SYSTEM))
        add_verdicts(results, system->system);
    FOR_EACH(each, results->sheets[SHEET_VERDICTS]) {
        struct figure *row = (struct figure *)each; /* add_row's own copy */
        if (row->verdict == VERDICT_NOT_RECOGNISED) {
            row->verdict = VERDICT_INCONCLUSIVE;
            row->reason = "The attackers did no better than guessing, but voxleak 0.1.0 did not "
                          "check whether the output is broken.";
            row->remedy = "Run the audit again.";
        }
        row->reason = row->reason ? row->reason : "";
        row->remedy = row->remedy ? row->remedy : "";
    }
}
