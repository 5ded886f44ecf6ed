/* Reads the rows of one or more files with the same columns, as one stream. */
#pragma once

#include "record/import.h"
#include "record/row.h"

typedef struct Reader Reader;

/* Streams in either encoding. `paths` is NULL-terminated; with none, standard input is read. */
Reader *reader_open(char *const *paths, GError **error);
Reader *reader_open_file(const char *path, GError **error);

/* A stream that people type, or save from a spreadsheet. It may be CSV, and its last line may lack its end. */
Reader *reader_open_edited(const char *path, GError **error);

/* Outside files. `import` must outlive the reader. */
Reader *reader_import(char *const *paths, const Import *import, GError **error);

void reader_free(Reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)

const Header *reader_header(const Reader *reader);
const char *reader_name(const Reader *reader);

/* Whether each cell is a JSON value; see Import. */
bool reader_holds_json(const Reader *reader);

/* Finds a column that the caller cannot do without. */
bool reader_column(const Reader *reader, const char *name, int *column, GError **error);

/* False at the end, and on an error. The row refers to the reader's header. */
bool reader_next(Reader *reader, Row *row, GError **error);

/* Whether, with --line-buffered, the next row has yet to come. */
bool reader_would_wait(const Reader *reader);

/* All the remaining rows. */
GPtrArray *reader_rest(Reader *reader, GError **error);

/* An estimate of the number of rows from the share read so far; 0 if there is none. */
double reader_expected_rows(const Reader *reader);
