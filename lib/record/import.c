/* Picks the decoder of an outside file, and reads plain lines. */
#include "record/codec.h"

enum { TOP_SIZE = 4096, HEADER_WITHIN = 7 };

typedef struct {
    Decoder base;
    const GRegex *pattern; /* NULL if a line is one cell */
    int64_t blank_lines;
} LineDecoder;

static bool add_groups(const GRegex *pattern, const char *line, Row *row, GError **error) {
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, line, 0, &match))
        return fail_row(error, row, "the line is not laid out as the first is, %s; mend it, or pass --format",
                        g_regex_get_pattern(pattern));
    for (int column = 0; column < header_width(row->header); column++) {
        g_autofree char *cell = g_match_info_fetch_named(match, header_name(row->header, column));
        row_add_text(row, cell ? cell : "");
    }
    return true;
}

static bool next_line(Decoder *decoder, Input *input, Row *row, GError **error) {
    LineDecoder *self = (LineDecoder *)decoder;
    Bytes line;
    while (decode_line(input, &line, error)) {
        if (line.data[strspn(line.data, " \t")] ||
            input_is_followed(input)) { /* whose writer awaits an answer */
            row->line = input_line_number(input);
            if (self->pattern)
                return add_groups(self->pattern, line.data, row, error);
            row_add_text(row, line.data);
            return true;
        }
        self->blank_lines++;
    }
    if (!*error && self->blank_lines)
        note("%s: skipped %" G_GINT64_FORMAT " empty lines", input_name(input), self->blank_lines);
    return false;
}

static Decoder *line_decoder(Input *input, const Import *import, Header *header, GError **error) {
    if (import->columns && import->columns[1]) {
        fail_usage(error, "plain lines make one column, and several are named");
        return NULL;
    }
    if (!decode_column(header, import->columns ? import->columns[0] : "text", TYPE_TEXT, input, error))
        return NULL;
    return g_memdup2(&(LineDecoder){.base.next = next_line}, sizeof(LineDecoder));
}

static Decoder *pattern_decoder(Input *input, const Import *import, Header *header, GError **error) {
    g_autoptr(GRegex) group = g_regex_new("\\(\\?P?<(\\w+)>", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(group, g_regex_get_pattern(import->line), 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (!decode_column(header, name, TYPE_TEXT, input, error))
            return NULL;
    }
    input_set_fallback(input, import->line_fallback);
    return g_memdup2(&(LineDecoder){.base.next = next_line, .pattern = import->line}, sizeof(LineDecoder));
}

static bool first_line_matches(const GRegex *pattern, Bytes top) {
    g_autofree char *text = g_utf8_make_valid(top.data, (gssize)top.size);
    char *line = g_strchug(text + (g_str_has_prefix(text, "\uFEFF") ? strlen("\uFEFF") : 0));
    line[strcspn(line, "\r\n")] = '\0';
    return g_regex_match(pattern, line, 0, NULL);
}

static bool has_extension(const Input *input, const char *extensions) {
    g_autofree char *pattern = g_strdup_printf("\\.(%s)(\\.(gz|bz2|xz|zst))?$", extensions);
    g_autofree char *name = g_utf8_make_valid(input_name(input), -1);
    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS, 0);
}

/* Prose has a space after its commas, and so a header that has them is taken only if its names are single
 * words. */
#define WORD "[^\\s,;|]+"
#define SHORT_CELL WORD "(?: " WORD "){0,3}"
#define SEPARATOR "[,;\\t|]"
#define HEADER_LINE                                                                                            \
    "^(?:" SHORT_CELL "(?:" SEPARATOR "+" SHORT_CELL ")*|" WORD "(?:" SEPARATOR " *" WORD ")*)" SEPARATOR "*$"
#define PLAIN_HEADER "^(?:" WORD SEPARATOR WORD "|" SHORT_CELL "(?:" SEPARATOR SHORT_CELL "){2,})$"

/* Whether the first line can only be a header, or one near it is a header with one of the marks. */
static bool shows_table(const char *top, const Names *marks) {
    g_auto(GStrv) lines =
        g_regex_split_simple("\\R", top + (g_str_has_prefix(top, "\uFEFF") ? strlen("\uFEFF") : 0), 0, 0);
    bool shows = lines[0] && g_regex_match_simple(PLAIN_HEADER, lines[0], 0, 0);
    for (int i = 0; !shows && i < HEADER_WITHIN && lines[i]; i++) {
        g_auto(GStrv) cells = g_strsplit_set(lines[i], ",;\t|\"", -1);
        for (char **cell = cells; *cell; cell++)
            shows |= names_find_loosely(marks, *cell) >= 0 && g_regex_match_simple(HEADER_LINE, lines[i], 0, 0);
    }
    return shows;
}

static ImportFormat guess_format(const Input *input, const Import *import, Bytes top) {
    g_autofree char *text = g_utf8_make_valid(top.data, (gssize)top.size);
    if (has_extension(input, "tsv|tab"))
        return IMPORT_TSV;
    if (import->separator || has_extension(input, "csv"))
        return IMPORT_CSV;
    if (has_extension(input, "jsonl|ndjson|json") ||
        g_regex_match_simple("^\uFEFF?[\\s[]*\\{\\s*\"", text, 0, 0))
        return IMPORT_JSONL;
    if (import->columns)
        return import->columns[1] ? IMPORT_CSV : IMPORT_LINES;
    /* Spreadsheets save tab-separated tables as .txt. */
    bool tabs_in_two_lines = g_regex_match_simple("\\S\\t[^\\r\\n]*[\\r\\n]+[^\\r\\n]*\\S\\t", text, 0, 0);
    bool may_be_lines = import->table_marks ? !import->has_header && !shows_table(text, import->table_marks)
                                            : has_extension(input, "txt|text");
    return may_be_lines && !tabs_in_two_lines ? IMPORT_LINES : IMPORT_CSV;
}

static bool holds_at(Bytes top, size_t offset, const char *mark) {
    return top.size >= offset + strlen(mark) && memcmp(top.data + offset, mark, strlen(mark)) == 0;
}

/* Names the files that people mistake for tables, which would otherwise be called bad UTF-8. */
static bool check_kind(const Input *input, Bytes top, GError **error) {
    const char *problem = NULL;
    if (top.size == 0)
        problem = "holds no rows";
    else if (holds_at(top, 0, "PK\3\4") || holds_at(top, 0, "\xd0\xcf\x11\xe0"))
        problem = "is a workbook or a zip archive; export the sheet as CSV, or pass --member";
    else if (holds_at(top, 257, "ustar") && top.data[256] == '\0')
        problem = "is a tar archive; unpack it, or pass --member";
    else if (holds_at(top, 0, "PAR1\x15"))
        problem = "is a Parquet file; export it as CSV or JSON Lines";
    else if (holds_at(top, 0, BINARY_MAGIC))
        problem = "is already a stream; read it with rec-cat";
    return !problem || fail(error, "%s: %s", input_name(input), problem);
}

Decoder *import_decoder(Input *input, const Import *import, Header *header, GError **error) {
    Bytes top;
    for (int i = 0; i < import->skip && input_line(input, &top, error); i++)
        continue;
    if (*error || !input_glance(input, TOP_SIZE, &top, error))
        return NULL;
    if (!check_kind(input, top, error))
        return NULL;
    if (import->line && first_line_matches(import->line, top))
        return pattern_decoder(input, import, header, error);
    Import settled = *import;
    if (settled.format == IMPORT_AUTO)
        settled.format = guess_format(input, import, top);
    if (settled.format == IMPORT_JSONL)
        return jsonl_decoder(input, import, header, error);
    if (settled.format == IMPORT_LINES)
        return line_decoder(input, import, header, error);
    return delimited_decoder(input, &settled, header, error);
}
