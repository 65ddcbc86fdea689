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

#define WHISPER(size, parameters, commit, ...)                                                     \
    {                                                                                              \
        .name = "whisper-" size,                                                                   \
        .summary = "multilingual speech recogniser of " parameters " parameters",                  \
        .licence = "Apache-2.0", .architecture = "whisper", .layout = &transformers_layout,        \
        .repository = "openai/whisper-" size, .revision = (commit),                                \
        .files = {{"vocab.json", 835550,                                                           \
                   .sha256 = "8f680bba319e01a653d2e8a5dbc17a9157179e0576e6ce74ce0c06356c6e24f9"},  \
                  __VA_ARGS__},                                                                    \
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
    WHISPER("tiny", "38M", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
            {"config.json", 1983,
             .sha256 = "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98"},
            {"generation_config.json", 3747,
             .sha256 = "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512"},
            {"model.safetensors", 151061672,
             .sha256 = "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"}),
    WHISPER("base", "73M", "e37978b90ca9030d5170a5c07aadb050351a65bb",
            {"config.json", 1983,
             .sha256 = "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"},
            {"generation_config.json", 3807,
             .sha256 = "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"},
            {"model.safetensors", 290403936,
             .sha256 = "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"}),
    WHISPER("small", "242M", "973afd24965f72e36ca33b3055d56a652f456b4d",
            {"config.json", 1967,
             .sha256 = "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"},
            {"generation_config.json", 3868,
             .sha256 = "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53"},
            {"model.safetensors", 966995080,
             .sha256 = "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"}),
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
