/* How to read an outside file. Every field is optional. */
#pragma once

#include "base/names.h"

typedef enum { IMPORT_AUTO, IMPORT_CSV, IMPORT_TSV, IMPORT_JSONL, IMPORT_LINES } ImportFormat;
typedef enum { QUOTES_AUTO, QUOTES_YES, QUOTES_NO, QUOTES_UNLESS_TABS } Quotes;

typedef struct {
    ImportFormat format;
    const char *member; /* in an archive, the file whose path ends so; or a folder of classes, with its slash */
    const char *encoding;
    char separator;
    Quotes quotes;
    int skip; /* lines at the top */
    /* The columns of a file that has no header. A first row with all or only these is a header nonetheless. */
    char **columns;
    /* So is one that holds all of these. */
    char **header_names;
    /* And one that holds all of these: another name for each of `columns`. */
    char **other_header;
    /* If the first line matches, each line is a row, and the named groups are its columns. */
    GRegex *line;
    const char *line_fallback; /* the encoding of such a line that is not UTF-8 */
    /* In a JSON document that starts with the first of these keys, they lead to the rows. */
    char **rows_path;
    /* A file of no known type is plain lines, unless its top has one of these as a cell, or looks like a
     * header. */
    const Names *table_marks;
    /* A tab-separated file whose header holds all of these is spelled as a stream. */
    char **stream_names;
    const char *header_advice; /* what to do if the first row looks like data */
    bool keeps_empty_cell;     /* in a table of one column, "" is a row */
    bool keeps_json;    /* the cells of JSON Lines are JSON values, so that their types can be restored */
    bool flatten;       /* nested JSON becomes columns named "outer.inner" */
    bool has_header;    /* even if the first row looks like data */
    bool edited_stream; /* between tabs, cells are spelled as in a stream, unless the header is quoted */
} Import;
