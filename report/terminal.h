/* Results for a terminal. The tables are laid out like Tables 1 to 3 of the accent paper. */
#ifndef REPORT_TERMINAL_H
#define REPORT_TERMINAL_H

#include "report/report.h"

#include <stdio.h>

/* Every main table, verdict and rule. */
vl_status print_tables(FILE *stream, struct report *report);

/* The answer and the ranking, in one screen. */
vl_status print_answer(FILE *stream, struct report *report);

void print_evaluation(FILE *out, const json_t *result);

#endif
