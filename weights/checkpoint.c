/* A checkpoint is a pickle whose tensors are views of storages, flat arrays kept outside it.
 *
 *   zip form      TOP/data.pkl, and TOP/data/KEY for each storage
 *   legacy form   five pickles (magic number, version, system, the object, the storages' keys),
 *                 then for each key an 8-byte count and the elements
 *
 * A storage is held here as a tensor of rank 1, named by its key. */
#include "weights/checkpoint.h"

#include "weights/pickle.h"

#include <stdlib.h>
#include <string.h>

/* Views may repeat elements, but not so as to make a small file describe a huge model. */
enum { MAX_ELEMENTS_PER_BYTE = 8, ELEMENT_ALLOWANCE = 1 << 20 };

static const char legacy_magic[] = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
static const char pickle_name[] = "data.pkl";
static const char *const storage_types[] = {
    [DTYPE_F32] = "FloatStorage",     [DTYPE_F64] = "DoubleStorage", [DTYPE_F16] = "HalfStorage",
    [DTYPE_BF16] = "BFloat16Storage", [DTYPE_I64] = "LongStorage",   [DTYPE_I32] = "IntStorage",
    [DTYPE_I16] = "ShortStorage",     [DTYPE_I8] = "CharStorage",    [DTYPE_U8] = "ByteStorage",
    [DTYPE_BOOL] = "BoolStorage",
};

struct checkpoint {
    struct pool *pool;
    struct pickle pickle;
    struct tensor_set storages;
};

static vl_status damaged(const char *fault)
{
    return FAIL(VL_ERROR_FORMAT, "the checkpoint is damaged: %s", fault);
}

static vl_status whole_model(void)
{
    return FAIL(VL_ERROR_FORMAT, "this is a whole model with its code, not its weights; save its "
                                 "state_dict() with torch.save");
}

static vl_status big_endian(void)
{
    return FAIL(VL_ERROR_FORMAT, "the checkpoint is big-endian, which is not supported");
}

static bool read_size(const struct pickle_value *value, size_t *size)
{
    *size = (size_t)value->integer;
    return value->kind == PICKLE_INTEGER && value->integer >= 0;
}

static bool is_text(const struct pickle_value *value, const char *text)
{
    return value->kind == PICKLE_TEXT && strcmp(value->text, text) == 0;
}

/* ---- Storages ---- */

/* `id` is ("storage", type, key, device, count), and in the legacy form a view, always None. */
static vl_status describe_storage(const struct pickle_value *id, struct tensor *storage)
{
    const struct pickle_value *type = pickle_item(id, 1), *key = pickle_item(id, 2);
    if (is_text(pickle_item(id, 0), "module"))
        return whole_model();
    *storage = (struct tensor){.name = key->text, .dtype = DTYPE_U8, .rank = 1};
    if (type->kind != PICKLE_SYMBOL || key->kind != PICKLE_TEXT ||
        !read_size(pickle_item(id, 4), &storage->shape[0]) ||
        pickle_item(id, 5)->kind != PICKLE_NONE)
        return damaged("a storage is not described properly");
    if (strcmp(type->text, "UntypedStorage") == 0)
        return VL_OK;
    for (storage->dtype = 0; storage->dtype < COUNT_OF(storage_types); storage->dtype++)
        if (strcmp(type->text, storage_types[storage->dtype]) == 0)
            return VL_OK;
    return FAIL(VL_ERROR_FORMAT, "it holds a %.40s, which is not supported", type->text);
}

/* Lists each storage once, without its data. */
static vl_status list_storages(struct checkpoint *checkpoint)
{
    const struct pickle_value *externals = &checkpoint->pickle.externals;
    if (externals->count > MAX_TENSORS)
        return FAIL(VL_ERROR_LIMIT, "it holds more than %d tensors", MAX_TENSORS);
    struct tensor *storages = POOL_NEW(checkpoint->pool, struct tensor, externals->count);
    if (!storages)
        return FAIL_MEMORY();
    for (size_t i = 0; i < externals->count; i++)
        TRY(describe_storage(externals->items[i]->argument, &storages[i]));
    qsort(storages, externals->count, sizeof *storages, tensor_compare);

    size_t count = 0;
    for (size_t i = 0; i < externals->count; i++) {
        const struct tensor *last = count > 0 ? &storages[count - 1] : NULL;
        if (!last || tensor_compare(last, &storages[i]) != 0)
            storages[count++] = storages[i];
        else if (last->dtype != storages[i].dtype || last->shape[0] != storages[i].shape[0])
            return damaged("a storage is described in two ways");
    }
    checkpoint->storages = (struct tensor_set){storages, count};
    return VL_OK;
}

static vl_status attach_data(struct tensor *storage, struct mapping data)
{
    storage->data = data.bytes;
    return tensor_fits(storage, data.size / dtype_size(storage->dtype))
               ? VL_OK
               : damaged("it is cut short");
}

/* ---- The zip form ---- */

const struct archive_entry *checkpoint_pickle(const struct archive *archive)
{
    for (size_t i = 0; i < archive->count; i++) {
        const char *slash = strchr(archive->entries[i].name, '/');
        if (slash && strcmp(slash + 1, pickle_name) == 0)
            return &archive->entries[i];
    }
    return NULL;
}

/* Reads an entry beside the pickle. One that is absent comes back zeroed. */
static vl_status read_sibling(struct archive *archive, const struct archive_entry *pickle,
                              const char *folder, const char *name, struct mapping *content)
{
    char path[PATH_MAX];
    int top_length = (int)(strlen(pickle->name) - strlen(pickle_name));
    TRY(path_printf(path, "%.*s%s%s", top_length, pickle->name, folder, name));
    const struct archive_entry *entry = archive_find(archive, path);
    *content = (struct mapping){0};
    return entry ? archive_read(archive, entry, content) : VL_OK;
}

static vl_status load_zip(struct mapping file, struct checkpoint *checkpoint)
{
    struct archive archive;
    TRY(archive_parse(file.bytes, file.size, checkpoint->pool, &archive));
    const struct archive_entry *pickle = checkpoint_pickle(&archive);
    if (!pickle)
        return FAIL(VL_ERROR_FORMAT, "a zip, but not a PyTorch checkpoint: it has no data.pkl");
    struct mapping content;
    TRY(read_sibling(&archive, pickle, "", "constants.pkl", &content));
    if (content.bytes) /* TorchScript */
        return whole_model();
    TRY(read_sibling(&archive, pickle, "", "byteorder", &content));
    if (content.size > 0 && content.bytes[0] == 'b')
        return big_endian();

    TRY(archive_read(&archive, pickle, &content));
    TRY(pickle_parse(&content, checkpoint->pool, &checkpoint->pickle));
    TRY(list_storages(checkpoint));
    for (size_t i = 0; i < checkpoint->storages.count; i++) {
        struct tensor *storage = &checkpoint->storages.items[i];
        TRY(read_sibling(&archive, pickle, "data/", storage->name, &content));
        TRY(attach_data(storage, content));
    }
    return VL_OK;
}

/* ---- The legacy form ---- */

static bool is_legacy(struct mapping file)
{
    enum { LONGEST_PREAMBLE = 11 }; /* the protocol, and from protocol 4 on a frame */
    size_t size = strlen(legacy_magic);
    return file.size > LONGEST_PREAMBLE + size && file.bytes[0] == 0x80 &&
           memmem(file.bytes, LONGEST_PREAMBLE + size, legacy_magic, size);
}

static vl_status load_legacy(struct mapping rest, struct checkpoint *checkpoint)
{
    enum { PICKLES_BEFORE_OBJECT = 3, COUNT_SIZE = 8 };
    struct pickle system, keys;
    for (int i = 0; i < PICKLES_BEFORE_OBJECT; i++)
        TRY(pickle_parse(&rest, checkpoint->pool, &system));
    if (!pickle_get(system.root, "little_endian")->integer)
        return big_endian();
    TRY(pickle_parse(&rest, checkpoint->pool, &checkpoint->pickle));
    TRY(pickle_parse(&rest, checkpoint->pool, &keys));
    TRY(list_storages(checkpoint));

    for (size_t i = 0; i < checkpoint->storages.count; i++) {
        const struct pickle_value *key = pickle_item(keys.root, i);
        const struct tensor *found =
            key->kind == PICKLE_TEXT ? tensor_find(&checkpoint->storages, key->text) : NULL;
        if (!found || found->data)
            return damaged("its list of storages is wrong");
        if (rest.size < COUNT_SIZE || read_little_endian(rest.bytes, COUNT_SIZE) != found->shape[0])
            return damaged("it is cut short");
        struct mapping data = {rest.bytes + COUNT_SIZE, rest.size - COUNT_SIZE};
        TRY(attach_data((struct tensor *)found, data));
        size_t size = found->shape[0] * dtype_size(found->dtype);
        rest = (struct mapping){data.bytes + size, data.size - size};
    }
    return VL_OK;
}

/* ---- Tensors ---- */

static bool is_rebuild(const struct pickle_value *value, const char *function)
{
    return value->kind == PICKLE_CALL && pickle_names(value, "torch._utils", function);
}

/* The arguments that rebuild a tensor or a parameter; NULL for any other value. */
static const struct pickle_value *tensor_arguments(const struct pickle_value *value)
{
    if (is_rebuild(value, "_rebuild_parameter") ||
        is_rebuild(value, "_rebuild_parameter_with_state"))
        value = pickle_item(value->argument, 0);
    bool is_tensor =
        is_rebuild(value, "_rebuild_tensor_v2") || is_rebuild(value, "_rebuild_tensor");
    return is_tensor ? value->argument : NULL;
}

static bool view_lies_within(const struct tensor *view, size_t offset, size_t count)
{
    for (int axis = 0; axis < view->rank; axis++) {
        size_t reach;
        if (__builtin_mul_overflow(view->shape[axis] - 1, view->strides[axis], &reach) ||
            __builtin_add_overflow(offset, reach, &offset))
            return false;
    }
    return offset < count;
}

/* `arguments` is (storage, offset, sizes, strides, requires_grad, hooks, metadata). */
static vl_status rebuild_tensor(const struct checkpoint *checkpoint,
                                const struct pickle_value *arguments, size_t *budget,
                                struct tensor *tensor)
{
    const struct pickle_value *external = pickle_item(arguments, 0),
                              *sizes = pickle_item(arguments, 2),
                              *strides = pickle_item(arguments, 3);
    if (sizes->count > MAX_RANK)
        return FAIL(VL_ERROR_LIMIT, "it has more than %d axes", MAX_RANK);
    size_t offset;
    bool proper = external->kind == PICKLE_EXTERNAL && sizes->kind == PICKLE_LIST &&
                  read_size(pickle_item(arguments, 1), &offset);
    tensor->rank = (int)sizes->count;
    for (size_t axis = 0; proper && axis < sizes->count; axis++)
        proper = read_size(pickle_item(sizes, axis), &tensor->shape[axis]) &&
                 read_size(pickle_item(strides, axis), &tensor->strides[axis]);
    if (!proper)
        return damaged("the tensor is not described properly");
    if (pickle_item(arguments, 6)->count > 0)
        return FAIL(VL_ERROR_FORMAT, "it is a negated or conjugated view, which is not supported");
    if (!tensor_fits(tensor, *budget))
        return FAIL(VL_ERROR_LIMIT, "the tensors have over %d elements for each byte of the file",
                    MAX_ELEMENTS_PER_BYTE);
    *budget -= tensor_elements(tensor);

    const struct tensor *storage =
        tensor_find(&checkpoint->storages, pickle_item(external->argument, 2)->text);
    tensor->dtype = storage->dtype;
    if (tensor_elements(tensor) == 0)
        return VL_OK;
    if (!view_lies_within(tensor, offset, storage->shape[0]))
        return damaged("the tensor reaches outside its storage");
    tensor->data = (const uint8_t *)storage->data + offset * dtype_size(storage->dtype);
    return VL_OK;
}

static const struct pickle_value *state_dictionary(const struct pickle_value *root)
{
    static const char *const keys[] = {"state_dict", "model_state_dict", "model"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (pickle_get(root, keys[i])->kind == PICKLE_DICTIONARY)
            return pickle_get(root, keys[i]);
    return root;
}

static vl_status collect_tensors(const struct checkpoint *checkpoint, size_t budget,
                                 struct tensor_set *set)
{
    const struct pickle_value *state = state_dictionary(checkpoint->pickle.root);
    if (state->kind == PICKLE_CALL && !tensor_arguments(state))
        return whole_model();
    size_t count = state->kind == PICKLE_DICTIONARY ? state->count / 2 : 0;
    if (count > MAX_TENSORS)
        return FAIL(VL_ERROR_LIMIT, "it holds more than %d tensors", MAX_TENSORS);
    *set = (struct tensor_set){POOL_NEW(checkpoint->pool, struct tensor, count), 0};
    if (!set->items)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++) {
        const struct pickle_value *key = state->items[2 * i],
                                  *arguments = tensor_arguments(state->items[2 * i + 1]);
        if (key->kind != PICKLE_TEXT || !arguments)
            continue;
        struct tensor *tensor = &set->items[set->count++];
        tensor->name = key->text;
        TRY(blame(tensor->name, rebuild_tensor(checkpoint, arguments, &budget, tensor)));
    }
    if (set->count == 0)
        return FAIL(VL_ERROR_FORMAT, "the checkpoint holds no dictionary of named tensors");
    return tensors_sort(set);
}

/* Names what users most often hold in place of their weights. */
static vl_status explain_other_file(struct mapping file)
{
    char start[PATH_MAX] = "";
    memcpy(start, file.bytes, file.size < sizeof start ? file.size : sizeof start - 1);
    const char *cause = "neither a PyTorch checkpoint nor a safetensors file";
    if (file.size == 0)
        cause = "the file is empty; fetch it again";
    else if (strstr(start, "version https://git-lfs") == start)
        cause = "a Git LFS pointer, not the weights; run `git lfs pull`";
    else if (strcasestr(start, "<html"))
        cause = "a web page, not the weights; download the file with a browser";
    else if ((*start == '/' || *start == '.') && strcspn(start, "\n") + 1 >= file.size)
        cause = "a symbolic link saved as text, not the weights; fetch the file that it names";
    return FAIL(VL_ERROR_FORMAT, "%s", cause);
}

vl_status checkpoint_parse(const uint8_t *bytes, size_t size, struct pool *pool,
                           struct tensor_set *set)
{
    struct mapping file = {bytes, size};
    struct checkpoint checkpoint = {.pool = pool};
    if (is_archive(bytes, size))
        TRY(load_zip(file, &checkpoint));
    else if (is_legacy(file))
        TRY(load_legacy(file, &checkpoint));
    else
        return explain_other_file(file);
    return collect_tensors(&checkpoint, ELEMENT_ALLOWANCE + MAX_ELEMENTS_PER_BYTE * size, set);
}
