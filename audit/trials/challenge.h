/* VoicePrivacy's data folders: Kaldi folders such as libri_test_trials_f, each with a `trials`
 * file, beside one such as libri_test_enrolls. An anonymised copy adds a suffix to each name. */
#ifndef AUDIT_TRIALS_CHALLENGE_H
#define AUDIT_TRIALS_CHALLENGE_H

#include "corpus/read/corpus.h"
#include "results/group.h"

#include <limits.h>

struct challenge_list {
    const char *folder, *enrol_folder; /* names: libri_test_trials_f, libri_test_enrolls */
    const char *set, *gender;          /* libri_test, f */
    const struct group *group;         /* set=libri_test;gender=f */
    bool is_extra;                     /* a mixed list beside others: it counts in no mean */
    const char *trials, *enrolls;      /* paths; `enrolls` may be NULL */
    size_t first, count;               /* its pairs in the design, once that is made */
};

struct challenge_set {
    const char *name;          /* libri_test or IEMOCAP_dev */
    const struct group *group; /* set=libri_test */
    size_t *folders;           /* its own among the challenge's, without that of the enrolment */
    size_t folder_count;
};

struct challenge {
    const char *root; /* where the folders are */
    const char **folders;
    struct corpus *parts;         /* [folder_count], once they are read */
    struct challenge_list *lists; /* by name, which is the challenge's own order */
    struct challenge_set *sets;
    size_t folder_count, count, set_count;
    size_t chief_count, chief_pairs; /* of the lists that are not extra; their pairs come first */
};

/* libri_test is the dataset libri and the split test. */
struct set_name {
    char dataset[NAME_MAX + 1];
    const char *split; /* within the set's name */
};

struct set_name split_set_name(const char *set);

/* A system's name, and what was given as its corpus; that may be NULL. */
struct entrant {
    const char *system, *where;
};

/* `path` is a folder with `trials`, or the parent of several. Anything else has no lists. Of the
 * lists by gender and the mixed ones, it takes those that the entries have copies of. */
vl_status challenge_find(struct pool *pool, const char *path, const struct entrant *entries,
                         size_t count, struct challenge *challenge);

/* The folders with `utt2emo`, such as IEMOCAP_dev, as sets without lists. */
vl_status challenge_find_emotions(struct pool *pool, const char *root, struct challenge *challenge);

/* All the folders as one corpus, which borrows from the challenge until challenge_free. */
vl_status challenge_read_original(struct pool *pool, struct challenge *challenge,
                                  const struct corpus_options *options, struct problems *problems,
                                  struct corpus *corpus);

/* A system's copies of the folders. `where` is their parent, their suffix or one of them. Where it
 * is none of these, as when there is no challenge, it is read as any other corpus. */
vl_status challenge_read_copy(struct pool *pool, const struct challenge *challenge,
                              const char *system, const char *where,
                              const struct corpus_options *reading, struct problems *problems,
                              struct corpus *corpus);

void challenge_free(struct challenge *challenge);

#endif
