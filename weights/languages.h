/* The names that Whisper's users give its languages. */
#ifndef WEIGHTS_LANGUAGES_H
#define WEIGHTS_LANGUAGES_H

/* "de" for "German" or "DE", in any letter case. An unknown name comes back as it is. */
const char *language_code(const char *name);

#endif
