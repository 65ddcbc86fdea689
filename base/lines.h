/* Text files, gzipped or not, a line at a time and in constant memory:
 *
 *     struct lines lines;
 *     TRY(lines_open(&lines, path));
 *     vl_status status = VL_OK;
 *     for (char *line; status == VL_OK && (line = lines_next(&lines));)
 *         status = use(line);
 *     return lines_close(&lines, status);
 */
#ifndef BASE_LINES_H
#define BASE_LINES_H

#include "base/status.h"

#include <stdbool.h>

enum { MAX_LINE_BYTES = 1 << 20 };
#define MAX_UNZIPPED_BYTES (4LL << 30)

struct lines {
    const char *path; /* for messages */
    size_t number;    /* of the latest line, from 1 */

    /* The reader's own. */
    vl_status status;
    struct gzFile_s *file;
    char *buffer, *next, *end;
    bool drained, all_ascii;
};

/* "-" is standard input. */
vl_status lines_open(struct lines *lines, const char *path);

/* The next line that is not blank, without a byte-order mark or its LF, CRLF or CR. The caller
 * may change it, until the next call. NULL at the end, and on a failure such as text that is not
 * UTF-8, which lines_close then reports. */
char *lines_next(struct lines *lines);

/* For a format that has no lines: the next byte as it stands, or EOF where lines_next gives NULL.
 */
int lines_byte(struct lines *lines);

/* Returns `status` if that is a failure, else the reader's own. */
vl_status lines_close(struct lines *lines, vl_status status);

/* Cuts a line in place into trimmed fields, stores the first `capacity` and returns how many
 * there are, not counting empty ones at the end. A separator of ' ' stands for any run of spaces
 * and tabs. With any other, fields may be quoted as in CSV. */
size_t split_fields(char *line, char separator, char **fields, size_t capacity);

/* The same with quotes as plain text, and the last field taking whatever is left. */
size_t split_plain(char *line, char separator, char **fields, size_t capacity);

enum quoting { QUOTES_SOUND, QUOTES_STRAY, QUOTES_OPEN /* the last field goes on */ };
enum quoting line_quoting(const char *line, char separator);

/* Ends the first word of *rest in place and returns it, "" if there is none. *rest moves on to
 * the next word. */
char *take_word(char **rest);

/* Drops spaces, tabs and no-break spaces from both ends, in place. */
char *trim(char *text);

bool is_utf8(const char *text, size_t length);

/* Whether all of `text` is a finite number. A decimal comma is read as a point. */
bool parse_number(const char *text, double *value);

#endif
