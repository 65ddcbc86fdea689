#include "tests/fuzz/fuzz.h"
#include "weights/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static settings_reader *const readers[] = {settings_from_config, settings_from_preprocessor,
                                               settings_from_processor, settings_from_labels,
                                               settings_from_hyperparams};
    json_t *settings = json_object();
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        readers[i]((struct mapping){data, size}, settings);

    /* One object holds all four of a tokenizer's files. */
    const struct tokenizer_files files = {
        json_object_get(settings, "vocab"), json_object_get(settings, "tokenizer"),
        json_object_get(settings, "special"), json_object_get(settings, "added")};
    settings_from_tokenizer(&files, settings);
    json_t *generation = json_incref(json_object_get(settings, "generation"));
    settings_from_generation(generation, files.vocabulary, settings);
    json_decref(generation);
    json_decref(settings);
    return 0;
}
