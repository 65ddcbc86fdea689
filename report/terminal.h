/* An audit's results for a terminal, laid out like Tables 1 to 3 of the accent paper. */
#ifndef REPORT_TERMINAL_H
#define REPORT_TERMINAL_H

#include "results/requirements.h"

#include <stdio.h>

vl_status print_results(FILE *stream, struct results *results, const struct rulings *rulings);

void print_evaluation(FILE *out, const json_t *result);

#endif
