/* From a recording of any length to text. As in transformers' pipeline, windows overlap by a third
 * and are joined where their words agree. */
#include "models/whisper/whisper.h"

#include "base/lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Cuts the end off `left`, and returns where `right` takes over: at the middle of their best
 * overlap. Without two tokens in common, both stay whole. */
static size_t find_seam(struct tokens *left, struct tokens right)
{
    size_t left_cut = left->count, right_cut = 0;
    double best = 0;
    for (size_t shift = 1; shift < left->count + right.count; shift++) {
        size_t left_first = left->count - min_size(shift, left->count),
               right_first = shift - min_size(shift, left->count),
               length = min_size(shift, right.count) - right_first, matches = 0;
        for (size_t i = 0; i < length; i++)
            matches += left->ids[left_first + i] == right.ids[right_first + i];
        double score = (double)matches / (double)shift + (double)shift / 10000;
        if (matches >= 2 && score > best) {
            best = score;
            left_cut = left_first + length / 2;
            right_cut = right_first + length / 2;
        }
    }
    left->count = left_cut;
    return right_cut;
}

/* `tail` is what the last window gave of the text; it becomes what `next` gives. */
static void join(struct tokens *tail, struct tokens next)
{
    size_t skipped = find_seam(tail, next);
    *tail = (struct tokens){tail->ids + tail->count, next.count - skipped};
    memcpy(tail->ids, next.ids + skipped, tail->count * sizeof *next.ids);
}

struct outputs whisper_transcribe(struct pass *pass, const void *weights, struct matrix samples)
{
    const struct whisper *net = weights;
    const size_t frames = net->encoder.positions.rows, positions = net->decoder.positions.rows;
    const size_t window = frames * SAMPLES_PER_FRAME, hop = window - (window + 3) / 6 * 2,
                 windows = 1 + divide_up(samples.rows - min_size(samples.rows, window), hop);

    struct matrix openings = new_matrix(pass, windows, net->head.outputs);
    uint32_t *text = new_bytes(pass, windows * positions * sizeof *text),
             *ids = new_bytes(pass, positions * sizeof *ids);
    struct attention_cache heard =
        new_attention_cache(pass, net->decoder.layer_count * net->decoder.heads,
                            net->width / net->decoder.heads, frames);

    vl_observer *observer = pass->observer;
    struct tokens tail = {text, 0};
    for (size_t i = 0; i < windows && (i == 0 || !pass->is_rehearsal); i++) {
        whisper_hear(pass, net, slice_rows(samples, i * hop, window), heard);
        struct tokens next = whisper_search(pass, net, heard, ids, slice_rows(openings, i, 1));
        if (next.count > 0)
            join(&tail, next);
        pass->observer = NULL; /* names in a trace are unique */
    }
    pass->observer = observer;
    return (struct outputs){.token_logits = openings,
                            .tokens = {text, (size_t)(tail.ids - text) + tail.count}};
}

/* The vocabulary writes a printable byte as itself, and the other 68, in rising order, from
 * U+0100. Those of them that would break a line of text become spaces. */
static int byte_of(int character)
{
    const int other = character - 0x100;
    return other < 0 ? character : other <= 33 ? ' ' : other < 67 ? 127 + other - 33 : 173;
}

/* Those characters take one or two bytes of UTF-8. */
static void write_bytes(const char *spelling, FILE *stream)
{
    for (const uint8_t *at = (const uint8_t *)spelling; *at; at++) {
        if (*at < 0x80)
            fputc(*at, stream);
        else if (*at >= 0xc0)
            fputc(byte_of((at[0] & 0x1f) << 6 | (at[1] & 0x3f)), stream);
    }
}

/* As much as there is of the character that starts here. */
static size_t character_length(const uint8_t *bytes)
{
    size_t length = 1, whole = 1 + (*bytes >= 0xc2) + (*bytes >= 0xe0) + (*bytes >= 0xf0);
    while (length < whole && (bytes[length] & 0xc0) == 0x80)
        length++;
    return length;
}

/* A token may end inside a character, so the bytes are joined first. */
static void write_characters(const char *bytes, FILE *stream)
{
    for (const char *at = bytes + strspn(bytes, " "); at[strspn(at, " ")];) {
        size_t length = character_length((const uint8_t *)at);
        if (is_utf8(at, length))
            fwrite(at, 1, length, stream);
        else
            fputs("\uFFFD", stream);
        at += length;
    }
}

static char *closed(FILE *stream, char **text)
{
    if (stream && fclose(stream) == 0)
        return *text;
    free(*text);
    return NULL;
}

char *whisper_text(const void *weights, const struct outputs *outputs)
{
    const char **spellings = ((const struct whisper *)weights)->decoding.spellings;
    char *bytes = NULL, *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&bytes, &length);
    for (size_t i = 0; stream && i < outputs->tokens.count; i++)
        write_bytes(spellings[outputs->tokens.ids[i]], stream);
    if (!closed(stream, &bytes))
        return NULL;
    stream = open_memstream(&text, &length);
    if (stream)
        write_characters(bytes, stream);
    free(bytes);
    return closed(stream, &text);
}
