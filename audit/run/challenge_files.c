/* The files that VoicePrivacy's own evaluation writes, in its names and forms:
 *
 *     voiceprivacy/MODEL/results_SYSTEM.csv
 *     voiceprivacy/MODEL/ENROLMENT_FOLDER-TRIAL_FOLDER/scores and EER
 */
#include "audit/run/audit.h"

#include "base/file.h"
#include "base/table.h"

/* A retrained model may share a pretrained one's name. */
static vl_status model_folder(const struct dossier *dossier, size_t model, const char *folder,
                              char path[PATH_MAX])
{
    const struct audit_model *used = &dossier->settings->models[model];
    return path_printf(path, "%s/voiceprivacy/%s%s", folder, used->name,
                       used->retrained_for ? "_retrained" : "");
}

static vl_status write_list(const struct dossier *dossier, const struct challenge_scores *scored,
                            size_t index, const char *base)
{
    const struct challenge_list *list = &dossier->challenge.lists[index];
    const struct design *design = &dossier->plans[TRAIT_SPEAKER].designs[DESIGN_MAIN];
    char suffix[PATH_MAX] = "", folder[PATH_MAX], path[PATH_MAX];
    if (scored->system != ORIGINAL)
        TRY(path_printf(suffix, "_%s", dossier->settings->systems[scored->system].name));
    TRY(path_printf(folder, "%s/%s%s-%s%s", base, list->enrol_folder,
                    scored->anonymised_enrolment ? suffix : "", list->folder, suffix));

    struct output output;
    TRY(path_printf(path, "%s/scores", folder));
    TRY(output_open(&output, path, ACCESS_USUAL));
    for (size_t i = list->first; i < list->first + list->count; i++)
        fprintf(output.stream, "%s %s %.9g\n",
                enrolment_name(design, &dossier->cohort, design->pairs[i].enrolment),
                dossier->cohort.id.names[design->pairs[i].test], scored->scores[i]);
    TRY(output_close(&output, VL_OK));

    TRY(path_printf(path, "%s/EER", folder));
    TRY(output_open(&output, path, ACCESS_USUAL));
    fprintf(output.stream, "%.9g", scored->eers[index]);
    return output_close(&output, VL_OK);
}

static void write_row(FILE *stream, size_t row, const struct challenge_list *list,
                      const struct challenge_scores *scored, double eer)
{
    struct set_name set = split_set_name(list->set);
    const char *cells[] = {set.dataset, set.split, list->gender,
                           scored->anonymised_enrolment ? "anon" : "original",
                           scored->system == ORIGINAL ? "original" : "anon"};
    fprintf(stream, "%zu,", row);
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        write_field(stream, cells[i], ',');
        fputc(',', stream);
    }
    if (isfinite(eer))
        fprintf(stream, "%.3f", 100 * eer);
    fputc('\n', stream);
}

/* One model's table for one system: for each list the rows oo, oa and aa, where it has them. */
static vl_status write_table(const struct audit *audit, size_t model, size_t system,
                             const char *base)
{
    char path[PATH_MAX];
    struct output output;
    TRY(path_printf(path, "%s/results%s%s.csv", base, system == ORIGINAL ? "" : "_",
                    system == ORIGINAL ? "" : audit->dossier.settings->systems[system].name));
    TRY(output_open(&output, path, ACCESS_USUAL));
    fputs(",dataset,split,gender,enrollment,trial,EER\n", output.stream);
    for (size_t l = 0, row = 0; l < audit->dossier.challenge.count; l++) {
        for (size_t i = 0; i < audit->findings.challenge_score_count; i++) {
            const struct challenge_scores *scored = &audit->findings.challenge_scores[i];
            if (scored->model == model && (scored->system == ORIGINAL || scored->system == system))
                write_row(output.stream, row++, &audit->dossier.challenge.lists[l], scored,
                          scored->eers[l]);
        }
    }
    return output_close(&output, VL_OK);
}

vl_status write_challenge_files(struct audit *audit, const char *folder)
{
    char base[PATH_MAX];
    for (size_t i = 0; i < audit->findings.challenge_score_count; i++) {
        const struct challenge_scores *scored = &audit->findings.challenge_scores[i];
        TRY(model_folder(&audit->dossier, scored->model, folder, base));
        for (size_t l = 0; l < audit->dossier.challenge.count; l++)
            TRY(write_list(&audit->dossier, scored, l, base));
        if (scored->system == ORIGINAL || scored->anonymised_enrolment)
            TRY(write_table(audit, scored->model, scored->system, base));
    }
    for (size_t s = 1; audit->dossier.challenge.count && s < audit->dossier.settings->system_count;
         s++)
        TRY(write_rank_file(audit, s, folder));
    return VL_OK;
}
