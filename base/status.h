/* Failures: a status for the program, and a message for the person, kept for each thread. */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

#include "voxleak.h"

#include <errno.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { MESSAGE_SIZE = 4096 };

/* Replaces this thread's message. The arguments may include vl_last_error(). */
PRINTF_LIKE(1) void set_message(const char *format, ...);

/* return FAIL(VL_ERROR_FORMAT, "%s:%zu: what is wrong; what to do", path, line); */
#define FAIL(status, ...) (set_message(__VA_ARGS__), (status))
#define FAIL_MEMORY() FAIL(VL_ERROR_MEMORY, "out of memory")

/* return FAIL_ERRNO("%s: cannot open", path); puts errno's text after the message. */
#define FAIL_ERRNO(...) (set_errno_message(__VA_ARGS__), status_of_errno(errno))

/* Leaves errno as it was. */
PRINTF_LIKE(1) void set_errno_message(const char *format, ...);

/* VL_ERROR_FILE only where the path is at fault, so that no fault of the machine passes for one. */
static inline vl_status status_of_errno(int error)
{
    bool is_about_path = error == ENOENT || error == ENOTDIR || error == EISDIR ||
                         error == EACCES || error == EPERM || error == ELOOP ||
                         error == ENAMETOOLONG || error == EEXIST || error == EROFS;
    return is_about_path ? VL_ERROR_FILE : error == ENOMEM ? VL_ERROR_MEMORY : VL_ERROR_SYSTEM;
}

/* The same for a program that failed on an input, by a shell's exit code: the machine is at fault
 * if the program could not start, or was stopped from outside. */
vl_status status_of_exit(int code);

static inline bool is_machine_fault(vl_status status)
{
    return status == VL_ERROR_MEMORY || status == VL_ERROR_SYSTEM;
}

/* Passes a failure on to the caller. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        vl_status tried = (call);                                                                  \
        if (tried != VL_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Puts "subject: " before the message of a failure, and returns the status as it came. */
static inline vl_status blame(const char *subject, vl_status status)
{
    return status == VL_OK ? VL_OK : FAIL(status, "%s: %s", subject, vl_last_error());
}

#endif
