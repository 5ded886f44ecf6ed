#include "method/source.h"
#include "record/import_options.h"
#include "record/writer.h"

static char *task_name, *member;
static ImportOptions given;

static const GOptionEntry options[] = {
    OPTION_TEXT("task", &task_name, "TASK", "Read the task's layout, and name the labels by its classes"),
    OPTION_TEXT("member", &member, "NAME", "In a tar or zip archive, read the file of this name, or FOLDER/"),
    OPTIONS_IMPORT(given),
    {0},
};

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
    Import import;
    if (!import_from_options(&given, &import, error))
        return false;
    import.member = member;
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
