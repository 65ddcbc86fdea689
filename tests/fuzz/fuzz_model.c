/* Opens a converted model and runs it. The input is the file's JSON header, since nothing else is
 * parsed; fixed values follow it. A seed is the header of a converted fixture:
 *
 *     head -c $((8 + $(od -An -tu8 -N8 FILE))) FILE | tail -c +9 */
#include "base/random.h"
#include "models/model.h"
#include "tests/fuzz/fuzz.h"

#include <ctype.h>
#include <string.h>

enum { VALUE_COUNT = 1 << 17, SAMPLE_COUNT = 800, SETTINGS_SIZE = 800 };

static float values[VALUE_COUNT];

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity) __attribute__((weak));
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* Changing bytes at random mostly breaks the JSON. Three times in four, this replaces one number
 * instead, most often among the settings at the start. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static const char *const numbers[] = {"0",  "1",  "2",   "3",     "4",  "7",
                                          "16", "33", "400", "65536", "-1", "0.5"};
    const char *number = numbers[random_below(seed, 0, COUNT_OF(numbers))];
    size_t length = strlen(number), choice = random_below(seed, 1, 4);
    size_t reach = choice > 1 && size > SETTINGS_SIZE ? SETTINGS_SIZE : size;
    size_t start = random_below(seed, 2, reach + 1);
    while (start < size && !(start > 0 && strchr(":[,", data[start - 1]) && isdigit(data[start])))
        start++;
    size_t end = start;
    while (end < size && isdigit(data[end]))
        end++;
    if (choice == 0 || start == end || size + length > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    memmove(data + start + length, data + end, size - end);
    for (size_t i = 0; i < length; i++)
        data[start + i] = (uint8_t)number[i];
    return size + length - (end - start);
}

static const char *write_model(const uint8_t *header, size_t size)
{
    uint64_t length = (size + 7) / 8 * 8;
    size_t total = sizeof length + length + sizeof values;
    uint8_t *bytes = malloc(total);
    if (!bytes)
        abort();
    memcpy(bytes, &length, sizeof length);
    memcpy(memset(bytes + sizeof length, ' ', length), header, size);
    memcpy(bytes + sizeof length + length, values, sizeof values);
    const char *path = fuzz_file("./model", bytes, total);
    free(bytes);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (values[0] == 0)
        for (size_t i = 0; i < VALUE_COUNT; i++)
            values[i] = (float)(0.4 * random_unit(1, i) - 0.2);

    vl_model *model;
    vl_context *context = NULL;
    if (model_open_unverified(write_model(data, size), (vl_precision)(size % 3), &model) == VL_OK &&
        vl_context_create(model, 1, &context) == VL_OK)
        vl_run(context, values, SAMPLE_COUNT, 16000);
    vl_context_destroy(context);
    vl_model_close(model);
    return 0;
}
