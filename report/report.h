/* The report: views of an audit's result files, for people. */
#ifndef AUDIT_REPORT_REPORT_H
#define AUDIT_REPORT_REPORT_H

#include "nn/core/status.h"

/* Reads results.csv, run.json and the CSV files beside them in `folder`, and writes report.html,
 * figures/NAME.svg and tables/NAME.tex there. */
vl_status report_write(const char *folder);

#endif
