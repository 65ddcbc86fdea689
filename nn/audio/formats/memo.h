/* The layouts of long recordings, so that the segments of one do not each scan all of it. They are
 * kept until the process ends, or another takes their place. Any thread may call these. */
#ifndef NN_AUDIO_FORMATS_MEMO_H
#define NN_AUDIO_FORMATS_MEMO_H

#include "nn/audio/formats/layout.h"

/* If true, *layout is a copy for the caller to free. */
bool memo_recall(const struct media *media, struct layout *layout);
void memo_keep(const struct media *media, const struct layout *layout);

#endif
