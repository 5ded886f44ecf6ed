#include "base/json.h"
#include "base/output.h"
#include "record/sheet/sheet.h"
#include "record/writer.h"

static char *format_name;
static double least_confidence;

static const GOptionEntry options[] = {
    OPTION_TEXT("to", &format_name, "NAME", "tsv, csv or jsonl (by the name after -o, or else tsv)"),
    OPTION_REAL("min-confidence", &least_confidence, "P", "Leave the prediction empty below this (0)"),
    {0},
};

typedef struct {
    int text, prediction;
    GArray *own, *shares; /* columns */
    bool holds_json;
    Header *shown; /* the user's columns, the prediction, the confidence, and the shares */
} Layout;

static void layout_clear(Layout *layout) {
    g_array_unref(layout->own);
    g_array_unref(layout->shares);
    header_free(layout->shown);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_clear)

static bool choose_format(const char *path, Format *format, GError **error) {
    static const Format FORMATS[] = {FORMAT_TSV, FORMAT_CSV, FORMAT_JSONL};
    g_autofree char *file = g_path_get_basename(path ?: "");
    const char *dot = strrchr(file + 1, '.');
    g_autofree char *ending = g_ascii_strdown(dot ? dot + 1 : "tsv", -1);
    g_autoptr(GError) unknown = NULL;
    int choice = option_choice("--to", format_name ?: ending, COLUMNS("tsv", "csv", "jsonl"),
                               format_name ? error : &unknown);
    *format = FORMATS[MAX(choice, 0)];
    return unknown ? fail_usage(error,
                                "cannot write a .%s file; name a .csv, which spreadsheets open, a .tsv or a "
                                ".jsonl, or pass --to",
                                ending)
                   : choice >= 0;
}

static bool bind_layout(const Reader *reader, Layout *layout, GError **error) {
    const Header *header = reader_header(reader);
    if (!reader_column(reader, "text", &layout->text, error) ||
        !reader_column(reader, "prediction", &layout->prediction, error))
        return false;
    for (int column = 0; !*error && column < header_width(header); column++) {
        const char *name = header_name(header, column);
        layout->holds_json |= g_str_has_prefix(name, JSON_PREFIX);
        if (g_str_has_prefix(name, "p:")) {
            g_array_append_val(layout->shares, column);
        } else if (g_str_has_prefix(name, OWN_PREFIX) || g_str_has_prefix(name, JSON_PREFIX)) {
            g_array_append_val(layout->own, column);
            header_add(layout->shown, strchr(name, ':') + 1, TYPE_TEXT, error);
        }
    }
    if (*error || !header_add(layout->shown, "prediction", TYPE_TEXT, error) ||
        !header_add(layout->shown, "confidence", TYPE_TEXT, error))
        return false;
    for (guint i = 0; !*error && i < layout->shares->len; i++)
        header_add(layout->shown, header_name(header, g_array_index(layout->shares, int, i)), TYPE_TEXT, error);
    return !*error && (layout->shares->len || reader_column(reader, "p:CLASS", &(int){0}, error));
}

/* Spreadsheets and people read plain decimals best. */
static char *spell_share(float share, bool is_known) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(is_known ? g_ascii_formatd(digits, sizeof digits, "%.6f", share) : "");
}

/* A cell for each column that is shown. */
static GPtrArray *cells_of(const Layout *layout, Row *row, bool keeps_json, int64_t *doubtful, GError **error) {
    g_autofree float *shares = g_new(float, layout->shares->len);
    float confidence = 0;
    for (guint i = 0; i < layout->shares->len; i++) {
        if (!row_float(row, g_array_index(layout->shares, int, i), &shares[i], error))
            return NULL;
        confidence = MAX(confidence, shares[i]);
    }
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < layout->own->len; i++) {
        const char *cell = row_text(row, g_array_index(layout->own, int, i));
        g_ptr_array_add(cells, layout->holds_json && !keeps_json ? json_cell_text(cell) : g_strdup(cell));
    }
    bool has_text = *row_text(row, layout->text), is_doubtful = has_text && confidence < least_confidence;
    *doubtful += is_doubtful;
    g_ptr_array_add(cells, g_strdup(has_text && !is_doubtful ? row_text(row, layout->prediction) : ""));
    g_ptr_array_add(cells, spell_share(confidence, has_text));
    for (guint i = 0; i < layout->shares->len; i++)
        g_ptr_array_add(cells, spell_share(shares[i], has_text));
    return cells;
}

/* Unlike a stream's, these columns have no types by their names. */
static bool write_object(Output *output, const Layout *layout, const GPtrArray *cells, GError **error) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i];
        json_append_string(g_string_append_c(line, i ? ',' : '{'), header_name(layout->shown, (int)i));
        g_string_append_c(line, ':');
        if (i < layout->own->len ? !layout->holds_json : i == layout->own->len && *cell)
            json_append_string(line, cell);
        else
            g_string_append(line, *cell ? cell : "null");
    }
    g_string_append(line, "}\n");
    return output_write(output, line->str, line->len, error);
}

static bool write_rows(const Call *call, Reader *reader, const Layout *layout, Format format, GError **error) {
    g_autoptr(Output) objects = format == FORMAT_JSONL ? output_open(call->output, error) : NULL;
    g_autoptr(Writer) table =
        format == FORMAT_JSONL ? NULL : writer_open(call->output, format, layout->shown, NULL, error);
    g_autoptr(Row) row = row_new();
    int64_t doubtful = 0, empty = 0;
    while (
        !*error &&
        (!reader_would_wait(reader) || (table ? writer_flush(table, error) : output_flush(objects, error))) &&
        reader_next(reader, row, error)) {
        g_autoptr(GPtrArray) cells = cells_of(layout, row, objects, &doubtful, error);
        empty += !*row_text(row, layout->text);
        if (cells && table)
            writer_write_texts(table, (const char *const *)cells->pdata, error);
        else if (cells)
            write_object(objects, layout, cells, error);
    }
    if (*error || !(table ? writer_finish(table, error) : output_commit(objects, error)))
        return false;
    if (empty)
        note("%" G_GINT64_FORMAT " rows have no text, and so no prediction", empty);
    if (doubtful)
        note("%" G_GINT64_FORMAT " rows are below --min-confidence, and have no prediction", doubtful);
    return true;
}

static bool run(const Call *call, GError **error) {
    Format format;
    if (!choose_format(call->output, &format, error) ||
        !option_within("--min-confidence", least_confidence, 0, 1, error))
        return false;
    g_autoptr(Reader) reader = reader_open(call->operands, error);
    g_auto(Layout) layout = {.own = g_array_new(false, false, sizeof(int)),
                             .shares = g_array_new(false, false, sizeof(int)),
                             .shown = header_new()};
    return reader && bind_layout(reader, &layout, error) && write_rows(call, reader, &layout, format, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"sheet-write",
                              "[STREAM...]",
                              "Give a user's rows back, with their predictions.",
                              TAKES_OUTPUT | TAKES_LINE_BUFFERED,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
