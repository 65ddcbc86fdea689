/* The files under templates/, built into the program, and the subset of Mustache that they use:
 *
 *     {{key}}             a value, escaped; {{.}} is the innermost one
 *     {{#key}}..{{/key}}  once for each item of an array, or once if the value is not empty
 *     {{^key}}..{{/key}}  if the value is missing, null, false, 0 or empty
 *     {{>file}}           another template
 *
 * No tag writes a value unescaped, so users' text stays text. */
#ifndef REPORT_TEMPLATE_H
#define REPORT_TEMPLATE_H

#include "base/status.h"

#include <jansson.h>

/* Writes the named template to a file, whole or not at all. Values are escaped for LaTeX if the
 * name ends in .tex, and else for XML. */
vl_status template_write(const char *name, const json_t *view, const char *path);

#endif
