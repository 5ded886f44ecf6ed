#include "record/sheet/sheet.h"

#include <unistd.h>

#include "base/json.h"
#include "record/writer.h"

char *json_cell_text(const char *spelled) {
    g_autoptr(json_t) value = json_loads(spelled, JSON_DECODE_ANY, NULL);
    return json_as_text(value);
}

char *sheet_cell(const Sheet *sheet, Row *row, int column) {
    g_autofree char *cell =
        sheet->holds_json ? json_cell_text(row_text(row, column)) : g_strdup(row_text(row, column));
    return g_strdup(strip_spaces(cell));
}

char *sheet_text(const Sheet *sheet, Row *row, const Names *columns) {
    GString *text = g_string_new(NULL);
    for (int i = 0; i < names_count(columns); i++) {
        g_autofree char *cell =
            sheet_cell(sheet, row, names_find(sheet_header(sheet)->names, names_get(columns, i)));
        g_string_append(g_string_append(text, text->len && *cell ? "\n" : ""), cell);
    }
    return g_string_free(text, false);
}

bool is_placeholder(const char *cell) {
    return g_strv_contains(COLUMNS("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?"), cell);
}

/* Scripts without spaces have about two characters to the word. */
static double count_words(const char *text) {
    double words = 0;
    for (bool counted = false; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        bool is_letter = g_unichar_isalpha(c);
        bool is_unspaced = is_letter && c > 127 &&
                           (g_unichar_iswide(c) || g_unichar_break_type(c) == G_UNICODE_BREAK_COMPLEX_CONTEXT);
        words += is_unspaced ? 0.5 : is_letter && !counted;
        counted = (counted || is_letter) && !g_unichar_isspace(c);
    }
    return words;
}

static void tally_row(Sheet *sheet, Row *row) {
    sheet->rows++;
    for (int column = 0; column < row_width(row); column++) {
        ColumnTally *tally = &sheet->tallies[column];
        g_autofree char *cell = sheet_cell(sheet, row, column);
        if (!*cell)
            continue;
        tally->filled++;
        tally->placeholders += is_placeholder(cell);
        tally->words += count_words(cell);
        if (names_count(tally->values) <= MOST_CLASSES)
            names_add_loosely(tally->values, cell);
    }
}

/* The rows may come from a pipe, so they are read again from a copy. */
static bool tally_into_copy(Sheet *sheet, const char *path, GError **error) {
    g_autoptr(Writer) copy = writer_open(path, FORMAT_BINARY, sheet_header(sheet), NULL, error);
    g_autoptr(Row) row = row_new();
    while (copy && reader_next(sheet->reader, row, error) && writer_write(copy, row, error))
        tally_row(sheet, row);
    Reader *again = !*error && writer_finish(copy, error) ? reader_open_file(path, error) : NULL;
    if (again) {
        reader_free(sheet->reader);
        sheet->reader = again;
    }
    return again;
}

static bool tally_rows(Sheet *sheet, GError **error) {
    sheet->tallies = g_new0(ColumnTally, header_width(sheet_header(sheet)));
    for (int column = 0; column < header_width(sheet_header(sheet)); column++)
        sheet->tallies[column].values = names_new();
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("kict-sheet-XXXXXX", &path, error);
    if (descriptor < 0)
        return false;
    close(descriptor);
    bool sound = tally_into_copy(sheet, path, error);
    unlink(path);
    return sound;
}

Sheet *sheet_open(const char *path, const Import *import, bool is_followed, GError **error) {
    Reader *reader = reader_import((char *[]){(char *)path, NULL}, import, error);
    if (!reader)
        return NULL;
    g_autoptr(Sheet) sheet = g_new(Sheet, 1);
    *sheet = (Sheet){.name = reader_name(reader), .reader = reader, .holds_json = reader_holds_json(reader)};
    return is_followed || tally_rows(sheet, error) ? g_steal_pointer(&sheet) : NULL;
}

void sheet_free(Sheet *sheet) {
    for (int column = 0; sheet->tallies && column < header_width(sheet_header(sheet)); column++)
        names_free(sheet->tallies[column].values);
    g_free(sheet->tallies);
    reader_free(sheet->reader);
    g_free(sheet);
}
