/* The report: views of an audit's result files, for people. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "base/status.h"

/* Reads results.csv, run.json and the CSV files beside them in `folder`, and writes report.html,
 * figures/NAME.svg and tables/NAME.tex there. */
vl_status report_write(const char *folder);

#endif
