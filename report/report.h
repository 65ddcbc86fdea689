/* The report: views of an audit's result files, for people. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "results/results.h"

/* An audit's result files, as read from its folder. */
struct report {
    struct results results;
    json_t *run; /* run.json */
};

/* Keeps the original speech and the systems named, or all if none is. Close it either way. */
vl_status report_open(const char *folder, const char *const *systems, size_t count,
                      struct report *report);
void report_close(struct report *report);

/* Writes report.html, summary.html, figures/NAME.svg and tables/NAME.tex. */
vl_status report_write(struct report *report, const char *folder);

/* A new object with the `answer` and the `ranking`; NULL if memory runs out. */
json_t *report_json(struct report *report);

#endif
