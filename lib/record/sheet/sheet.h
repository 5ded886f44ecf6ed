/* A user's own table, with a tally of what each column holds. */
#pragma once

#include "record/reader.h"

enum { MOST_CLASSES = 1000 };

/* In a stream, these come before the names of a user's columns, so that none can clash with a tool's. */
#define OWN_PREFIX "own:"
#define JSON_PREFIX "json:"

typedef struct {
    int64_t filled, placeholders; /* the first includes the second: cells such as "NA" */
    double words;
    Names *values; /* the distinct ones, until they are more than MOST_CLASSES */
} ColumnTally;

typedef struct {
    const char *name;
    Reader *reader; /* at the first row */
    bool holds_json;
    int64_t rows;
    ColumnTally *tallies; /* NULL if the rows are followed as they come */
} Sheet;

/* Unless it is followed, the whole file is checked and tallied first. */
Sheet *sheet_open(const char *path, const Import *import, bool is_followed, GError **error);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

static inline const Header *sheet_header(const Sheet *sheet) {
    return reader_header(sheet->reader);
}

/* Without white space at its ends. */
char *sheet_cell(const Sheet *sheet, Row *row, int column);

/* The filled cells of the columns that are named, on a line each. */
char *sheet_text(const Sheet *sheet, Row *row, const Names *columns);

/* A JSON value as a cell shows it. */
char *json_cell_text(const char *spelled);

/* What programs and people write in place of a value that is missing. */
bool is_placeholder(const char *cell);
