/* What a fuzz target, fuzz_NAME.c, defines and may use. Its seeds and past findings are the files
 * under seeds/NAME/. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Feeds one input to a parser, frees everything and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* For a parser that takes a path: writes the input as `name` in the current folder, which is a
 * scratch one, and returns `name`. */
static inline const char *fuzz_file(const char *name, const uint8_t *data, size_t size)
{
    remove(name); /* a file system may flush a file that is overwritten in place */
    FILE *file = fopen(name, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    return name;
}

#endif
