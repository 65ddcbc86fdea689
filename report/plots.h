/* Figures: the geometry that plot.svg draws. */
#ifndef REPORT_PLOTS_H
#define REPORT_PLOTS_H

#include "report/page.h"

/* Series 0 to COLOURS - 1 differ in colour, dashes and marker. */
enum { COLOURS = 6, STYLE_UNDONE = COLOURS, STYLE_OVERALL, STYLE_FAINT };

enum axis_scale { SCALE_PLAIN, SCALE_WHOLE, SCALE_PERCENT, SCALE_PROBIT, SCALE_LOG };

struct axis {
    const char *title;
    enum axis_scale scale;
    double low, high; /* values beyond them are drawn at the edge */
};

struct plot {
    struct page *page;
    json_t *view, *series;
    struct axis x, y;
    double left, top, right, bottom; /* of the frame, in pixels */
    double legend_x, legend_y;
    struct box {
        double left, right, y;
    } names[32]; /* where draw_cross has written */
    size_t name_count;
};

struct plot_point {
    double x, y;
    double low, high; /* of y; NaN for no band */
};

struct plot start_plot(struct page *page, const char *title, const char *subtitle, struct axis x,
                       struct axis y);

/* A plot with a labelled row for each item in place of a y axis: row i is at y = i. Each is tall
 * enough for `series` intervals. */
struct plot start_row_plot(struct page *page, const char *title, const char *subtitle,
                           struct axis x, const char *const *labels, size_t rows, size_t series);

/* What is drawn next belongs to it. A NULL label keeps it out of the legend. */
void start_series(struct plot *plot, int style, const char *label);

void draw_curve(struct plot *plot, const struct plot_point *points, size_t count);
void draw_marker(struct plot *plot, double x, double y, const char *tooltip);
void name_marker(struct plot *plot, double x, double y, const char *name);

/* A result's value and interval, in place `index` of the `series` in a row. */
void draw_interval(struct plot *plot, size_t row, size_t index, size_t series,
                   const struct figure *result);

/* Two results as a point, with both intervals. Its name is written beside it if there is room. */
void draw_cross(struct plot *plot, const struct figure *x, const struct figure *y, const char *name,
                bool named);

/* A straight line to compare with, such as chance. */
void draw_reference(struct plot *plot, const char *label, double x0, double y0, double x1,
                    double y1);

void finish_plot(struct plot *plot, const char *name);

/* An axis from 0 that holds these results, their intervals, and `at_least`. */
struct axis rate_axis(const char *title, struct figures results, double at_least);

/* One classifier's rows of confusion.csv, as a shaded matrix. */
void show_confusion(struct page *page, const char *name, const char *title, const char *subtitle,
                    struct figures cells);

#endif
