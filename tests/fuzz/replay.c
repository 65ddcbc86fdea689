/* Stands in for libFuzzer in `make test`: runs a target once on each file named. */
#include "tests/fuzz/fuzz.h"

#include "base/file.h"

#include <string.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct mapping file;
        puts(argv[i]);
        fflush(stdout);
        if (mapping_open(argv[i], &file) != VL_OK) {
            puts(vl_last_error());
            return 1;
        }
        /* On the heap, where a sanitiser sees a read past the end. */
        uint8_t *input = malloc(file.size ? file.size : 1);
        if (!input)
            abort();
        if (file.size)
            memcpy(input, file.bytes, file.size);
        LLVMFuzzerTestOneInput(input, file.size);
        free(input);
        mapping_close(&file);
    }
    return 0;
}
