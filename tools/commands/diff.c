#include "tools/commands.h"
#include "weights/difference.h"
#include "weights/trace.h"

#include <inttypes.h>
#include <string.h>

enum verdict { SAME, WITHIN, DIVERGENT, OTHER_SHAPE, NOT_KEPT };
static const char *const verdict_names[] = {
    [SAME] = "same",
    [WITHIN] = "within tolerance",
    [DIVERGENT] = "divergent",
    [OTHER_SHAPE] = "shapes differ",
    [NOT_KEPT] = "hashes differ, values not kept",
};

struct row {
    const char *name;
    enum verdict verdict;
    struct difference difference;
};

struct comparison {
    struct trace a, b;
    double tolerance;
    struct row *rows; /* the tensors that both have, in the order of A */
    size_t count, unmeasured;
    const char *first_divergent;
};

static bool is_measured(const struct row *row)
{
    return row->verdict != OTHER_SHAPE && row->verdict != NOT_KEPT;
}

static vl_status compare_tensor(const struct comparison *comparison, const struct trace_entry *a,
                                const struct trace_entry *b, struct pool *scratch, struct row *row)
{
    *row = (struct row){.name = a->name};
    if (a->rows != b->rows || a->columns != b->columns) {
        row->verdict = OTHER_SHAPE;
    } else if (strcmp(a->sha256.hex, b->sha256.hex) == 0) {
        row->verdict = SAME;
    } else if (!a->kept || !b->kept) {
        row->verdict = NOT_KEPT;
    } else {
        double *values, *reference;
        TRY(trace_values(&comparison->a, a, scratch, &values));
        TRY(trace_values(&comparison->b, b, scratch, &reference));
        TRY(difference_measure(values, reference, a->rows * a->columns, &row->difference));
        row->verdict = row->difference.relative <= comparison->tolerance ? WITHIN : DIVERGENT;
    }
    return VL_OK;
}

static vl_status compare_traces(struct comparison *comparison, struct pool *pool)
{
    comparison->rows = POOL_NEW(pool, struct row, comparison->a.count);
    if (!comparison->rows)
        return FAIL_MEMORY();
    for (size_t i = 0; i < comparison->a.count; i++) {
        const struct trace_entry *a = &comparison->a.entries[i];
        const struct trace_entry *b = trace_find(&comparison->b, a->name);
        if (!b)
            continue;
        struct row *row = &comparison->rows[comparison->count++];
        struct pool scratch = {0};
        vl_status status = compare_tensor(comparison, a, b, &scratch, row);
        pool_free(&scratch);
        TRY(status);

        /* Other hashes show that two tensors differ, but not by how much. */
        if (row->verdict == NOT_KEPT && comparison->tolerance > 0)
            comparison->unmeasured++;
        else if (row->verdict != SAME && row->verdict != WITHIN && !comparison->first_divergent)
            comparison->first_divergent = row->name;
    }
    if (comparison->count == 0)
        return FAIL(VL_ERROR_FORMAT, "%s and %s have no tensor in common; are they of one model?",
                    comparison->a.folder, comparison->b.folder);
    return VL_OK;
}

static void print_table(const struct comparison *comparison)
{
    int width = 0;
    for (size_t i = 0; i < comparison->count; i++)
        if ((int)strlen(comparison->rows[i].name) > width)
            width = (int)strlen(comparison->rows[i].name);
    printf("%-*s %9s %9s %10s %10s\n", width, "tensor", "absolute", "relative", "median ULP",
           "max ULP");
    for (const struct row *row = comparison->rows; row < comparison->rows + comparison->count;
         row++) {
        const struct difference *difference = &row->difference;
        printf("%-*s ", width, row->name);
        if (is_measured(row))
            printf("%9.2g %9.2g %10" PRIu32 " %10" PRIu32, difference->absolute,
                   difference->relative, difference->median_ulp, difference->max_ulp);
        else
            printf("%9s %9s %10s %10s", "-", "-", "-", "-");
        if (row->verdict != WITHIN)
            printf("  %s", verdict_names[row->verdict]);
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
static json_t *row_json(const struct row *row)
{
    const struct difference *difference = &row->difference;
    bool measured = is_measured(row);
    return json_pack("{s:s, s:s, s:o?, s:o?, s:o?, s:o?}", "name", row->name, "verdict",
                     verdict_names[row->verdict], "absolute",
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

static json_t *comparison_json(const struct comparison *comparison)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < comparison->count; i++)
        json_array_append_new(rows, row_json(&comparison->rows[i]));
    return json_pack("{s:o?, s:s?, s:o, s:o, s:o}", "tolerance", json_real(comparison->tolerance),
                     "first_divergent", comparison->first_divergent, "tensors", rows, "only_in_a",
                     names_missing_from(&comparison->b, &comparison->a), "only_in_b",
                     names_missing_from(&comparison->a, &comparison->b));
}

static vl_status diff(struct call *call, struct comparison *comparison)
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
    struct comparison comparison = {0};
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
