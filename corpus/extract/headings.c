#include "corpus/extract/headings.h"

#include <string.h>

bool heading_mentions(const char *name, const char *words)
{
    for (const char *rest = name; *rest; rest += strspn(rest, "_.:")) {
        char word[32];
        size_t length = strcspn(rest, "_.:");
        snprintf(word, sizeof word, "%.*s", (int)length, rest);
        if (is_one_of(word, words))
            return true;
        rest += length;
    }
    return is_one_of(name, words);
}

bool describes_utterance(const char *name)
{
    return is_one_of(name, SPEAKER_COLUMN
                     "|sex|age|language|lang|locale|duration|dur|length|seconds|frames|num_frames|"
                     "samples|num_samples|start|end|stop|offset|start_time|end_time|channel|"
                     "sample_rate|sampling_rate|sr|session|recording|split|set|fold|model|system|"
                     "index|idx|row|unnamed:_0");
}
