#include "audit/tasks/references.h"

/* On average. Words of Chinese, Japanese or Thai are shorter, and their clauses longer. */
enum { MOST_LETTERS_IN_A_WORD = 5 };

struct tally {
    size_t given, words, tagged;
    struct text_profile first_tagged;
    size_t unspaced, unspaced_words, unspaced_letters; /* texts mostly in such a script */
};

const char *reference_of(const struct cohort *cohort, size_t index)
{
    const struct utterance *utterance = &cohort->corpus->utterances[cohort->rows[index]];
    return *utterance->text || utterance->wordless ? utterance->text : NULL;
}

static vl_status add_reference(const char *text, enum normalisation normalisation,
                               struct tally *tally)
{
    struct text_profile profile;
    TRY(profile_text(text, normalisation, &profile));
    tally->given++;
    tally->words += profile.words;
    if (*profile.tag && tally->tagged++ == 0)
        tally->first_tagged = profile;
    if (2 * profile.unspaced_letters > profile.letters) {
        tally->unspaced++;
        tally->unspaced_words += profile.words;
        tally->unspaced_letters += profile.letters;
    }
    return VL_OK;
}

vl_status survey_references(const struct dossier *dossier, struct results *results,
                            struct references *references)
{
    const struct cohort *cohort = &dossier->cohort;
    enum normalisation normalisation = dossier->settings->words;
    struct tally tally = {0};
    for (size_t i = 0; i < cohort->count; i++)
        if (reference_of(cohort, i))
            TRY(blame(cohort->id.names[i],
                      add_reference(reference_of(cohort, i), normalisation, &tally)));

    *references = (struct references){NULL, tally.unspaced > 0};
    if (tally.words == 0)
        references->no_words = "the corpus has no reference texts";
    else if (2 * tally.unspaced > tally.given &&
             tally.unspaced_letters > MOST_LETTERS_IN_A_WORD * tally.unspaced_words)
        references->no_words = "the texts have no spaces between words; see the CER";

    if (tally.words > 0 && tally.given < cohort->count)
        add_warning(results, "%zu of %zu utterances have no text, and are left out of the WER.",
                    cohort->count - tally.given, cohort->count);
    if (tally.tagged > 0)
        add_warning(results, "%zu of %zu texts hold tags such as %s, which %s.", tally.tagged,
                    tally.given, tally.first_tagged.tag,
                    normalisation == WORDS_EXACT ? "--words exact counts as words"
                                                 : "are not counted as words");
    if (tally.unspaced > 0)
        add_warning(results,
                    "%zu of %zu texts are in a script without spaces between words, so judge by "
                    "the character error rate (CER).",
                    tally.unspaced, tally.given);
    return VL_OK;
}
