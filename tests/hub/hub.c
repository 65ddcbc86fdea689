/* A stand-in for a model hub, or for a proxy before one, on a free port of the loopback address.
 *
 * usage: hub FOLDER serve|forbid|cut|redirect
 * Prints its port, and then logs each request on standard error. It ends after a few minutes. */
#include "base/file.h"

#include <arpa/inet.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { LIFETIME_SECONDS = 300 };

static void send_header(FILE *client, const char *status, size_t size, const char *location)
{
    fprintf(client, "HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %zu\r\n", status, size);
    if (location)
        fprintf(client, "Location: %s?moved\r\n", location);
    fputs("\r\n", client);
}

static void send_file(FILE *client, const char *folder, const char *target, bool cut)
{
    char path[PATH_MAX];
    struct mapping file;
    if (strstr(target, "..") ||
        path_printf(path, "%s%.*s", folder, (int)strcspn(target, "?"), target) != VL_OK ||
        mapping_open(path, &file) != VL_OK) {
        send_header(client, "404 Not Found", 0, NULL);
        return;
    }
    send_header(client, "200 OK", file.size, NULL);
    fwrite(file.bytes, 1, cut ? file.size / 2 : file.size, client);
    mapping_close(&file);
}

static void answer(FILE *client, const char *folder, const char *mode)
{
    char url[PATH_MAX], line[PATH_MAX];
    if (fscanf(client, "%*s %4000s", url) != 1)
        return;
    while (fgets(line, sizeof line, client) && *line != '\r')
        continue;
    fprintf(stderr, "%s\n", url);

    /* A proxy is asked for the whole URL. It is answered from the folder all the same. */
    const char *target = strstr(url, "://") ? strchrnul(strstr(url, "://") + 3, '/') : url;
    if (strcmp(mode, "forbid") == 0)
        send_header(client, "403 Forbidden", 0, NULL);
    else if (strcmp(mode, "redirect") == 0 && !strchr(target, '?'))
        send_header(client, "302 Found", 0, target);
    else
        send_file(client, folder, target, strcmp(mode, "cut") == 0 && !strstr(target, ".json"));
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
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
        answer(client, argv[1], argv[2]);
    return 1;
}
