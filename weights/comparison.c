#include "weights/comparison.h"

#include <string.h>

static vl_status compare_tensor(const struct trace_comparison *comparison,
                                const struct trace_entry *a, const struct trace_entry *b,
                                struct pool *scratch, struct compared *row)
{
    *row = (struct compared){.name = a->name};
    if (a->rows != b->rows || a->columns != b->columns) {
        row->agreement = OTHER_SHAPE;
    } else if (strcmp(a->sha256.hex, b->sha256.hex) == 0) {
        row->agreement = SAME;
    } else if (!a->kept || !b->kept) {
        row->agreement = NOT_KEPT;
    } else {
        double *values, *reference;
        TRY(trace_values(&comparison->a, a, scratch, &values));
        TRY(trace_values(&comparison->b, b, scratch, &reference));
        TRY(difference_measure(values, reference, a->rows * a->columns, &row->difference));
        row->agreement = row->difference.relative <= comparison->tolerance ? WITHIN : DIVERGENT;
    }
    return VL_OK;
}

vl_status compare_traces(struct trace_comparison *comparison, struct pool *pool)
{
    comparison->rows = POOL_NEW(pool, struct compared, comparison->a.count);
    if (!comparison->rows)
        return FAIL_MEMORY();
    for (size_t i = 0; i < comparison->a.count; i++) {
        const struct trace_entry *a = &comparison->a.entries[i];
        const struct trace_entry *b = trace_find(&comparison->b, a->name);
        if (!b)
            continue;
        struct compared *row = &comparison->rows[comparison->count++];
        struct pool scratch = {0};
        vl_status status = compare_tensor(comparison, a, b, &scratch, row);
        pool_free(&scratch);
        TRY(status);

        /* Other hashes show that two tensors differ, but not by how much. */
        if (row->agreement == NOT_KEPT && comparison->tolerance > 0)
            comparison->unmeasured++;
        else if (row->agreement != SAME && row->agreement != WITHIN && !comparison->first_divergent)
            comparison->first_divergent = row->name;
    }
    if (comparison->count == 0)
        return FAIL(VL_ERROR_FORMAT, "%s and %s have no tensor in common; are they of one model?",
                    comparison->a.folder, comparison->b.folder);
    return VL_OK;
}
