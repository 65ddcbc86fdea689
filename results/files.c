/* results.csv and the sheets. One table of columns serves writing, reading and JSON. */
#include "results/results.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/table.h"

enum type { NUMBER, COUNT, TEXT, SCENARIO, ATTACKER, TASK, GROUP, METRIC, VERDICT, STATUS };

struct column {
    const char *name; /* NULL after the last */
    enum type type;
    size_t offset;
};

/* clang-format off */
#define NAMED(name, type, field) {name, type, offsetof(struct figure, field)}
#define OWN(type, field) NAMED(#field, type, field)
#define SUBJECT_COLUMNS OWN(TEXT, system), OWN(TEXT, model), OWN(SCENARIO, scenario),              \
    OWN(ATTACKER, attacker), OWN(TASK, task), OWN(GROUP, group)

static const struct {
    const char *name;
    struct column columns[20];
} files[] = {
    [SHEET_RESULTS] = {"results", {SUBJECT_COLUMNS, OWN(METRIC, metric), OWN(TEXT, versus),
        OWN(NUMBER, value), OWN(NUMBER, low), OWN(NUMBER, high), OWN(NUMBER, p),
        OWN(COUNT, speakers), OWN(COUNT, trials), OWN(STATUS, status)}},
    [SHEET_DET] = {"det", {SUBJECT_COLUMNS, NAMED("fpr", NUMBER, at), NAMED("fnr", NUMBER, value),
        OWN(NUMBER, low), OWN(NUMBER, high)}},
    [SHEET_CONFUSION] = {"confusion", {SUBJECT_COLUMNS, NAMED("accent", TEXT, item),
        NAMED("predicted", TEXT, label), OWN(NUMBER, count), NAMED("share", NUMBER, value)}},
    [SHEET_VARIATIONS] = {"variations", {SUBJECT_COLUMNS, OWN(METRIC, metric),
        NAMED("variation", NUMBER, at), OWN(NUMBER, value)}},
    [SHEET_SPEAKERS] = {"speakers", {SUBJECT_COLUMNS, NAMED("speaker", TEXT, item),
        NAMED("tests", NUMBER, count), NAMED("rank1", NUMBER, value), OWN(NUMBER, mean_rank),
        OWN(NUMBER, target_score), NAMED("nontarget_score_enrolled", NUMBER, enrolled_score),
        NAMED("nontarget_score_tested", NUMBER, impostor_score)}},
    [SHEET_POPULATION] = {"population", {SUBJECT_COLUMNS, OWN(METRIC, metric),
        NAMED("population", NUMBER, at), OWN(NUMBER, value), OWN(NUMBER, chance)}},
    [SHEET_EXCLUSIONS] = {"exclusions", {OWN(TEXT, system), NAMED("utterance", TEXT, item),
        OWN(TEXT, reason)}},
    [SHEET_VERDICTS] = {"verdicts", {SUBJECT_COLUMNS, OWN(VERDICT, verdict), OWN(METRIC, metric),
        OWN(NUMBER, value), OWN(NUMBER, low), OWN(NUMBER, high), OWN(NUMBER, chance),
        OWN(COUNT, speakers), NAMED("controls", TEXT, label), NAMED("cause", TEXT, reason),
        OWN(TEXT, remedy)}},
    [SHEET_PITCH] = {"pitch", {OWN(TEXT, system), NAMED("utterance", TEXT, item),
        NAMED("correlation", NUMBER, value), NAMED("correlation_all_frames", NUMBER, all_frames),
        NAMED("voiced_frames", NUMBER, count), NAMED("remark", TEXT, reason)}}};
/* clang-format on */

#define FIELD(type, row, column) (*(type *)((char *)(row) + (column)->offset))

/* NaN for an empty cell. */
static double number_in(const struct figure *row, const struct column *column)
{
    if (column->type == NUMBER)
        return FIELD(double, row, column);
    return FIELD(size_t, row, column) ? (double)FIELD(size_t, row, column) : NAN;
}

static const char *text_in(struct store *store, const struct figure *row,
                           const struct column *column)
{
    const char *texts[] = {[TEXT] = column->type == TEXT ? FIELD(const char *, row, column) : NULL,
                           [SCENARIO] = scenarios[row->scenario].name,
                           [ATTACKER] = attackers[row->attacker].name,
                           [TASK] = tasks[row->task].name,
                           [GROUP] = row->group ? row->group->name : NULL,
                           [METRIC] = metrics[row->metric].name,
                           [VERDICT] = verdicts[row->verdict].name,
                           [STATUS] = column->type == STATUS ? status_text(store, row) : NULL};
    return texts[column->type] ? texts[column->type] : "";
}

static vl_status write_sheet(FILE *stream, struct results *results, enum sheet sheet)
{
    for (const struct column *column = files[sheet].columns; column->name; column++)
        fprintf(stream, "%s%c", column->name, column[1].name ? ',' : '\n');
    FOR_EACH(row, results->sheets[sheet]) {
        for (const struct column *column = files[sheet].columns; column->name; column++) {
            if (column->type >= TEXT)
                write_field(stream, text_in(&results->store, row, column), ',');
            else if (isfinite(number_in(row, column)))
                fprintf(stream, "%.10g", number_in(row, column) + 0.0); /* no -0 */
            fputc(column[1].name ? ',' : '\n', stream);
        }
    }
    return results->store.failed ? FAIL_MEMORY() : VL_OK;
}

const char *sheet_name(enum sheet sheet)
{
    return sheet < COUNT_OF(files) ? files[sheet].name : NULL;
}

vl_status results_write(struct results *results, const char *folder)
{
    char path[PATH_MAX];
    struct output output;
    for (enum sheet sheet = 0; sheet < COUNT_OF(files); sheet++) {
        TRY(path_printf(path, "%s/%s.csv", folder, files[sheet].name));
        TRY(output_open(&output, path, ACCESS_USUAL));
        TRY(output_close(&output, write_sheet(output.stream, results, sheet)));
    }
    return VL_OK;
}

json_t *json_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    return value ? value : json_string("(not UTF-8)");
}

json_t *results_json(struct results *results, enum sheet sheet)
{
    struct store *store = &results->store;
    json_t *array = json_array();
    FOR_EACH(row, results->sheets[sheet]) {
        json_t *object = json_object();
        for (const struct column *column = files[sheet].columns; column->name; column++) {
            double number = column->type < TEXT ? number_in(row, column) : NAN;
            json_t *value = column->type >= TEXT     ? json_text(text_in(store, row, column))
                            : !isfinite(number)      ? json_null()
                            : column->type == NUMBER ? json_real(number)
                                                     : json_integer((json_int_t)number);
            store->failed |= json_object_set_new(object, column->name, value) != 0;
        }
        store->failed |= json_array_append_new(array, object) != 0;
    }
    if (store->failed)
        json_decref(array);
    return store->failed ? NULL : array;
}

/* Sets `index` to the row of a table that has this name, and is false if none has. */
#define FIND(index, table, text)                                                                   \
    find_name((unsigned *)&(index), &(table)->name, COUNT_OF(table), sizeof *(table), text)

static bool find_name(unsigned *index, const void *names, size_t count, size_t stride,
                      const char *text)
{
    for (*index = 0; *index < count; ++*index)
        if (same(*(const char *const *)((const char *)names + *index * stride), text))
            return true;
    return false;
}

/* `row` holds the last line's cells, whose group it usually shares. */
static bool read_cell(struct store *store, const char *text, const struct column *column,
                      struct figure *row)
{
    const char *missing = statuses[STATUS_NOT_COMPUTED].name;
    double number = NAN;
    switch (column->type) {
    case NUMBER:
        FIELD(double, row, column) = NAN;
        return !*text || parse_number(text, &FIELD(double, row, column));
    case COUNT:
        FIELD(size_t, row, column) =
            parse_number(text, &number) && number > 0 && number < 1e18 ? (size_t)number : 0;
        return true;
    case TEXT:
        FIELD(const char *, row, column) = text;
        return true;
    case SCENARIO:
        return FIND(row->scenario, scenarios, text);
    case ATTACKER:
        return FIND(row->attacker, attackers, text);
    case TASK:
        return FIND(row->task, tasks, text);
    case METRIC:
        return FIND(row->metric, metrics, text);
    case VERDICT:
        return FIND(row->verdict, verdicts, text);
    case GROUP:
        if (!same(row->group->name, text))
            store->failed |= group_parse(&store->pool, text, &row->group) != VL_OK;
        return true;
    default:
        row->reason = strstr(text, missing) == text ? text + strlen(missing) : NULL;
        return FIND(row->status, statuses, row->reason ? missing : text);
    }
}

static vl_status read_sheet(struct results *results, enum sheet sheet, const char *path)
{
    const struct column *columns = files[sheet].columns;
    struct table table;
    int places[COUNT_OF(files->columns)] = {0};
    TRY(table_read(&results->store.pool, path, "system", &table));
    for (size_t c = 0; columns[c].name; c++)
        if ((places[c] = table_column(&table, columns[c].name)) == NO_COLUMN)
            return FAIL(VL_ERROR_FORMAT, "%s: it has no column `%s`", path, columns[c].name);

    struct figure row = no_figure;
    for (const struct row *line = table.rows; line < table.rows + table.row_count; line++) {
        for (size_t c = 0; columns[c].name; c++)
            if (!read_cell(&results->store, line->cells[places[c]], &columns[c], &row))
                return FAIL(VL_ERROR_FORMAT, "%s:%zu: this version knows no %s '%s'", path,
                            line->line, columns[c].name, line->cells[places[c]]);
        add_row(results, sheet, row);
    }
    return results->store.failed ? FAIL_MEMORY() : VL_OK;
}

vl_status results_read(struct results *results, const char *folder)
{
    for (enum sheet sheet = 0; sheet < COUNT_OF(files); sheet++) {
        const char *path = say(&results->store, "%s/%s.csv", folder, files[sheet].name);
        if (sheet < SHEET_VERDICTS || is_file(path)) /* 0.1.0 wrote none of the later ones */
            TRY(read_sheet(results, sheet, path));
    }
    return VL_OK;
}
