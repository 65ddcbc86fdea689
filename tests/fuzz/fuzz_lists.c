/* The input as a manifest, a speaker table and, cut at form feeds, the files of a Kaldi folder. */
#include "tests/fuzz/fuzz.h"

#include "corpus/read/corpus.h"

#include <string.h>
#include <sys/stat.h>

static void read_corpus(const char *path, const char *speakers)
{
    const struct corpus_options options = {0};
    struct problems problems = {0};
    struct corpus corpus, copy = {0};
    if (corpus_read(path, &options, &problems, &corpus) == VL_OK) {
        for (size_t i = 0; i < corpus.count; i++)
            if (corpus.utterances[i].command ||
                corpus_find(&corpus, corpus.utterances[i].id) != &corpus.utterances[i])
                abort();
        corpus_add_speakers(&corpus, speakers, &problems);
        if (corpus_read(path, &options, &problems, &copy) != VL_OK)
            abort();
        corpus_match(&corpus, &copy, &problems);
        if (copy.count != corpus.count)
            abort();
    }
    corpus_free(&copy);
    corpus_free(&corpus);
    pool_free(&problems.pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *table = fuzz_file("table.csv", data, size);
    read_corpus(table, table);
    if (size == 0 || !memchr(data, '\f', size))
        return 0;

    static const char *const files[] = {"k/wav.scp", "k/utt2spk",  "k/spk2gender",
                                        "k/text",    "k/utt2lang", "k/segments"};
    mkdir("k", 0700);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const uint8_t *end = memchr(data, '\f', size);
        size_t length = end ? (size_t)(end - data) : size;
        if (length > 0)
            fuzz_file(files[i], data, length);
        else
            remove(files[i]);
        data += length + (end != NULL);
        size -= length + (end != NULL);
    }
    read_corpus("k", "k/spk2gender");
    return 0;
}
