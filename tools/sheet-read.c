#include "method/fit/collector.h"
#include "record/import_options.h"
#include "record/sheet/columns.h"

static char *text_list, *label_name, *label_list, *examples_path, *examples_encoding;
static char *evidence_path, *chosen_path, *like_path;
static gboolean replaces;
static ImportOptions given;

static const GOptionEntry options[] = {
    OPTION_TEXT("text", &text_list, "A,B", "The columns that make the text (found if there is no doubt)"),
    OPTION_TEXT("chosen", &chosen_path, "PATH", "Write their names here"),
    OPTION_TEXT("like", &like_path, "STREAM", "Prefer the names that an earlier run chose"),
    OPTION_TEXT("evidence", &evidence_path, "PATH", "Write what label-fit learns from here"),
    OPTION_TEXT("examples", &examples_path, "FILE", "The labelled rows (those of FILE that have a label)"),
    OPTION_TEXT("examples-encoding", &examples_encoding, "NAME", "Their encoding (that of FILE)"),
    OPTION_TEXT("label", &label_name, "NAME", "Their column of labels (found if there is no doubt)"),
    OPTION_TEXT("labels", &label_list, "A,B", "Or the classes, if there are no examples"),
    OPTION_FLAG("replace", &replaces, "Leave out the columns that an earlier sheet-write added"),
    OPTIONS_IMPORT(given),
    {0},
};

typedef struct {
    Sheet *sheet;
    Names *text;
    int label; /* -1 if it gives no examples */
} Table;

static void table_clear(Table *table) {
    g_clear_pointer(&table->sheet, sheet_free);
    g_clear_pointer(&table->text, names_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

static bool check_call(const Call *call, GError **error) {
    const char *path = call->operands[0];
    if (path && call->operands[1])
        return fail_usage(error, "name one file to label");
    if (label_list && (examples_path || label_name))
        return fail_usage(error,
                          "--labels is for when there are no examples, so it excludes --examples and --label");
    if (!evidence_path && (label_list || examples_path || label_name))
        return fail_usage(error, "--examples, --label and --labels need --evidence");
    if (evidence_path && call->line_buffered)
        return fail_usage(error, "--evidence needs all rows, so it excludes --line-buffered");
    return g_strcmp0(examples_path, "-") != 0 || (path && !g_str_equal(path, "-")) ||
           fail_usage(error, "only one file can be standard input");
}

static bool find_named_label(Table *table, GError **error) {
    table->label = header_find(sheet_header(table->sheet), label_name ?: "label");
    g_autofree char *listing = names_listing(sheet_header(table->sheet)->names);
    return table->label >= 0 || !label_name ||
           fail(error, "%s: no column '%s' for --label among: %s", table->sheet->name, label_name, listing);
}

static bool find_text(Table *table, const Names *preferred, GError **error) {
    table->text = text_list ? columns_listed(table->sheet, text_list, error) : NULL;
    if (!table->text && !*error && preferred)
        table->text = columns_named(table->sheet, names_all(preferred), error);
    if (!table->text && !*error)
        table->text = columns_find_text(table->sheet, table->label,
                                        preferred ? names_get(preferred, 0) : text_list, error);
    return table->text;
}

/* What both files share. */
static Import for_sheet(Import import, const char *header_advice) {
    static char *label[] = {"label", NULL}, *results[] = {"prediction", "confidence", NULL};
    import.header_names = label;
    import.stream_names = results;
    import.header_advice = header_advice;
    import.keeps_json = import.keeps_empty_cell = true;
    return import;
}

/* --text may suit only one of the two files, and the other's text is then found without it. */
static bool check_text_list(const Sheet *rows, const Sheet *examples, GError **error) {
    g_autoptr(Names) in_rows = text_list ? columns_listed(rows, text_list, error) : NULL;
    g_autoptr(Names) in_examples =
        text_list && examples && !*error ? columns_listed(examples, text_list, error) : NULL;
    g_autofree char *listing = names_listing(sheet_header(rows)->names);
    return !*error && (!text_list || in_rows || in_examples ||
                       fail(error, "%s: no column '%s' for --text among: %s", rows->name, text_list, listing));
}

static Names *read_like(GError **error) {
    g_autoptr(Reader) reader = reader_open_file(like_path, error);
    g_autoptr(Names) names = names_new();
    g_autoptr(Row) row = row_new();
    int column;
    if (reader && reader_column(reader, "column", &column, error))
        while (reader_next(reader, row, error))
            names_add(names, row_text(row, column));
    return *error || names_count(names) == 0 ? NULL : g_steal_pointer(&names);
}

/* The names that show a file of no known type to be a table. */
static Names *table_marks(const Names *preferred) {
    Names *marks = names_new();
    g_auto(GStrv) listed = g_strsplit(text_list ?: "text", ",", -1);
    for (char **name = listed; *name; name++)
        if (*g_strstrip(*name) && g_utf8_validate(*name, -1, NULL))
            names_add(marks, *name);
    for (int i = 0; preferred && i < names_count(preferred); i++)
        names_add(marks, names_get(preferred, i));
    return marks;
}

static bool open_rows(const Call *call, Import import, Table *rows, const Table *examples, GError **error) {
    g_autoptr(Names) like = like_path ? read_like(error) : NULL;
    const Names *preferred = like ?: examples->text;
    g_autoptr(Names) marks = table_marks(preferred);
    bool has_examples = evidence_path && !examples_path && !label_list;
    import.table_marks = has_examples ? NULL : marks;
    rows->sheet = *error ? NULL : sheet_open(call->operands[0], &import, call->line_buffered, error);
    return rows->sheet && check_text_list(rows->sheet, examples->sheet, error) &&
           (!has_examples || find_named_label(rows, error)) && find_text(rows, preferred, error);
}

static bool open_examples(Table *examples, GError **error) {
    Import import =
        for_sheet((Import){.encoding = examples_encoding ?: given.encoding, .has_header = given.has_header},
                  "give the examples a header, or pass --header if it is one");
    examples->sheet = sheet_open(examples_path, &import, false, error);
    return examples->sheet && find_named_label(examples, error) && find_text(examples, NULL, error);
}

static bool settle_label(Table *examples, const Table *rows, GError **error) {
    const Sheet *sheet = examples->sheet;
    if (!label_name && !columns_find_label(sheet, examples->text, rows->sheet, &examples->label, error))
        return false;
    const char *name = header_name(sheet_header(sheet), examples->label);
    if (names_find(examples->text, name) >= 0)
        return fail(error, "%s: '%s' cannot be both the text and the label; see --text and --label",
                    sheet->name, name);
    return names_count(sheet->tallies[examples->label].values) <= MOST_CLASSES ||
           fail(error, "%s: '%s' has more classes than the limit of %d; check --label", sheet->name, name,
                MOST_CLASSES);
}

static bool add_labels(Collector *collector, GError **error) {
    g_auto(GStrv) labels = option_list("--labels", label_list, error);
    for (char **label = labels; labels && *label; label++)
        if (!collector_add_class(collector, *label))
            return fail_usage(error, "--labels has '%s' twice", *label);
    return labels &&
           (labels[1] || fail_usage(error, "--labels takes two classes or more, with commas between"));
}

static void report_columns(const Table *table) {
    g_autofree char *text = g_strjoinv("' and '", (char **)names_all(table->text));
    if (table->label >= 0)
        note("%s: the text is '%s', and the label '%s'", table->sheet->name, text,
             header_name(sheet_header(table->sheet), table->label));
    else if (header_width(sheet_header(table->sheet)) > 1)
        note("%s: the text is '%s'", table->sheet->name, text);
}

/* A file that is to be labelled has gaps, so if none of its labels is empty, the placeholders are those. */
static bool has_placeholder_gaps(const Table *rows) {
    const ColumnTally *labels = rows->label < 0 ? NULL : &rows->sheet->tallies[rows->label];
    return labels && labels->placeholders && labels->filled == rows->sheet->rows;
}

static void collect(Collector *collector, const Table *table, Row *row, const char *text, bool is_to_label) {
    g_autofree char *label = table->label < 0 ? g_strdup("") : sheet_cell(table->sheet, row, table->label);
    bool is_gap = !*label || (is_to_label && has_placeholder_gaps(table) && is_placeholder(label));
    if (*text && is_gap)
        collector_add_unlabelled(collector, text);
    else if (*text)
        collector_add_example(collector, label, text);
}

static bool read_examples(const Table *examples, Collector *collector, GError **error) {
    g_autoptr(Row) row = row_new();
    int64_t empty = 0;
    while (reader_next(examples->sheet->reader, row, error)) {
        g_autofree char *text = sheet_text(examples->sheet, row, examples->text);
        empty += !*text;
        collect(collector, examples, row, text, false);
    }
    if (empty)
        note("%s: skipped %" G_GINT64_FORMAT " rows without a text", examples->sheet->name, empty);
    return !*error;
}

static Writer *start_rows(const Call *call, const Sheet *sheet, GError **error) {
    const Header *header = sheet_header(sheet);
    g_autoptr(Names) columns = names_new(), results = names_new();
    names_add(columns, "text");
    for (int column = 0; column < header_width(header); column++) {
        const char *name = header_name(header, column);
        g_autofree char *own = g_strconcat(sheet->holds_json ? JSON_PREFIX : OWN_PREFIX, name, NULL);
        if (is_result_column(header, column))
            names_add(results, name);
        else if (g_str_equal(name, "confidence"))
            fail(error, "%s: already has a column 'confidence'; rename it", sheet->name);
        else
            names_add(columns, own);
    }
    g_autofree char *listing = names_listing(results);
    if (*listing && !replaces && !*error)
        fail(error, "%s: already has a column 'prediction'; rename it, or pass --replace to lose: %s",
             sheet->name, listing);
    return *error ? NULL : writer_start(call, NULL, names_all(columns), error);
}

static bool copy_rows(const Table *rows, Writer *writer, Collector *collector, GError **error) {
    g_autoptr(Row) in = row_new();
    g_autoptr(Row) out = row_new();
    while (writer_keep_up(writer, rows->sheet->reader, error) && reader_next(rows->sheet->reader, in, error)) {
        g_autofree char *text = sheet_text(rows->sheet, in, rows->text);
        if (evidence_path)
            collect(collector, rows, in, text, true);
        row_clear(out);
        row_add_text(out, text);
        for (int column = 0; column < row_width(in); column++)
            if (!is_result_column(in->header, column))
                row_add_cell(out, in, column);
        if (!writer_write(writer, out, error))
            return false;
    }
    return !*error;
}

static bool write_chosen(const Names *text, GError **error) {
    g_autoptr(Writer) writer = writer_open(chosen_path, FORMAT_TSV, NULL, COLUMNS("column"), error);
    for (int i = 0; !*error && i < names_count(text); i++)
        writer_write_texts(writer, COLUMNS(names_get(text, i)), error);
    return !*error && writer_finish(writer, error);
}

static bool write_all(const Call *call, const Table *rows, const Table *examples, Collector *collector,
                      GError **error) {
    g_autoptr(Writer) writer = start_rows(call, rows->sheet, error);
    if (!writer || !copy_rows(rows, writer, collector, error))
        return false;
    if (evidence_path && collector_class_count(collector) < 2)
        return fail(
            error, "%s: '%s' has fewer than two classes in rows with a text; label more rows, or give --labels",
            examples->sheet->name, header_name(sheet_header(examples->sheet), examples->label));
    g_autoptr(Writer) evidence = evidence_path ? collector_write(collector, evidence_path, error) : NULL;
    return !*error && (!chosen_path || write_chosen(rows->text, error)) &&
           writer_finish_all((Writer *[]){writer, evidence}, evidence ? 2 : 1, error);
}

static bool run(const Call *call, GError **error) {
    Import import;
    if (!check_call(call, error) || !import_from_options(&given, &import, error))
        return false;
    import = for_sheet(import, "pass --columns with names or --format lines, or --header if it is one");
    g_autoptr(Collector) collector = collector_new(call->seed);
    g_auto(Table) rows = {.label = -1}, apart = {.label = -1};
    if ((label_list && !add_labels(collector, error)) || (examples_path && !open_examples(&apart, error)) ||
        !open_rows(call, import, &rows, &apart, error))
        return false;
    Table *examples = apart.sheet ? &apart : &rows;
    if (evidence_path && !label_list && !settle_label(examples, &rows, error))
        return false;
    if (apart.sheet)
        report_columns(&apart);
    report_columns(&rows);
    if (has_placeholder_gaps(&rows))
        note("%s: labels such as NA and ? count as empty", rows.sheet->name);
    return (!apart.sheet || read_examples(&apart, collector, error)) &&
           write_all(call, &rows, examples, collector, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"sheet-read",
                              "[FILE]",
                              "Find the texts and labels in a user's table, and keep its columns aside.",
                              WRITES_STREAM | TAKES_LINE_BUFFERED | TAKES_SEED,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
