#include "base/quota.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Word `index` of a file's first line, as a number; 0 if it is none, as "max" is. */
static double number_in(const char *folder, const char *name, int index)
{
    char path[PATH_MAX + NAME_MAX], line[64] = "", *rest = line;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return 0;
    double number = fgets(line, sizeof line, stream) ? strtod(line, &rest) : 0;
    fclose(stream);
    return index == 0 ? number : strtod(rest, NULL);
}

/* Both files give microseconds. Version 1 writes -1 for no quota. */
static double cores_in(const char *folder, bool is_unified)
{
    double quota = number_in(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota <= 0)
        return INFINITY;
    return quota / (is_unified ? number_in(folder, "cpu.max", 1)
                               : number_in(folder, "cpu.cfs_period_us", 0));
}

/* A container may see the host's name for its group, and only that group, as the top folder. */
static double tightest(const char *root, const char *group, bool is_unified)
{
    char folder[PATH_MAX];
    int top = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s", root, is_unified ? "" : "/cpu");
    snprintf(folder + top, sizeof folder - (size_t)top, "%s", group);
    double cores = cores_in(folder, is_unified);
    for (char *slash; (slash = strrchr(folder + top, '/'));) {
        *slash = '\0';
        cores = fmin(cores, cores_in(folder, is_unified));
    }
    return cores;
}

static bool controls_cpu(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

int quota_cores(const char *root)
{
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *stream = fopen(line, "re");
    if (!stream)
        return INT_MAX;
    double cores = INT_MAX;
    while (fgets(line, sizeof line, stream)) { /* ID:CONTROLLERS:GROUP; version 2 names none */
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        bool is_unified = group && !*controllers;
        if (is_unified || (group && controls_cpu(controllers)))
            cores = fmin(cores, tightest(root, group, is_unified));
    }
    fclose(stream);
    return (int)fmax(ceil(cores), 1);
}
