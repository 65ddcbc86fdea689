#include "corpus/read/unfinished.h"

#include "base/file.h"
#include "base/paths.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

#define LISTS "voxleak-unfinished"
#define HEADER "# voxleak unfinished 1: `voxleak anonymise` has not vouched for these files\n"

enum { ATTEMPTS = 5 };

struct list {
    const char *folder;
    char path[PATH_MAX];
    struct names files;
    bool is_live;
};

typedef vl_status list_visitor(const struct list *list, void *user);

static vl_status read_list(struct list *list)
{
    FILE *stream = fopen(list->path, "re");
    if (!stream) /* its run may just have ended */
        return errno == ENOENT ? VL_OK : FAIL_ERRNO("%s: cannot open", list->path);
    list->is_live = flock(fileno(stream), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    vl_status status = VL_OK;
    char line[PATH_MAX + 1];
    uint32_t number;
    for (size_t row = 0; status == VL_OK && fgets(line, sizeof line, stream); row++) {
        line[strcspn(line, "\n")] = '\0';
        status = row > 0 ? names_add(&list->files, line, &number) : VL_OK;
    }
    if (status == VL_OK && ferror(stream))
        status = FAIL_ERRNO("%s: cannot read", list->path);
    fclose(stream);
    return status;
}

static int is_list(const struct dirent *entry)
{
    return has_extension(entry->d_name, ".txt");
}

static vl_status each_list(const char *folder, list_visitor *visit, void *user)
{
    char lists[PATH_MAX];
    struct dirent **entries;
    TRY(path_printf(lists, "%s/" LISTS, folder));
    int count = scandir(lists, &entries, is_list, alphasort);
    if (count < 0)
        return errno == ENOENT || errno == ENOTDIR ? VL_OK : FAIL_ERRNO("%s: cannot list", lists);
    vl_status status = VL_OK;
    for (int i = 0; i < count; i++) {
        struct list list = {.folder = folder};
        if (status == VL_OK)
            status = path_printf(list.path, "%s/%s", lists, entries[i]->d_name);
        if (status == VL_OK)
            status = read_list(&list);
        if (status == VL_OK)
            status = visit(&list, user);
        pool_free(&list.files.pool);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

/* ---- Marking ---- */

struct run {
    const struct unfinished *mark;
    const struct names *files;
};

static bool is_own(const struct list *list, const struct run *run)
{
    return strcmp(list->path, run->mark->list) == 0;
}

static vl_status refuse_rival(const struct list *list, void *user)
{
    const struct run *run = user;
    for (size_t i = 0; list->is_live && !is_own(list, run) && i < list->files.count; i++)
        if (names_hold(run->files, list->files.items[i]))
            return FAIL(VL_ERROR_FILE,
                        "another run is writing %s/%s; wait for it, or choose another folder",
                        list->folder, list->files.items[i]);
    return VL_OK;
}

/* The list is locked before it has its name. Where the file system has no locks, it seems dead. */
static vl_status write_own(struct unfinished *mark, const struct names *files)
{
    struct output output;
    TRY(output_open(&output, mark->list, ACCESS_USUAL));
    fputs(HEADER, output.stream);
    for (size_t i = 0; i < files->count; i++)
        fprintf(output.stream, "%s\n", files->items[i]);
    mark->lock = fcntl(fileno(output.stream), F_DUPFD_CLOEXEC, 0);
    if (mark->lock < 0)
        return output_close(&output, FAIL_ERRNO("%s: cannot lock", mark->list));
    flock(mark->lock, LOCK_EX);
    return output_close(&output, VL_OK);
}

static vl_status unlock(struct unfinished *mark, vl_status status)
{
    if (mark->lock >= 0)
        close(mark->lock);
    *strrchr(mark->list, '/') = '\0';
    rmdir(mark->list); /* if it is empty */
    return status;
}

vl_status unfinished_begin(struct unfinished *mark, const char *folder, const struct names *files)
{
    *mark = (struct unfinished){.folder = folder, .lock = -1};
    uint64_t tag;
    if (getentropy(&tag, sizeof tag) != 0)
        return FAIL_ERRNO("%s: cannot name a list", folder);
    TRY(path_printf(mark->list, "%s/" LISTS "/%016" PRIx64 ".txt", folder, tag));
    vl_status status = VL_ERROR_FILE; /* a run that ends may take the lists' folder with it */
    for (int i = 0; status == VL_ERROR_FILE && mark->lock < 0 && i < ATTEMPTS; i++)
        status = write_own(mark, files);
    if (status == VL_OK)
        status = each_list(folder, refuse_rival, &(struct run){mark, files});
    if (status == VL_OK)
        return VL_OK;
    unlink(mark->list);
    return unlock(mark, status);
}

static bool stays_marked(const struct list *list, size_t index, const struct names *written)
{
    return !names_hold(written, list->files.items[index]) &&
           holds_file(list->folder, list->files.items[index]);
}

static vl_status strike_written(const struct list *list, void *user)
{
    const struct run *run = user;
    if (list->is_live && !is_own(list, run))
        return VL_OK;
    size_t first = 0;
    while (first < list->files.count && !stays_marked(list, first, run->files))
        first++;
    if (first == list->files.count)
        return unlink(list->path) == 0 || errno == ENOENT
                   ? VL_OK
                   : FAIL_ERRNO("%s: cannot remove", list->path);
    struct output output;
    TRY(output_open(&output, list->path, ACCESS_USUAL));
    fputs(HEADER, output.stream);
    for (size_t i = first; i < list->files.count; i++)
        if (stays_marked(list, i, run->files))
            fprintf(output.stream, "%s\n", list->files.items[i]);
    return output_close(&output, VL_OK);
}

vl_status unfinished_end(struct unfinished *mark, const struct names *written, vl_status status)
{
    if (status == VL_OK)
        status = each_list(mark->folder, strike_written, &(struct run){mark, written});
    return unlock(mark, status);
}

/* ---- Refusing ---- */

struct search {
    struct names folders; /* those looked in */
    struct names marked;  /* real paths */
};

static vl_status gather_marked(const struct list *list, void *user)
{
    struct search *search = user;
    char path[PATH_MAX];
    uint32_t number;
    for (size_t i = 0; i < list->files.count; i++) {
        TRY(path_printf(path, "%s/%s", list->folder, list->files.items[i]));
        TRY(names_add(&search->marked, path, &number));
    }
    return VL_OK;
}

/* A manifest or a link may lead into the folder, and a corpus may be a part of it. So each folder
 * above the real file is looked in, once. */
static vl_status refuse_marked(struct search *search, const char *path)
{
    char real[PATH_MAX], folder[PATH_MAX];
    if (!realpath(path, real)) /* reported when it is read */
        return VL_OK;
    TRY(path_printf(folder, "%s", real));
    for (char *slash; (slash = strrchr(folder, '/'));) {
        uint32_t number;
        *slash = '\0';
        if (names_hold(&search->folders, folder))
            break;
        TRY(names_add(&search->folders, folder, &number));
        TRY(each_list(folder, gather_marked, search));
    }
    if (!names_hold(&search->marked, real))
        return VL_OK;
    return FAIL(VL_ERROR_FORMAT,
                "%s may be of an older run: `voxleak anonymise` skipped it or did not finish. "
                "Run that again, or remove the files listed in " LISTS "/ of its output folder",
                path);
}

vl_status unfinished_refuse(const struct corpus *corpus)
{
    struct search search = {0};
    vl_status status = VL_OK;
    for (size_t i = 0; status == VL_OK && i < corpus->count; i++)
        if (corpus->utterances[i].path && !corpus->utterances[i].held)
            status = refuse_marked(&search, corpus->utterances[i].path);
    pool_free(&search.folders.pool);
    pool_free(&search.marked.pool);
    return status;
}
