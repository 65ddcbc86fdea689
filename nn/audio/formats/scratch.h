/* One temporary file for the process, in $TMPDIR or /tmp. It has no name, so nobody else can open
 * it, and it goes however the process ends. Any thread may call these. */
#ifndef NN_AUDIO_FORMATS_SCRATCH_H
#define NN_AUDIO_FORMATS_SCRATCH_H

#include "base/status.h"

#include <sys/types.h>

/* Fails once the file would pass 4 GiB, or half of the space that was free when it was made. */
vl_status scratch_add(const void *bytes, size_t size, off_t *at);
vl_status scratch_read(off_t at, void *bytes, size_t size);

bool scratch_has_room(void);

#endif
