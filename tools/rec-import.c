#include "method/source.h"
#include "record/writer.h"

static char *format, *columns, *task_name, *encoding, *separator, *quotes, *member;
static int skip;
static gboolean has_header;

static const GOptionEntry options[] = {
    OPTION_TEXT("task", &task_name, "TASK", "Read the task's layout, and name the labels by its classes"),
    OPTION_TEXT("columns", &columns, "A,B", "Name the columns of a file that has no header"),
    OPTION_FLAG("header", &has_header, "Take the first row as the header, even if it looks like data"),
    OPTION_TEXT("format", &format, "NAME", "csv, tsv, jsonl or lines (from the file's name and top)"),
    OPTION_TEXT("member", &member, "NAME", "In a tar or zip archive, read the file of this name, or FOLDER/"),
    OPTION_TEXT("encoding", &encoding, "NAME", "The file's encoding, such as windows-1252 or UTF-16 (UTF-8)"),
    OPTION_TEXT("separator", &separator, "CHAR", "What lies between cells (from the top of the file)"),
    OPTION_TEXT("quotes", &quotes, "yes|no", "Whether double quotes enclose cells (from the top of the file)"),
    OPTION_INT("skip", &skip, "N", "Leave out the first N lines"),
    {0},
};

static bool read_options(Import *import, char **names, GError **error) {
    int format_choice =
        option_choice("--format", format, COLUMNS("auto", "csv", "tsv", "jsonl", "lines"), error);
    int quotes_choice = *error ? -1 : option_choice("--quotes", quotes, COLUMNS("auto", "yes", "no"), error);
    if (*error || !option_within("--skip", skip, 0, G_MAXINT, error))
        return false;
    if (has_header && names)
        return fail_usage(error, "--header excludes --columns; to rename the columns, pass --skip 1");
    const char *between = !separator                                          ? ""
                          : g_strv_contains(COLUMNS("\\t", "tab"), separator) ? "\t"
                                                                              : separator;
    if (separator && (strlen(between) != 1 || (guchar)*between > 127 || strchr("\"\r\n", *between)))
        return fail_usage(error, "--separator takes one ASCII character, or 'tab'");
    *import = (Import){.format = format_choice,
                       .member = member,
                       .encoding = encoding,
                       .separator = *between,
                       .quotes = quotes_choice,
                       .skip = skip,
                       .columns = names,
                       .has_header = has_header};
    return true;
}

static Writer *start_output(const Call *call, const Header *in, bool numbered, const char *const *derived,
                            GError **error) {
    g_autoptr(Header) header = header_new();
    bool sound = !numbered || header_add(header, "id", TYPE_TEXT, error);
    for (int column = 0; sound && column < header_width(in); column++)
        sound = header_add(header, header_name(in, column), TYPE_TEXT, error);
    return sound ? writer_open(call->output, call->binary ? FORMAT_BINARY : FORMAT_TSV, header, derived, error)
                 : NULL;
}

static bool copy_rows(const Call *call, Reader *reader, Source *source, GError **error) {
    const char *const *derived = source ? source_bind(source, reader, error) : NULL;
    bool numbered = header_find(reader_header(reader), "id") < 0;
    g_autoptr(Writer) writer =
        *error ? NULL : start_output(call, reader_header(reader), numbered, derived, error);
    if (!writer)
        return false;
    g_autoptr(Row) in = row_new();
    g_autoptr(Row) out = row_new();
    for (int32_t number = 1; reader_next(reader, in, error); number++) {
        if (source && !source_derive(source, in, error))
            return false;
        if (source && source_leaves_out(source, in))
            continue;
        row_clear(out);
        out->file = in->file;
        out->line = in->line;
        if (numbered)
            row_add_int(out, number);
        for (int column = 0; !source && column < row_width(in); column++)
            row_add_cell(out, in, column);
        if ((source && !source_convert(source, in, out, error)) || !writer_write(writer, out, error))
            return false;
    }
    if (source && !*error)
        source_report(source);
    return !*error && writer_finish(writer, error);
}

static bool run(const Call *call, GError **error) {
    g_auto(GStrv) names = columns ? option_list("--columns", columns, error) : NULL;
    Import import;
    if (*error || !read_options(&import, names, error))
        return false;
    g_autoptr(Task) task = task_name ? task_open(task_name, error) : NULL;
    g_autoptr(Source) source = task ? source_new(task, error) : NULL;
    if (*error)
        return false;
    if (source)
        source_describe(source, &import);
    g_autoptr(Reader) reader = reader_import(call->operands, &import, error);
    return reader && copy_rows(call, reader, source, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {
        "rec-import",  "[FILE...]", "Turn CSV, TSV, JSON Lines or plain lines into a stream.",
        WRITES_STREAM, options,     run};
    return tool_main(&tool, argc, argv);
}
