#include "results/results.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Appends to an array in the results' pool, or sets `failed`. */
#define APPEND(results, items, count, item)                                                        \
    do {                                                                                           \
        void *grown = pool_grow(&(results)->pool, items, count, sizeof *(items));                  \
        (results)->failed |= !grown;                                                               \
        if (grown) {                                                                               \
            (items) = grown;                                                                       \
            (items)[(count)++] = item;                                                             \
        }                                                                                          \
    } while (0)

bool is_of_all(const struct figure *figure)
{
    return strcmp(figure->subject.group, "all") == 0;
}

bool is_of_group(const struct figure *figure)
{
    const char *sign = strrchr(figure->subject.group, '=');
    return sign && strcmp(sign, "=*") != 0;
}

struct figure basis_of(struct subject subject, size_t speakers, size_t trials)
{
    const char *status = speakers < VERDICT_SPEAKERS ? STATUS_TOO_FEW_SPEAKERS
                         : speakers < FEW_SPEAKERS   ? STATUS_FEW_SPEAKERS
                                                     : STATUS_OK;
    return (struct figure){subject, "", "", NAN, NAN, NAN, NAN, speakers, trials, status};
}

void add_figure(struct results *results, struct figure figure)
{
    if (!isfinite(figure.value)) {
        figure.value = figure.low = figure.high = figure.p = NAN;
        if (strstr(figure.status, STATUS_NOT_COMPUTED) != figure.status)
            figure.status = STATUS_NOT_COMPUTED "undefined on these data";
    }
    if (figure.speakers < VERDICT_SPEAKERS)
        figure.p = NAN;
    APPEND(results, results->figures, results->figure_count, figure);
}

void add_value(struct results *results, struct figure basis, const char *metric, double value)
{
    basis.metric = metric;
    basis.value = value;
    add_figure(results, basis);
}

void add_estimate(struct results *results, struct figure basis, const char *metric,
                  const struct estimate *estimate)
{
    struct interval interval = interval_of(estimate);
    basis.low = interval.low;
    basis.high = interval.high;
    add_value(results, basis, metric, estimate->value);
}

void add_missing(struct results *results, struct subject subject, const char *metric,
                 const char *status)
{
    struct figure figure = basis_of(subject, 0, 0);
    figure.status = status;
    add_value(results, figure, metric, NAN);
}

void add_difference(struct results *results, struct figure basis, const char *metric,
                    const char *versus, const struct estimate *a, const struct estimate *b)
{
    if (isnan(a->value) || isnan(b->value))
        return;
    struct difference difference = paired_difference(a, b);
    basis.versus = versus;
    basis.low = difference.interval.low;
    basis.high = difference.interval.high;
    basis.p = difference.p;
    add_value(results, basis, metric, difference.value);
}

void correct_differences(struct results *results, size_t first)
{
    size_t count = results->figure_count - first;
    double *p = POOL_NEW(&results->pool, double, count);
    for (size_t i = 0; p && i < count; i++)
        p[i] = results->figures[first + i].p;
    if (!p || correct_p_values(p, count) != VL_OK) {
        results->failed = true;
        return;
    }
    for (size_t i = 0; i < count; i++)
        results->figures[first + i].p = p[i];
}

void add_detail(struct results *results, struct detail detail)
{
    APPEND(results, results->details, results->detail_count, detail);
}

static void add_sentence(struct results *results, struct sentences *list, const char *format,
                         va_list arguments)
{
    char text[MESSAGE_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return;
    const char *copy = pool_strdup(&results->pool, text);
    results->failed |= !copy;
    if (copy)
        APPEND(results, list->items, list->count, copy);
}

void add_warning(struct results *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_sentence(results, &results->warnings, format, arguments);
    va_end(arguments);
}

void add_not_tested(struct results *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_sentence(results, &results->not_tested, format, arguments);
    va_end(arguments);
}

void add_results(struct results *results, const struct results *more)
{
    results->failed |= more->failed;
    for (size_t i = 0; i < more->figure_count; i++)
        add_figure(results, more->figures[i]);
    for (size_t i = 0; i < more->detail_count; i++)
        add_detail(results, more->details[i]);
}
