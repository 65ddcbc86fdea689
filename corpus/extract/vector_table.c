#include "corpus/extract/vector_table.h"

#include "base/lines.h"
#include "corpus/extract/headings.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_CELLS = MAX_EMBEDDING_SIZE + MAX_COLUMNS };
enum { TELLING_ROWS = 8 }; /* in fewer, a dimension may look like a label by chance */

struct reader {
    struct pool *pool;
    struct embeddings *embeddings;
    char **cells;       /* [MAX_CELLS], of the latest line */
    const char *header; /* as written; NULL if there is none */
    const char **names; /* [width] */
    size_t width;

    /* Settled by the first row. */
    size_t id;
    size_t *dimensions; /* [size]: their columns */
    size_t size;
};

/* ---- The header ---- */

/* A decimal comma goes with semicolons, so those come before commas. */
static char separator_of(const char *line)
{
    for (const char *separator = "\t;,|"; *separator; separator++)
        if (strchr(line, *separator))
            return *separator;
    return ' ';
}

/* A title, or a header of names or of column numbers. */
static bool is_heading(char **cells, size_t count)
{
    size_t words = 0, numbers = 0, in_sequence = 0;
    double value, previous = 0;
    for (size_t i = 1; i < count; i++) {
        if (!parse_value(cells[i], &value)) {
            words++;
        } else if (*cells[i]) {
            in_sequence += isdigit((unsigned char)*cells[i]) && !strpbrk(cells[i], ".,") &&
                           (numbers == 0 || value == previous + 1);
            numbers++;
            previous = value;
        }
    }
    char name[32];
    snprintf(name, sizeof name, "%s", cells[0]);
    bool names_ids = !*name || is_one_of(column_name(name), NAME_COLUMN);
    return numbers == 0 || count == 2 || (in_sequence == numbers && (names_ids || words > 0));
}

/* Of several headings, the widest is the header. */
static vl_status keep_heading(struct reader *reader, const char *line, size_t count)
{
    if (count < reader->width)
        return VL_OK;
    reader->header = line;
    reader->width = count;
    reader->names = POOL_NEW(reader->pool, const char *, count);
    for (size_t i = 0; reader->names && i < count; i++)
        if (!(reader->names[i] = pool_strdup(reader->pool, column_name(reader->cells[i]))))
            return VL_ERROR_MEMORY;
    return reader->names ? VL_OK : VL_ERROR_MEMORY;
}

/* Whether two names differ in their numbers alone, as dim_9 and dim_10 do. */
static bool are_siblings(const char *a, const char *b)
{
    static const char DIGITS[] = "0123456789";
    bool numbered = false;
    while (*a || *b) {
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            a += strspn(a, DIGITS);
            b += strspn(b, DIGITS);
            numbered = true;
        } else if (*a++ != *b++) {
            return false;
        }
    }
    return numbered;
}

/* Its siblings may alternate with others, as in mean1, sd1, mean2, sd2. */
static bool is_numbered(const struct reader *reader, size_t column)
{
    enum { REACH = 8 };
    for (size_t other = column > REACH ? column - REACH : 0;
         other < reader->width && other <= column + REACH; other++)
        if (other != column && are_siblings(reader->names[column], reader->names[other]))
            return true;
    return false;
}

static bool names_a_label(const char *name)
{
    return describes_utterance(name) || is_one_of(name, NAME_COLUMN) ||
           heading_mentions(name, "speaker|spk|id|label|class|target|accent|emotion|text|cluster");
}

/* Gives each column a name, or "". R leaves out the name of the ids, and `utt,age,embedding` has
 * one name for all the values. Any other narrow heading is a title. */
static vl_status align_header(struct reader *reader, char separator, size_t count)
{
    size_t named = reader->header && separator_of(reader->header) == separator ? reader->width : 0;
    if (named >= count)
        return VL_OK;
    size_t labels = 0;
    while (labels + 1 < named && names_a_label(reader->names[labels]))
        labels++;
    bool shifted = named + 1 == count && named > 0 && !is_one_of(reader->names[0], NAME_COLUMN);
    const char **names = POOL_NEW(reader->pool, const char *, count);
    if (!names)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        names[i] = "";
    for (size_t i = 0; i < (shifted ? named : labels + 1 == named ? labels : 0); i++)
        names[i + shifted] = reader->names[i];
    reader->names = names;
    reader->width = count;
    return VL_OK;
}

static size_t find_id_column(const struct reader *reader)
{
    static const char *const NAMES[] = {UTTERANCE_COLUMN, NAME_COLUMN};
    for (size_t n = 0; n < COUNT_OF(NAMES); n++)
        for (size_t column = 0; column < reader->width; column++)
            if (is_one_of(reader->names[column], NAMES[n]))
                return column;
    return 0;
}

/* Among numbered columns, any other is a label. Among named features, only a familiar name is. */
static vl_status choose_dimensions(struct reader *reader)
{
    reader->id = find_id_column(reader);
    if (!(reader->dimensions = POOL_NEW(reader->pool, size_t, reader->width)))
        return VL_ERROR_MEMORY;
    size_t numbered = 0, others = 0;
    for (size_t column = 0; column < reader->width; column++) {
        numbered += is_numbered(reader, column);
        others += !is_numbered(reader, column) && !names_a_label(reader->names[column]);
    }
    char doubtful[256] = "";
    for (size_t column = 0; column < reader->width; column++) {
        const char *name = reader->names[column];
        bool is_familiar = names_a_label(name) || (!*name && column < reader->id);
        if (column == reader->id)
            continue;
        if (is_numbered(reader, column) || (!is_familiar && (numbered <= others || !*name)))
            reader->dimensions[reader->size++] = column;
        else if (!is_familiar)
            snprintf(doubtful + strlen(doubtful), sizeof doubtful - strlen(doubtful), "%s'%s'",
                     *doubtful ? ", " : "", name);
    }
    if (*doubtful &&
        !(reader->embeddings->warning = pool_printf(
              reader->pool, "only the numbered columns are taken for the embedding, and not %s",
              doubtful)))
        return VL_ERROR_MEMORY;
    return VL_OK;
}

/* ---- Rows ---- */

/* A row that ends before its first value is how pandas writes a vector of NaN. */
static vl_status read_values(struct reader *reader, size_t count)
{
    const char *id = reader->id < count ? unguard_field(reader->cells[reader->id]) : "";
    size_t size = count > reader->width ? count - reader->width : 0;
    for (size_t i = 0; i < reader->size; i++)
        size += reader->dimensions[i] < count;
    if (size > 0 && size != reader->size)
        return FAIL(VL_ERROR_FORMAT, "'%s' has %zu values, where the table has columns for %zu", id,
                    size, reader->size);
    float *values;
    TRY(embeddings_append(reader->pool, reader->embeddings, id, reader->size, &values));
    for (size_t i = 0; i < reader->size; i++) {
        const char *cell = size > 0 ? reader->cells[reader->dimensions[i]] : "";
        double value;
        if (!parse_value(cell, &value))
            return FAIL(VL_ERROR_FORMAT, "column %zu, '%.80s', is not a number",
                        reader->dimensions[i] + 1, cell);
        values[i] = (float)value;
    }
    return VL_OK;
}

static vl_status read_row(struct reader *reader, char *line)
{
    if (reader->header && strcmp(line, reader->header) == 0) /* files get joined with cat */
        return VL_OK;
    const char *whole = reader->dimensions ? "" : pool_strdup(reader->pool, line);
    if (!whole)
        return VL_ERROR_MEMORY;
    size_t count = split_fields(line, separator_of(line), reader->cells, MAX_CELLS);
    if (count > MAX_CELLS)
        return FAIL(VL_ERROR_LIMIT, "more than the limit of %d values", MAX_EMBEDDING_SIZE);
    if (count == 0)
        return VL_OK;
    if (!reader->dimensions && is_heading(reader->cells, count))
        return keep_heading(reader, whole, count);
    if (!reader->dimensions) {
        TRY(align_header(reader, separator_of(whole), count));
        TRY(choose_dimensions(reader));
    }
    return read_values(reader, count);
}

/* ---- Labels that only their values give away ---- */

/* One dimension, over the sound vectors. */
struct profile {
    size_t fractions, negatives, zeros, ones;
    double energy;
};

static size_t take_profiles(const struct embeddings *embeddings, struct profile *profiles)
{
    size_t rows = 0;
    for (size_t row = 0; row < embeddings->count; row++) {
        const float *values = embeddings->items[row].values;
        if (embedding_fault(values, embeddings->size))
            continue;
        rows++;
        for (size_t i = 0; i < embeddings->size; i++) {
            profiles[i].fractions += values[i] != truncf(values[i]);
            profiles[i].negatives += values[i] < 0;
            profiles[i].zeros += values[i] == 0;
            profiles[i].ones += values[i] == 1;
            profiles[i].energy += (double)values[i] * values[i];
        }
    }
    return rows;
}

static vl_status warn_of_column(const struct reader *reader, size_t dimension, const char *sign)
{
    struct embeddings *embeddings = reader->embeddings;
    embeddings->warning = pool_printf(
        reader->pool, "%s%scolumn %zu %s; remove it if it is a label and no part of the embedding",
        embeddings->warning ? embeddings->warning : "", embeddings->warning ? "; " : "",
        reader->dimensions[dimension] + 1, sign);
    return embeddings->warning ? VL_OK : VL_ERROR_MEMORY;
}

/* A dimension that a rectifier keeps at 0 is whole too, but harmless. */
static vl_status check_values(const struct reader *reader)
{
    size_t size = reader->size, fractional = 0, flag = size;
    struct profile *profiles = POOL_NEW(reader->pool, struct profile, size);
    if (!profiles)
        return VL_ERROR_MEMORY;
    size_t rows = take_profiles(reader->embeddings, profiles);
    if (rows < TELLING_ROWS)
        return VL_OK;
    double energy = 0;
    for (size_t i = 0; i < size; i++) {
        fractional += profiles[i].fractions > 0;
        energy += profiles[i].energy;
    }
    for (size_t i = 0; 2 * fractional >= size && i < size; i++) {
        if (profiles[i].fractions > 0 || profiles[i].zeros > rows - rows / 4)
            continue;
        if (profiles[i].zeros + profiles[i].ones < rows)
            return FAIL(VL_ERROR_FORMAT,
                        "column %zu holds whole numbers, unlike the others, as a label such as an "
                        "age or a speaker does; remove it, name it in a header, or if it does "
                        "belong to the embedding use an .npz",
                        reader->dimensions[i] + 1);
        flag = i;
    }
    if (flag < size)
        return warn_of_column(reader, flag, "holds only 0 and 1");
    for (size_t i = 0; size > 2 && i < size; i += size - 1) /* the first and the last */
        if (profiles[i].negatives == 0 &&
            profiles[i].energy > 8 * (energy - profiles[i].energy) / (double)(size - 1))
            return warn_of_column(reader, i, "is far larger than the others, and never negative");
    return VL_OK;
}

vl_status vector_table_read(struct pool *pool, const char *path, struct embeddings *embeddings)
{
    struct reader reader = {pool, embeddings, .cells = POOL_NEW(pool, char *, MAX_CELLS)};
    if (!reader.cells)
        return VL_ERROR_MEMORY;
    struct lines lines;
    TRY(lines_open(&lines, path));
    vl_status status = VL_OK;
    for (char *line; status == VL_OK && (line = lines_next(&lines));)
        status = read_row(&reader, line);
    if (status != VL_OK)
        set_message("%s:%zu: %s", path, lines.number, vl_last_error());
    TRY(lines_close(&lines, status));
    return blame(path, check_values(&reader));
}
