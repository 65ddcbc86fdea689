/* libsndfile, on one link of a file or on a pipe. */
#ifndef NN_AUDIO_FORMATS_LINK_H
#define NN_AUDIO_FORMATS_LINK_H

#include "nn/audio/formats/layout.h"

#include <sndfile.h>

/* It must not move while it is open. */
struct reader {
    SNDFILE *file;
    SF_INFO info;
    struct media *media;
    struct link link;
    const struct lead *lead; /* or NULL */
    off_t position, size;    /* as libsndfile sees them */
};

/* Call reader_close either way. The pipe stays the caller's. */
vl_status reader_open(struct media *media, struct link link, const struct lead *lead,
                      struct reader *reader);
vl_status reader_open_pipe(int pipe, struct reader *reader);
void reader_close(struct reader *reader);

/* Reads each link's header, and so completes the layout. Refuses a link that holds less than it
 * promises, or whose rate or channels are not the first's. */
vl_status links_measure(struct media *media, struct layout *layout);

#endif
