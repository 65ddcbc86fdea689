#include "corpus/extract/text_reader.h"

#include "base/lines.h"
#include "corpus/extract/ids.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

vl_status texts_make_room(const struct text_reader *reader, size_t count)
{
    struct texts *texts = reader->texts;
    *texts = (struct texts){
        POOL_NEW(reader->pool, const char *, count), POOL_NEW(reader->pool, const char *, count),
        POOL_NEW(reader->pool, size_t, count), POOL_NEW(reader->pool, uint32_t, count), 0};
    return texts->ids && texts->values && texts->lines && texts->rows ? VL_OK : VL_ERROR_MEMORY;
}

bool is_measure(const char *text)
{
    char copy[64];
    double number;
    snprintf(copy, sizeof copy, "%.*s", (int)strcspn(text, "%"), text);
    return strpbrk(text, ".,eE%") && parse_number(copy, &number);
}

bool texts_are_the_truth(const struct text_reader *reader)
{
    const struct texts *texts = reader->texts;
    bool labels = reader->kind == TEXT_LABEL;
    for (size_t a = 0; a < (labels ? reader->corpus->attributes.count : 1); a++) {
        size_t compared = 0, same = 0;
        for (size_t i = 0; i < texts->count && same == compared; i++) {
            if (!is_matched(texts->rows[i]))
                continue;
            const struct utterance *utterance = &reader->corpus->utterances[texts->rows[i]];
            const char *truth = labels ? utterance->values[a] : utterance->text;
            compared += *truth != '\0';
            same += *truth && strcasecmp(truth, texts->values[i]) == 0;
        }
        if (compared > 0 && same == compared)
            return true;
    }
    return false;
}
