/* Progress and time left, on standard error: a bar on a terminal, an occasional line in a log. */
#ifndef TOOLS_PROGRESS_H
#define TOOLS_PROGRESS_H

#include "base/clock.h"

#include <stdbool.h>

struct progress {
    const char *label;
    bool quiet, on_terminal, shown;
    double started, last_shown;
};

struct progress progress_start(const char *label, bool quiet);

/* `share` runs from 0 to 1. One thread at a time may call it. */
void progress_update(struct progress *progress, double share);
void progress_end(struct progress *progress);

#endif
