#include "tests/fuzz/fuzz.h"

#include "corpus/extract/embeddings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pool pool = {0};
    struct embeddings embeddings;
    ark_parse(data, size, &pool, &embeddings);
    embeddings_read(&pool, fuzz_file("x.ark", data, size), &embeddings);
    embeddings_read(&pool, fuzz_file("x.tsv", data, size), &embeddings);
    embeddings_read(&pool, fuzz_file("x.npz", data, size), &embeddings);
    pool_free(&pool);
    return 0;
}
