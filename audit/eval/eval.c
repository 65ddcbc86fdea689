#include "audit/eval/eval.h"

#include "base/file.h"
#include "base/guard.h"
#include "base/parallel.h"
#include "base/table.h"
#include "metrics/det.h"
#include "metrics/gaps.h"
#include "metrics/overlap.h"
#include "metrics/resample.h"
#include "results/results.h"

#include <stdlib.h>

struct evaluation {
    const struct eval_settings *settings;
    struct pool pool;
    struct trial_list list;
    struct trials trials;
    struct roster roster;
    struct bootstrap bootstrap;
    struct division *divisions;
    size_t division_count;
    FILE *det;
    bool failed; /* memory ran out in making the JSON */
};

static void put(struct evaluation *run, json_t *object, const char *key, json_t *value)
{
    run->failed |= json_object_set_new(object, key, value) != 0;
}

static void put_number(struct evaluation *run, json_t *object, const char *key, double value)
{
    put(run, object, key, isfinite(value) ? json_real(value) : json_null());
}

static void put_count(struct evaluation *run, json_t *object, const char *key, size_t count)
{
    put(run, object, key, json_integer((json_int_t)count));
}

static void put_estimate(struct evaluation *run, json_t *object, const char *key,
                         const struct estimate *estimate)
{
    struct interval interval = interval_of(estimate);
    char name[64];
    put_number(run, object, key, estimate->value);
    snprintf(name, sizeof name, "%s_low", key);
    put_number(run, object, name, interval.low);
    snprintf(name, sizeof name, "%s_high", key);
    put_number(run, object, name, interval.high);
}

/* A new object at the end of an array. */
static json_t *append_object(struct evaluation *run, json_t *array)
{
    json_t *object = json_object();
    if (json_array_append_new(array, object) == 0)
        return object;
    run->failed = true;
    return NULL;
}

static vl_status write_curve(const struct evaluation *run, const char *group,
                             const struct trials *trials)
{
    struct det_point curve[DET_POINTS];
    TRY(det_curve(&run->bootstrap, trials, curve));
    for (const struct det_point *point = curve; point < curve + DET_POINTS; point++) {
        write_field(run->det, group, ',');
        fprintf(run->det, ",%.10g,%.10g", point->fpr, point->fnr);
        if (isnan(point->low))
            fputs(",,\n", run->det);
        else
            fprintf(run->det, ",%.10g,%.10g\n", point->low, point->high);
    }
    return VL_OK;
}

/* What the whole list and each group have in common. */
static vl_status put_detection(struct evaluation *run, json_t *object, const char *group,
                               const struct trials *trials, struct estimate *eer)
{
    *eer = (struct estimate){0};
    put_count(run, object, "targets", trials->targets);
    put_count(run, object, "nontargets", trials->nontargets);
    if (run->roster.speaker.count > 0) {
        TRY(estimate_eer(&run->pool, &run->bootstrap, trials, run->settings->variant, eer));
        put_count(run, object, "speakers", eer->speakers);
        put_count(run, object, "undefined_replicates", interval_of(eer).undefined);
    } else {
        TRY(equal_error_rate(trials, run->settings->variant, &eer->value));
    }
    put_estimate(run, object, "eer", eer);
    return run->det && has_both_classes(trials) ? write_curve(run, group, trials) : VL_OK;
}

/* ---- The whole list: each part is a pass over it, so they run side by side ---- */

enum part { PART_DISCLOSURE, PART_CLLR, PART_COST, PART_OVERLAP, PARTS };

struct summary {
    const struct evaluation *run;
    vl_status status;
    struct disclosure disclosure;
    struct operating_point cheapest, even;
    struct d_sys d_sys;
    double cllr;
};

static void summarise(void *job, size_t part, int thread)
{
    (void)thread;
    struct summary *summary = job;
    const struct eval_settings *settings = summary->run->settings;
    const struct trials *trials = &summary->run->trials;
    if (part == PART_DISCLOSURE) {
        summary->status = measure_disclosure(trials, settings->ties, &summary->disclosure);
    } else if (part == PART_CLLR) {
        summary->cllr = cllr(trials);
    } else if (part == PART_COST) {
        summary->cheapest = min_cost_point(trials, settings->bias.costs);
    } else {
        summary->d_sys = measure_d_sys(trials);
        summary->even = eer_point(trials);
    }
}

static vl_status put_summary(struct evaluation *run, json_t *result)
{
    struct costs costs = run->settings->bias.costs;
    struct summary all = {.run = run};
    parallel_for(run->settings->threads, PARTS, summarise, &all);
    if (all.status != VL_OK)
        return FAIL_MEMORY();
    double min_dcf = detection_cost(costs, all.cheapest);
    put(run, result, "eer_variant", json_string(eer_variant_names[run->settings->variant]));
    put_number(run, result, "eer_threshold", all.even.threshold);
    put_number(run, result, "eer_rocch", all.disclosure.eer_rocch);
    put_number(run, result, "min_dcf", min_dcf);
    put_number(run, result, "min_dcf_normalised", min_dcf / trivial_cost(costs));
    put_number(run, result, "min_dcf_threshold", all.cheapest.threshold);
    put_number(run, result, "p_target", costs.target_prior);
    put_number(run, result, "c_fp", costs.false_positive);
    put_number(run, result, "c_fn", costs.false_negative);
    put_number(run, result, "cllr", all.cllr);
    put_number(run, result, "min_cllr", all.disclosure.min_cllr);
    put_number(run, result, "d_sys", all.d_sys.trapezoid);
    put_number(run, result, "d_sys_sum", all.d_sys.sum);
    put_number(run, result, "d_sys_floor", all.d_sys.floor);
    put_number(run, result, "zebra_dece", all.disclosure.d_ece);
    put_number(run, result, "zebra_worst", all.disclosure.worst);
    put(run, result, "zebra_tag",
        isnan(all.disclosure.worst) ? json_null() : json_stringn(&all.disclosure.tag, 1));
    return VL_OK;
}

/* ---- Groups ---- */

static void put_bias(struct evaluation *run, json_t *object, const struct bias biases[THRESHOLDS],
                     size_t group)
{
    static const char *const NAMES[] = {"subgroup_bias", "subgroup_bias_even", "subgroup_bias_eer"};
    for (size_t t = 0; t < THRESHOLDS; t++)
        put_estimate(run, object, NAMES[t], &biases[t].groups[group].subgroup_bias);
    const struct group_bias *own = &biases[AT_LEAST_COST].groups[group];
    put_number(run, object, "fpr", own->fpr);
    put_number(run, object, "fnr", own->fnr);
    put_number(run, object, "fpr_ratio", own->fpr_ratio);
    put_number(run, object, "fnr_ratio", own->fnr_ratio);
    put_number(run, object, "threshold_ratio", own->threshold_ratio);
}

static vl_status put_division(struct evaluation *run, struct pool *scratch, json_t *object,
                              const struct division *division, double overall_eer)
{
    struct grouping grouping = division->grouping;
    struct split split;
    struct bias biases[THRESHOLDS];
    double *contributions = POOL_NEW(scratch, double, grouping.speakers);
    struct gap *gaps = POOL_NEW(scratch, struct gap, grouping.groups);
    if (!contributions || !gaps)
        return VL_ERROR_MEMORY;
    TRY(split_trials(scratch, &run->trials, &grouping, ENROLLED_SPEAKER, &split));
    TRY(eer_contributions(&split, contributions));
    TRY(test_gaps(&grouping, contributions, 1, run->settings->seed, gaps));
    TRY(measure_biases(scratch, &run->bootstrap, &split, run->settings->bias, biases));
    put(run, object, "near_chance", json_boolean(biases[AT_LEAST_COST].degenerate));
    put_number(run, object, "garbe", biases[AT_LEAST_COST].disparity.garbe);
    put_number(run, object, "fairness_discrepancy", biases[AT_LEAST_COST].disparity.discrepancy);
    put_number(run, object, "inequity", biases[AT_LEAST_COST].disparity.inequity);
    put(run, object, "groups", json_array());

    for (size_t g = 0; g < grouping.groups; g++) {
        json_t *row = append_object(run, json_object_get(object, "groups"));
        struct estimate eer;
        put(run, row, "group", json_string(division->groups[g]->name));
        TRY(put_detection(run, row, division->groups[g]->name, &split.groups[g], &eer));
        put_number(run, row, "eer_ratio", eer.value / overall_eer);
        put_number(run, row, "eer_gap", gaps[g].value);
        put_number(run, row, "p", eer.speakers < VERDICT_SPEAKERS ? NAN : gaps[g].p);
        put_bias(run, row, biases, g);
        put(run, row, "status",
            isnan(eer.value)
                ? json_sprintf("%sit lacks targets or non-targets",
                               statuses[STATUS_NOT_COMPUTED].name)
                : json_string(statuses[basis_of(no_figure, eer.speakers, 0).status].name));
    }
    return VL_OK;
}

static vl_status put_divisions(struct evaluation *run, json_t *result, double overall_eer)
{
    put(run, result, "groupings", json_array());
    for (size_t d = 0; d < run->division_count; d++) {
        json_t *object = append_object(run, json_object_get(result, "groupings"));
        put(run, object, "by", json_array());
        const struct group *whole = run->divisions[d].whole;
        for (size_t a = 0; a < whole->count; a++)
            run->failed |= json_array_append_new(json_object_get(object, "by"),
                                                 json_string(whole->attributes[a])) != 0;
        struct pool scratch = {0};
        vl_status status = put_division(run, &scratch, object, &run->divisions[d], overall_eer);
        pool_free(&scratch);
        TRY(status);
    }
    return VL_OK;
}

static int by_speakers(const void *a, const void *b)
{
    const struct trial *x = a, *y = b;
    if (x->enrol != y->enrol)
        return x->enrol < y->enrol ? -1 : 1;
    return (x->test > y->test) - (x->test < y->test);
}

/* So that the order of a list's lines changes no sum, not even in its last bit. */
static void order_ties(struct trial *sorted, size_t count)
{
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && sorted[end].score == sorted[start].score)
            end++;
        qsort(sorted + start, end - start, sizeof *sorted, by_speakers);
    }
}

static vl_status prepare(struct evaluation *run)
{
    const struct eval_settings *settings = run->settings;
    bool has_speakers = settings->speakers || settings->utt2spk;
    TRY(score_list_read(settings->scores, settings->trials, has_speakers, &run->list));
    if (has_speakers)
        TRY(roster_read(&run->pool, settings, &run->list, &run->roster));
    run->trials = sort_trials_on(settings->threads, run->list.trials, run->list.count);
    if (has_speakers)
        order_ties(run->list.trials, run->list.count);

    TRY(roster_divide(&run->pool, &run->roster, settings->by, settings->by_count, &run->divisions,
                      &run->division_count));
    struct grouping finest = run->division_count ? run->divisions[run->division_count - 1].grouping
                                                 : (struct grouping){0};
    /* Where speakers are not known, every trial is of speaker 0, and nothing is drawn. */
    return draw_bootstrap(&run->pool, has_speakers ? run->roster.speaker.count : 1,
                          finest.groups ? &finest : NULL, has_speakers ? settings->replicates : 0,
                          settings->seed, settings->threads, &run->bootstrap);
}

static vl_status put_all(struct evaluation *run, json_t *result)
{
    struct estimate eer;
    put_count(run, result, "format", EVAL_FORMAT);
    TRY(put_detection(run, result, "all", &run->trials, &eer));
    TRY(put_summary(run, result));
    put_count(run, result, "repeated_trials", run->list.repeats);
    put_count(run, result, "surplus_scores", run->list.surplus);
    put_count(run, result, "unlisted_speakers", run->roster.unlisted);
    TRY(put_divisions(run, result, eer.value));
    return run->failed ? FAIL_MEMORY() : VL_OK;
}

static vl_status put_all_with_curves(struct evaluation *run, json_t *result)
{
    struct output output;
    TRY(output_open(&output, run->settings->det, ACCESS_USUAL));
    run->det = output.stream;
    fputs("group,fpr,fnr,low,high\n", run->det);
    return output_close(&output, put_all(run, result));
}

vl_status evaluate(const struct eval_settings *settings, json_t *result)
{
    struct evaluation run = {.settings = settings};
    guard_begin();
    vl_status status = prepare(&run);
    if (status == VL_OK)
        status = settings->det ? put_all_with_curves(&run, result) : put_all(&run, result);
    guard_end();
    trial_list_free(&run.list);
    pool_free(&run.pool);
    return status;
}
