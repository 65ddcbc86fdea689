#include "base/guard.h"
#include "models/model.h"
#include "tools/commands.h"
#include "tools/installed.h"
#include "weights/safetensors.h"

/* Whether the file holds anything but an earlier conversion, of whatever version. */
static bool is_precious(const char *path, struct pool *pool)
{
    struct mapping file;
    if (mapping_open(path, &file) != VL_OK || file.size == 0)
        return false;
    struct tensor_set tensors;
    json_t *metadata;
    bool converted = safetensors_parse(file.bytes, file.size, pool, &tensors, &metadata) == VL_OK &&
                     json_object_get(metadata, "content_hash");
    json_decref(metadata);
    mapping_close(&file);
    return !converted;
}

static vl_status announce(const struct call *call, const struct catalogue_entry *entry,
                          const char *path)
{
    if (call->json)
        return print_json(entry ? entry_json(entry, path) : json_pack("{s:s}", "path", path));
    if (call->quiet)
        return VL_OK;
    if (!entry) {
        printf("%s\n", path);
        return print_kind(path);
    }
    print_entry(entry, path);
    return VL_OK;
}

static vl_status convert(struct call *call, const char *name, const char *attribute,
                         const char *output, bool force)
{
    const struct catalogue_entry *entry = NULL;
    TRY(check_attribute(attribute));
    if (name)
        TRY(catalogue_require(name, &entry));
    char path[PATH_MAX];
    TRY(output ? path_printf(path, "%s", output) : catalogue_path(entry, path));
    if (!force && !output && is_converted(path))
        return FAIL(VL_ERROR_FILE, "%s is already installed; give -o FILE to keep both, or --force",
                    entry->name);
    if (!force && output && is_precious(path, &call->pool))
        return FAIL(VL_ERROR_FILE, "%s: exists and is not a converted model; --force replaces it",
                    path);
    guard_release(path);
    TRY(model_convert(call->operands.items[0], name, attribute, path));
    return announce(call, entry, path);
}

static enum exit_code run(struct call *call)
{
    const char *name = NULL, *attribute = NULL, *output = NULL;
    bool force = false;
    const struct flag flags[] = {
        {"as", 0, "NAME", "the catalogue model that it is, or is a variant of", .text = &name},
        {"output", 'o', "FILE", "the converted file (default: install it as NAME)",
         .text = &output},
        predicts_flag(&attribute),
        {"force", 0, NULL, "replace whatever is there", .on = &force},
    };
    parse_options(call, flags, COUNT_OF(flags));
    if (call->operands.count != 1)
        return usage_error(call, "give one folder, zip or checkpoint");
    if (!name && !output)
        return usage_error(call, "give -o FILE, or --as NAME to install it under a catalogue name");
    return exit_with(convert(call, name, attribute, output, force));
}

const struct command convert_command = {
    "convert",
    "SOURCE [--as NAME] [-o FILE]",
    "Convert a model from the files that its authors publish",
    "SOURCE is a folder, a zip or a checkpoint: wav2vec2, WavLM or HuBERT as transformers or\n"
    "SpeechBrain saves it, or SpeechBrain's ECAPA-TDNN. Its own files say what it is; --as adds a\n"
    "catalogue model's own steps, or stands in for them. Nothing in a checkpoint is executed.",
    run,
};
