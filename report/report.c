#include "report/report.h"

#include "base/file.h"
#include "report/page.h"
#include "report/template.h"
#include "results/results.h"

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
    return VL_OK;
}

static vl_status read_sheets(struct page *page)
{
    const struct {
        const char *name;
        struct records *records;
    } sheets[] = {{"results", &page->results},      {"det", &page->det},
                  {"confusion", &page->confusion},  {"variations", &page->variations},
                  {"speakers", &page->speakers},    {"population", &page->population},
                  {"exclusions", &page->exclusions}};
    for (size_t i = 0; i < COUNT_OF(sheets); i++)
        TRY(records_read(&page->store, say(&page->store, "%s/%s.csv", page->folder, sheets[i].name),
                         sheets[i].records));
    page->overall = records_like(&page->store, page->results, LIKE(.group = "all"));
    page->systems = records_distinct(&page->store, page->overall, LIKE(.system = ""));
    return VL_OK;
}

static vl_status write_page(struct page *page)
{
    TRY(read_run(page));
    TRY(read_sheets(page));
    page->view = json_object();
    page_set(page, page->view, "run", json_incref(page->run));
    page_set(page, page->view, "warned",
             json_boolean(json_array_size(json_object_get(page->run, "warnings"))));
    page_set(page, page->view, "untested",
             json_boolean(json_array_size(json_object_get(page->run, "not_tested"))));
    add_summary(page);
    add_verification(page, "speaker");
    add_exposure(page);
    add_groups(page);
    add_verification(page, "accent");
    add_accent_identification(page);
    add_recognition(page);
    add_run_record(page);

    const char *path = say(&page->store, "%s/report.html", page->folder);
    TRY(page->status);
    return page->store.failed ? FAIL_MEMORY() : template_write("page.html", page->view, path);
}

vl_status report_write(const char *folder)
{
    struct page page = {.folder = folder};
    vl_status status = write_page(&page);
    json_decref(page.part);
    json_decref(page.view);
    json_decref(page.run);
    pool_free(&page.files.pool);
    pool_free(&page.store.pool);
    return status;
}
