/* Writes a stream. One that is freed before writer_finish leaves no file, or ends so that readers reject it. */
#pragma once

#include "base/tool.h"
#include "record/reader.h"

typedef enum { FORMAT_TSV, FORMAT_BINARY, FORMAT_CSV, FORMAT_JSONL, FORMAT_TABLE } Format;

typedef struct Writer Writer;

/* A NULL-terminated list of column names. */
#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The columns are those of `passed`, then `added` with the types that schemas/ gives them. Either may be NULL.
 */
Writer *writer_open(const char *path, Format format, const Header *passed, const char *const *added,
                    GError **error);

/* A tool's own output. With a `reader`, its columns come first. */
Writer *writer_start(const Call *call, const Reader *reader, const char *const *added, GError **error);

void writer_free(Writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Writer, writer_free)

bool writer_write(Writer *writer, Row *row, GError **error);

/* Writes a row of text cells, one for each column. */
bool writer_write_texts(Writer *writer, const char *const *texts, GError **error);

/* Lets out the rows so far, for a reader that follows them. */
bool writer_flush(Writer *writer, GError **error);

/* The same, if `reader` is about to wait. */
bool writer_keep_up(Writer *writer, const Reader *reader, GError **error);

bool writer_finish(Writer *writer, GError **error);

/* Shows the files only once all of them are on the disk. */
bool writer_finish_all(Writer *const *writers, int count, GError **error);
