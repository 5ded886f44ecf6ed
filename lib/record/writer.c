#include "record/writer.h"

#include "base/output.h"
#include "record/codec.h"

struct Writer {
    Output *output;
    Header *header;
    const Encoder *encoder;
    Encoding encoding;
    Row *texts;
};

static bool flush_pending(Writer *writer, GError **error) {
    GString *pending = writer->encoding.pending;
    bool written = output_write(writer->output, pending->str, pending->len, error);
    g_string_truncate(pending, 0);
    return written;
}

static bool build_header(Header *header, const Header *passed, const char *const *added, GError **error) {
    for (int i = 0; passed && i < header_width(passed); i++)
        if (!header_add(header, header_name(passed, i), header_type(passed, i), error))
            return false;
    for (; added && *added; added++) {
        if (passed && names_find(passed->names, *added) >= 0)
            return fail(error, "the input already has a column '%s'; leave it out with rec-cat --drop", *added);
        if (!header_add(header, *added, schema_type(*added), error))
            return false;
    }
    return true;
}

Writer *writer_open(const char *path, Format format, const Header *passed, const char *const *added,
                    GError **error) {
    static const Encoder *const encoders[] = {&tsv_encoder, &binary_encoder, &csv_encoder, &jsonl_encoder,
                                              &table_encoder};
    g_autoptr(Writer) writer = g_new0(Writer, 1);
    writer->header = header_new();
    writer->encoder = encoders[format];
    writer->encoding = (Encoding){.header = writer->header, .pending = g_string_new(NULL)};
    writer->texts = row_new();
    if (!build_header(writer->header, passed, added, error))
        return NULL;
    writer->output = output_open(path, error);
    if (!writer->output)
        return NULL;
    if (format != FORMAT_BINARY) /* there, the missing trailer tells */
        output_mark_failure(writer->output, FAILURE_MARK "\n");
    writer->encoder->begin(&writer->encoding);
    return flush_pending(writer, error) ? g_steal_pointer(&writer) : NULL;
}

Writer *writer_start(const Call *call, const Reader *reader, const char *const *added, GError **error) {
    return writer_open(call->output, call->binary ? FORMAT_BINARY : FORMAT_TSV,
                       reader ? reader_header(reader) : NULL, added, error);
}

void writer_free(Writer *writer) {
    g_clear_pointer(&writer->output, output_free);
    if (writer->encoding.state)
        writer->encoding.free_state(writer->encoding.state);
    g_string_free(writer->encoding.pending, true);
    header_free(writer->header);
    row_free(writer->texts);
    g_free(writer);
}

bool writer_write(Writer *writer, Row *row, GError **error) {
    g_assert(row_width(row) == header_width(writer->header));
    Row shown = *row;
    shown.header = writer->header; /* so that a message names the right column */
    if (!writer->encoder->row(&writer->encoding, &shown, error))
        return false;
    if (writer->encoding.pending->len > MOST_ROW_BYTES)
        return fail_at(error, row->file ? row->file : "output", row->line,
                       "the row has grown past the limit of 64 MiB; split its text");
    return flush_pending(writer, error);
}

bool writer_write_texts(Writer *writer, const char *const *texts, GError **error) {
    row_clear(writer->texts);
    for (int i = 0; i < header_width(writer->header); i++)
        row_add_text(writer->texts, texts[i]);
    return writer_write(writer, writer->texts, error);
}

bool writer_flush(Writer *writer, GError **error) {
    return output_flush(writer->output, error);
}

bool writer_keep_up(Writer *writer, const Reader *reader, GError **error) {
    return !reader_would_wait(reader) || writer_flush(writer, error);
}

bool writer_finish_all(Writer *const *writers, int count, GError **error) {
    for (int i = 0; i < count; i++) {
        if (writers[i]->encoder->end)
            writers[i]->encoder->end(&writers[i]->encoding);
        if (!flush_pending(writers[i], error) || !output_sync(writers[i]->output, error))
            return false;
    }
    for (int i = 0; i < count; i++)
        if (!output_commit(writers[i]->output, error))
            return false;
    return true;
}

bool writer_finish(Writer *writer, GError **error) {
    return writer_finish_all(&writer, 1, error);
}
