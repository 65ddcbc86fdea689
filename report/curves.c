#include "report/curves.h"

#include "metrics/det.h"

struct plot start_det_plot(struct page *page, const char *title, const char *subtitle)
{
    return start_plot(page, title, subtitle,
                      (struct axis){"False positive rate, %", SCALE_PROBIT, 0.001, 0.999},
                      (struct axis){"False negative rate, %", SCALE_PROBIT, 0.001, 0.999});
}

void draw_det(struct plot *plot, int style, const char *label, struct records rows)
{
    struct plot_point points[DET_POINTS];
    size_t count = rows.count < DET_POINTS ? rows.count : DET_POINTS;
    for (size_t i = 0; i < count; i++) {
        const struct record *row = rows.items[i];
        /* The band of a rate of exactly 0 or 1 rests on the count of speakers alone, and would
         * flare out at the plot's edge. */
        double fnr = number_in(row->fnr);
        bool banded = style < COLOURS && fnr > 0 && fnr < 1;
        points[i] =
            (struct plot_point){number_in(row->fpr), fnr, banded ? number_in(row->low) : NAN,
                                banded ? number_in(row->high) : NAN};
    }
    if (count == 0)
        return;
    start_series(plot, style, label);
    draw_curve(plot, points, count);
}

int attack_style(const struct record *row)
{
    static const char *const ATTACKS[] = {"original", "ignorant", "lazy-informed",
                                          "fitted back end", "retrained"};
    size_t style = 0;
    while (style < COUNT_OF(ATTACKS) && !same(attack_name(row), ATTACKS[style]))
        style++;
    return (int)style;
}
