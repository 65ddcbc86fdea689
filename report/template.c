#include "report/template.h"

#include "base/file.h"

#include <assert.h>
#include <string.h>

/* clang-format off */
#define EMBED(stem, kind)                                                                          \
    __asm__(".pushsection .rodata." #stem "_" #kind ",\"a\"\n" #stem "_" #kind ":\n"               \
            ".incbin \"report/templates/" #stem "." #kind "\"\n.byte 0\n.popsection");             \
    extern const char stem##_##kind[] __attribute__((visibility("hidden")));
#define TEMPLATE_TABLE(X)                                                                          \
    X(page, html) X(opening, html) X(systems, html) X(parts, html) X(officer, html)                \
    X(page, css) X(plot, css) X(plot, svg) X(marker, svg) X(table, tex)
TEMPLATE_TABLE(EMBED)
/* clang-format on */

#define NAME(stem, kind) {#stem "." #kind, stem##_##kind},
static const struct {
    const char *name, *text;
} TEMPLATES[] = {TEMPLATE_TABLE(NAME)};

static const char *const XML_ESCAPES[128] = {
    ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};

/* Also what would join into a ligature, or pass for an argument of the \\ before it. */
static const char *const LATEX_ESCAPES[128] = {['&'] = "\\&",
                                               ['%'] = "\\%",
                                               ['$'] = "\\$",
                                               ['#'] = "\\#",
                                               ['_'] = "\\_",
                                               ['{'] = "\\{",
                                               ['}'] = "\\}",
                                               ['~'] = "\\textasciitilde{}",
                                               ['^'] = "\\textasciicircum{}",
                                               ['\\'] = "\\textbackslash{}",
                                               ['<'] = "\\textless{}",
                                               ['>'] = "\\textgreater{}",
                                               ['|'] = "\\textbar{}",
                                               ['`'] = "\\textasciigrave{}",
                                               ['['] = "{[}",
                                               ['*'] = "{*}"};

struct writer {
    FILE *stream;
    const char *const *escapes;
    bool mid_line;
};

/* The values that a key is looked up in, from the innermost out. */
struct scope {
    const json_t *value;
    const struct scope *outer;
};

struct tag {
    const char *start, *end; /* NULL if there is none */
    char kind;               /* '#', '^', '/', '>', or 0 for a value */
    char name[32];
};

static const char *template_named(const char *name)
{
    size_t i = 0;
    while (strcmp(TEMPLATES[i].name, name) != 0) {
        i++;
        assert(i < COUNT_OF(TEMPLATES));
    }
    return TEMPLATES[i].text;
}

static struct tag next_tag(const char *text)
{
    struct tag tag = {.start = strstr(text, "{{")};
    if (!tag.start)
        return tag;
    while (tag.start[2] == '{') /* LaTeX's own brace, as in \caption{{{title}}} */
        tag.start++;
    const char *name = tag.start + 2;
    if (strchr("#^/>", *name))
        tag.kind = *name++;
    size_t length = strcspn(name, "}");
    assert(length < sizeof tag.name && name[length]);
    memcpy(tag.name, name, length);
    tag.end = name + length + 2;
    return tag;
}

static struct tag closing_tag(struct tag tag)
{
    for (int depth = 1; depth > 0;) {
        tag = next_tag(tag.end);
        assert(tag.start);
        depth += (tag.kind == '#' || tag.kind == '^') - (tag.kind == '/');
    }
    return tag;
}

static const json_t *look_up(const struct scope *scope, const char *key)
{
    if (strcmp(key, ".") == 0)
        return scope->value;
    while (scope->outer && !json_object_get(scope->value, key))
        scope = scope->outer;
    return json_object_get(scope->value, key);
}

static bool is_empty(const json_t *value)
{
    return !value || json_is_null(value) || json_is_false(value) ||
           (json_is_string(value) && json_string_length(value) == 0) ||
           (json_is_integer(value) && json_integer_value(value) == 0) ||
           (json_is_array(value) && json_array_size(value) == 0);
}

/* Leaves out the empty lines that tags would leave behind: to LaTeX they end a paragraph. */
static void write_markup(struct writer *writer, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] != '\n' || writer->mid_line)
            putc_unlocked(text[i], writer->stream);
        writer->mid_line = text[i] != '\n';
    }
}

static void write_value(struct writer *writer, const json_t *value)
{
    writer->mid_line |= !is_empty(value);
    if (json_is_number(value))
        fprintf(writer->stream, "%.12g", json_number_value(value));
    for (const char *text = json_string_value(value); text && *text; text++) {
        unsigned char c = (unsigned char)*text;
        if (c < 128 && writer->escapes[c])
            fputs(writer->escapes[c], writer->stream);
        else /* neither format can hold a control character */
            putc_unlocked(c < ' ' || c == 127 ? ' ' : c, writer->stream);
    }
}

/* Writes up to the tag that closes the section in which `text` lies, or else to the end. */
static void render(struct writer *writer, const char *text, const struct scope *scope)
{
    for (;;) {
        struct tag tag = next_tag(text);
        write_markup(writer, text, tag.start ? (size_t)(tag.start - text) : strlen(text));
        if (!tag.start || tag.kind == '/')
            return;
        const json_t *value = look_up(scope, tag.name);
        if (tag.kind == 0)
            write_value(writer, value);
        else if (tag.kind == '>')
            render(writer, template_named(tag.name), scope);
        else if (tag.kind == '#' && json_is_array(value))
            for (size_t i = 0; i < json_array_size(value); i++)
                render(writer, tag.end, &(struct scope){json_array_get(value, i), scope});
        else if (is_empty(value) == (tag.kind == '^'))
            render(writer, tag.end, &(struct scope){value, scope});
        text = tag.kind == '#' || tag.kind == '^' ? closing_tag(tag).end : tag.end;
    }
}

vl_status template_write(const char *name, const json_t *view, const char *path)
{
    struct output output;
    TRY(output_open(&output, path, ACCESS_USUAL));
    struct writer writer = {output.stream, strstr(name, ".tex") ? LATEX_ESCAPES : XML_ESCAPES,
                            false};
    render(&writer, template_named(name), &(struct scope){view, NULL});
    return output_close(&output, VL_OK);
}
