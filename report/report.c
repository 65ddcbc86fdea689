#include "report/report.h"

#include "base/guard.h"
#include "report/page.h"
#include "report/template.h"

enum { MOST_IN_FULL = 4 }; /* anonymised systems */

static bool is_chosen(const char *system, const char *const *systems, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (same(system, systems[i]))
            return true;
    return same(system, ORIGINAL_SYSTEM);
}

static vl_status choose_systems(struct report *report, const char *const *systems, size_t count)
{
    struct results *results = &report->results;
    const char *known = "";
    FOR_EACH(row, figures_distinct(results->sheets[SHEET_RESULTS], BY_SYSTEM))
        known = listed(&results->store, known, row->system);
    for (size_t i = 0; i < count; i++)
        if (!ANY(results->sheets[SHEET_RESULTS], .system = systems[i]))
            return FAIL(VL_ERROR_ARGUMENT, "the audit has no system '%s'; it has %s", systems[i],
                        known);

    for (enum sheet sheet = 0; sheet < SHEET_COUNT; sheet++) {
        struct figures kept = {0};
        FOR_EACH(row, results->sheets[sheet]) {
            bool is_of_systems = row->versus && *row->versus && !same(row->versus, OTHER_GROUPS);
            if (sheet == SHEET_EXCLUSIONS || /* these are left out of every system */
                (is_chosen(row->system, systems, count) &&
                 (!is_of_systems || is_chosen(row->versus, systems, count))))
                figures_append(&results->store, &kept, row);
        }
        results->sheets[sheet] = kept;
    }
    json_t *rules = json_object_get(report->run, "requirements");
    for (size_t i = json_array_size(rules); i-- > 0;)
        if (!is_chosen(string_at(json_array_get(rules, i), "system"), systems, count))
            json_array_remove(rules, i);
    return VL_OK;
}

static vl_status read_run(const char *path, json_t **run)
{
    json_error_t error;
    TRY(guard_path(path));
    if (!(*run = json_load_file(path, 0, &error)))
        return FAIL(VL_ERROR_FORMAT, "%s: %s; give the folder of a finished audit", path,
                    error.text);
    if (json_integer_value(json_object_get(*run, "format")) != RESULTS_FORMAT)
        return FAIL(VL_ERROR_FORMAT, "%s: it is not an audit's, or a later version wrote it", path);
    const json_t *rules = json_object_get(*run, "requirements");
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const char *text;
        if (json_unpack(json_array_get(rules, i), "{ss ss ss}", "text", &text, "system", &text,
                        "outcome", &text) != 0)
            return FAIL(VL_ERROR_FORMAT, "%s: requirement %zu is damaged", path, i + 1);
    }
    return VL_OK;
}

vl_status report_open(const char *folder, const char *const *systems, size_t count,
                      struct report *report)
{
    *report = (struct report){0};
    struct results *results = &report->results;
    TRY(read_run(say(&results->store, "%s/run.json", folder), &report->run));
    TRY(results_read(results, folder));
    if (!json_object_get(report->run, "verdicts")) {
        results->sheets[SHEET_VERDICTS] = (struct figures){0};
        add_late_verdicts(results);
    }
    if (!ANY(results->sheets[SHEET_VERDICTS], .system = ORIGINAL_SYSTEM, .task = TASK_SPEAKER))
        return FAIL(VL_ERROR_FORMAT,
                    "%s: results.csv or verdicts.csv is missing or incomplete; run the audit again",
                    folder);
    return count ? choose_systems(report, systems, count) : VL_OK;
}

void report_close(struct report *report)
{
    json_decref(report->run);
    pool_free(&report->results.store.pool);
    *report = (struct report){0};
}

static vl_status read_groupings(struct page *page)
{
    const json_t *wholes = json_object_get(page->run, "groupings");
    page->whole_count = json_array_size(wholes);
    if (!(page->wholes = STORE_NEW(page->store, const struct group *, page->whole_count)))
        return FAIL_MEMORY();
    for (size_t i = 0; i < page->whole_count; i++) {
        const char *name = json_string_value(json_array_get(wholes, i));
        TRY(group_parse(&page->store->pool, name ? name : "", &page->wholes[i]));
    }
    return VL_OK;
}

static vl_status write_pages(struct page *page)
{
    TRY(read_groupings(page));
    page->overall = WHERE(page->sheets[SHEET_RESULTS], .group = &everyone);
    page->systems = figures_distinct(page->overall, BY_SYSTEM);
    page->is_brief = page->ranking.count > MOST_IN_FULL;
    page->view =
        json_pack("{sO sb sb sb sb}", "run", page->run, "in_page", true, "brief", page->is_brief,
                  "warned", json_array_size(json_object_get(page->run, "warnings")) > 0, "untested",
                  json_array_size(json_object_get(page->run, "not_tested")) > 0);
    page_set(page, page->view, "changed",
             json_boolean(ANY(page->overall, .metric = METRIC_WORDS_CHANGED)));
    add_opening(page);
    add_officer_summary(page);
    add_systems(page);
    add_layers(page);
    add_verification(page, TASK_SPEAKER);
    add_exposure(page);
    add_groups(page);
    add_verification(page, TASK_ACCENT);
    for (enum task task = 1; task < TASK_COUNT; task++)
        if (tasks[task].kind == OUTPUT_PREDICTIONS && !tasks[task].is_utility)
            add_classification(page, task);
    add_inference(page);
    add_recognition(page);
    add_emotion(page);
    add_pitch(page);
    add_run_record(page);

    const char *summary = say(page->store, "%s/summary.html", page->folder),
               *path = say(page->store, "%s/report.html", page->folder);
    TRY(page->store->failed ? FAIL_MEMORY() : page->status);
    TRY(template_write("officer.html", page->view, summary));
    return template_write("page.html", page->view, path);
}

vl_status report_write(struct report *report, const char *folder)
{
    struct results *results = &report->results;
    struct page page = {&results->store, folder, results->sheets, .run = report->run,
                        .ranking = rank_systems(results, report->run)};
    vl_status status = write_pages(&page);
    json_decref(page.part);
    json_decref(page.view);
    pool_free(&page.files.pool);
    return status;
}

json_t *report_json(struct report *report)
{
    struct ranking ranking = rank_systems(&report->results, report->run);
    json_t *rows = json_array();
    for (const struct standing *own = ranking.systems; own < ranking.systems + ranking.count;
         own++) {
        const struct figure *eer = own->verdict;
        /* clang-format off */
        json_t *row = json_pack("{so? ss ss so? so? so? ss? ss? ss ss? so? sb sb}",
            "rank", own->rank ? json_integer((json_int_t)own->rank) : NULL, "system", own->system,
            "verdict", verdicts[eer->verdict].name, "eer", json_real(eer->value),
            "low", json_real(eer->low), "high", json_real(eer->high),
            "model", isnan(eer->value) ? NULL : eer->model,
            "attack", isnan(eer->value) ? NULL : attack_name(eer), "also_leaks", own->leaks,
            "least_protected", own->group == &no_figure ? NULL : own->group->group->name,
            "error_rate", json_real(own->cost->value), "efficient", own->is_efficient,
            "chosen", own == ranking.choice);
        /* clang-format on */
        report->results.store.failed |= json_array_append_new(rows, row) != 0;
    }
    return json_pack("{ss ss sb so}", "answer",
                     report->results.store.failed ? NULL : ranking.answer, "reasons",
                     ranking.reasons, "good_enough", ranking.is_good_enough, "ranking", rows);
}
