#include "models/draft.h"

#include "models/architecture.h"
#include "models/ecapa.h"
#include "models/handles.h"

#include <string.h>

static const char with_head[] = "ecapa-classifier", without_head[] = "ecapa-voxceleb";

bool can_be_drafted(const vl_model *model)
{
    return ecapa_of(&model->network) || strcmp(model->info.architecture, with_head) == 0;
}

/* All but those of a classifier. */
static vl_status copy_tensors(const struct tensor_set *from, struct pool *pool,
                              struct tensor_set *to)
{
    *to = (struct tensor_set){POOL_NEW(pool, struct tensor, from->count), 0};
    for (size_t i = 0; i < from->count; i++) {
        const struct tensor *tensor = &from->items[i];
        if (strncmp(tensor->name, "classifier.", strlen("classifier.")) == 0)
            continue;
        size_t size = tensor_elements(tensor) * dtype_size(tensor->dtype);
        char *data = pool_alloc(pool, size + CACHE_LINE, 1);
        if (!to->items || !data)
            return VL_ERROR_MEMORY;
        to->items[to->count] = *tensor;
        to->items[to->count++].data =
            memcpy(data + -(uintptr_t)data % CACHE_LINE, tensor->data, size);
    }
    return VL_OK;
}

vl_status draft_open(const vl_model *model, struct draft *draft)
{
    const char *architecture = model->info.architecture;
    *draft = (struct draft){.architecture =
                                strcmp(architecture, with_head) == 0 ? without_head : architecture};
    TRY(copy_tensors(&model->converted.tensors, &draft->pool, &draft->tensors));
    draft->binder = (struct binder){model->file.size ? CONVERTED : SEEDED,
                                    &draft->tensors,
                                    json_deep_copy(model->config),
                                    &draft->pool,
                                    .kept = draft->tensors.count ? draft->tensors.items : NULL,
                                    .kept_count = draft->tensors.count};
    if (!draft->binder.config)
        return FAIL_MEMORY();
    json_object_del(draft->binder.config, "labels");
    architecture_find(draft->architecture)->bind(&draft->binder, &draft->network);
    return draft->binder.status;
}

void draft_close(struct draft *draft)
{
    json_decref(draft->binder.config);
    pool_free(&draft->pool);
}

vl_status draft_save(const struct draft *draft, const json_t *sources, const char *path)
{
    return converted_write(path, draft->architecture, &draft->binder, sources);
}
