/* Reads CSV and TSV files as people and spreadsheets save them. */
#include "record/codec.h"
#include "record/dialect.h"
#include "record/spelling.h"

enum { TOP_SIZE = 1 << 18 };

#define NUMBER "^\\s*[-+]?[\\d.,]+\\s*$"
#define THREE_WORDS "\\S +\\S+ +\\S"
#define SENTENCE "\\S +\\S+ +\\S*[.!]\\s*$"

typedef struct {
    Decoder base;
    Splitter splitter;
    int64_t line; /* where the splitter's row began */
    int64_t blank_rows;
    bool spelled; /* the cells hold a stream's escapes */
    bool keeps_empty_cell;
} DelimitedDecoder;

static bool split_row(DelimitedDecoder *self, Input *input, GError **error) {
    self->line = input_line_number(input) + 1;
    Bytes line;
    for (size_t size = 0; size <= MOST_ROW_BYTES && decode_line(input, &line, error); size += line.size + 1) {
        if (!splitter_feed(&self->splitter, line.data))
            return fail_at(
                error, input_name(input), self->line,
                "a quoted cell holds a lone quote; double it, or pass --quotes no if quotes are text");
        if (self->splitter.complete)
            return true;
    }
    if (!*error && !self->splitter.complete)
        fail_at(error, input_name(input), self->line,
                "a quote opens here and never closes; the file may be cut");
    return false;
}

static bool split_filled_row(DelimitedDecoder *self, Input *input, GError **error) {
    for (GPtrArray *cells = self->splitter.cells; split_row(self, input, error); self->blank_rows++) {
        if (self->keeps_empty_cell && cells->len == 0 &&
            input_is_followed(input)) /* its writer awaits an answer */
            g_ptr_array_add(cells, g_strdup(""));
        if (splitter_extent(&self->splitter) || (self->keeps_empty_cell && cells->len == 1))
            return true;
    }
    return false;
}

static bool next_row(Decoder *decoder, Input *input, Row *row, GError **error) {
    DelimitedDecoder *self = (DelimitedDecoder *)decoder;
    if (!decoder->has_read_ahead && !split_filled_row(self, input, error)) {
        if (!*error && self->blank_rows)
            note("%s: skipped %" G_GINT64_FORMAT " empty rows", input_name(input), self->blank_rows);
        return false;
    }
    decoder->has_read_ahead = false;
    row->line = self->line;
    const GPtrArray *cells = self->splitter.cells;
    int width = header_width(row->header);
    if ((int)cells->len < width || splitter_extent(&self->splitter) > width)
        return fail_row(error, row,
                        "%u cells where the table has %d; check the row's quotes and separators, or see "
                        "--separator, --skip and --format lines in rec-import(1)",
                        cells->len, width);
    for (int i = 0; i < width; i++) {
        char *cell = cells->pdata[i];
        row_add_text(row, self->spelled && spelling_is_sound(cell, strlen(cell)) ? unspell_text(cell) : cell);
    }
    return true;
}

static void clear(Decoder *decoder) {
    splitter_clear(&((DelimitedDecoder *)decoder)->splitter);
}

static bool settle_dialect(Input *input, Import import, Dialect *dialect, GError **error) {
    Bytes top;
    if (!input_glance(input, TOP_SIZE, &top, error))
        return false;
    g_autofree char *copy = g_strndup(top.data, top.size);
    const char *text = copy + (g_str_has_prefix(copy, "\uFEFF") ? strlen("\uFEFF") : 0);
    /* Excel's way to name the separator. */
    bool declared = g_str_has_prefix(text, "sep=") && text[4] && (text[5] == '\r' || text[5] == '\n');
    if (declared)
        import.separator = text[4];
    /* Research tables never quote their header, but R and spreadsheets do. */
    if (import.quotes == QUOTES_UNLESS_TABS && !import.columns && *text == '"')
        import.quotes = QUOTES_AUTO;
    if (!dialect_guess(declared ? text + 5 : text, top.size < TOP_SIZE && input_is_exhausted(input), &import,
                       dialect, error)) {
        g_prefix_error(error, "%s:1: ", input_name(input));
        return false;
    }
    return !declared || input_line(input, &top, error);
}

static Names *names_of(char *const *items) {
    Names *names = names_new();
    for (; items && *items; items++)
        names_add(names, *items);
    return names;
}

/* Whether there are `wanted` names, and all are among `present`. */
static bool holds_all(char *const *present, char *const *wanted) {
    g_autoptr(Names) names = names_of(present);
    for (char *const *name = wanted; name && *name; name++)
        if (names_find_loosely(names, *name) < 0)
            return false;
    return wanted;
}

/* Nobody names a column with a number or a sentence, nor a lone column with three words. */
static bool looks_like_data(const Splitter *splitter) {
    int extent = splitter_extent(splitter);
    g_autoptr(GRegex) data =
        g_regex_new(extent == 1 ? NUMBER "|" THREE_WORDS : NUMBER "|" SENTENCE, 0, 0, NULL);
    for (int i = 0; i < extent; i++)
        if (g_regex_match(data, splitter->cells->pdata[i], 0, NULL))
            return true;
    return false;
}

static bool read_header(const Splitter *splitter, const Input *input, const Import *import, Header *header,
                        GError **error) {
    g_autoptr(Names) others = names_of(import->other_header);
    for (int i = 0; i < splitter_extent(splitter); i++) {
        const char *name = g_strstrip(splitter->cells->pdata[i]);
        int other = names_find_loosely(others, name);
        g_autofree char *stand_in = g_strdup_printf("column%d", i + 1);
        if (!decode_column(header,
                           other >= 0 ? import->columns[other]
                           : *name    ? name
                                      : stand_in,
                           TYPE_TEXT, input, error))
            return false;
    }
    return true;
}

static bool name_columns(DelimitedDecoder *self, Input *input, Import import, Dialect dialect, Header *header,
                         GError **error) {
    g_autofree char **cells = g_new0(char *, self->splitter.cells->len + 1);
    memcpy(cells, self->splitter.cells->pdata, splitter_extent(&self->splitter) * sizeof *cells);
    if (!import.columns && !import.has_header && !holds_all(cells, import.header_names) &&
        (dialect.echoed || looks_like_data(&self->splitter)))
        return fail_at(error, input_name(input), self->line, "the first row looks like data, not a header; %s",
                       import.header_advice
                           ?: "pass --columns with names, --task or --format lines, or --header if it is one");
    self->spelled = (import.edited_stream || holds_all(cells, import.stream_names)) &&
                    dialect.separator == '\t' && !dialect.quoted;
    if (!holds_all(cells, import.other_header))
        import.other_header = NULL;
    if (!import.columns || import.has_header || import.other_header || holds_all(cells, import.columns) ||
        holds_all(import.columns, cells) || holds_all(cells, import.header_names))
        return read_header(&self->splitter, input, &import, header, error);
    self->base.has_read_ahead = true;
    for (char **name = import.columns; *name; name++)
        if (!decode_column(header, *name, TYPE_TEXT, input, error))
            return false;
    return true;
}

Decoder *delimited_decoder(Input *input, const Import *import, Header *header, GError **error) {
    Dialect dialect;
    if (!settle_dialect(input, *import, &dialect, error))
        return NULL;
    DelimitedDecoder *self = g_new0(DelimitedDecoder, 1);
    self->base = (Decoder){.next = next_row, .clear = clear};
    splitter_init(&self->splitter, dialect);
    g_autoptr(Decoder) decoder = &self->base;
    for (int i = 0; i <= dialect.titles; i++) {
        if (!split_filled_row(self, input, error)) {
            if (!*error)
                fail(error, "%s: holds no rows", input_name(input));
            return NULL;
        }
        if (i < dialect.titles)
            note("%s:%" G_GINT64_FORMAT ": skipped as a title above the table", input_name(input), self->line);
    }
    if (!name_columns(self, input, *import, dialect, header, error))
        return NULL;
    self->keeps_empty_cell = import->keeps_empty_cell && header_width(header) == 1;
    return g_steal_pointer(&decoder);
}
