#include "audit/inputs/dossier.h"

#include "base/random.h"
#include "models/model.h"

bool model_gives(const struct dossier *dossier, size_t model, enum output_kind kind)
{
    const vl_model *open = dossier->models[model];
    if (open)
        return kind == OUTPUT_EMBEDDINGS
                   ? vl_model_embedding_size(open) > 0 &&
                         !same(model_info(open)->attribute, tasks[TASK_EMOTION].attribute)
               : kind == OUTPUT_PREDICTIONS ? vl_model_label_count(open) > 0
                                            : vl_model_transcribes(open) != 0;
    const struct settings *settings = dossier->settings;
    for (size_t i = 0; i < settings->import_count; i++)
        if (settings->imports[i].model == model && settings->imports[i].kind == kind)
            return true;
    return false;
}

const char *predicted_attribute(const struct dossier *dossier, size_t model)
{
    const vl_model *open = dossier->models[model];
    const char *stated =
        open ? model_info(open)->attribute : dossier->settings->models[model].attribute;
    return stated ? stated : "accent";
}

bool names_emotions(const struct dossier *dossier, size_t model)
{
    return model_gives(dossier, model, OUTPUT_PREDICTIONS) &&
           same(predicted_attribute(dossier, model), tasks[TASK_EMOTION].attribute);
}

int emotion_column(const struct corpus *corpus)
{
    int column = attribute_index(&corpus->attributes, tasks[TASK_EMOTION].attribute);
    return column != NO_ATTRIBUTE ? column : attribute_index(&corpus->attributes, "emo");
}

enum eer_variant eer_variant_of(const struct dossier *dossier)
{
    return dossier->challenge.count && !dossier->settings->eer_chosen ? EER_SPEECHBRAIN
                                                                      : dossier->settings->eer;
}

bool is_standardised(const struct dossier *dossier, size_t model)
{
    return dossier->settings->models[model].standardise ||
           (dossier->models[model] && model_info(dossier->models[model])->is_probe);
}

bool has_separate_enrolment(const struct dossier *dossier, size_t system)
{
    const struct settings *settings = dossier->settings;
    for (size_t i = 0; i < settings->import_count; i++)
        if (settings->imports[i].system == system && settings->imports[i].part == PART_ENROL)
            return true;
    return settings->systems[system].corpora[PART_ENROL] != NULL;
}

uint64_t seed_of(const struct dossier *dossier, enum stream stream)
{
    return random_bits(dossier->settings->seed, stream);
}
