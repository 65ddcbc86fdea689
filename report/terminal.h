/* An audit's results for a terminal, laid out like Tables 1 to 3 of the accent paper. */
#ifndef AUDIT_RESULTS_TERMINAL_H
#define AUDIT_RESULTS_TERMINAL_H

#include "audit/results/requirements.h"

#include <stdio.h>

vl_status print_results(FILE *stream, const struct results *results,
                        const struct verdicts *verdicts);

#endif
