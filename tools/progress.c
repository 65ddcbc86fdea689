#include "tools/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };

struct progress progress_start(const char *label, bool quiet)
{
    double now = clock_seconds();
    return (struct progress){label, quiet, isatty(STDERR_FILENO), false, now, now};
}

void progress_update(struct progress *progress, double share)
{
    double now = clock_seconds(), interval = progress->on_terminal ? 0.2 : 10;
    if (progress->quiet || !(share > 0 && share <= 1) || now - progress->last_shown < interval)
        return;
    progress->last_shown = now;
    progress->shown = true;

    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < share * BAR_WIDTH ? '#' : '.';
    long left = (long)((now - progress->started) * (1 - share) / share + 0.5);
    fprintf(stderr, "%s%s [%s] %3.0f%%, %ld:%02ld:%02ld left%s", progress->on_terminal ? "\r" : "",
            progress->label, bar, 100 * share, left / 3600, left / 60 % 60, left % 60,
            progress->on_terminal ? "\033[K" : "\n");
}

void progress_end(struct progress *progress)
{
    if (progress->shown && progress->on_terminal)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}
