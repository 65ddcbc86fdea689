#include "weights/catalogue.h"

#include <string.h>
#include <strings.h>

static const struct layout ecapa_layout = {
    .checkpoints = {"embedding_model.ckpt"},
    .has_hyperparams = true,
};

const struct layout ecapa_classifier_layout = {
    .checkpoints = {"embedding_model.ckpt"},
    .heads = {"classifier.ckpt"},
    .head_prefix = "classifier.",
    .has_labels = true,
    .has_hyperparams = true,
};

const struct layout transformers_layout = {
    .checkpoints = {"model.safetensors", "pytorch_model.bin"},
    .has_config = true,
};

const struct layout speechbrain_layout = {
    .checkpoints = {"wav2vec2.ckpt"},
    .heads = {"model.ckpt", "asr.ckpt"},
    .has_labels = true,
    .has_hyperparams = true,
    .has_config = true,
};

/* Which branch the accent paper calls W-NT is not known, so each has a name. */
#define W_NT_BRANCH(catalogue_name, branch, values, hash)                                          \
    {                                                                                              \
        .name = (catalogue_name),                                                                  \
        .summary = "WavLM-large non-timbral embedding of " #values " values",                      \
        .licence = "CC-BY-SA-3.0, copyright Orange SA", .architecture = "w-nt",                    \
        .layout = &transformers_layout, .repository = "Orange/Speaker-wavLM-pro",                  \
        .revision = (branch),                                                                      \
        .files = {{"config.json", .size = 2500}, {"model.safetensors", 1266600000, (hash), true}}, \
    }

static const struct catalogue_entry entries[] = {
    {
        .name = "e-vpc",
        .summary = "ECAPA-TDNN speaker model of VoicePrivacy 2024",
        .licence = "none stated for the weights; their repository is GPL-3.0-or-later",
        .architecture = "e-vpc",
        .layout = &ecapa_layout,
        .url = "https://github.com/Voice-Privacy-Challenge/Voice-Privacy-Challenge-2024/releases/"
               "download/pre_model.zip",
        .files = {{"asv_orig.zip", 70464879,
                   .sha256 = "f0abf60e569cb60a6f945a1a0a48e1a7d1aabe973f956dc3a872a3e686a7bf5e"}},
    },
    W_NT_BRANCH("w-nt", "8451deb7b5019b9a99b1ed6a528dc75ba6b62b08", 250,
                "ad40a04ae6f0b46dbe6c7a6db71ff46f99775c59a0dccf61eb91f29216fbb2d4"),
    W_NT_BRANCH("w-nt-128", "wnta128", 128, NULL),
    W_NT_BRANCH("w-nt-64", "wnta64", 64, NULL),
    {
        .name = "genaid",
        .summary = "XLSR-53 accent embedding and classifier, 13 accents",
        .licence = "none stated for the weights; XLSR-53 is Apache-2.0",
        .architecture = "genaid",
        .layout = &speechbrain_layout,
        .url = "https://drive.google.com/file/d/1slGrpZSu5g-nF7R-QMCmtGcjN3kw7lQj/view",
    },
    {
        .name = "ecapa-voxceleb",
        .summary = "ECAPA-TDNN speaker model trained on VoxCeleb",
        .licence = "Apache-2.0",
        .architecture = "ecapa-voxceleb",
        .layout = &ecapa_layout,
        .repository = "speechbrain/spkrec-ecapa-voxceleb",
        .revision = "0f99f2d0ebe89ac095bcc5903c4dd8f72b367286",
        .files = {{"hyperparams.yaml", 1919,
                   .sha256 = "6f78854fa04ba59e761437b76a2575d3aba5e5016de3e9b69f0c9a5077fb1a41"},
                  {"embedding_model.ckpt", 83316686,
                   .sha256 = "0575cb64845e6b9a10db9bcb74d5ac32b326b8dc90352671d345e2ee3d0126a2"}},
    },
    {
        .name = "asr",
        .summary = "wav2vec2-base English speech recogniser",
        .licence = "Apache-2.0",
        .architecture = "asr",
        .layout = &transformers_layout,
        .repository = "facebook/wav2vec2-base-960h",
        .revision = "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
        .files = {{"config.json", 1596,
                   .sha256 = "d3ec255c063d9f95057b553b19c20135b259875834a4fe9deb218a6be25b4cf3"},
                  {"preprocessor_config.json", 159,
                   .sha256 = "b225d617c025463b9e157e06afea8b90dc7078fc70b013c533328423e0486b4a"},
                  {"vocab.json", 291,
                   .sha256 = "19727f8944fe6459fc3f240ae2c198395b740f6a029bd23e06656266b83bcf64"},
                  {"model.safetensors", 377607901,
                   .sha256 = "8aa76ab2243c81747a1f832954586bc566090c83a0ac167df6f31f0fa917d74a"}},
    },
};

const struct catalogue_entry *catalogue_at(size_t index)
{
    return index < COUNT_OF(entries) ? &entries[index] : NULL;
}

const struct catalogue_entry *catalogue_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (strcasecmp(name, entries[i].name) == 0)
            return &entries[i];
    return NULL;
}

vl_status catalogue_require(const char *name, const struct catalogue_entry **entry)
{
    *entry = catalogue_find(name);
    if (*entry)
        return VL_OK;
    set_message("no model is named '%s'; the catalogue has %s", name, entries[0].name);
    for (size_t i = 1; i < COUNT_OF(entries); i++)
        set_message("%s, %s", vl_last_error(), entries[i].name);
    return VL_ERROR_ARGUMENT;
}

vl_status catalogue_path(const struct catalogue_entry *entry, char path[PATH_MAX])
{
    return installed_path(entry->name, path);
}

vl_status installed_path(const char *name, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    TRY(models_folder(folder));
    return path_printf(path, "%s/%s%s.safetensors", folder, strchr(name, '/') ? "hub/" : "", name);
}

/* The length of the part at the start of `text`; 0 if it is none. It is safe in a path or a URL. */
static size_t name_part(const char *text)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    return *text == '.' ? 0 : strspn(text, letters);
}

bool is_name_part(const char *text)
{
    return *text && !text[name_part(text)];
}

bool is_hub_name(const char *name)
{
    for (const char *separator = "/@"; name_part(name) > 0; separator++, name++) {
        name += name_part(name);
        if (!*name || *name != *separator)
            return !*name && *separator != '/';
    }
    return false;
}

vl_status hub_entry(const char *name, struct pool *pool, struct catalogue_entry *entry)
{
    size_t length = strcspn(name, "@");
    *entry = (struct catalogue_entry){
        .name = name,
        .summary = "from Hugging Face",
        .licence = pool_printf(pool, "see https://huggingface.co/%.*s", (int)length, name),
        .repository = pool_strndup(pool, name, length),
        .revision = name[length] ? name + length + 1 : "main",
    };
    return entry->licence && entry->repository ? VL_OK : FAIL_MEMORY();
}

size_t catalogue_download_size(const struct catalogue_entry *entry)
{
    size_t size = 0;
    for (const struct remote_file *file = entry->files; file->name; file++)
        size += file->size;
    return size;
}
