/* From a published checkpoint to a converted file. */
#include "models/handles.h"

#include "models/architecture.h"
#include "weights/converted.h"
#include "weights/published.h"

vl_status model_convert(const char *source, const char *name, const char *path)
{
    const struct catalogue_entry *entry;
    TRY(catalogue_require(name, &entry));
    const struct architecture *architecture = architecture_find(entry->architecture);
    struct published published;
    TRY(published_open(source, entry, &published));

    struct network network = {0};
    struct binder binder = {PUBLISHED, &published.tensors, json_object(), &published.pool,
                            .settings = published.settings};
    binder.is_read = bind_memory(&binder, published.tensors.count, sizeof(bool));
    if (binder.is_read) {
        architecture->bind(&binder, &network);
        require_all_read(&binder);
    }
    vl_status status = blame(source, binder.status);
    if (status == VL_OK)
        status = converted_write(path, architecture->name, &binder, published.sources);
    json_decref(binder.config);
    published_close(&published);
    return status;
}
