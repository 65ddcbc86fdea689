/* No output replaces an input. While a thread keeps a guard, each file that it reads through
 * lines.h, file.h or a corpus is noted by device and inode, and file.h refuses to write over it by
 * any name. Without a guard nothing is noted. */
#ifndef BASE_GUARD_H
#define BASE_GUARD_H

#include "base/status.h"

#include <stdbool.h>

/* Around one command. An inner pair shares the guard of the outer. */
void guard_begin(void);
void guard_end(void);

/* For an input that is read some other way, or later, or on another thread. It need not exist. */
vl_status guard_path(const char *path);
vl_status guard_descriptor(int descriptor);

/* For a file that was only looked at, to see whether it should be replaced. */
void guard_release(const char *path);

bool is_guarded(const char *path);

/* Fails if the file is an input. */
vl_status guard_check(const char *path);

#endif
