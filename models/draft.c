#include "models/draft.h"

#include "models/architecture.h"
#include "models/handles.h"

#include <string.h>

static vl_status copy_tensors(const struct tensor_set *from, struct pool *pool,
                              struct tensor_set *to)
{
    *to = (struct tensor_set){POOL_NEW(pool, struct tensor, from->count), from->count};
    for (size_t i = 0; i < from->count; i++) {
        const struct tensor *tensor = &from->items[i];
        size_t size = tensor_elements(tensor) * dtype_size(tensor->dtype);
        char *data = pool_alloc(pool, size + CACHE_LINE, 1);
        if (!to->items || !data)
            return VL_ERROR_MEMORY;
        to->items[i] = *tensor;
        to->items[i].data = memcpy(data + -(uintptr_t)data % CACHE_LINE, tensor->data, size);
    }
    return VL_OK;
}

vl_status draft_open(const vl_model *model, struct draft *draft)
{
    *draft = (struct draft){.architecture = model->info.architecture};
    TRY(copy_tensors(&model->converted.tensors, &draft->pool, &draft->tensors));
    draft->binder = (struct binder){model->file.size ? CONVERTED : SEEDED,
                                    &draft->tensors,
                                    json_deep_copy(model->config),
                                    &draft->pool,
                                    .kept = draft->tensors.count ? draft->tensors.items : NULL,
                                    .kept_count = draft->tensors.count};
    if (!draft->binder.config)
        return FAIL_MEMORY();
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
