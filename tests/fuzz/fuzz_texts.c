/* The input as imported transcripts and labels, of a small corpus. */
#include "tests/fuzz/fuzz.h"

#include "corpus/extract/ids.h"
#include "corpus/extract/texts.h"
#include "metrics/words.h"

static void check(const struct corpus *corpus, const struct texts *texts)
{
    for (size_t i = 0; i < texts->count; i++) {
        if (is_matched(texts->rows[i]) && texts->rows[i] >= corpus->count)
            abort();
        const char *text = texts->values[i];
        struct text_errors same;
        profile_text(text, i % 2, &(struct text_profile){0});
        if (count_text_errors(text, text, WORDS_FOLDED, i % TEXT_UNITS, &same) == VL_OK &&
            same.errors > 0)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *values[] = {"Region 1"};
    struct utterance utterances[] = {{.id = "a/1", .place = "wav/a/1", .text = "one"},
                                     {.id = "b/1", .place = "wav/b/1", .text = "two"},
                                     {.id = "u", .place = "wav/c", .text = ""}};
    for (size_t i = 0; i < COUNT_OF(utterances); i++)
        utterances[i].values = values;
    const struct corpus corpus = {.utterances = utterances,
                                  .count = COUNT_OF(utterances),
                                  .attributes = {.names = (const char *[]){"accent"}, .count = 1}};
    const char *path = fuzz_file("texts", data, size);
    for (enum text_kind kind = TEXT_TRANSCRIPT; kind <= TEXT_LABEL; kind++) {
        struct problems problems = {0};
        struct texts texts;
        if (texts_read(&problems.pool, path, kind, &corpus, &problems, &texts) == VL_OK)
            check(&corpus, &texts);
        pool_free(&problems.pool);
    }
    return 0;
}
