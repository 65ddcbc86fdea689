#include "report/plots.h"

#include "base/elementary.h"

#include <stdio.h>
#include <stdlib.h>

/* In pixels. A plot fits a phone's width, and three fit a desktop's. */
enum { WIDTH = 340, MARGIN = 14, TOP = 46, LINE = 16, CELL = 26, MAX_LABEL = 24 };
static const double LETTER = 6.4; /* a generous mean width */

/* ---- Text ---- */

static size_t count_letters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

static const char *shorten(struct page *page, const char *text, size_t letters)
{
    if (count_letters(text) <= letters)
        return text;
    int length = 0;
    while ((text[length] & 0xc0) == 0x80 || --letters > 0)
        length++;
    return say(page->store, "%.*s…", length, text);
}

static double label_width(const char *text)
{
    return LETTER * fmin((double)count_letters(text), MAX_LABEL);
}

static double rounded(double pixels)
{
    return rint(10 * pixels) / 10;
}

/* `kind` is a class in plot.svg. */
static void add_text(struct plot *plot, const char *kind, double x, double y, int turn,
                     const char *text)
{
    page_append(plot->page, plot->view, "texts",
                json_pack("{ss sf sf si ss}", "kind", kind, "x", rounded(x), "y", rounded(y),
                          "turn", turn, "text", text));
}

static void add_rule(struct plot *plot, const char *kind, double x0, double y0, double x1,
                     double y1)
{
    const char *path = say(plot->page->store, "M%.1f %.1fL%.1f %.1f", x0, y0, x1, y1);
    page_append(plot->page, plot->view, "rules", json_pack("{ss ss}", "kind", kind, "path", path));
}

/* ---- Axes ---- */

/* Within 5e-4 (Abramowitz and Stegun 26.2.23), which is far below a pixel. */
static double rough_probit(double p)
{
    double t = sqrt(-2 * fixed_log(fmin(p, 1 - p)));
    double z = t - (2.515517 + t * (0.802853 + t * 0.010328)) /
                       (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
    return p < 0.5 ? -z : z;
}

static double scaled(const struct axis *axis, double value)
{
    return axis->scale == SCALE_PROBIT ? rough_probit(value)
           : axis->scale == SCALE_LOG  ? fixed_log(value)
                                       : value;
}

static double share_along(const struct axis *axis, double value)
{
    double start = scaled(axis, axis->low);
    value = fmin(fmax(value, axis->low), axis->high);
    return (scaled(axis, value) - start) / (scaled(axis, axis->high) - start);
}

static double x_of(const struct plot *plot, double x)
{
    return plot->left + share_along(&plot->x, x) * (plot->right - plot->left);
}

static double y_of(const struct plot *plot, double y)
{
    return plot->bottom + share_along(&plot->y, y) * (plot->top - plot->bottom);
}

/* Number `index` of 1, 2, 5, 10, 20, ... */
static double round_number(size_t index)
{
    double number = (double[]){1, 2, 5}[index % 3];
    for (; index >= 3; index -= 3)
        number *= 10;
    return number;
}

/* Past the last tick, a value beyond the axis. */
static double tick(const struct axis *axis, size_t index)
{
    static const double PROBIT_TICKS[] = {.001, .01, .05, .2, .5, .8, .95, .99, .999, INFINITY};
    if (axis->scale == SCALE_PROBIT)
        return PROBIT_TICKS[index];
    if (axis->scale == SCALE_LOG)
        return round_number(index + 1);
    size_t size = axis->scale == SCALE_WHOLE ? 9 : 0; /* a step of 1, or of a thousandth */
    while (round_number(size) / 1000 * 6.5 < axis->high - axis->low)
        size++;
    double step = round_number(size) / 1000;
    return (ceil(axis->low / step) + (double)index) * step;
}

static void add_axis(struct plot *plot, const struct axis *axis)
{
    bool upright = axis == &plot->y,
         rate = axis->scale == SCALE_PERCENT || axis->scale == SCALE_PROBIT;
    for (size_t i = 0; tick(axis, i) <= axis->high * (1 + 1e-9); i++) {
        double value = tick(axis, i), at = upright ? y_of(plot, value) : x_of(plot, value);
        const char *text = say(plot->page->store, "%g", rate ? 100 * value : value);
        if (upright) {
            add_rule(plot, "grid", plot->left, at, plot->right, at);
            add_text(plot, "end", plot->left - 5, at + 4, 0, text);
        } else {
            add_rule(plot, "grid", at, plot->top, at, plot->bottom);
            add_text(plot, "middle", at, plot->bottom + LINE - 1, 0, text);
        }
    }
    if (upright)
        add_text(plot, "middle", MARGIN, (plot->top + plot->bottom) / 2, -90,
                 shorten(plot->page, axis->title, 40));
    else
        add_text(plot, "middle", (plot->left + plot->right) / 2, plot->bottom + 2 * LINE, 0,
                 shorten(plot->page, axis->title, 40));
}

struct axis rate_axis(const char *title, struct figures results, double at_least)
{
    FOR_EACH(row, results)
        at_least = fmax(at_least, fmax(row->value, fmin(row->high, 1 + row->value)));
    return (struct axis){title, SCALE_PERCENT, 0, ceil(at_least * 20) / 20};
}

/* ---- Plots ---- */

static struct plot blank_plot(struct page *page, const char *title, const char *subtitle,
                              double left, double top, double right, double bottom)
{
    struct plot plot = {.page = page,
                        .left = left,
                        .top = top,
                        .right = right,
                        .bottom = bottom,
                        .legend_x = MARGIN,
                        .legend_y = bottom + 3.5 * LINE};
    plot.view = json_pack("{ss ss}", "title", title, "subtitle", subtitle);
    add_text(&plot, "title", 4, LINE, 0, shorten(page, title, 42));
    add_text(&plot, "subtitle", 4, 2 * LINE + 1, 0, shorten(page, subtitle, 54));
    return plot;
}

struct plot start_plot(struct page *page, const char *title, const char *subtitle, struct axis x,
                       struct axis y)
{
    struct plot plot = blank_plot(page, title, subtitle, 52, TOP, WIDTH - MARGIN, TOP + 250);
    plot.x = x;
    plot.y = y;
    add_axis(&plot, &plot.x);
    add_axis(&plot, &plot.y);
    return plot;
}

struct plot start_row_plot(struct page *page, const char *title, const char *subtitle,
                           struct axis x, const char *const *labels, size_t rows, size_t series)
{
    double widest = 0, height = fmax(rows > 6 ? 20 : 28, 8 * (double)series + 10);
    for (size_t i = 0; i < rows; i++)
        widest = fmax(widest, label_width(labels[i]));
    struct plot plot = blank_plot(page, title, subtitle, widest + MARGIN, TOP, WIDTH - MARGIN,
                                  TOP + height * (double)rows);
    plot.x = x;
    plot.y = (struct axis){.low = -0.5, .high = (double)rows - 0.5};
    add_axis(&plot, &plot.x);
    for (size_t i = 0; i < rows; i++) {
        double top = TOP + height * (double)i;
        add_rule(&plot, "grid", plot.left, top, plot.right, top);
        add_text(&plot, "end", plot.left - 6, top + height / 2 + 4, 0,
                 shorten(page, labels[i], MAX_LABEL));
    }
    add_rule(&plot, "grid", plot.left, plot.bottom, plot.right, plot.bottom);
    return plot;
}

/* The next place in the legend, which fills line by line. */
static json_t *legend_entry(struct plot *plot, const char *label)
{
    label = shorten(plot->page, label, 44);
    double width = 40 + LETTER * (double)count_letters(label);
    if (plot->legend_x > MARGIN && plot->legend_x + width > WIDTH) {
        plot->legend_x = MARGIN;
        plot->legend_y += LINE;
    }
    double x = plot->legend_x;
    plot->legend_x += width;
    add_text(plot, "start", x + 29, plot->legend_y + 4, 0, label);
    return json_pack("{sf sf}", "x", rounded(x + 12), "y", rounded(plot->legend_y));
}

void start_series(struct plot *plot, int style, const char *label)
{
    const char *kind = style == STYLE_OVERALL ? "overall"
                       : style == STYLE_FAINT ? "faint"
                                              : say(plot->page->store, "s%d", style);
    plot->series = page_append(plot->page, plot->view, "series",
                               json_pack("{ss sb}", "kind", kind, kind, true));
    if (label)
        page_set(plot->page, plot->series, "key", legend_entry(plot, label));
}

/* The points' y, or around their band. */
static json_t *path_through(const struct plot *plot, const struct plot_point *points, size_t count,
                            bool band)
{
    char *text = NULL;
    size_t size = 0, drawn = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    for (size_t i = 0; i < (band ? 2 * count : count); i++) {
        const struct plot_point *point = &points[i < count ? i : 2 * count - 1 - i];
        double y = !band ? point->y : i < count ? point->low : point->high;
        if (!isnan(y))
            fprintf(stream, "%c%.1f %.1f", drawn++ ? ' ' : 'M', x_of(plot, point->x),
                    y_of(plot, y));
    }
    json_t *path = fclose(stream) == 0 ? json_string(text) : NULL;
    free(text);
    return path;
}

void draw_curve(struct plot *plot, const struct plot_point *points, size_t count)
{
    page_append(plot->page, plot->series, "curves", path_through(plot, points, count, false));
    page_set(plot->page, plot->series, "band", path_through(plot, points, count, true));
    page_set(plot->page, plot->series, "lined", json_true());
}

static void add_marker(struct plot *plot, double x, double y, const char *tooltip)
{
    page_append(plot->page, plot->series, "markers",
                json_pack("{sf sf ss}", "x", rounded(x), "y", rounded(y), "tooltip", tooltip));
    page_set(plot->page, plot->series, "marked", json_true());
}

void draw_marker(struct plot *plot, double x, double y, const char *tooltip)
{
    if (!isnan(x) && !isnan(y))
        add_marker(plot, x_of(plot, x), y_of(plot, y), tooltip);
}

/* On the side that has more room. */
void name_marker(struct plot *plot, double x, double y, const char *name)
{
    bool before = share_along(&plot->x, x) > 0.5;
    add_text(plot, before ? "end" : "start", x_of(plot, x) + (before ? -8 : 8), y_of(plot, y) + 4,
             0, shorten(plot->page, name, MAX_LABEL - 4));
}

void draw_interval(struct plot *plot, size_t row, size_t index, size_t series,
                   const struct figure *result)
{
    if (isnan(result->value))
        return;
    struct page *page = plot->page;
    double y = plot->top + share_along(&plot->y, (double)row) * (plot->bottom - plot->top) +
               8 * ((double)index - ((double)series - 1) / 2);
    add_marker(plot, x_of(plot, result->value), y,
               say(page->store, "%s%%", percent(page->store, result->value)));
    if (!isnan(result->low))
        page_append(page, plot->series, "bars",
                    json_string(say(page->store, "M%.1f %.1fH%.1f", x_of(plot, result->low), y,
                                    x_of(plot, result->high))));
}

/* At the first corner of the point where it stays in the frame and meets no other name. */
static void place_name(struct plot *plot, double x, double y, const char *name)
{
    name = shorten(plot->page, name, MAX_LABEL - 6);
    double width = 0.9 * label_width(name);
    for (int corner = 0; corner < 4 && plot->name_count < COUNT_OF(plot->names); corner++) {
        double left = corner & 1 ? x - 5 - width : x + 5;
        struct box box = {left, left + width, corner & 2 ? y + 13 : y - 5};
        bool is_free =
            box.left > plot->left && box.right < WIDTH && box.y < plot->bottom && box.y > plot->top;
        for (const struct box *other = plot->names; other < plot->names + plot->name_count; other++)
            is_free &=
                box.right < other->left || other->right < box.left || fabs(box.y - other->y) > 11;
        if (is_free) {
            plot->names[plot->name_count++] = box;
            add_text(plot, corner & 1 ? "end" : "start", corner & 1 ? box.right : left, box.y, 0,
                     name);
            return;
        }
    }
}

void draw_cross(struct plot *plot, const struct figure *x, const struct figure *y, const char *name,
                bool named)
{
    struct store *store = plot->page->store;
    double across = x_of(plot, x->value), up = y_of(plot, y->value);
    add_marker(plot, across, up,
               say(store, "%s: %.1f%%, %.1f%%", name, 100 * x->value, 100 * y->value));
    if (!isnan(x->low) && !isnan(y->low))
        page_append(
            plot->page, plot->series, "crosses",
            json_string(say(store, "M%.1f %.1fH%.1fM%.1f %.1fV%.1f", x_of(plot, x->low), up,
                            x_of(plot, x->high), across, y_of(plot, y->low), y_of(plot, y->high))));
    if (named)
        place_name(plot, across, up, name);
}

void draw_reference(struct plot *plot, const char *label, double x0, double y0, double x1,
                    double y1)
{
    start_series(plot, STYLE_OVERALL, label);
    draw_curve(plot, (struct plot_point[]){{x0, y0, NAN, NAN}, {x1, y1, NAN, NAN}}, 2);
}

void finish_plot(struct plot *plot, const char *name)
{
    double bottom = plot->legend_y + (plot->legend_x > MARGIN ? LINE : -LINE);
    page_set(plot->page, plot->view, "width", json_real(ceil(fmax(WIDTH, plot->right + MARGIN))));
    page_set(plot->page, plot->view, "height", json_real(ceil(bottom)));
    show_plot(plot->page, name, plot->view);
}

/* ---- Confusion matrices ---- */

static void add_square(struct plot *plot, size_t row, size_t column, const struct figure *cell)
{
    double x = plot->left + CELL * (double)column, y = plot->top + CELL * (double)row;
    double share = fmax(cell->value, 0);
    page_append(plot->page, plot->view, "squares",
                json_pack("{sf sf si sf sb}", "x", rounded(x), "y", rounded(y), "size", CELL,
                          "shade", rint(100 * share) / 100, "correct",
                          same(cell->item, cell->label)));
    if (share > 0)
        add_text(plot, share > 0.6 ? "middle light" : "middle", x + CELL / 2.0, y + CELL / 2.0 + 4,
                 0, say(plot->page->store, "%.0f", 100 * share));
}

void show_confusion(struct page *page, const char *name, const char *title, const char *subtitle,
                    struct figures cells)
{
    struct figures rows = figures_distinct(cells, BY_ITEM);
    struct figures labels = figures_distinct(cells, BY_LABEL);
    const char **columns = STORE_NEW(page->store, const char *, rows.count + labels.count);
    if (!columns || rows.count == 0)
        return;
    /* The true accents come first, so that right answers lie on the diagonal. */
    size_t count = 0;
    double widest = 0;
    FOR_EACH(row, rows)
        columns[count++] = row->item;
    FOR_EACH(label, labels) {
        widest = fmax(widest, label_width(label->label));
        if (!ANY(rows, .item = label->label))
            columns[count++] = label->label;
    }
    double left = widest + MARGIN, top = TOP + widest;
    struct plot plot = blank_plot(page, title, subtitle, left, top, left + CELL * (double)count,
                                  top + CELL * (double)rows.count);
    plot.legend_y = plot.bottom + 1.5 * LINE;
    for (size_t c = 0; c < count; c++)
        add_text(&plot, "start", left + CELL * ((double)c + 0.5) + 4, top - 5, -90,
                 shorten(page, columns[c], MAX_LABEL));
    for (size_t r = 0; r < rows.count; r++) {
        struct figures own = WHERE(cells, .item = columns[r]);
        add_text(&plot, "end", left - 6, top + CELL * ((double)r + 0.5) + 4, 0,
                 shorten(page, columns[r], MAX_LABEL));
        for (size_t c = 0; c < count; c++)
            add_square(&plot, r, c, FIRST(own, .label = columns[c]));
    }
    finish_plot(&plot, name);
}
