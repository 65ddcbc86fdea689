/* VoicePrivacy judges emotion on other speech than privacy. So its emotion folders get an audit of
 * their own, which holds only the classifiers of emotion and writes nothing. */
#include "audit/run/audit.h"

/* The same systems, without what only an attacker needs. */
static vl_status narrow_settings(struct audit *audit, struct settings *narrow)
{
    const struct settings *settings = audit->dossier.settings;
    struct pool *pool = &audit->pool;
    TRY(settings_start(pool, narrow));
    narrow->replicates = settings->replicates;
    narrow->seed = settings->seed;
    narrow->precision = settings->precision;
    for (size_t s = 0, index; s < settings->system_count; s++) {
        TRY(name_system(pool, narrow, settings->systems[s].name, &index));
        narrow->systems[index].corpora[PART_TEST] = settings->systems[s].corpora[PART_TEST];
        narrow->systems[index].trusted = settings->systems[s].trusted;
    }
    for (size_t m = 0, index; m < settings->model_count; m++) {
        if (!names_emotions(&audit->dossier, m))
            continue;
        TRY(name_model(pool, narrow, settings->models[m], &index));
        for (size_t i = 0; i < settings->import_count; i++) {
            struct import import = settings->imports[i];
            import.model = index;
            if (settings->imports[i].model == m)
                TRY(add_import(pool, narrow, import));
        }
    }
    return VL_OK;
}

vl_status find_emotion_sets(struct audit *audit)
{
    struct settings *settings = POOL_NEW(&audit->pool, struct settings, 1);
    struct audit *side = POOL_NEW(&audit->pool, struct audit, 1);
    if (!settings || !side)
        return FAIL_MEMORY();
    if (audit->dossier.challenge.count == 0)
        return VL_OK;
    TRY(narrow_settings(audit, settings));
    *side = (struct audit){
        audit->reading, audit->problems, .announce = audit->announce,
        audit->review,  audit->user,     .dossier = {settings, .running = audit->dossier.running}};
    TRY(challenge_find_emotions(&audit->pool, audit->dossier.challenge.root,
                                &side->dossier.challenge));
    if (settings->model_count > 0 && side->dossier.challenge.set_count > 0)
        audit->emotion_sets = side;
    return VL_OK;
}

vl_status read_emotion_sets(struct audit *audit)
{
    struct audit *side = audit->emotion_sets;
    if (!side)
        return VL_OK;
    TRY(audit_read(side));
    return audit_plan(&side->dossier);
}

vl_status run_emotion_sets(struct audit *audit)
{
    struct audit *side = audit->emotion_sets;
    if (!side)
        return VL_OK;
    TRY(audit_extract(side));
    for (const struct input *input = side->inputs; input < side->inputs + side->input_count;
         input++)
        TRY(record_input(audit, SAY(audit, "emotion sets: %s", input->role), input->path,
                         input->digest));
    return audit_plan(&side->dossier);
}
