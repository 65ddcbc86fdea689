/* A folder that gets the files of one run, all together, in place of an earlier run's.
 *
 *     DIR/.voxleak-KIND           the ledger of what we wrote, in sha256sum's form; also the lock
 *     DIR/.voxleak-KIND.partial/  the staging folder, where the run writes
 *
 * A file is ours only if the ledger has its name and its hash. No other is removed or replaced. */
#ifndef BASE_FOLDER_H
#define BASE_FOLDER_H

#include "base/file.h"
#include "base/names.h"

struct output_folder;

struct folder_kind {
    const char *name; /* such as "audit" */
    const char *seal; /* the file that goes first and comes last, and so marks a whole set */
    enum access access;

    /* For a folder without a ledger, as 0.1.0 left them: calls folder_adopt on each file of ours.
     */
    vl_status (*recognise)(struct output_folder *folder);

    /* For a run that replaces only some of the earlier files: whether one stays. NULL if none does.
     */
    bool (*stays)(const char *name);
};

struct output_folder {
    const char *path;
    char staging[PATH_MAX];
    struct names notes; /* for the user, about their own files; see folder_close */

    const struct folder_kind *kind;
    bool is_new;
    FILE *ledger;
    char ledger_path[PATH_MAX];
    struct names entries, files; /* the ledger's lines, and the names in them */
};

/* Makes the folder and locks it. Fails if another run has it, or if a file of the earlier run is an
 * input (see guard.h). A failure needs no closing, but a zeroed or closed folder allows it. */
vl_status folder_open(struct output_folder *folder, const char *path,
                      const struct folder_kind *kind);

vl_status folder_adopt(struct output_folder *folder, const char *name);

/* Before the slow work. For a name that the run may write: fails if an input has it. */
vl_status folder_spare(struct output_folder *folder, const char *name);

/* For one that it will write: fails if any file of the user's has it. */
vl_status folder_reserve(struct output_folder *folder, const char *name);

typedef vl_status folder_visitor(struct output_folder *folder, const char *name);

/* Calls `visit` with the name of each file that a pattern, as glob's, finds in the folder. */
vl_status folder_find(struct output_folder *folder, const char *pattern, folder_visitor *visit);

PRINTF_LIKE(2) vl_status folder_note(struct output_folder *folder, const char *format, ...);

/* If `status` is VL_OK, removes the earlier run's files and moves the staged ones in; a user's file
 * in the way is renamed, with a note. Otherwise the folder stays as it was. Returns the first
 * failure. The caller shows the notes, and then frees notes.pool. */
vl_status folder_close(struct output_folder *folder, vl_status status);

#endif
