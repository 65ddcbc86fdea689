/* The record of the run, and what it left out. */
#include "report/tables.h"

/* Any value of run.json, as text. */
const char *text_at(struct page *page, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_number(value))
        return say(page->store, json_is_real(value) ? "%.4g" : "%.0f", json_number_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    return json_is_string(value) ? json_string_value(value) : "–";
}

/* One of run.json's arrays of objects, as a table of text. */
static void add_run_table(struct page *page, const char *name, const char *title,
                          const char *const *keys, const char *const *headings)
{
    const json_t *array = json_object_get(page->run, name);
    if (json_array_size(array) == 0)
        return;
    json_t *table = new_table(page, title, NULL, SIZE_MAX, headings);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *cells[8] = {NULL};
        for (size_t k = 0; keys[k]; k++)
            cells[k] = text_at(page, json_array_get(array, i), keys[k]);
        add_table_row(page, table, cells);
    }
    show_table(page, name, table);
}

/* As a POSIX shell reads it back. */
static const char *shell_word(struct page *page, const char *word)
{
    static const char PLAIN[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
                                "%+,-./:=@_";
    if (*word && !word[strspn(word, PLAIN)])
        return word;
    const char *done = "";
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
        done = say(page->store, "%s%.*s'\\''", done, (int)(quote - word), word);
    return say(page->store, "'%s%s'", done, word);
}

void add_run_record(struct page *page)
{
    json_t *command = json_object_get(page->run, "command");
    for (size_t i = 0; i < json_array_size(command); i++) {
        const char *word = json_string_value(json_array_get(command, i));
        page_append(page, page->view, "shell_words",
                    json_string(shell_word(page, word ? word : "")));
    }
    if (page->sheets[SHEET_EXCLUSIONS].count > 0) {
        json_t *table =
            new_table(page, "Utterances left out", NULL, 3, TEXTS("System", "Utterance", "Reason"));
        FOR_EACH(row, page->sheets[SHEET_EXCLUSIONS])
            add_table_row(page, table, TEXTS(row->system, row->item, row->reason));
        start_section(page, "exclusions");
        show_table(page, "exclusions", table);
    }
    start_section(page, "record");
    start_part(page, "Models, systems and inputs", true);
    add_run_table(page, "models", "Models", TEXTS("name", "imported", "standardised", "sha256"),
                  TEXTS("Model", "Imported", "Standardised", "SHA-256"));
    add_run_table(page, "systems", "Systems", TEXTS("name", "level", "separate_enrolment"),
                  TEXTS("System", "Anonymised per", "Separate enrolment"));
    add_run_table(page, "inputs", "Inputs", TEXTS("role", "path", "sha256"),
                  TEXTS("Role", "Path", "SHA-256"));
    add_run_table(page, "accent_labels", "Accent labels", TEXTS("model", "accent", "label"),
                  TEXTS("Model", "The corpus's accent", "The model's label"));

    start_part(page, "Settings", true);
    json_t *settings = json_object_get(page->run, "settings");
    json_t *table = new_table(page, "Settings", NULL, 2, TEXTS("Setting", "Value"));
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at))
        add_table_row(
            page, table,
            TEXTS(json_object_iter_key(at), text_at(page, settings, json_object_iter_key(at))));
    show_table(page, "settings", table);
}
