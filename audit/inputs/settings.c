#include "audit/tasks/settings.h"

const char *const level_names[] = {"unknown", "utterance", "speaker", "fixed", NULL};
const char *const pairs_names[] = {"weighted", "unweighted", "benchmark", NULL};
const char *const impostors_names[] = {"any", "same-sex", "same-sex-accent", NULL};
const char *const backend_names[] = {"wccn", "lda", "none", NULL};
const char *const words_names[] = {"exact", "folded", NULL};
