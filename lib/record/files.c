/* Reads a folder of an archive that has a folder for each class, and a file for each row. */
#include "record/codec.h"

typedef struct {
    Decoder base;
    GRegex *pattern;   /* of a row's path within the archive */
    size_t path_start; /* where that starts in a member's name */
    char *missing;     /* the message if there is no row; NULL after the first */
    bool is_at_end;
} FilesDecoder;

static bool add_file(Input *input, const GMatchInfo *match, Row *row, GError **error) {
    g_autoptr(GString) content = g_string_new(NULL);
    for (Bytes line; input_line(input, &line, error);)
        if (g_string_append_c(g_string_append(content, line.data), '\n')->len > MOST_ROW_BYTES)
            return fail(error, "%s: is over the limit of 64 MiB for a row; split it", input_name(input));
    g_autofree char *label = g_match_info_fetch(match, 1), *file = g_match_info_fetch(match, 2);
    row->file = input_name(input);
    row->line = 1;
    row_add_text(row, label);
    row_add_text(row, file);
    row_add_text(row, g_strchomp(content->str));
    return !*error;
}

static bool next_file(Decoder *decoder, Input *input, Row *row, GError **error) {
    FilesDecoder *self = (FilesDecoder *)decoder;
    while (!self->is_at_end) {
        g_autofree char *path = g_utf8_make_valid(input_name(input) + self->path_start, -1);
        g_autoptr(GMatchInfo) match = NULL;
        bool is_row = g_regex_match(self->pattern, path, 0, &match);
        if (is_row && !add_file(input, match, row, error))
            return false;
        self->is_at_end = !input_next_member(input, error);
        if (is_row) {
            g_clear_pointer(&self->missing, g_free);
            return !*error;
        }
    }
    return !*error && self->missing && fail(error, "%s", self->missing);
}

static void files_clear(Decoder *decoder) {
    g_regex_unref(((FilesDecoder *)decoder)->pattern);
    g_free(((FilesDecoder *)decoder)->missing);
}

Decoder *files_decoder(Input *input, const char *path, const char *folder, Header *header, GError **error) {
    for (const char *const *name = (const char *[]){"label", "file", "content", NULL}; *name; name++)
        if (!decode_column(header, *name, TYPE_TEXT, input, error))
            return NULL;
    g_autofree char *valid = g_utf8_make_valid(folder, -1), *escaped = g_regex_escape_string(valid, -1),
                    *pattern = g_strconcat("/", escaped, "([^/.][^/]*)/([^/.][^/]*)$", NULL);
    FilesDecoder decoder = {
        .base = {next_file, files_clear},
        .pattern = g_regex_new(pattern, 0, 0, NULL),
        .path_start = g_str_has_prefix(input_name(input), path) ? strlen(path) : 0,
        .missing = g_strdup_printf("%s: holds no file %sCLASS/NAME; name a folder that it holds", path, valid)};
    return g_memdup2(&decoder, sizeof decoder);
}
