/* From a published checkpoint to a converted file. */
#include "models/model.h"

#include "models/identify.h"
#include "weights/converted.h"
#include "weights/settings.h"

static vl_status bind_and_write(struct published *published,
                                const struct architecture *architecture, const char *attribute,
                                const char *path)
{
    struct network network = {0};
    struct binder binder = {PUBLISHED,
                            &published->tensors,
                            json_object(),
                            &published->pool,
                            .settings = published->settings,
                            .needs_latest_format = !catalogue_find(architecture->name)};
    binder.is_read = bind_memory(&binder, published->tensors.count, sizeof(bool));
    if (binder.is_read) {
        architecture->bind(&binder, &network);
        if (published->layout == &ecapa_classifier_layout && !network.label_count)
            skip_tensors(&binder, "classifier.*");
        require_all_read(&binder);
        require(&binder, !attribute || network.label_count,
                "it is no classifier, so it predicts no %s", attribute ? attribute : "");
    }
    vl_status status = blame(published->source.given, binder.status);
    if (status == VL_OK)
        status = converted_write(path, architecture->name, &binder, published->sources);
    json_decref(binder.config);
    return status;
}

static vl_status convert(struct published *published, const struct catalogue_entry *entry,
                         const char *attribute, const char *path)
{
    const struct architecture *architecture;
    if (entry)
        architecture = architecture_find(entry->architecture);
    else
        TRY(blame(published->source.given, identify(published, attribute, &architecture)));
    if (attribute || !entry)
        TRY(set_setting(published->settings, "predicts",
                        json_string(attribute ? attribute : guess_attribute(published->settings))));
    return bind_and_write(published, architecture, attribute, path);
}

vl_status model_convert(const char *source, const char *name, const char *attribute,
                        const char *path)
{
    const struct catalogue_entry *entry = NULL;
    if (name)
        TRY(catalogue_require(name, &entry));
    struct published published;
    TRY(published_open(source, entry, &published));
    vl_status status = convert(&published, entry, attribute, path);
    published_close(&published);
    return status;
}
