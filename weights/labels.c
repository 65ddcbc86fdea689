/* SpeechBrain's labels: lines of 'name' => index, up to a row of equals signs. A name is written
 * as Python's repr() writes it. */
#include "weights/settings.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static const char arrow[] = " => ";

/* In place: no escape is shorter than the character that it stands for. */
static bool unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from;) {
        if (*from != '\\' || (from[1] && strchr("\\'\"", from[1]))) {
            from += *from == '\\';
            *to++ = *from++;
            continue;
        }
        size_t digits = from[1] == 'x' ? 2 : from[1] == 'u' ? 4 : from[1] == 'U' ? 8 : 0;
        if (!digits || strspn(from + 2, "0123456789abcdefABCDEF") < digits)
            return false;
        char hex[9] = "";
        long long letter = strtoll(memcpy(hex, from + 2, digits), NULL, 16);
        if (letter < ' ' || letter > 0x10ffff)
            return false;
        to += utf8proc_encode_char((utf8proc_int32_t)letter, (utf8proc_uint8_t *)to);
        from += 2 + digits;
    }
    *to = '\0';
    return true;
}

static bool parse_label(char *line, json_t *indices)
{
    char *name_end = strstr(line, arrow), *end;
    if (!name_end)
        return false;
    const char *number = name_end + strlen(arrow);
    long index = strtol(number, &end, 10);
    size_t quoted = name_end - line >= 2 && strchr("'\"", *line) && name_end[-1] == *line;
    *(name_end - quoted) = '\0';
    char *name = line + quoted;
    return end > number && end[strspn(end, " \t\r")] == '\0' && unescape(name) &&
           !json_object_get(indices, name) &&
           json_object_set_new(indices, name, json_integer(index)) == 0;
}

vl_status settings_from_labels(struct mapping file, json_t *settings)
{
    char *text = strndup((const char *)file.bytes, file.size), *rest = text;
    json_t *indices = json_object();
    vl_status status = text && indices ? VL_OK : FAIL_MEMORY();
    for (size_t number = 1; status == VL_OK && rest && *rest != '='; number++) {
        char *line = strsep(&rest, "\n");
        if (line[strspn(line, " \t\r")] != '\0' && !parse_label(line, indices))
            status = FAIL(VL_ERROR_FORMAT,
                          "line %zu: expected a new, printable label, as in 'us' => 0", number);
    }
    if (status == VL_OK)
        status = set_by_index(settings, "labels", indices);
    json_decref(indices);
    free(text);
    return status;
}
