/* The input as JSON, as RTTM and as a Kaldi scp, each gzipped or not. What follows a form feed is
 * the recordings to Lhotse's supervisions. */
#include "tests/fuzz/fuzz.h"

#include "corpus/read/corpus.h"

#include <string.h>

static void read_corpus(const char *path)
{
    struct problems problems = {0};
    struct corpus corpus;
    vl_status status = corpus_read(path, &(struct corpus_options){0}, &problems, &corpus);
    for (size_t i = 0; status == VL_OK && i < corpus.count; i++) {
        const struct utterance *u = &corpus.utterances[i];
        struct segment part = u->segment;
        if (u->command || corpus_find(&corpus, u->id) != u || !(part.start >= 0) ||
            !(part.end == 0 || part.end > part.start) || part.channel < 0 || part.offset < 0)
            abort();
    }
    corpus_free(&corpus);
    pool_free(&problems.pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool is_zipped = size > 0 && data[0] == 0x1f;
    const uint8_t *feed = size > 0 && !is_zipped ? memchr(data, '\f', size) : NULL;
    size_t first = feed ? (size_t)(feed - data) : size;
    fuzz_file("recordings.json", feed ? feed + 1 : data, feed ? size - first - 1 : 0);
    read_corpus(fuzz_file("supervisions.json", data, first));
    read_corpus(fuzz_file("turns.rttm", data, size));
    read_corpus(fuzz_file("audio.scp", data, size));
    return 0;
}
