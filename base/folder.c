#include "base/folder.h"

#include "base/digest.h"
#include "base/guard.h"
#include "base/paths.h"
#include "base/temporary.h"

#include <fcntl.h>
#include <fts.h>
#include <glob.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LEDGER_HEADER "# voxleak ledger 1: a later run may remove these files\n"

/* An entry is a hash, two spaces and a name. */
enum { NAME_OFFSET = sizeof(struct digest) + 1, ENTRY_SIZE = NAME_OFFSET + PATH_MAX };

static vl_status path_in(const char *folder, const char *name, char path[PATH_MAX])
{
    return path_printf(path, "%s/%s", folder, name);
}

static bool exists(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0;
}

/* `path` must be no input. */
static vl_status describe(const char *path, const char *name, char entry[ENTRY_SIZE])
{
    struct digest digest;
    TRY(digest_file(path, &digest));
    guard_release(path);
    snprintf(entry, ENTRY_SIZE, "%s  %s", digest.hex, name);
    return VL_OK;
}

static vl_status add_entry(struct output_folder *folder, const char *entry)
{
    uint32_t number;
    TRY(names_add(&folder->entries, entry, &number));
    return names_add(&folder->files, entry + NAME_OFFSET, &number);
}

vl_status folder_note(struct output_folder *folder, const char *format, ...)
{
    char note[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    uint32_t number;
    return names_add(&folder->notes, note, &number);
}

/* ---- Opening ---- */

/* Where the file system has no locks, the staging folder alone keeps a second run out. */
static vl_status lock_ledger(struct output_folder *folder, bool *is_locked)
{
    const char *path = folder->ledger_path;
    int descriptor = open(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC,
                          folder->kind->access == ACCESS_OWNER_ONLY ? 0600 : 0666);
    if (descriptor < 0)
        return FAIL_ERRNO("cannot write in %s", folder->path);
    *is_locked = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
    bool is_busy = !*is_locked && errno == EWOULDBLOCK;
    struct stat held, named; /* a run that ends replaces the ledger */
    is_busy |=
        fstat(descriptor, &held) != 0 || stat(path, &named) != 0 || held.st_ino != named.st_ino;
    if (!is_busy && (folder->ledger = fdopen(descriptor, "a+")))
        return VL_OK;
    close(descriptor);
    return is_busy ? FAIL(VL_ERROR_FILE,
                          "another %s is writing to %s; wait for it, or choose another folder",
                          folder->kind->name, folder->path)
                   : FAIL_MEMORY();
}

/* The folder may have come from anywhere, so no name in it may lead outside. */
static vl_status read_ledger(struct output_folder *folder)
{
    char line[ENTRY_SIZE];
    while (fgets(line, sizeof line, folder->ledger)) {
        line[strcspn(line, "\n")] = '\0';
        if (line[0] != '#' && strlen(line) > NAME_OFFSET && is_plain_path(line + NAME_OFFSET))
            TRY(add_entry(folder, line));
    }
    return ferror(folder->ledger) ? FAIL_ERRNO("%s: cannot read", folder->ledger_path) : VL_OK;
}

vl_status folder_spare(struct output_folder *folder, const char *name)
{
    char path[PATH_MAX];
    TRY(path_in(folder->path, name, path));
    return guard_check(path);
}

vl_status folder_adopt(struct output_folder *folder, const char *name)
{
    char path[PATH_MAX], entry[ENTRY_SIZE];
    TRY(path_in(folder->path, name, path));
    if (!is_plain_path(name) || !is_file(path))
        return VL_OK;
    TRY(guard_check(path));
    TRY(describe(path, name, entry));
    return add_entry(folder, entry);
}

static vl_status make_staging(const char *path, void *user)
{
    const struct output_folder *folder = user;
    if (mkdir(path, folder->kind->access == ACCESS_OWNER_ONLY ? 0700 : 0777) == 0)
        return VL_OK;
    if (errno == EEXIST)
        return FAIL(VL_ERROR_FILE, "another %s may be writing to %s; if none is, remove %s",
                    folder->kind->name, folder->path, path);
    return FAIL_ERRNO("cannot write in %s", folder->path);
}

static vl_status prepare(struct output_folder *folder)
{
    bool is_locked = false;
    TRY(path_printf(folder->ledger_path, "%s/.voxleak-%s", folder->path, folder->kind->name));
    TRY(path_printf(folder->staging, "%s.partial", folder->ledger_path));
    folder->is_new = !exists(folder->path);
    TRY(make_folders(folder->path, folder->kind->access));
    TRY(lock_ledger(folder, &is_locked));
    TRY(read_ledger(folder));
    if (folder->entries.count == 0)
        TRY(folder->kind->recognise(folder));
    for (size_t i = 0; i < folder->files.count; i++)
        TRY(folder_spare(folder, folder->files.items[i]));
    if (is_locked) /* then it is a killed run's */
        temporary_remove(folder->staging);
    return temporary_make(folder->staging, make_staging, folder);
}

static vl_status release(struct output_folder *folder, vl_status status)
{
    struct stat info;
    if (folder->ledger && fstat(fileno(folder->ledger), &info) == 0 && info.st_size == 0)
        unlink(folder->ledger_path);
    if (folder->ledger)
        fclose(folder->ledger);
    folder->ledger = NULL;
    if (folder->is_new)
        rmdir(folder->path); /* if nothing came of the run */
    pool_free(&folder->entries.pool);
    pool_free(&folder->files.pool);
    return status;
}

vl_status folder_open(struct output_folder *folder, const char *path,
                      const struct folder_kind *kind)
{
    *folder = (struct output_folder){.path = path, .kind = kind};
    vl_status status = prepare(folder);
    if (status == VL_OK)
        return VL_OK;
    pool_free(&folder->notes.pool);
    folder->notes = (struct names){0};
    return release(folder, status);
}

vl_status folder_find(struct output_folder *folder, const char *pattern, folder_visitor *visit)
{
    char escaped[2 * PATH_MAX], *end = escaped, whole[PATH_MAX];
    for (const char *c = folder->path; *c; *end++ = *c++)
        if (strchr("*?[\\", *c))
            *end++ = '\\';
    while (end > escaped && end[-1] == '/')
        end--;
    *end = '\0';
    TRY(path_in(escaped, pattern, whole));
    size_t depth = 1;
    for (const char *c = pattern; *c; c++)
        depth += *c == '/';

    glob_t found = {0};
    vl_status status = glob(whole, 0, NULL, &found) == GLOB_NOSPACE ? FAIL_MEMORY() : VL_OK;
    for (size_t i = 0; status == VL_OK && i < found.gl_pathc; i++) {
        const char *name = strchr(found.gl_pathv[i], '\0');
        for (size_t slashes = 0; slashes < depth;)
            slashes += *--name == '/';
        status = visit(folder, name + 1);
    }
    globfree(&found);
    return status;
}

vl_status folder_reserve(struct output_folder *folder, const char *name)
{
    char path[PATH_MAX];
    TRY(path_in(folder->path, name, path));
    TRY(guard_check(path));
    if (exists(path) && !names_hold(&folder->files, name))
        return FAIL(VL_ERROR_FILE,
                    "%s is no earlier %s's, and would be overwritten; move it, or choose another "
                    "folder",
                    path, folder->kind->name);
    return VL_OK;
}

/* ---- Closing ---- */

static vl_status list_staged(struct output_folder *folder, struct names *staged, FTS *tree)
{
    for (const FTSENT *file; (errno = 0, file = fts_read(tree));) {
        if (file->fts_info == FTS_D || file->fts_info == FTS_DP)
            continue;
        const char *name = file->fts_path + strlen(folder->staging) + 1;
        char entry[ENTRY_SIZE];
        uint32_t number;
        if (file->fts_info != FTS_F)
            return errno = file->fts_errno, FAIL_ERRNO("%s: cannot list", file->fts_path);
        TRY(folder_spare(folder, name));
        TRY(describe(file->fts_path, name, entry));
        TRY(names_add(staged, entry, &number));
    }
    return errno ? FAIL_ERRNO("%s: cannot list", folder->staging) : VL_OK;
}

static void write_entries(FILE *stream, const struct names *entries)
{
    fputs(LEDGER_HEADER, stream);
    for (size_t i = 0; i < entries->count; i++)
        fprintf(stream, "%s\n", entries->items[i]);
}

/* The ledger takes both runs' files before any moves, so that a kill disowns none. */
static vl_status announce(struct output_folder *folder, const struct names *staged)
{
    write_entries(folder->ledger, &folder->entries);
    write_entries(folder->ledger, staged);
    if (fflush(folder->ledger) != 0 || ferror(folder->ledger) || fsync(fileno(folder->ledger)) != 0)
        return FAIL_ERRNO("%s: cannot write", folder->ledger_path);
    return VL_OK;
}

static vl_status withdraw(struct output_folder *folder, const char *name)
{
    char path[PATH_MAX], staged[PATH_MAX], entry[ENTRY_SIZE] = "";
    struct stat info;
    TRY(path_in(folder->path, name, path));
    TRY(path_in(folder->staging, name, staged));
    if (lstat(path, &info) != 0 || is_guarded(path))
        return VL_OK;
    if (S_ISREG(info.st_mode))
        TRY(describe(path, name, entry));
    if (!names_hold(&folder->entries, entry))
        return exists(staged) ? VL_OK
                              : folder_note(folder,
                                            "%s is from an earlier %s, and stays because it "
                                            "was changed",
                                            path, folder->kind->name);
    if (unlink(path) != 0)
        return FAIL_ERRNO("%s: cannot remove", path);
    /* Its folders go too, if they are empty and the new run has no use for them. */
    for (char *slash; (slash = strrchr(path + strlen(folder->path) + 1, '/'));) {
        *slash = *strrchr(staged, '/') = '\0';
        if (exists(staged) || rmdir(path) != 0)
            break;
    }
    return VL_OK;
}

static vl_status set_aside(struct output_folder *folder, const char *name)
{
    char path[PATH_MAX], aside[PATH_MAX];
    TRY(path_in(folder->path, name, path));
    if (!exists(path))
        return VL_OK;
    TRY(path_printf(aside, "%s.kept", path));
    for (int copy = 2; exists(aside); copy++)
        TRY(path_printf(aside, "%s.kept-%d", path, copy));
    if (rename(path, aside) != 0)
        return FAIL_ERRNO("%s: cannot rename", path);
    return folder_note(folder, "%s was not as an earlier %s left it, so it is kept as %s", path,
                       folder->kind->name, aside);
}

static vl_status copy_file(const char *from, const char *to, enum access access)
{
    struct mapping file;
    struct output output;
    TRY(mapping_open(from, &file));
    guard_release(from);
    vl_status status = output_open(&output, to, access);
    if (status == VL_OK) {
        fwrite(file.bytes, 1, file.size, output.stream);
        status = output_close(&output, VL_OK);
    }
    mapping_close(&file);
    return status;
}

/* A sub-folder may be a link to another file system. */
static vl_status move_in(struct output_folder *folder, const char *name)
{
    char from[PATH_MAX], to[PATH_MAX], parent[PATH_MAX];
    TRY(path_in(folder->staging, name, from));
    TRY(path_in(folder->path, name, to));
    TRY(path_printf(parent, "%.*s", (int)(basename(to) - to), to));
    TRY(make_folders(parent, folder->kind->access));
    if (rename(from, to) == 0)
        return VL_OK;
    return errno == EXDEV ? copy_file(from, to, folder->kind->access)
                          : FAIL_ERRNO("%s: cannot write", to);
}

static bool stays(const struct output_folder *folder, const char *name)
{
    return folder->kind->stays && folder->kind->stays(name);
}

/* All the old files go before any new one comes, so the folder never holds some of each. */
static vl_status exchange(struct output_folder *folder, const struct names *staged)
{
    const char *seal = folder->kind->seal;
    TRY(withdraw(folder, seal));
    for (size_t i = 0; i < folder->files.count; i++)
        if (!stays(folder, folder->files.items[i]))
            TRY(withdraw(folder, folder->files.items[i]));
    for (size_t i = 0; i < staged->count; i++)
        TRY(set_aside(folder, staged->items[i] + NAME_OFFSET));
    for (size_t i = 0; i < staged->count; i++)
        if (strcmp(staged->items[i] + NAME_OFFSET, seal) != 0)
            TRY(move_in(folder, staged->items[i] + NAME_OFFSET));
    return move_in(folder, seal);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static vl_status commit(struct output_folder *folder, struct names *staged)
{
    FTS *tree = fts_open((char *[]){folder->staging, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    if (!tree)
        return FAIL_ERRNO("%s: cannot list", folder->staging);
    vl_status status = list_staged(folder, staged, tree);
    fts_close(tree);
    TRY(status);
    TRY(announce(folder, staged));
    temporaries_hold(); /* an interrupt now would lose both runs */
    status = exchange(folder, staged);
    temporaries_resume();
    return status;
}

/* It is written in the staging folder and waits under a fixed name, so that the next run clears
 * whatever a kill leaves. */
static vl_status write_short_ledger(const struct output_folder *folder, const struct names *staged,
                                    char waiting[PATH_MAX])
{
    char path[PATH_MAX];
    struct output output;
    TRY(path_in(folder->staging, ".ledger", path));
    TRY(path_printf(waiting, "%s.short.partial", folder->ledger_path));
    TRY(output_open(&output, path, folder->kind->access));
    write_entries(output.stream, staged);
    for (size_t i = 0; i < folder->entries.count; i++)
        if (stays(folder, folder->entries.items[i] + NAME_OFFSET))
            fprintf(output.stream, "%s\n", folder->entries.items[i]);
    TRY(output_close(&output, VL_OK));
    return rename(path, waiting) == 0 ? VL_OK : FAIL_ERRNO("%s: cannot write", waiting);
}

vl_status folder_close(struct output_folder *folder, vl_status status)
{
    if (!folder->ledger)
        return status;
    struct names staged = {0};
    if (status == VL_OK)
        status = commit(folder, &staged);
    char waiting[PATH_MAX];
    bool is_short = status == VL_OK && write_short_ledger(folder, &staged, waiting) == VL_OK;
    temporary_remove(folder->staging);
    /* This ends the lock, which is the old file's. If it fails, the old file has all the entries.
     */
    if (is_short && rename(waiting, folder->ledger_path) != 0)
        unlink(waiting);
    pool_free(&staged.pool);
    return release(folder, status);
}
