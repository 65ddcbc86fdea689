#include "weights/curl.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIECE_SIZE = 1 << 16, MAX_TOKEN = 2048 };

/* The exit codes of curl(1). */
enum { HTTP_ERROR = 22, RANGE_ERROR = 33 };
static const unsigned char network_errors[] = {5, 6, 7, 16, 18, 28, 35, 52, 55, 56, 92};

struct curl {
    pid_t process;
    int body;               /* a pipe from its standard output */
    FILE *errors;           /* a temporary file */
    char headers[PATH_MAX]; /* the file that it writes them to */
};

bool is_hex(const char *text, size_t digits)
{
    return strspn(text, "0123456789abcdef") == digits && !text[digits];
}

/* Any user can read a command line, so curl reads the token's header from a pipe. */
static vl_status open_input(const char *token, int *input)
{
    int ends[2];
    if (token && (strlen(token) > MAX_TOKEN || strpbrk(token, "\r\n")))
        return FAIL(VL_ERROR_ARGUMENT, "HF_TOKEN must be one line of at most %d bytes", MAX_TOKEN);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(VL_ERROR_FILE, "cannot run curl: %s", strerror(errno));
    if (token)
        dprintf(ends[1], "Authorization: Bearer %s\n", token);
    close(ends[1]);
    *input = ends[0];
    return VL_OK;
}

static int spawn(const char *url, size_t offset, int input, int output, struct curl *curl)
{
    char start[32];
    snprintf(start, sizeof start, "%zu", offset);
    /* clang-format off */
    const char *const arguments[] = {
        "curl", "--disable", /* a ~/.curlrc could change what is written */
        "--fail", "--silent", "--show-error", "--location", "--globoff",
        "--proto", "=http,https", "--user-agent", ("voxleak/" VL_VERSION),
        "--connect-timeout", "20", "--speed-limit", "100", "--speed-time", "60",
        "--header", "@-", "--dump-header", curl->headers, "--continue-at", start,
        "--url", url, NULL,
    };
    /* clang-format on */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(curl->errors), STDERR_FILENO);
    int error =
        posix_spawnp(&curl->process, "curl", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static vl_status start(const struct request *request, size_t offset, struct curl *curl)
{
    int input, ends[2] = {-1, -1};
    TRY(open_input(request->token, &input));
    int error =
        pipe2(ends, O_CLOEXEC) == 0 ? spawn(request->url, offset, input, ends[1], curl) : errno;
    close(input);
    close(ends[1]);
    curl->body = ends[0];
    if (error == 0)
        return VL_OK;
    close(ends[0]);
    return FAIL(VL_ERROR_FILE, "cannot run curl: %s; install it", strerror(error));
}

/* The file holds those of each response on the way. */
static void read_headers(const char *path, struct reply *reply)
{
    FILE *stream = fopen(path, "re");
    char line[512], name[32], value[80];
    while (stream && fgets(line, sizeof line, stream)) {
        if (sscanf(line, "%31[^: ]%*[: \"]%79[^\"\r\n]", name, value) != 2)
            continue;
        if (strncmp(name, "HTTP/", strlen("HTTP/")) == 0) {
            reply->code = (int)strtol(value, NULL, 10);
            reply->length = 0;
        } else if (strcasecmp(name, "Content-Length") == 0) {
            reply->length = strtoull(value, NULL, 10);
        } else if (strcasecmp(name, "X-Repo-Commit") == 0 && is_hex(value, COMMIT_DIGITS)) {
            memcpy(reply->commit, value, sizeof reply->commit);
        } else if (strcasecmp(name, "X-Linked-ETag") == 0 &&
                   is_hex(value, sizeof reply->sha256.hex - 1)) {
            memcpy(reply->sha256.hex, value, sizeof reply->sha256.hex);
        }
    }
    if (stream)
        fclose(stream);
}

static vl_status copy_body(const struct request *request, const struct curl *curl, size_t offset,
                           FILE *stream, struct reply *reply)
{
    uint8_t piece[PIECE_SIZE];
    size_t done = offset;
    for (ssize_t result; (result = read(curl->body, piece, sizeof piece)) != 0;) {
        size_t size = (size_t)result;
        if (result < 0 || fwrite(piece, 1, size, stream) != size)
            return FAIL(VL_ERROR_FILE, "cannot store the download: %s", strerror(errno));
        if (done == offset)
            read_headers(curl->headers, reply);
        done += size;
        if (done > request->limit || offset + reply->length > request->limit)
            return FAIL(VL_ERROR_LIMIT, "the server sends far more than this file should hold");
        request->advanced(request->user, done, reply->length ? offset + reply->length : 0);
    }
    return VL_OK;
}

/* Closing the pipe also stops a curl that has more to give. Returns the first failure. */
static vl_status finish(const struct curl *curl, vl_status status, struct reply *reply)
{
    close(curl->body);
    int result;
    bool has_exited = waitpid(curl->process, &result, 0) == curl->process && WIFEXITED(result);
    int error = has_exited ? WEXITSTATUS(result) : -1;
    read_headers(curl->headers, reply);
    remove(curl->headers);
    TRY(status);

    int code = reply->code;
    reply->cannot_resume = error == RANGE_ERROR || code == 416;
    reply->may_pass = error == HTTP_ERROR
                          ? code == 408 || code == 429 || code >= 500
                          : memchr(network_errors, error, sizeof network_errors) != NULL;
    if (error == 0 && !reply->cannot_resume)
        return VL_OK;
    char line[512];
    rewind(curl->errors);
    const char *reason = fgets(line, sizeof line, curl->errors) ? line : "curl was stopped";
    return FAIL(VL_ERROR_FILE, "the download failed: %.*s", (int)strcspn(reason, "\r\n"), reason);
}

static vl_status transfer(const struct request *request, struct curl *curl, FILE *stream,
                          struct reply *reply)
{
    size_t offset = (size_t)ftello(stream);
    TRY(start(request, offset, curl));
    return finish(curl, copy_body(request, curl, offset, stream, reply), reply);
}

vl_status curl_fetch(const struct request *request, const char *path, struct reply *reply)
{
    *reply = (struct reply){0};
    struct curl curl;
    TRY(path_printf(curl.headers, "%s.headers", path));
    FILE *stream = fopen(path, "ae");
    if (!stream)
        return FAIL(VL_ERROR_FILE, "%s: cannot write: %s", path, strerror(errno));
    curl.errors = tmpfile();
    vl_status status = curl.errors && fseeko(stream, 0, SEEK_END) == 0
                           ? transfer(request, &curl, stream, reply)
                           : FAIL(VL_ERROR_FILE, "cannot start a download: %s", strerror(errno));
    if (curl.errors)
        fclose(curl.errors);
    if (fclose(stream) != 0 && status == VL_OK)
        return FAIL(VL_ERROR_FILE, "cannot store the download: %s", strerror(errno));
    return status;
}
