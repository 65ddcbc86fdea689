#include "weights/download.h"

#include "base/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIECE_SIZE = 1 << 16, SIZE_ALLOWANCE = 1 << 20 };

vl_status download_url(const struct catalogue_entry *entry, const struct remote_file *file,
                       char url[PATH_MAX])
{
    if (!entry->repository)
        return path_printf(url, "%s/%s", entry->url, file->name);
    const char *hub = getenv("HF_ENDPOINT");
    if (!hub || !*hub)
        hub = "https://huggingface.co";
    int length = (int)strlen(hub);
    return path_printf(url, "%.*s/%s/resolve/%s/%s", length - (hub[length - 1] == '/'), hub,
                       entry->repository, entry->revision, file->name);
}

struct curl {
    pid_t process;
    int body;     /* a pipe from its standard output */
    FILE *errors; /* a temporary file */
};

static vl_status curl_start(const char *url, struct curl *curl)
{
    /* clang-format off */
    const char *const arguments[] = {
        "curl", "--disable", /* a ~/.curlrc could change what is written */
        "--fail", "--silent", "--show-error", "--location", "--globoff",
        "--proto", "=http,https", "--user-agent", ("voxleak/" VL_VERSION),
        "--connect-timeout", "20", "--speed-limit", "100", "--speed-time", "60",
        "--url", url, NULL,
    };
    /* clang-format on */
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(VL_ERROR_FILE, "cannot run curl: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(curl->errors), STDERR_FILENO);
    int error =
        posix_spawnp(&curl->process, "curl", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    curl->body = ends[0];
    if (error == 0)
        return VL_OK;
    close(ends[0]);
    return FAIL(VL_ERROR_FILE, "cannot run curl: %s; install it", strerror(error));
}

/* Closing the pipe also stops a curl that has more to give. Returns the first failure. */
static vl_status curl_finish(const struct curl *curl, vl_status status)
{
    close(curl->body);
    int result;
    bool succeeded = waitpid(curl->process, &result, 0) == curl->process && result == 0;
    if (status != VL_OK || succeeded)
        return status;
    char line[512];
    rewind(curl->errors);
    const char *reason = fgets(line, sizeof line, curl->errors) ? line : "curl was stopped";
    return FAIL(VL_ERROR_FILE, "the download failed: %.*s", (int)strcspn(reason, "\r\n"), reason);
}

static vl_status copy_body(int body, size_t limit, FILE *stream, struct sha256_ctx *hash,
                           const struct download_watcher *watcher)
{
    uint8_t piece[PIECE_SIZE];
    for (ssize_t result; (result = read(body, piece, sizeof piece)) != 0;) {
        size_t size = (size_t)result;
        if (result < 0 || fwrite(piece, 1, size, stream) != size)
            return FAIL(VL_ERROR_FILE, "cannot store the download: %s", strerror(errno));
        if (size > limit)
            return FAIL(VL_ERROR_LIMIT, "the server sends far more than this file should hold");
        limit -= size;
        sha256_update(hash, size, piece);
        watcher->received(watcher->user, size);
    }
    return VL_OK;
}

static vl_status fetch(const char *url, const struct remote_file *file, FILE *stream,
                       const struct download_watcher *watcher)
{
    struct curl curl = {.errors = tmpfile()};
    if (!curl.errors)
        return FAIL(VL_ERROR_FILE, "cannot make a temporary file: %s", strerror(errno));
    struct sha256_ctx hash;
    sha256_init(&hash);
    size_t limit = 2 * file->size + SIZE_ALLOWANCE;
    vl_status status = curl_start(url, &curl);
    if (status == VL_OK)
        status = curl_finish(&curl, copy_body(curl.body, limit, stream, &hash, watcher));
    fclose(curl.errors);
    TRY(status);

    struct digest digest = digest_finish(&hash);
    if (file->sha256 && strcmp(digest.hex, file->sha256) != 0)
        return FAIL(VL_ERROR_FORMAT, "wrong SHA-256: the download has %s, the published file %s",
                    digest.hex, file->sha256);
    return VL_OK;
}

vl_status download(const struct catalogue_entry *entry, const struct remote_file *file,
                   const char *folder, const struct download_watcher *watcher)
{
    char url[PATH_MAX], path[PATH_MAX];
    TRY(download_url(entry, file, url));
    TRY(path_printf(path, "%s/%s", folder, file->name));
    struct output output;
    TRY(output_open(&output, path, ACCESS_USUAL));
    return output_close(&output, blame(file->name, fetch(url, file, output.stream, watcher)));
}
