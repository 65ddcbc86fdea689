/* Whether emotion survives. */
#include "report/tables.h"

void add_emotion(struct page *page)
{
    struct figures all = page->sheets[SHEET_RESULTS], emotion = WHERE(all, .task = TASK_EMOTION);
    start_section(page, "emotion");
    if (has_values(emotion))
        TABULATE(page, WHERE(emotion, .group = &everyone), .name = "emotion",
                 .title = "Emotions named rightly",
                 .note = "With 95% intervals. UAR is each speaker's mean recall over their "
                         "emotions, averaged over the speakers. Higher keeps more.",
                 .rows = BY_SYSTEM | BY_MODEL,
                 TABLE_COLUMNS({.metric = METRIC_EMOTION_UAR, CELL_SPEAKERS},
                               {.metric = METRIC_EMOTION_UAR},
                               {.metric = METRIC_EMOTION_UAR_DIFFERENCE,
                                .pattern = {.versus = ORIGINAL_SYSTEM}}));
    TABULATE(page, WHERE(emotion, .metric = METRIC_UAR_CHALLENGE), .name = "voiceprivacy uar",
             .title = "Emotions named rightly in each VoicePrivacy set",
             .rows = BY_SYSTEM | BY_MODEL | BY_GROUP, .group_heading = "Set",
             TABLE_COLUMNS({.metric = METRIC_UAR_CHALLENGE}));

    start_extra_part(page, "Each emotion, and each group");
    TABULATE(page, WHERE(emotion, .metric = METRIC_EMOTION_RECALL), .name = "emotion recall",
             .title = "Recall of each emotion", .rows = BY_SYSTEM | BY_MODEL | BY_GROUP,
             .group_heading = "Emotion", TABLE_COLUMNS({.metric = METRIC_EMOTION_RECALL}));
    struct figures groups = {0};
    FOR_EACH(row, WHERE(emotion, .metric = METRIC_EMOTION_UAR))
        if (is_one_group(row->group))
            figures_append(page->store, &groups, row);
    TABULATE(page, groups, .name = "emotion groups",
             .title = "Emotions named rightly in each group",
             .rows = BY_SYSTEM | BY_MODEL | BY_GROUP,
             TABLE_COLUMNS({.metric = METRIC_EMOTION_UAR, CELL_SPEAKERS},
                           {.metric = METRIC_EMOTION_UAR}));
}
