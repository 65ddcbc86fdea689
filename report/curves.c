#include "report/curves.h"

#include "metrics/det.h"

struct plot start_det_plot(struct page *page, const char *title, const char *subtitle)
{
    return start_plot(page, title, subtitle,
                      (struct axis){"False positive rate, %", SCALE_PROBIT, 0.001, 0.999},
                      (struct axis){"False negative rate, %", SCALE_PROBIT, 0.001, 0.999});
}

void draw_det(struct plot *plot, int style, const char *label, struct figures rows)
{
    struct plot_point points[DET_POINTS];
    size_t count = rows.count < DET_POINTS ? rows.count : DET_POINTS;
    for (size_t i = 0; i < count; i++) {
        const struct figure *row = rows.items[i];
        /* The band of a rate of exactly 0 or 1 rests on the count of speakers alone, and would
         * flare out at the plot's edge. */
        double fnr = row->value;
        bool banded = style < STYLE_OVERALL && fnr > 0 && fnr < 1;
        points[i] =
            (struct plot_point){row->at, fnr, banded ? row->low : NAN, banded ? row->high : NAN};
    }
    if (count == 0)
        return;
    start_series(plot, style, label);
    draw_curve(plot, points, count);
}

int attack_style(const struct figure *row)
{
    int style = attackers[row->attacker].label ? SCENARIO_LAZY + row->attacker - ATTACKER_FITTED
                                               : row->scenario - 1;
    if (row->attacker == ATTACKER_WEIGHTED) /* a fusion has no back end to clash with */
        return SCENARIO_LAZY;
    if (row->attacker == ATTACKER_UNDO)
        return STYLE_UNDONE;
    bool is_semi_fusion = !attackers[row->attacker].label && row->scenario == SCENARIO_SEMI;
    return is_semi_fusion || style >= COLOURS ? COLOURS - 1 : style;
}
