#include "weights/download.h"

#include "weights/hub.h"
#include "weights/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { SIZE_ALLOWANCE = 1 << 20 };

/* Seconds to wait before each further attempt. One that gets further than any before is free. */
static const unsigned pauses[] = {0, 1, 3};

PRINTF_LIKE(3)
static void note(const struct download *download, bool is_warning, const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    download->watcher->noted(download->watcher->user, is_warning, text);
}

static int remove_item(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(const char *path)
{
    nftw(path, remove_item, 1, FTW_DEPTH | FTW_PHYS);
}

static size_t size_of(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? (size_t)info.st_size : 0;
}

vl_status download_url(const struct catalogue_entry *entry, const struct remote_file *file,
                       char url[PATH_MAX])
{
    return entry->repository ? hub_url(entry->repository, entry->revision, file->name, url)
                             : path_printf(url, "%s/%s", entry->url, file->name);
}

vl_status download_begin(const struct catalogue_entry *entry, bool is_fresh,
                         const struct download_watcher *watcher, struct download *download)
{
    *download = (struct download){entry, watcher, .lock = -1};
    char models[PATH_MAX];
    TRY(models_folder(models));
    TRY(path_printf(download->workspace, "%s/.download-%.16s", models,
                    digest_bytes(entry->name, strlen(entry->name)).hex));
    TRY(path_printf(download->folder, "%s/files", download->workspace));
    if (entry->repository && is_hex(entry->revision, COMMIT_DIGITS))
        memcpy(download->commit, entry->revision, sizeof download->commit);
    else if (entry->repository && !is_fresh)
        hub_cached_commit(entry->repository, entry->revision, download->commit);

    TRY(make_folders(models, ACCESS_USUAL));
    download->lock = open(models, O_RDONLY | O_CLOEXEC);
    flock(download->lock, LOCK_EX); /* where that is not possible, a clash fails cleanly */
    remove_folder(download->folder);
    vl_status status = make_folders(download->folder, ACCESS_USUAL);
    return status == VL_OK ? VL_OK : download_end(download, status);
}

vl_status download_end(struct download *download, vl_status status)
{
    remove_folder(status == VL_OK ? download->workspace : download->folder);
    bool holds_part = rmdir(download->workspace) != 0 && errno == ENOTEMPTY;
    close(download->lock);
    if (holds_part)
        set_message("%s\nThe next pull resumes from what is in %s", vl_last_error(),
                    download->workspace);
    return status;
}

/* `stated` is the hash that came with the file, or "". */
static vl_status check_hash(const struct download *download, const struct remote_file *file,
                            const char *path, const char *stated)
{
    const char *expected = file->sha256 && !file->is_unconfirmed ? file->sha256 : stated;
    if (!*expected && !file->sha256) {
        if (file->size > MAX_SIDE_FILE)
            note(download, false, "no hash is known to check %s against", file->name);
        return VL_OK;
    }
    struct digest actual;
    TRY(digest_file(path, &actual));
    if (*expected && strcmp(actual.hex, expected) != 0)
        return FAIL(VL_ERROR_FORMAT, "wrong SHA-256: the download has %s, the published file %s",
                    actual.hex, expected);
    if (file->sha256 && strcmp(actual.hex, file->sha256) != 0)
        note(download, true, "%s has the SHA-256 %s, but an unconfirmed record gives %s",
             file->name, actual.hex, file->sha256);
    return VL_OK;
}

static enum hub_copy link_from_cache(struct download *download, const struct remote_file *file,
                                     const char *path)
{
    char cached[PATH_MAX];
    struct digest stated;
    enum hub_copy copy = *download->commit
                             ? hub_cached_file(download->entry->repository, download->commit,
                                               file->name, cached, &stated)
                             : NOT_CACHED;
    if (copy != CACHED)
        return copy;
    if (check_hash(download, file, cached, stated.hex) != VL_OK || symlink(cached, path) != 0) {
        note(download, true, "%s is damaged or unreadable, and is not used", cached);
        return NOT_CACHED;
    }
    if (!download->has_used_cache)
        note(download, false, "using the Hugging Face cache, at commit %s", download->commit);
    download->has_used_cache = true;
    return CACHED;
}

static vl_status fetch_patiently(const struct download *download, const struct request *request,
                                 const char *part, struct reply *reply)
{
    for (size_t failures = 0, furthest = size_of(part);; failures++) {
        vl_status status = curl_fetch(request, part, reply);
        if (size_of(part) > furthest) {
            furthest = size_of(part);
            failures = 0;
        }
        if (status == VL_OK || !(reply->may_pass || reply->cannot_resume))
            return status;
        if (reply->cannot_resume)
            remove(part);
        if (failures == COUNT_OF(pauses))
            return status;
        note(download, false, "%s; trying again", vl_last_error());
        sleep(reply->cannot_resume ? 0 : pauses[failures]);
    }
}

static vl_status fetch_checked(const struct download *download, const struct remote_file *file,
                               const char *url, const char *part, struct reply *reply)
{
    char *token = download->entry->repository ? hub_token() : NULL;
    const struct request request = {url, token, 2 * file->size + SIZE_ALLOWANCE,
                                    download->watcher->advanced, download->watcher->user};
    vl_status status = fetch_patiently(download, &request, part, reply);
    free(token);
    TRY(status);
    return check_hash(download, file, part, reply->sha256.hex);
}

/* Another run may go on from a part only if the commit is known, or if a hash
 * would show that it has not. */
static vl_status fetch(struct download *download, const struct remote_file *file, const char *path,
                       struct reply *reply)
{
    char url[PATH_MAX], part[PATH_MAX];
    TRY(*download->commit ? hub_url(download->entry->repository, download->commit, file->name, url)
                          : download_url(download->entry, file, url));
    TRY(path_printf(part, "%s/%s-%s.part", download->workspace, download->commit, file->name));
    bool is_fixed = *download->commit || file->sha256;
    if (!is_fixed)
        remove(part);
    bool is_resumed = size_of(part) > 0;
    vl_status status = fetch_checked(download, file, url, part, reply);
    if (status == VL_ERROR_FORMAT && is_resumed) { /* the old part may be what is wrong */
        remove(part);
        status = fetch_checked(download, file, url, part, reply);
    }
    if (!*download->commit && download->entry->repository)
        memcpy(download->commit, reply->commit, sizeof reply->commit);
    if (status == VL_OK && rename(part, path) != 0)
        return FAIL(VL_ERROR_FILE, "cannot store the download: %s", strerror(errno));
    if (status != VL_ERROR_FILE || !is_fixed || size_of(part) == 0)
        remove(part);
    return status;
}

vl_status download_file(struct download *download, const struct remote_file *file, bool *found)
{
    char path[PATH_MAX];
    TRY(path_printf(path, "%s/%s", download->folder, file->name));
    enum hub_copy copy = is_file(path) ? CACHED : link_from_cache(download, file, path);
    if (found)
        *found = copy == CACHED;
    if (copy == CACHED || (found && (copy == KNOWN_ABSENT || download->is_offline)))
        return VL_OK;

    struct reply reply = {0};
    vl_status status = fetch(download, file, path, &reply);
    if (found && (status == VL_OK || reply.code == 404)) {
        *found = status == VL_OK;
        return VL_OK;
    }
    if (found && file->size <= MAX_SIDE_FILE && status == VL_ERROR_FILE && *download->commit &&
        hub_has_snapshot(download->entry->repository, download->commit)) {
        note(download, true,
             "%s; any file that the Hugging Face cache lacks, such as %s, is taken not to exist",
             vl_last_error(), file->name);
        download->is_offline = true;
        return VL_OK;
    }
    if (download->entry->repository && (reply.code == 401 || reply.code == 403))
        set_message("%s; a private or gated model needs an HF_TOKEN that may read it",
                    vl_last_error());
    return blame(file->name, status);
}
