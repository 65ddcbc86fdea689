#include "tools/commands.h"

#include "weights/comparison.h"

#include <inttypes.h>
#include <string.h>

static const char *const agreement_names[] = {
    [SAME] = "same",
    [WITHIN] = "within tolerance",
    [DIVERGENT] = "divergent",
    [OTHER_SHAPE] = "shapes differ",
    [NOT_KEPT] = "hashes differ, values not kept",
};

static bool is_measured(const struct compared *row)
{
    return row->agreement != OTHER_SHAPE && row->agreement != NOT_KEPT;
}

static void print_table(const struct trace_comparison *comparison)
{
    int width = 0;
    for (size_t i = 0; i < comparison->count; i++)
        if ((int)strlen(comparison->rows[i].name) > width)
            width = (int)strlen(comparison->rows[i].name);
    printf("%-*s %9s %9s %10s %10s\n", width, "tensor", "absolute", "relative", "median ULP",
           "max ULP");
    for (const struct compared *row = comparison->rows; row < comparison->rows + comparison->count;
         row++) {
        const struct difference *difference = &row->difference;
        printf("%-*s ", width, row->name);
        if (is_measured(row))
            printf("%9.2g %9.2g %10" PRIu32 " %10" PRIu32, difference->absolute,
                   difference->relative, difference->median_ulp, difference->max_ulp);
        else
            printf("%9s %9s %10s %10s", "-", "-", "-", "-");
        if (row->agreement != WITHIN)
            printf("  %s", agreement_names[row->agreement]);
        putchar('\n');
    }
    printf("\n%zu tensors compared; %zu only in A, %zu only in B\n", comparison->count,
           comparison->a.count - comparison->count, comparison->b.count - comparison->count);
    if (comparison->unmeasured > 0)
        printf("%zu differ by an unknown amount: trace again and keep them\n",
               comparison->unmeasured);
    printf("first past a relative error of %g: %s\n", comparison->tolerance,
           comparison->first_divergent ? comparison->first_divergent : "none");
}

/* An error that is unknown or infinite is null. */
static json_t *row_json(const struct compared *row)
{
    const struct difference *difference = &row->difference;
    bool measured = is_measured(row);
    return json_pack("{s:s, s:s, s:o?, s:o?, s:o?, s:o?}", "name", row->name, "verdict",
                     agreement_names[row->agreement], "absolute",
                     measured ? json_real(difference->absolute) : NULL, "relative",
                     measured ? json_real(difference->relative) : NULL, "median_ulp",
                     measured ? json_integer(difference->median_ulp) : NULL, "max_ulp",
                     measured ? json_integer(difference->max_ulp) : NULL);
}

static json_t *names_missing_from(const struct trace *trace, const struct trace *other)
{
    json_t *names = json_array();
    for (size_t i = 0; i < other->count; i++)
        if (!trace_find(trace, other->entries[i].name))
            json_array_append_new(names, json_string(other->entries[i].name));
    return names;
}

static json_t *comparison_json(const struct trace_comparison *comparison)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < comparison->count; i++)
        json_array_append_new(rows, row_json(&comparison->rows[i]));
    return json_pack("{s:o?, s:s?, s:o, s:o, s:o}", "tolerance", json_real(comparison->tolerance),
                     "first_divergent", comparison->first_divergent, "tensors", rows, "only_in_a",
                     names_missing_from(&comparison->b, &comparison->a), "only_in_b",
                     names_missing_from(&comparison->a, &comparison->b));
}

static vl_status diff(struct call *call, struct trace_comparison *comparison)
{
    TRY(trace_read(call->operands.items[0], &call->pool, &comparison->a));
    TRY(trace_read(call->operands.items[1], &call->pool, &comparison->b));
    TRY(compare_traces(comparison, &call->pool));
    if (call->json)
        return print_json(comparison_json(comparison));
    print_table(comparison);
    return VL_OK;
}

static enum exit_code run(struct call *call)
{
    struct trace_comparison comparison = {0};
    const struct flag flags[] = {
        {"tolerance", 0, "T", "the relative error allowed (default 0)",
         .number = &comparison.tolerance},
    };
    parse_options(call, flags, COUNT_OF(flags));
    if (call->operands.count != 2)
        return usage_error(call, "give two folders, each made by `voxleak trace -o`");
    if (comparison.tolerance < 0)
        return usage_error(call, "--tolerance cannot be negative");
    vl_status status = diff(call, &comparison);
    if (status != VL_OK)
        return exit_with(status);
    if (comparison.first_divergent)
        return EXIT_THRESHOLD;
    return comparison.unmeasured > 0 ? EXIT_TOO_LITTLE_DATA : EXIT_OK;
}

const struct command diff_command = {
    "diff",
    "A B [--tolerance T]",
    "Compare two traces, and name the first tensor where they part",
    "The relative error is the L2 norm of A - B over that of B. The exit code is 3 if a tensor\n"
    "passes the tolerance, and 4 if that cannot be told because its values were not kept.",
    run,
};
