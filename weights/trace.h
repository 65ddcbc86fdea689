/* A trace: the intermediate tensors of one run. On disk it is a folder, with trace.json listing
 * them in order of computation and NAME.npy for each one that was kept. */
#ifndef WEIGHTS_TRACE_H
#define WEIGHTS_TRACE_H

#include "base/digest.h"
#include "base/folder.h"
#include "weights/tensors.h"

#include <jansson.h>

enum { TRACE_VERSION = 1, MAX_TRACE_LISTING = 1 << 20 };

struct trace_entry {
    const char *name;
    size_t rows, columns;
    double least, greatest; /* of the finite values */
    struct digest sha256;   /* of the values as stored, row by row */
    bool kept;
};

/* A zeroed trace with a pool is empty. */
struct trace {
    const char *folder; /* NULL if it is not on disk */
    struct trace_entry *entries;
    size_t count;
    struct pool *pool;
};

/* folder_open for a trace, whose own folder is then folder->staging. */
vl_status trace_folder_open(struct output_folder *folder, const char *path);

/* Takes a tensor as a vl_observer gets it. `keep` needs a folder. */
vl_status trace_add(struct trace *trace, const char *name, const float *values, size_t rows,
                    size_t columns, size_t stride, bool keep);

/* The content of trace.json as a new object, with the keys of `run` after the version. */
json_t *trace_listing(const struct trace *trace, json_t *run);
vl_status trace_finish(const struct trace *trace, const json_t *listing);

/* Reads the listing; the range of each entry is left out. */
vl_status trace_read(const char *folder, struct pool *pool, struct trace *trace);

/* NULL if there is none of that name. */
const struct trace_entry *trace_find(const struct trace *trace, const char *name);

/* Reads a kept tensor into `pool`, and checks it against the listing. */
vl_status trace_values(const struct trace *trace, const struct trace_entry *entry,
                       struct pool *pool, double **values);

#endif
