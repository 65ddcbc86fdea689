#include "base/status.h"

#include <signal.h>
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

void set_errno_message(const char *format, ...)
{
    int error = errno;
    char failure[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure, sizeof failure, format, arguments);
    va_end(arguments);
    set_message("%s: %s", failure, strerror(error));
    errno = error;
}

vl_status status_of_exit(int code)
{
    enum { CANNOT_RUN = 126, NOT_FOUND = 127, SIGNALLED = 128 };
    static const int outside[] = {SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM, SIGXCPU, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        if (code == SIGNALLED + outside[i])
            return VL_ERROR_SYSTEM;
    return code == CANNOT_RUN || code == NOT_FOUND ? VL_ERROR_SYSTEM : VL_ERROR_FILE;
}

const char *vl_last_error(void)
{
    return message;
}

const char *vl_version(void)
{
    return VL_VERSION;
}
