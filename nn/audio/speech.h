/* Telling speech from the long pauses around it, by level alone. The same samples give the same
 * answer on every CPU. Audio in which no speech is found counts as speech throughout. */
#ifndef NN_AUDIO_SPEECH_H
#define NN_AUDIO_SPEECH_H

#include "nn/audio/decode.h"

/* Cuts each pause of over a second down to its edges, in place. The samples must be finite. */
vl_status drop_pauses(struct audio *audio);

/* How many samples that would leave. */
vl_status count_speech(const struct audio *audio, size_t *count);

#endif
