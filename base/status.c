#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[MESSAGE_SIZE];

void set_message(const char *format, ...)
{
    char next[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next, sizeof next, format, arguments);
    va_end(arguments);
    memcpy(message, next, strlen(next) + 1);
}

const char *vl_last_error(void)
{
    return message;
}

const char *vl_version(void)
{
    return VL_VERSION;
}
