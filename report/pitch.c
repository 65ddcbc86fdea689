/* Whether intonation survives. */
#include "report/tables.h"

static void add_table(struct page *page, struct figures rows, enum metric metric,
                      struct table_plan plan)
{
    const struct table_column columns[] = {
        {metric, CELL_SPEAKERS, .above = NULL}, {metric, CELL_TRIALS, .heading = "Utterances"},
        {metric, .above = "Correlation"},       {METRIC_PITCH_ALL_FRAMES, .above = "Correlation"},
        {.metric = METRIC_PITCH_LOST},          {.metric = METRIC_PITCH_LEFT_OUT}};
    plan.columns = columns;
    plan.column_count = COUNT_OF(columns);
    tabulate(page, rows, &plan);
}

void add_pitch(struct page *page)
{
    struct figures pitch = WHERE(page->sheets[SHEET_RESULTS], .task = TASK_PITCH), sets = {0},
                   groups = {0};
    if (!has_values(WHERE(pitch, .metric = METRIC_PITCH)))
        return;
    struct figures set_means = WHERE(pitch, .metric = METRIC_SET_PITCH);
    FOR_EACH(row, pitch)
        if (row->group != &everyone)
            figures_append(page->store, ANY(set_means, .group = row->group) ? &sets : &groups, row);

    start_section(page, "pitch");
    add_table(page, WHERE(pitch, .group = &everyone), METRIC_PITCH,
              (struct table_plan){
                  "pitch", "Correlation of pitch with the original's",
                  "With 95% intervals. “All frames” is VoicePrivacy 2022's figure, which also "
                  "rewards keeping the pauses. An utterance that lost its voicing or its movement "
                  "counts as 0; one whose original has none is left out. pitch.csv names them.",
                  .rows = BY_SYSTEM});
    add_table(page, sets, METRIC_SET_PITCH,
              (struct table_plan){"voiceprivacy pitch",
                                  "Correlation of pitch in each VoicePrivacy set",
                                  .rows = BY_SYSTEM | BY_GROUP, .group_heading = "Set"});
    start_extra_part(page, "Each group");
    add_table(page, groups, METRIC_PITCH,
              (struct table_plan){"pitch groups", "Correlation of pitch in each group",
                                  .rows = BY_SYSTEM | BY_GROUP});
}
