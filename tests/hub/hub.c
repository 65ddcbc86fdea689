/* A stand-in for a model hub, or for a proxy before one, on a free port of the loopback address.
 *
 * usage: hub FOLDER MODE [URL]
 *   serve       as asked, ranges included
 *   forbid      refuses everything
 *   redirect    sends each request on once, to URL or to itself
 *   cut         never gets past the middle of a large file
 *   choppy      fails every third request, and breaks off the others after CHOP bytes
 *   rangeless   ignores ranges, and breaks off the first large file
 * The files FOLDER/commit and FILE.sha256, if present, give the headers that a hub adds.
 * Prints its port, and then logs each request on standard error. It ends after a few minutes. */
#include "base/file.h"
#include "base/sizes.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LIFETIME_SECONDS = 300, CHOP = 40000 };

static const char *folder, *mode, *elsewhere;

static bool is_mode(const char *name)
{
    return strcmp(mode, name) == 0;
}

static void begin_reply(FILE *client, const char *status, size_t size)
{
    fprintf(client, "HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %zu\r\n", status, size);
}

static void refuse(FILE *client, const char *status)
{
    begin_reply(client, status, 0);
    fputs("\r\n", client);
}

static void add_header(FILE *client, const char *name, const char *stem, const char *ending)
{
    char path[PATH_MAX];
    struct mapping file;
    if (path_printf(path, "%s%s", stem, ending) != VL_OK || mapping_open(path, &file) != VL_OK)
        return;
    fprintf(client, "%s: %.*s\r\n", name, (int)file.size - 1, (const char *)file.bytes);
    mapping_close(&file);
}

/* Where the reply breaks off. */
static size_t last_byte(size_t start, size_t size)
{
    static int large_files;
    if (size > CHOP && (is_mode("cut") || (is_mode("rangeless") && large_files++ == 0)))
        return max_size(start, size / 2);
    return is_mode("choppy") ? min_size(start + CHOP, size) : size;
}

static void send_file(FILE *client, const char *target, size_t start)
{
    char path[PATH_MAX];
    struct mapping file;
    if (strstr(target, "..") ||
        path_printf(path, "%s%.*s", folder, (int)strcspn(target, "?"), target) != VL_OK ||
        mapping_open(path, &file) != VL_OK) {
        refuse(client, "404 Not Found");
        return;
    }
    if (start > 0 && start >= file.size) {
        refuse(client, "416 Range Not Satisfiable");
    } else {
        begin_reply(client, start ? "206 Partial Content" : "200 OK", file.size - start);
        if (start)
            fprintf(client, "Content-Range: bytes %zu-%zu/%zu\r\n", start, file.size - 1,
                    file.size);
        add_header(client, "x-repo-commit", folder, "/commit");
        add_header(client, "X-Linked-Etag", path, ".sha256");
        fputs("\r\n", client);
        fwrite(file.bytes + start, 1, last_byte(start, file.size) - start, client);
    }
    mapping_close(&file);
}

static void answer(FILE *client)
{
    static int requests;
    char url[PATH_MAX], line[PATH_MAX], token[256] = "none", start[32] = "0";
    if (fscanf(client, "%*s %4000s", url) != 1)
        return;
    while (fgets(line, sizeof line, client) && *line != '\r')
        if (sscanf(line, "Range: bytes=%31[0-9]", start) != 1)
            sscanf(line, "Authorization: Bearer %255s", token);
    fprintf(stderr, "%s from %s token %s\n", url, start, token);

    /* A proxy is asked for the whole URL. It is answered from the folder all the same. */
    const char *target = strstr(url, "://") ? strchrnul(strstr(url, "://") + 3, '/') : url;
    if (is_mode("forbid")) {
        refuse(client, "403 Forbidden");
    } else if (is_mode("choppy") && requests++ % 3 == 0) {
        refuse(client, "503 Service Unavailable");
    } else if (is_mode("redirect") && !strchr(target, '?')) {
        begin_reply(client, "302 Found", 0);
        fprintf(client, "Location: %s%s?moved\r\n\r\n", elsewhere, target);
    } else {
        send_file(client, target, is_mode("rangeless") ? 0 : strtoul(start, NULL, 10));
    }
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    folder = argv[1];
    mode = argv[2];
    elsewhere = argc > 3 ? argv[3] : "";
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, 8) != 0 || getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        return 1;
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    signal(SIGPIPE, SIG_IGN);
    alarm(LIFETIME_SECONDS);
    for (FILE *client; (client = fdopen(accept(listener, NULL, NULL), "r+")); fclose(client))
        answer(client);
    return 1;
}
