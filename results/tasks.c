#include "results/tasks.h"

#include <string.h>

const struct kind_info kinds[OUTPUT_KINDS] = {
    {"embedding", METRIC_EER, "no model gives embeddings", "no embeddings of this system"},
    {"prediction", METRIC_WAR, "no classifier was given", "no predictions for this system"},
    {"transcript", METRIC_WER, "no recogniser was given", "no transcripts of this system"}};

const struct task_info tasks[TASK_COUNT] = {
    [NO_TASK] = {.name = ""},
    [TASK_SPEAKER] = {"speaker", "Speaker verification", OUTPUT_EMBEDDINGS, .attribute = "speaker"},
    [TASK_ACCENT] = {"accent", "Accent verification", OUTPUT_EMBEDDINGS, .attribute = "accent"},
    [TASK_ACCENT_ID] = {"accent-id", "Accent identification", OUTPUT_PREDICTIONS, "accent",
                        .section = "identification", .menu = "Accent labels", .article = "an"},
    [TASK_ATTRIBUTE] = {"attribute", "Inferring attributes", OUTPUT_EMBEDDINGS, .attribute = ""},
    [TASK_ASR] = {"asr", "Word error rate", OUTPUT_TRANSCRIPTS, "text", .is_utility = true},
    [TASK_EMOTION] = {"emotion", "Emotion", OUTPUT_PREDICTIONS, "emotion", .is_utility = true},
    [TASK_PITCH] = {"pitch", "Pitch correlation", OUTPUT_KINDS, "", .is_utility = true}};

const struct text_unit_info text_units[TEXT_UNITS] = {
    {"word", "Word", METRIC_WER, METRIC_WORD_ERRORS, METRIC_WER_DIFFERENCE, METRIC_WER_GAP},
    {"character", "Character", METRIC_CER, METRIC_CHARACTER_ERRORS, METRIC_CER_DIFFERENCE,
     METRIC_CER_GAP}};

enum task find_task(enum output_kind kind, const char *attribute)
{
    enum task task = TASK_COUNT - 1;
    while (task && (tasks[task].kind != kind || strcmp(tasks[task].attribute, attribute) != 0))
        task--;
    return task;
}
