/* The share of the CPUs that a container or a service is allowed. */
#ifndef BASE_QUOTA_H
#define BASE_QUOTA_H

/* The tightest CPU quota of this process's cgroups (v1 or v2) and their ancestors, in cores,
 * rounded up; INT_MAX if there is none. `root` goes before /proc and /sys, and is usually "". */
int quota_cores(const char *root);

#endif
