#include "base/lines.h"

#include "base/guard.h"

#include <csv.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum { READ_BYTES = 1 << 16 };

vl_status lines_open(struct lines *lines, const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    *lines = (struct lines){.path = is_stdin ? "standard input" : path};
    int descriptor =
        is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_ERRNO("%s: cannot open", lines->path);
    if (!(lines->file = gzdopen(descriptor, "r"))) {
        close(descriptor);
        return FAIL_MEMORY();
    }
    lines->buffer = lines->next = lines->end = malloc(MAX_LINE_BYTES + READ_BYTES + 1);
    if (!lines->buffer)
        return lines_close(lines, FAIL_MEMORY());
    *lines->end = '\0';
    vl_status status = guard_descriptor(descriptor);
    return status == VL_OK ? VL_OK : lines_close(lines, status);
}

vl_status lines_close(struct lines *lines, vl_status status)
{
    gzclose(lines->file);
    free(lines->buffer);
    lines->buffer = NULL;
    return status != VL_OK ? status : lines->status;
}

static bool is_ascii(const char *text, size_t length)
{
    unsigned char bits = 0;
    for (size_t i = 0; i < length; i++)
        bits |= (unsigned char)text[i];
    return bits < 0x80;
}

bool is_utf8(const char *text, size_t length)
{
    json_t *string = json_stringn(text, length);
    bool accepted = string != NULL;
    json_decref(string);
    return accepted;
}

static vl_status not_utf8(const struct lines *lines)
{
    return FAIL(VL_ERROR_FORMAT,
                "%s:%zu: not UTF-8 text; if it is UTF-16, another encoding or a workbook, save it "
                "as CSV in UTF-8",
                lines->path, lines->number);
}

/* Moves the unfinished line to the front, and reads more behind it. */
static vl_status refill(struct lines *lines)
{
    size_t kept = (size_t)(lines->end - lines->next);
    if (kept > MAX_LINE_BYTES)
        return FAIL(VL_ERROR_LIMIT, "%s:%zu: the line is longer than the limit of %d bytes",
                    lines->path, lines->number + 1, MAX_LINE_BYTES);
    lines->next = memmove(lines->buffer, lines->next, kept);
    int size = gzread(lines->file, lines->next + kept, READ_BYTES), error;
    gzerror(lines->file, &error);
    if (error == Z_ERRNO)
        return FAIL_ERRNO("%s: cannot read", lines->path);
    if (error == Z_MEM_ERROR)
        return FAIL_MEMORY();
    if (error != Z_OK)
        return FAIL(VL_ERROR_FORMAT, "%s: its gzip data is damaged or cut short", lines->path);
    if (!gzdirect(lines->file) && gztell(lines->file) > MAX_UNZIPPED_BYTES)
        return FAIL(VL_ERROR_LIMIT, "%s: it unzips to more than the limit of %lld bytes",
                    lines->path, MAX_UNZIPPED_BYTES);
    lines->drained = size == 0;
    lines->end = lines->next + kept + size;
    *lines->end = '\0';
    lines->all_ascii = is_ascii(lines->next, kept + (size_t)size);
    return VL_OK;
}

/* Sets *line to the next one, blank or not, and leaves it alone at the end of the file. */
static vl_status take_line(struct lines *lines, char **line)
{
    char *stop;
    /* One byte must follow the line's end, to tell CR from CRLF. */
    while ((stop = lines->next + strcspn(lines->next, "\r\n")) + 1 >= lines->end && !lines->drained)
        TRY(refill(lines));
    if (lines->next == lines->end)
        return VL_OK;
    char *start = lines->next;
    lines->number++;
    if ((stop < lines->end && *stop == '\0') ||
        (!lines->all_ascii && !is_utf8(start, (size_t)(stop - start))))
        return not_utf8(lines);
    lines->next = stop == lines->end ? stop : stop + 1 + (stop[0] == '\r' && stop[1] == '\n');
    *stop = '\0';
    /* Not only on the first line: files get joined with cat. */
    *line = strncmp(start, BYTE_ORDER_MARK, 3) == 0 ? start + 3 : start;
    return VL_OK;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static char *skip_blanks(char *text)
{
    while (is_blank(*text) || (text[0] == NO_BREAK_SPACE[0] && text[1] == NO_BREAK_SPACE[1]))
        text += is_blank(*text) ? 1 : 2;
    return text;
}

char *lines_next(struct lines *lines)
{
    while (lines->status == VL_OK) {
        char *line = NULL;
        lines->status = take_line(lines, &line);
        if (!line || *skip_blanks(line))
            return line;
    }
    return NULL;
}

int lines_byte(struct lines *lines)
{
    if (lines->next == lines->end && !lines->drained && lines->status == VL_OK)
        lines->status = refill(lines);
    return lines->status == VL_OK && lines->next < lines->end ? (unsigned char)*lines->next++ : EOF;
}

char *trim(char *text)
{
    text = skip_blanks(text);
    char *end = text + strlen(text);
    while (end > text &&
           (is_blank(end[-1]) || (end - text > 1 && memcmp(end - 2, NO_BREAK_SPACE, 2) == 0)))
        end -= is_blank(end[-1]) ? 1 : 2;
    *end = '\0';
    return text;
}

char *take_word(char **rest)
{
    char *word = skip_blanks(*rest), *end = word;
    while (*end && !is_blank(*end))
        end++;
    *rest = skip_blanks(end);
    *end = '\0';
    return word;
}

/* The fields of a line so far. */
struct splitter {
    char **fields;
    size_t capacity, seen, filled;
    char *space; /* for the next unquoted copy: in the line itself, behind the parser */
};

static void add_field(struct splitter *splitter, char *field)
{
    if (splitter->seen < splitter->capacity)
        splitter->fields[splitter->seen] = field;
    splitter->seen++;
    if (*field)
        splitter->filled = splitter->seen;
}

static void add_unquoted(void *text, size_t length, void *user)
{
    struct splitter *splitter = user;
    char *field = splitter->space;
    if (length > 0)
        memcpy(field, text, length);
    field[length] = '\0';
    splitter->space += length + 1;
    add_field(splitter, trim(field));
}

static void start_parser(struct csv_parser *parser, char separator, unsigned char options)
{
    csv_init(parser, options);
    csv_set_delim(parser, (unsigned char)separator);
}

enum quoting line_quoting(const char *line, char separator)
{
    if (!strchr(line, '"'))
        return QUOTES_SOUND;
    struct csv_parser parser;
    size_t length = strlen(line);
    start_parser(&parser, separator, CSV_STRICT | CSV_STRICT_FINI);
    size_t parsed = csv_parse(&parser, line, length, NULL, NULL, NULL);
    bool stray = parsed < length;
    if (stray) {
        csv_set_opts(&parser, 0);
        csv_parse(&parser, line + parsed, length - parsed, NULL, NULL, NULL);
        csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    }
    bool open = csv_fini(&parser, NULL, NULL, NULL) != 0;
    csv_free(&parser);
    return open ? QUOTES_OPEN : stray ? QUOTES_STRAY : QUOTES_SOUND;
}

/* Stops cutting at field number `last`, from 0. */
static void cut_plain(char *line, char separator, size_t last, struct splitter *splitter)
{
    while (line && splitter->seen < last) {
        if (separator == ' ') {
            add_field(splitter, take_word(&line));
            line = *line ? line : NULL;
        } else {
            add_field(splitter, trim(strsep(&line, (char[]){separator, '\0'})));
        }
    }
    if (line)
        add_field(splitter, trim(line));
}

size_t split_plain(char *line, char separator, char **fields, size_t capacity)
{
    struct splitter splitter = {.fields = fields, .capacity = capacity};
    cut_plain(line, separator, capacity - 1, &splitter);
    return splitter.filled;
}

size_t split_fields(char *line, char separator, char **fields, size_t capacity)
{
    struct splitter splitter = {.fields = fields, .capacity = capacity, .space = line};
    /* Programs write TSV with quotes as plain text, and spreadsheets write it as they do CSV. */
    if (separator == ' ' || !strchr(line, '"') ||
        (separator == '\t' && line_quoting(line, separator) != QUOTES_SOUND)) {
        cut_plain(line, separator, SIZE_MAX, &splitter);
        return splitter.filled;
    }
    struct csv_parser parser;
    start_parser(&parser, separator, 0);
    csv_parse(&parser, line, strlen(line), add_unquoted, NULL, &splitter);
    csv_fini(&parser, add_unquoted, NULL, &splitter);
    csv_free(&parser);
    return splitter.filled;
}

bool parse_number(const char *text, double *value)
{
    char *end, pointed[64];
    *value = strtod(text, &end);
    size_t comma = (size_t)(end - text);
    if (*end == ',' && strlen(text) < sizeof pointed) {
        text = memcpy(pointed, text, strlen(text) + 1);
        pointed[comma] = '.';
        *value = strtod(text, &end);
    }
    return end != text && *end == '\0' && isfinite(*value);
}
