/* DET plots of the rows of det.csv. */
#ifndef REPORT_CURVES_H
#define REPORT_CURVES_H

#include "report/plots.h"

struct plot start_det_plot(struct page *page, const char *title, const char *subtitle);

/* One curve's rows, as a series. A coloured one has its band. */
void draw_det(struct plot *plot, int style, const char *label, struct figures rows);

/* The colour that an attacker has in every figure. */
int attack_style(const struct figure *row);

#endif
