/* The options of a tool that reads outside files. */
#pragma once

#include "base/tool.h"
#include "record/import.h"

typedef struct {
    char *columns, *format, *encoding, *separator, *quotes;
    int skip;
    gboolean has_header;
    char **names; /* `columns`, once it is split */
} ImportOptions;

#define OPTIONS_IMPORT(given)                                                                                  \
    OPTION_TEXT("columns", &(given).columns, "A,B", "Name the columns of a file that has no header"),          \
        OPTION_FLAG("header", &(given).has_header,                                                             \
                    "Take the first row as the header, even if it looks like data"),                           \
        OPTION_TEXT("format", &(given).format, "NAME",                                                         \
                    "csv, tsv, jsonl or lines (from the file's name and top)"),                                \
        OPTION_TEXT("encoding", &(given).encoding, "NAME",                                                     \
                    "The file's encoding, such as windows-1252 or UTF-16 (UTF-8)"),                            \
        OPTION_TEXT("separator", &(given).separator, "CHAR",                                                   \
                    "What lies between cells (from the top of the file)"),                                     \
        OPTION_TEXT("quotes", &(given).quotes, "yes|no",                                                       \
                    "Whether double quotes enclose cells (from the top of the file)"),                         \
        OPTION_INT("skip", &(given).skip, "N", "Leave out the first N lines")

/* `import` refers to `given`. */
bool import_from_options(ImportOptions *given, Import *import, GError **error);
