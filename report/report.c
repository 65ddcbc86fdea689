#include "report/report.h"

#include "base/file.h"
#include "report/page.h"
#include "report/template.h"

static vl_status read_run(struct page *page)
{
    char path[PATH_MAX];
    json_error_t error;
    TRY(path_printf(path, "%s/run.json", page->folder));
    page->run = json_load_file(path, 0, &error);
    if (!page->run)
        return FAIL(VL_ERROR_FORMAT, "%s: %s", path, error.text);
    if (json_integer_value(json_object_get(page->run, "format")) != RESULTS_FORMAT)
        return FAIL(VL_ERROR_FORMAT, "%s: another version wrote it; run the audit again", path);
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

static vl_status write_page(struct page *page, struct results *results)
{
    TRY(read_run(page));
    TRY(results_read(results, page->folder));
    page->overall = WHERE(page->sheets[SHEET_RESULTS], .group = &everyone);
    page->systems = figures_distinct(page->overall, BY_SYSTEM);
    page->view = json_object();
    page_set(page, page->view, "run", json_incref(page->run));
    page_set(page, page->view, "warned",
             json_boolean(json_array_size(json_object_get(page->run, "warnings"))));
    page_set(page, page->view, "untested",
             json_boolean(json_array_size(json_object_get(page->run, "not_tested"))));
    add_summary(page);
    add_verification(page, TASK_SPEAKER);
    add_exposure(page);
    add_groups(page);
    add_verification(page, TASK_ACCENT);
    for (enum task task = 1; task < TASK_COUNT; task++)
        if (tasks[task].kind == OUTPUT_PREDICTIONS)
            add_classification(page, task);
    add_recognition(page);
    add_run_record(page);

    const char *path = say(page->store, "%s/report.html", page->folder);
    TRY(page->status);
    return page->store->failed ? FAIL_MEMORY() : template_write("page.html", page->view, path);
}

vl_status report_write(const char *folder)
{
    struct results results = {0};
    struct page page = {&results.store, folder, .sheets = results.sheets};
    vl_status status = write_page(&page, &results);
    json_decref(page.part);
    json_decref(page.view);
    json_decref(page.run);
    pool_free(&page.files.pool);

    pool_free(&results.store.pool);
    return status;
}
