/* The output folder: which names an audit takes, and how to know the files that 0.1.0 left. */
#include "audit/run/audit.h"

#include "base/guard.h"
#include "base/paths.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#define RECORD "run.json"
#define PAGE "report.html"
#define SUMMARY "summary.html"

/* A file this much newer than the record has been changed since the audit. */
enum { SLACK_SECONDS = 60 };

static time_t changed_at(const struct output_folder *folder, const char *name)
{
    char path[PATH_MAX];
    struct stat info;
    bool found = path_printf(path, "%s/%s", folder->path, name) == VL_OK && stat(path, &info) == 0;
    return found ? info.st_mtime : 0;
}

static vl_status adopt_unchanged(struct output_folder *folder, const char *name)
{
    time_t record = changed_at(folder, RECORD);
    return record && changed_at(folder, name) > record + SLACK_SECONDS ? VL_OK
                                                                       : folder_adopt(folder, name);
}

/* Leaves `file` empty if there is none. Looking at it does not make it an input. */
static vl_status look_at(const struct output_folder *folder, const char *name, struct mapping *file)
{
    char path[PATH_MAX];
    *file = (struct mapping){(const uint8_t *)"", 0};
    TRY(path_printf(path, "%s/%s", folder->path, name));
    if (!is_file(path) || is_guarded(path))
        return VL_OK;
    vl_status status = mapping_open(path, file);
    guard_release(path);
    return status;
}

static bool begins_with(struct mapping file, const char *text)
{
    return file.size >= strlen(text) && memcmp(file.bytes, text, strlen(text)) == 0;
}

static vl_status adopt_sheet(struct output_folder *folder, enum sheet sheet)
{
    char name[PATH_MAX];
    struct mapping file;
    TRY(path_printf(name, "%s.csv", sheet_name(sheet)));
    TRY(look_at(folder, name, &file));
    bool is_ours = begins_with(file, "system,model,scenario,attacker,task,group,") ||
                   begins_with(file, "system,utterance,reason\n") ||
                   begins_with(file, "system,utterance,correlation,correlation_all_frames,");
    mapping_close(&file);
    return is_ours ? adopt_unchanged(folder, name) : VL_OK;
}

static vl_status adopt_links(struct output_folder *folder, struct mapping page)
{
    static const char opening[] = "<a href=\"";
    const char *at = (const char *)page.bytes, *end = at + page.size, *quote;
    while ((at = memmem(at, (size_t)(end - at), opening, strlen(opening)))) {
        char name[NAME_MAX];
        at += strlen(opening);
        if (!(quote = memchr(at, '"', (size_t)(end - at))))
            break;
        snprintf(name, sizeof name, "%.*s", (int)(quote - at), at);
        if (fnmatch("@(figures/*.svg|tables/*.tex|" SUMMARY ")", name,
                    FNM_EXTMATCH | FNM_PATHNAME) == 0)
            TRY(adopt_unchanged(folder, name));
    }
    return adopt_unchanged(folder, PAGE);
}

static vl_status adopt_page(struct output_folder *folder)
{
    static const char title[] = "<title>Voice privacy audit</title>";
    struct mapping page;
    TRY(look_at(folder, PAGE, &page));
    vl_status status =
        memmem(page.bytes, page.size, title, strlen(title)) ? adopt_links(folder, page) : VL_OK;
    mapping_close(&page);
    return status;
}

/* One that the page does not link is a still earlier audit's, or else the user's copy. */
static vl_status note_lookalike(struct output_folder *folder, const char *name)
{
    struct mapping file;
    if (names_hold(&folder->files, name) || look_at(folder, name, &file) != VL_OK)
        return VL_OK;
    bool is_alike = begins_with(file, "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"plot\"") ||
                    begins_with(file, "% Needs \\usepackage{booktabs,graphicx}.");
    mapping_close(&file);
    return is_alike ? folder_note(folder, "%s/%s may be an earlier audit's; remove it if it is",
                                  folder->path, name)
                    : VL_OK;
}

static bool is_trial_list(const char *name)
{
    static const char lists[] = "trials/@(speaker|accent|variation-+([0-9])).@(trials|enrolls)";
    return fnmatch(lists, name, FNM_EXTMATCH) == 0;
}

static vl_status adopt_trial_list(struct output_folder *folder, const char *name)
{
    return is_trial_list(name) ? adopt_unchanged(folder, name) : VL_OK;
}

static vl_status adopt_challenge_files(struct output_folder *folder, const json_t *model)
{
    static const char *const files[] = {"results*.csv", "*-*/scores", "*-*/EER"};
    const char *name = json_string_value(json_object_get(model, "name"));
    bool is_retrained = json_is_string(json_object_get(model, "retrained_for"));
    for (size_t i = 0; name && !strpbrk(name, "*?[\\") && i < COUNT_OF(files); i++) {
        char pattern[PATH_MAX];
        TRY(path_printf(pattern, "voiceprivacy/%s%s/%s", name, is_retrained ? "_retrained" : "",
                        files[i]));
        TRY(folder_find(folder, pattern, adopt_unchanged));
    }
    return VL_OK;
}

static vl_status adopt_recorded(struct output_folder *folder, const json_t *record)
{
    if (!json_is_integer(json_object_get(record, "format")) ||
        !json_is_integer(json_object_get(record, "arithmetic")))
        return VL_OK;
    const json_t *models = json_object_get(record, "models");
    for (size_t i = 0; i < json_array_size(models); i++)
        TRY(adopt_challenge_files(folder, json_array_get(models, i)));
    return folder_adopt(folder, RECORD);
}

static vl_status recognise_audit(struct output_folder *folder)
{
    struct mapping file;
    TRY(look_at(folder, RECORD, &file));
    json_t *record = json_loadb((const char *)file.bytes, file.size, 0, NULL);
    mapping_close(&file);
    vl_status status = adopt_recorded(folder, record);
    json_decref(record);
    TRY(status);
    for (enum sheet sheet = 0; sheet_name(sheet); sheet++)
        TRY(adopt_sheet(folder, sheet));
    if (folder->files.count > 0) /* a list has no mark of its own */
        TRY(folder_find(folder, "trials/*", adopt_trial_list));
    TRY(adopt_page(folder));
    TRY(folder_find(folder, "figures/*.svg", note_lookalike));
    return folder_find(folder, "tables/*.tex", note_lookalike);
}

static vl_status reserve_trial_list(struct output_folder *folder, const char *name)
{
    return is_trial_list(name) ? folder_spare(folder, name) : VL_OK;
}

vl_status audit_open_folder(struct audit *audit)
{
    static const struct folder_kind kind = {"audit", RECORD, ACCESS_USUAL,
                                            .recognise = recognise_audit};
    struct output_folder *folder = &audit->output;
    char name[PATH_MAX];
    TRY(folder_open(folder, audit->folder, &kind));
    for (enum sheet sheet = 0; sheet_name(sheet); sheet++) {
        TRY(path_printf(name, "%s.csv", sheet_name(sheet)));
        TRY(folder_reserve(folder, name));
    }
    TRY(folder_reserve(folder, RECORD));
    TRY(folder_reserve(folder, PAGE));
    TRY(folder_reserve(folder, SUMMARY));
    TRY(folder_find(folder, "trials/*", reserve_trial_list));
    return folder_find(folder, "voiceprivacy/*/*-*/scores", folder_spare);
}

static bool is_result(const char *name)
{
    return fnmatch("@(" PAGE "|" SUMMARY "|figures/*|tables/*)", name, FNM_EXTMATCH) != 0;
}

static vl_status rebuild(const char *results, const char *const *systems, size_t count,
                         struct output_folder *folder, struct report *report)
{
    char record[PATH_MAX];
    TRY(report_open(results, systems, count, report));
    TRY(path_printf(record, "%s/" RECORD, folder->path));
    if (is_file(record) && !is_guarded(record))
        return FAIL(VL_ERROR_FILE, "%s holds another audit; choose another folder", folder->path);
    TRY(folder_reserve(folder, PAGE));
    TRY(folder_reserve(folder, SUMMARY));
    return report_write(report, folder->staging);
}

vl_status audit_report_again(const char *results, const char *const *systems, size_t count,
                             const char *path, struct output_folder *folder, struct report *report)
{
    static const struct folder_kind kind = {"audit", PAGE, ACCESS_USUAL, recognise_audit,
                                            is_result};
    guard_begin();
    vl_status status = folder_open(folder, path, &kind);
    if (status == VL_OK)
        status = folder_close(folder, rebuild(results, systems, count, folder, report));
    guard_end();
    return status;
}
