#include "audit/eval/eval.h"

#include "base/table.h"
#include "corpus/extract/ids.h"

#include <string.h>

/* The table's speaker whose id is all of this one, or its longest beginning before a separator:
 * id10270/x6uYqmx31kE/00001.wav, 121-123852-0000, p225_001. */
static const struct speaker *speaker_in_id(const struct speaker_table *table, char *id)
{
    for (size_t end = strlen(id); end > 0; end--) {
        if (id[end] && !strchr("/\\-_.", id[end]))
            continue;
        id[end] = '\0';
        const struct speaker *speaker = speakers_find(table, id);
        if (speaker)
            return speaker;
    }
    return NULL;
}

static const char *name_speaker(struct pool *pool, const struct speaker_table *table,
                                const struct entry *entry, const char *id)
{
    char *copy = pool_strdup(pool, id);
    if (!copy)
        return NULL;
    bool mapped = entry && *entry->value;
    const struct speaker *speaker =
        mapped ? speakers_find(table, entry->value) : speaker_in_id(table, copy);
    if (speaker || mapped)
        return speaker ? speaker->id : entry->value;
    return pool_strndup(pool, id, 1 + strcspn(id + 1, "/")); /* as bt4vt does */
}

static vl_status name_speakers(struct pool *pool, const struct speaker_table *table,
                               const struct keyed_list *utt2spk, const struct names *ids,
                               const char **names)
{
    const char **keys = POOL_NEW(pool, const char *, utt2spk->count);
    uint32_t *matches = POOL_NEW(pool, uint32_t, ids->count);
    if (!keys || !matches)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < utt2spk->count; i++) { /* a repeated line counts once */
        const char *key = utt2spk->entries[i].key;
        keys[i] = i > 0 && strcmp(key, utt2spk->entries[i - 1].key) == 0 ? "" : key;
    }
    TRY(match_ids(ids->items, ids->count, keys, utt2spk->count, matches));
    for (size_t i = 0; i < ids->count; i++) {
        const struct entry *entry = is_matched(matches[i]) ? &utt2spk->entries[matches[i]] : NULL;
        if (!(names[i] = name_speaker(pool, table, entry, ids->items[i])))
            return VL_ERROR_MEMORY;
    }
    return VL_OK;
}

static vl_status unify_names(struct pool *pool, const struct names *ids, const char **speakers)
{
    const char ***cells = POOL_NEW(pool, const char **, ids->count);
    if (!cells)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < ids->count; i++)
        cells[i] = &speakers[i];
    struct speaker_spellings found;
    TRY(unify_speakers(cells, ids->count, &found));
    for (size_t i = 0; i < ids->count; i++)
        if (!*speakers[i])
            return FAIL(VL_ERROR_FORMAT,
                        "'%s' has no speaker, as '%s' means none; --utt2spk says whose each id is",
                        ids->items[i], found.unknown ? found.unknown : "");
    return VL_OK;
}

static vl_status count_unlisted(struct pool *pool, const struct eval_settings *settings,
                                const struct trial_list *list, struct roster *roster)
{
    bool *seen = POOL_NEW(pool, bool, roster->speaker.count);
    if (!seen)
        return VL_ERROR_MEMORY;
    size_t enrolled = 0;
    for (size_t i = 0; i < list->count; i++) {
        uint32_t speaker = list->trials[i].enrol;
        if (seen[speaker])
            continue;
        seen[speaker] = true;
        enrolled++;
        roster->unlisted += !speakers_find(&roster->table, roster->speaker.names[speaker]);
    }
    if (roster->unlisted < enrolled)
        return VL_OK;
    return FAIL(VL_ERROR_FORMAT,
                "%s: none of its speakers begins an enrolment id such as '%s'; --utt2spk says "
                "whose each id is",
                settings->speakers, list->ids.items[0]);
}

vl_status roster_read(struct pool *pool, const struct eval_settings *settings,
                      struct trial_list *list, struct roster *roster)
{
    *roster = (struct roster){0};
    struct keyed_list utt2spk = {0};
    if (list->ids.count == 0)
        return FAIL(VL_ERROR_FORMAT, "%s: it has no enrol and test columns to find speakers in",
                    settings->scores);
    if (settings->speakers)
        TRY(speakers_read(pool, settings->speakers, &roster->table));
    if (settings->utt2spk) {
        TRY(keyed_list_read(pool, settings->utt2spk, &utt2spk));
        TRY(keyed_list_unique(&utt2spk));
    }
    const char **names = POOL_NEW(pool, const char *, list->ids.count);
    if (!names)
        return VL_ERROR_MEMORY;
    TRY(name_speakers(pool, &roster->table, &utt2spk, &list->ids, names));
    TRY(unify_names(pool, &list->ids, names));
    TRY(labels_from(pool, names, list->ids.count, &roster->speaker));

    /* Refuse a target with two speakers: utterance ids read as speakers make intervals too narrow.
     */
    for (size_t i = 0; i < list->count; i++) {
        struct trial *trial = &list->trials[i];
        const char *enrol = list->ids.items[trial->enrol], *test = list->ids.items[trial->test];
        trial->enrol = roster->speaker.of[trial->enrol];
        trial->test = roster->speaker.of[trial->test];
        if (trial->target && trial->enrol != trial->test)
            return FAIL(VL_ERROR_FORMAT,
                        "%s:%u: '%s' and '%s' are a target, but seem to be of the speakers '%s' "
                        "and '%s'; --utt2spk says whose each id is",
                        settings->trials ? settings->trials : settings->scores, list->lines[i],
                        enrol, test, roster->speaker.names[trial->enrol],
                        roster->speaker.names[trial->test]);
    }
    return settings->speakers ? count_unlisted(pool, settings, list, roster) : VL_OK;
}

static vl_status no_such_attribute(struct pool *pool, const struct attributes *attributes,
                                   const char *name)
{
    const char *known = "";
    for (size_t i = 0; known && i < attributes->count; i++)
        known = pool_printf(pool, "%s%s%s", known, i ? ", " : "", attributes->names[i]);
    return known ? FAIL(VL_ERROR_ARGUMENT, "the speaker table has no column '%s'; it has: %s", name,
                        known)
                 : VL_ERROR_MEMORY;
}

vl_status roster_divide(struct pool *pool, const struct roster *roster, const char *const *by,
                        size_t count, struct division **divisions, size_t *division_count)
{
    const struct attributes *attributes = &roster->table.attributes;
    size_t speakers = roster->speaker.count;
    const char *names[MAX_EVAL_ATTRIBUTES],
        **values = POOL_NEW(pool, const char *, speakers *count);
    if (!values)
        return VL_ERROR_MEMORY;
    for (size_t a = 0; a < count; a++) {
        int column = attribute_index(attributes, by[a]);
        if (column == NO_ATTRIBUTE)
            return no_such_attribute(pool, attributes, by[a]);
        names[a] = attributes->names[column];
        for (size_t s = 0; s < speakers; s++) {
            const struct speaker *speaker = speakers_find(&roster->table, roster->speaker.names[s]);
            values[s * count + a] = speaker ? speaker->values[column] : NULL;
        }
    }
    return divide_speakers(pool, names, count, values, speakers, divisions, division_count);
}
