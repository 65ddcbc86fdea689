#include "weights/archive.h"

#include "weights/tensors.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* After zlib.h: minizip-ng leaves that out, or takes zlib-ng's. */
#include <minizip/unzip.h>
#include <minizip/zip.h>

enum { FLAG_ENCRYPTED = 1, FLAG_UTF8 = 1 << 11 };

/* minizip opens files by name: these make it use a stream of ours, and leave it open. It takes all
 * of them, as minizip-ng has no defaults. */
static void *borrow_stream(void *loan, const void *name, int mode)
{
    (void)name, (void)mode;
    return ((struct stream_loan *)loan)->stream;
}

static unsigned long read_stream(void *loan, void *stream, void *bytes, unsigned long size)
{
    ((struct stream_loan *)loan)->latest_read = (size_t)ftello(stream);
    return fread(bytes, 1, size, stream);
}

static unsigned long write_stream(void *loan, void *stream, const void *bytes, unsigned long size)
{
    (void)loan;
    return fwrite(bytes, 1, size, stream);
}

static ZPOS64_T tell_stream(void *loan, void *stream)
{
    (void)loan;
    return (ZPOS64_T)ftello(stream);
}

static long seek_stream(void *loan, void *stream, ZPOS64_T offset, int origin)
{
    (void)loan;
    int whence = origin == ZLIB_FILEFUNC_SEEK_SET   ? SEEK_SET
                 : origin == ZLIB_FILEFUNC_SEEK_CUR ? SEEK_CUR
                                                    : SEEK_END;
    return fseeko(stream, (off_t)offset, whence);
}

/* To close it, or to ask for its error. */
static int check_stream(void *loan, void *stream)
{
    (void)loan;
    return ferror(stream);
}

static zlib_filefunc64_def stream_functions(struct stream_loan *loan)
{
    return (zlib_filefunc64_def){borrow_stream, read_stream,  write_stream, tell_stream,
                                 seek_stream,   check_stream, check_stream, loan};
}

bool is_archive(const uint8_t *bytes, size_t size)
{
    return size >= 4 && memcmp(bytes, "PK\3\4", 4) == 0;
}

static vl_status damaged(void)
{
    return FAIL(VL_ERROR_FORMAT, "the zip is damaged or cut short; fetch it again");
}

static vl_status parse_entry(unzFile zip, const struct stream_loan *loan, struct mapping file,
                             struct pool *pool, struct archive_entry *entry)
{
    unz_file_info64 info;
    char name[MAX_NAME_LENGTH + 1];
    if (unzGetCurrentFileInfo64(zip, &info, name, sizeof name, NULL, 0, NULL, 0) != UNZ_OK)
        return damaged();
    if (info.size_filename > MAX_NAME_LENGTH)
        return FAIL(VL_ERROR_LIMIT, "a name in the zip is longer than %d bytes", MAX_NAME_LENGTH);
    bool deflated = info.compression_method == Z_DEFLATED;
    if (info.flag & FLAG_ENCRYPTED || (!deflated && info.compression_method != 0))
        return FAIL(VL_ERROR_FORMAT,
                    "%s is encrypted or packed in a rare way; unpack the zip first", name);

    if (unzOpenCurrentFile2(zip, NULL, NULL, 1) != UNZ_OK)
        return damaged();
    /* Not every minizip can say where the data begins, so see where it reads the first byte. */
    bool is_found = info.compressed_size == 0 || unzReadCurrentFile(zip, &(char){0}, 1) == 1;
    size_t offset = loan->latest_read;
    unzCloseCurrentFile(zip);
    if (!is_found || offset > file.size || info.compressed_size > file.size - offset ||
        (!deflated && info.compressed_size != info.uncompressed_size))
        return damaged();
    *entry = (struct archive_entry){pool_strdup(pool, name),
                                    {file.bytes + offset, info.compressed_size},
                                    info.uncompressed_size,
                                    (uint32_t)info.crc,
                                    deflated};
    return entry->name ? VL_OK : FAIL_MEMORY();
}

static vl_status parse_entries(unzFile zip, const struct stream_loan *loan, struct mapping file,
                               struct archive *archive)
{
    unz_global_info64 info;
    if (unzGetGlobalInfo64(zip, &info) != UNZ_OK)
        return damaged();
    size_t latest; /* where the directory describes the entry */
    do {
        if (info.number_entry > MAX_ARCHIVE_ENTRIES || archive->count == MAX_ARCHIVE_ENTRIES)
            return FAIL(VL_ERROR_LIMIT, "the zip has more than %d entries", MAX_ARCHIVE_ENTRIES);
        archive->entries =
            pool_grow(archive->pool, archive->entries, archive->count, sizeof *archive->entries);
        if (!archive->entries)
            return FAIL_MEMORY();
        TRY(parse_entry(zip, loan, file, archive->pool, &archive->entries[archive->count++]));
        latest = unzGetOffset64(zip);
    } while (unzGoToNextFile(zip) == UNZ_OK);

    /* For a zip that has lost its directory, minizip-ng makes one up from the entries left. */
    if (latest > file.size - 4 || memcmp(file.bytes + latest, "PK\1\2", 4) != 0)
        return damaged();
    /* Some writers, minizip among them, stop counting at 65535: so see that no entry is left. */
    if (archive->count < info.number_entry ||
        memmem(file.bytes + latest + 1, file.size - latest - 1, "PK\1\2", 4))
        return damaged();
    return VL_OK;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct archive_entry *)a)->name, ((const struct archive_entry *)b)->name);
}

vl_status archive_parse(const uint8_t *bytes, size_t size, struct pool *pool,
                        struct archive *archive)
{
    *archive = (struct archive){.budget = EXPANSION_ALLOWANCE + MAX_EXPANSION * size, .pool = pool};
    if (!is_archive(bytes, size))
        return FAIL(VL_ERROR_FORMAT, "not a zip, or an empty one");
    FILE *stream = fmemopen((void *)bytes, size, "rb");
    if (!stream)
        return FAIL_MEMORY();
    struct stream_loan loan = {.stream = stream};
    zlib_filefunc64_def functions = stream_functions(&loan);
    unzFile zip = unzOpen2_64("", &functions);
    vl_status status =
        zip ? parse_entries(zip, &loan, (struct mapping){bytes, size}, archive) : damaged();
    unzClose(zip);
    fclose(stream);
    TRY(status);

    qsort(archive->entries, archive->count, sizeof *archive->entries, compare_entries);
    for (size_t i = 1; i < archive->count; i++)
        if (compare_entries(&archive->entries[i - 1], &archive->entries[i]) == 0)
            return FAIL(VL_ERROR_FORMAT, "the zip holds %s twice", archive->entries[i].name);
    return VL_OK;
}

const struct archive_entry *archive_find(const struct archive *archive, const char *name)
{
    const struct archive_entry key = {.name = name};
    return bsearch(&key, archive->entries, archive->count, sizeof key, compare_entries);
}

static vl_status inflate_entry(const struct archive_entry *entry, struct pool *pool,
                               struct mapping *content)
{
    if (entry->size > UINT32_MAX || entry->stored.size > UINT32_MAX)
        return FAIL(VL_ERROR_LIMIT, "it is compressed and over 4 GiB; unpack the zip first");
    uint8_t *bytes = pool_alloc(pool, entry->size, 1);
    z_stream stream = {.next_in = (uint8_t *)entry->stored.bytes,
                       .avail_in = (uInt)entry->stored.size,
                       .next_out = bytes,
                       .avail_out = (uInt)entry->size};
    if (!bytes || inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return FAIL_MEMORY();
    bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    inflateEnd(&stream);
    *content = (struct mapping){bytes, entry->size};
    return whole ? VL_OK : damaged();
}

vl_status archive_read(struct archive *archive, const struct archive_entry *entry,
                       struct mapping *content)
{
    if (entry->size > archive->budget)
        return FAIL(VL_ERROR_LIMIT, "%s: the zip expands to more than %d times its size",
                    entry->name, MAX_EXPANSION);
    archive->budget -= entry->size;
    *content = entry->stored;
    if (entry->deflated)
        TRY(blame(entry->name, inflate_entry(entry, archive->pool, content)));
    /* PyTorch can be told to skip the checksum, and then writes 0. */
    if (entry->crc != 0 && crc32_z(0, content->bytes, content->size) != entry->crc)
        return blame(entry->name, damaged());
    return VL_OK;
}

static vl_status write_failure(void)
{
    return FAIL_ERRNO("cannot write the zip");
}

vl_status archive_begin(FILE *stream, struct archive_writer *writer)
{
    writer->loan.stream = stream;
    zlib_filefunc64_def functions = stream_functions(&writer->loan);
    writer->zip = zipOpen2_64("", APPEND_STATUS_CREATE, NULL, &functions);
    return writer->zip ? VL_OK : FAIL_MEMORY();
}

vl_status archive_add(struct archive_writer *writer, const char *name, const void *bytes,
                      size_t size)
{
    if (strlen(name) > MAX_NAME_LENGTH || size >= UINT32_MAX)
        return FAIL(VL_ERROR_LIMIT, "%.60s: an entry may have 4 GiB, and its name %d bytes", name,
                    MAX_NAME_LENGTH);
    const zip_fileinfo info = {.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    if (zipOpenNewFileInZip4(writer->zip, name, &info, NULL, 0, NULL, 0, NULL, 0, 0, 0, 0, 0, 0,
                             NULL, 0, 0, FLAG_UTF8) != ZIP_OK ||
        zipWriteInFileInZip(writer->zip, bytes, (unsigned)size) != ZIP_OK ||
        zipCloseFileInZip(writer->zip) != ZIP_OK)
        return write_failure();
    return VL_OK;
}

vl_status archive_end(struct archive_writer *writer, vl_status status)
{
    bool closed = zipClose(writer->zip, NULL) == ZIP_OK;
    writer->zip = NULL;
    return status == VL_OK && !closed ? write_failure() : status;
}
