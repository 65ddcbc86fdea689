/* What a list gives as an utterance's audio: a path, Kaldi's FILE.ark:OFFSET, or a command. */
#ifndef CORPUS_READ_SOURCES_H
#define CORPUS_READ_SOURCES_H

#include "corpus/read/locate.h"

/* Sets its path, its places and, for FILE:OFFSET, its offset. */
vl_status set_path(const struct locator *locator, struct utterance *utterance, const char *path);

/* A command that only decodes one file, or one channel of it, is not run: that becomes the source.
 * Any other is a problem unless `allow_pipes`. `recording` names the command in that message. */
vl_status set_command(const struct locator *locator, const struct corpus *corpus,
                      struct utterance *utterance, const char *recording, const char *command,
                      bool allow_pipes, struct problems *problems);

#endif
