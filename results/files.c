/* results.csv and the sheets. */
#include "results/results.h"

#include "base/file.h"
#include "base/table.h"

#define SUBJECT_COLUMNS "system,model,scenario,attacker,task,group,"

static const struct {
    const char *name, *header;
    size_t texts, numbers;
} sheets[SHEET_COUNT] = {
    [SHEET_DET] = {"det", SUBJECT_COLUMNS "fpr,fnr,low,high", 0, 4},
    [SHEET_CONFUSION] = {"confusion", SUBJECT_COLUMNS "accent,predicted,count,share", 2, 2},
    [SHEET_VARIATIONS] = {"variations", SUBJECT_COLUMNS "metric,variation,value", 1, 2},
    [SHEET_SPEAKERS] = {"speakers",
                        SUBJECT_COLUMNS "speaker,tests,rank1,mean_rank,target_score,"
                                        "nontarget_score_enrolled,nontarget_score_tested",
                        1, 6},
    [SHEET_POPULATION] = {"population", SUBJECT_COLUMNS "metric,population,value,chance", 1, 3},
    [SHEET_EXCLUSIONS] = {"exclusions", "system,utterance,reason", 2, 0},
};

/* A row begins with its system, and each later cell brings its own comma. */
static void write_text(FILE *stream, const char *text)
{
    fputc(',', stream);
    write_field(stream, text, ',');
}

static void write_number(FILE *stream, double number)
{
    fputc(',', stream);
    if (isfinite(number))
        fprintf(stream, "%.10g", number == 0 ? 0 : number); /* no -0 */
}

static void write_subject(FILE *stream, const struct subject *subject)
{
    write_field(stream, subject->system, ',');
    write_text(stream, subject->model);
    write_text(stream, subject->scenario);
    write_text(stream, subject->attacker);
    write_text(stream, subject->task);
    write_text(stream, subject->group);
}

static void write_figures(FILE *stream, const struct results *results)
{
    fputs(SUBJECT_COLUMNS "metric,versus,value,low,high,p,speakers,trials,status\n", stream);
    for (size_t i = 0; i < results->figure_count; i++) {
        const struct figure *figure = &results->figures[i];
        write_subject(stream, &figure->subject);
        write_text(stream, figure->metric);
        write_text(stream, figure->versus);
        write_number(stream, figure->value);
        write_number(stream, figure->low);
        write_number(stream, figure->high);
        write_number(stream, figure->p);
        write_number(stream, figure->speakers ? (double)figure->speakers : NAN);
        write_number(stream, figure->trials ? (double)figure->trials : NAN);
        write_text(stream, figure->status);
        fputc('\n', stream);
    }
}

static void write_sheet(FILE *stream, const struct results *results, enum sheet sheet)
{
    fprintf(stream, "%s\n", sheets[sheet].header);
    for (size_t i = 0; i < results->detail_count; i++) {
        const struct detail *detail = &results->details[i];
        if (detail->sheet != sheet)
            continue;
        if (sheet == SHEET_EXCLUSIONS)
            write_field(stream, detail->subject.system, ',');
        else
            write_subject(stream, &detail->subject);
        for (size_t t = 0; t < sheets[sheet].texts; t++)
            write_text(stream, detail->texts[t]);
        for (size_t n = 0; n < sheets[sheet].numbers; n++)
            write_number(stream, detail->numbers[n]);
        fputc('\n', stream);
    }
}

vl_status results_write(const struct results *results, const char *folder)
{
    char path[PATH_MAX];
    struct output output;
    for (enum sheet sheet = 0; sheet < SHEET_COUNT; sheet++) {
        TRY(path_printf(path, "%s/%s.csv", folder, sheets[sheet].name));
        TRY(output_open(&output, path, ACCESS_USUAL));
        write_sheet(output.stream, results, sheet);
        TRY(output_close(&output, VL_OK));
    }
    TRY(path_printf(path, "%s/results.csv", folder));
    TRY(output_open(&output, path, ACCESS_USUAL));
    write_figures(output.stream, results);
    return output_close(&output, VL_OK);
}
