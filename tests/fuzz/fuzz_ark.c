#include "tests/fuzz/fuzz.h"

#include "corpus/extract/ark.h"
#include "corpus/extract/embeddings.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pool pool = {0};
    struct embeddings embeddings;
    ark_parse(data, size, &pool, &embeddings);
    embeddings_read(&pool, fuzz_file("x.ark", data, size), &embeddings);
    embeddings_read(&pool, fuzz_file("x.tsv", data, size), &embeddings);
    embeddings_read(&pool, fuzz_file("x.npz", data, size), &embeddings);
    /* What precedes a form feed is a list, which may point into x.ark. No path leaves the folder.
     */
    const uint8_t *end = size > 0 ? memchr(data, '\f', size) : NULL;
    if (end && !memchr(data, '/', (size_t)(end - data)))
        embeddings_read(&pool, fuzz_file("x.scp", data, (size_t)(end - data)), &embeddings);
    pool_free(&pool);
    return 0;
}
