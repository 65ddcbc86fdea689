#include "results/results.h"

#include <stdarg.h>

struct figure basis_of(struct figure subject, size_t speakers, size_t trials)
{
    enum status status = speakers < VERDICT_SPEAKERS ? STATUS_TOO_FEW_SPEAKERS
                         : speakers < FEW_SPEAKERS   ? STATUS_FEW_SPEAKERS
                                                     : STATUS_OK;
    struct figure basis = {SUBJECT(subject), .speakers = speakers, .trials = trials,
                           .status = status};
    basis.value = basis.low = basis.high = basis.p = NAN;
    return basis;
}

void add_row(struct results *results, enum sheet sheet, struct figure row)
{
    struct figure *copy = STORE_NEW(&results->store, struct figure, 1);
    if (!copy)
        return;
    *copy = row;
    figures_append(&results->store, &results->sheets[sheet], copy);
}

void add_value(struct results *results, struct figure basis, enum metric metric, double value)
{
    basis.metric = metric;
    basis.value = value;
    if (!isfinite(value)) {
        basis.value = basis.low = basis.high = basis.p = NAN;
        basis.reason = basis.reason ? basis.reason : "undefined on these data";
    }
    if (basis.reason)
        basis.status = STATUS_NOT_COMPUTED;
    if (basis.speakers < VERDICT_SPEAKERS)
        basis.p = NAN;
    add_row(results, SHEET_RESULTS, basis);
}

void add_estimate(struct results *results, struct figure basis, enum metric metric,
                  const struct estimate *estimate)
{
    struct interval interval = interval_of(estimate);
    basis.low = interval.low;
    basis.high = interval.high;
    add_value(results, basis, metric, estimate->value);
}

void add_missing(struct results *results, struct figure subject, enum metric metric,
                 const char *reason)
{
    struct figure basis = basis_of(subject, 0, 0);
    basis.reason = reason;
    add_value(results, basis, metric, NAN);
}

void add_difference(struct results *results, struct figure basis, enum metric metric,
                    const char *versus, const struct estimate *a, const struct estimate *b)
{
    if (isnan(a->value) || isnan(b->value))
        return;
    struct paired_difference difference = paired_difference(a, b);
    basis.versus = versus;
    basis.low = difference.interval.low;
    basis.high = difference.interval.high;
    basis.p = difference.p;
    add_value(results, basis, metric, difference.value);
    results->uncorrected++;
}

void correct_differences(struct results *results)
{
    struct figures all = results->sheets[SHEET_RESULTS];
    size_t count = results->uncorrected, first = all.count - count;
    double *p = STORE_NEW(&results->store, double, count);
    results->uncorrected = 0;
    if (results->store.failed)
        return;
    for (size_t i = 0; i < count; i++)
        p[i] = all.items[first + i]->p;
    results->store.failed = correct_p_values(p, count) != VL_OK;
    for (size_t i = 0; i < count; i++)
        ((struct figure *)all.items[first + i])->p = p[i]; /* add_row's own copy */
}

static void add_sentence(struct store *store, struct sentences *list, const char *format,
                         va_list arguments)
{
    char text[MESSAGE_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    for (size_t i = 0; i < list->count; i++)
        if (same(list->items[i], text))
            return;
    const char *copy = say(store, "%s", text);
    store->failed |= POOL_APPEND(&store->pool, list->items, list->count, copy) != VL_OK;
}

void add_warning(struct results *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_sentence(&results->store, &results->warnings, format, arguments);
    va_end(arguments);
}

void add_not_tested(struct results *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_sentence(&results->store, &results->not_tested, format, arguments);
    va_end(arguments);
}

void add_overruled(struct results *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_sentence(&results->store, &results->overruled, format, arguments);
    va_end(arguments);
}

void add_results(struct results *results, const struct results *more)
{
    results->store.failed |= more->store.failed;
    for (enum sheet sheet = 0; sheet < SHEET_COUNT; sheet++)
        FOR_EACH(row, more->sheets[sheet])
            add_row(results, sheet, *row);
}
