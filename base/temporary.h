/* The process's temporary files and folders, listed so that an interrupt can remove them. The
 * library handles no signal itself. */
#ifndef BASE_TEMPORARY_H
#define BASE_TEMPORARY_H

#include "base/status.h"

/* Makes something at `path`. It runs under the list's lock, so no interrupt falls in between. */
typedef vl_status temporary_maker(const char *path, void *user);

/* Lists `path` if `make` succeeds. */
vl_status temporary_make(const char *path, temporary_maker *make, void *user);

/* Takes it off the list, after a rename. */
void temporary_forget(const char *path);

/* Removes it with all that it holds, and takes it off the list. Follows no links. */
void temporary_remove(const char *path);

/* Between these, temporaries_abandon waits, and so do other threads' temporaries. */
void temporaries_hold(void);
void temporaries_resume(void);

/* For a process that is about to end, from any thread but not from a signal handler: removes all
 * that is listed. A thread that makes or finishes a temporary afterwards waits for ever. */
void temporaries_abandon(void);

#endif
