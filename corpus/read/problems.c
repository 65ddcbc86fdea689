#include "corpus/read/problems.h"

#include <stdarg.h>
#include <stdio.h>

vl_status problems_add(struct problems *problems, enum severity severity, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    struct problem *items =
        pool_grow(&problems->pool, problems->items, problems->count, sizeof *items);
    char *copy = pool_strdup(&problems->pool, message);
    if (!items || !copy)
        return VL_ERROR_MEMORY;
    problems->items = items;
    items[problems->count++] = (struct problem){.severity = severity, .message = copy};
    problems->errors += severity == PROBLEM_ERROR;
    return VL_OK;
}

vl_status problems_doubt(struct problems *problems, const char *corpus, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    const char *name = pool_strdup(&problems->pool, corpus);
    if (!name)
        return VL_ERROR_MEMORY;
    TRY(problems_add(problems, PROBLEM_DOUBT, "%s", message));
    problems->items[problems->count - 1].corpus = name;
    return VL_OK;
}
