/* What `eval` found, for a terminal. */
#include "report/terminal.h"

/* NaN for a null. */
static double number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void print_summary(FILE *out, const json_t *all)
{
    fprintf(out, "trials      %.0f targets, %.0f non-targets", number(all, "targets"),
            number(all, "nontargets"));
    if (number(all, "speakers") > 0)
        fprintf(out, ", %.0f speakers", number(all, "speakers"));
    fprintf(out, "\nEER         %.3f%% (%s)", 100 * number(all, "eer"), text(all, "eer_variant"));
    if (!isnan(number(all, "eer_low")))
        fprintf(out, ", 95%% interval %.2f to %.2f", 100 * number(all, "eer_low"),
                100 * number(all, "eer_high"));
    fprintf(out, "\nROCCH-EER   %.3f%%\n", 100 * number(all, "eer_rocch"));
    fprintf(out, "minDCF      %.4f, normalised %.4f (target prior %g, costs %g and %g)\n",
            number(all, "min_dcf"), number(all, "min_dcf_normalised"), number(all, "p_target"),
            number(all, "c_fp"), number(all, "c_fn"));
    fprintf(out, "Cllr        %.4f bits\n", number(all, "cllr"));
    fprintf(out, "min Cllr    %.4f bits\n", number(all, "min_cllr"));
    if (isnan(number(all, "d_sys")))
        fprintf(out, "D_sys       not computed: it needs 20 targets\n");
    else
        fprintf(out, "D_sys       %.4f (plain sum %.4f, of which noise gives about %.4f)\n",
                number(all, "d_sys"), number(all, "d_sys_sum"), number(all, "d_sys_floor"));
    fprintf(out, "ZEBRA       %.4f bits expected; worst case %.3f, tag %s\n",
            number(all, "zebra_dece"), number(all, "zebra_worst"), text(all, "zebra_tag"));
}

static void print_cell(FILE *out, double value, int width, int decimals)
{
    if (isnan(value))
        fprintf(out, "%*s", width, "-");
    else
        fprintf(out, "%*.*f", width, decimals, value);
}

static void print_grouping(FILE *out, const json_t *grouping)
{
    const json_t *groups = json_object_get(grouping, "groups");
    fprintf(
        out,
        "\nspeakers  targets   EER %%     low    high       p    bias  at EER  FPR ratio  FNR ratio"
        "  group\n");
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *row = json_array_get(groups, i);
        print_cell(out, number(row, "speakers"), 8, 0);
        print_cell(out, number(row, "targets"), 9, 0);
        print_cell(out, 100 * number(row, "eer"), 8, 2);
        print_cell(out, 100 * number(row, "eer_low"), 8, 2);
        print_cell(out, 100 * number(row, "eer_high"), 8, 2);
        print_cell(out, number(row, "p"), 8, 3);
        print_cell(out, number(row, "subgroup_bias"), 8, 3);
        print_cell(out, number(row, "subgroup_bias_eer"), 8, 3);
        print_cell(out, number(row, "fpr_ratio"), 11, 3);
        print_cell(out, number(row, "fnr_ratio"), 11, 3);
        bool ok = same(text(row, "status"), statuses[STATUS_OK].name);
        fprintf(out, ok ? "  %s\n" : "  %s (%s)\n", text(row, "group"), text(row, "status"));
    }
    if (!isnan(number(grouping, "garbe")))
        fprintf(out,
                "GARBE %.3f, fairness discrepancy rate %.3f. A bias below 1 is less protected.\n",
                number(grouping, "garbe"), number(grouping, "fairness_discrepancy"));
    if (json_is_true(json_object_get(grouping, "near_chance")))
        fprintf(
            out,
            "The least cost rejects nearly every trial, so only 'at EER' tells groups apart.\n");
}

void print_evaluation(FILE *out, const json_t *result)
{
    print_summary(out, result);
    const json_t *groupings = json_object_get(result, "groupings");
    for (size_t i = 0; i < json_array_size(groupings); i++)
        print_grouping(out, json_array_get(groupings, i));
}
