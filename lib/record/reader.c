#include "record/reader.h"

#include "record/codec.h"

struct Reader {
    char **paths;
    int opened;
    const Import *import;
    Header *header;
    Input *input;
    Decoder *decoder;
    int64_t rows;
};

void decoder_free(Decoder *decoder) {
    if (decoder->clear)
        decoder->clear(decoder);
    g_free(decoder);
}

bool decode_column(Header *header, const char *name, Type type, const Input *input, GError **error) {
    if (header_add(header, name, type, error))
        return true;
    g_prefix_error(error, "%s:%" G_GINT64_FORMAT ": ", input_name(input), MAX(input_line_number(input), 1));
    return false;
}

bool decode_line(Input *input, Bytes *line, GError **error) {
    return input_line(input, line, error) &&
           (!g_str_has_suffix(line->data, FAILURE_MARK) ||
            fail_at(error, input_name(input), input_line_number(input),
                    "the stage that wrote this stream failed; see its message"));
}

static Decoder *open_decoder(Input *input, const Import *import, Header *header, GError **error) {
    Bytes top;
    if (!input_glance(input, strlen(BINARY_MAGIC), &top, error))
        return NULL;
    bool binary = top.size && memcmp(top.data, BINARY_MAGIC, top.size) == 0;
    if (binary && (!import || import->edited_stream))
        return binary_decoder(input, header, error);
    return import ? import_decoder(input, import, header, error) : tsv_decoder(input, header, error);
}

/* Replaces the reader's header in place, because rows point to it and the types may differ by file. */
static bool adopt_header(Reader *reader, Header *header, GError **error) {
    if (reader->opened > 1 && !g_strv_equal(names_all(header->names), names_all(reader->header->names))) {
        g_autofree char *expected = names_listing(reader->header->names);
        return fail_at(error, reader_name(reader), 1, "its columns differ from the first file's: %s", expected);
    }
    Header old = *reader->header;
    *reader->header = *header;
    *header = old;
    return true;
}

static bool reads_folder(const Input *input, const Import *import) {
    return import && import->member && g_str_has_suffix(import->member, "/") && input_is_archive(input);
}

static Input *open_member(const char *path, const Import *import, GError **error) {
    g_autoptr(Input) input = input_open_members(path, error);
    g_autofree char *ending = g_strconcat("/", import->member, NULL);
    while (input && input_is_archive(input) && !reads_folder(input, import) &&
           !g_str_has_suffix(input_name(input), ending))
        if (!input_next_member(input, error)) {
            if (!*error)
                fail(error, "%s: holds no file '%s'; name one that it holds, or unpack it", path,
                     import->member);
            return NULL;
        }
    return input && (!import->encoding || input_set_encoding(input, import->encoding, error))
               ? g_steal_pointer(&input)
               : NULL;
}

static bool open_next_file(Reader *reader, GError **error) {
    g_clear_pointer(&reader->decoder, decoder_free);
    g_clear_pointer(&reader->input, input_free);
    const Import *import = reader->import;
    const char *path = reader->paths[reader->opened++];
    reader->input = import && import->member ? open_member(path, import, error)
                                             : input_open(path, import ? import->encoding : NULL, error);
    if (!reader->input)
        return false;
    g_autoptr(Header) header = header_new();
    reader->decoder = reads_folder(reader->input, import)
                          ? files_decoder(reader->input, path, import->member, header, error)
                          : open_decoder(reader->input, import, header, error);
    return reader->decoder && adopt_header(reader, header, error);
}

Reader *reader_import(char *const *paths, const Import *import, GError **error) {
    g_autoptr(Reader) reader = g_new0(Reader, 1);
    reader->paths = g_strdupv(paths[0] ? (char **)paths : (char *[]){"-", NULL});
    reader->import = import;
    reader->header = header_new();
    return open_next_file(reader, error) ? g_steal_pointer(&reader) : NULL;
}

Reader *reader_open(char *const *paths, GError **error) {
    return reader_import(paths, NULL, error);
}

Reader *reader_open_file(const char *path, GError **error) {
    return reader_open((char *[]){(char *)path, NULL}, error);
}

Reader *reader_open_edited(const char *path, GError **error) {
    static const Import edited = {.format = IMPORT_TSV, .has_header = true, .edited_stream = true};
    return reader_import((char *[]){(char *)path, NULL}, &edited, error);
}

void reader_free(Reader *reader) {
    g_clear_pointer(&reader->decoder, decoder_free);
    g_clear_pointer(&reader->input, input_free);
    header_free(reader->header);
    g_strfreev(reader->paths);
    g_free(reader);
}

const Header *reader_header(const Reader *reader) {
    return reader->header;
}

const char *reader_name(const Reader *reader) {
    return input_name(reader->input);
}

bool reader_column(const Reader *reader, const char *name, int *column, GError **error) {
    *column = header_find(reader->header, name);
    if (*column >= 0)
        return true;
    g_autofree char *present = names_listing(reader->header->names);
    return fail_at(error, reader_name(reader), 1, "no column '%s' among: %s%s", name, present,
                   reader->import ? "" : "; add it, or read an outside file with rec-import first");
}

bool reader_next(Reader *reader, Row *row, GError **error) {
    while (reader->decoder) {
        row_clear(row);
        row->header = reader->header;
        row->file = reader_name(reader);
        if (reader->decoder->next(reader->decoder, reader->input, row, error)) {
            reader->rows++;
            return true;
        }
        g_clear_pointer(&reader->decoder, decoder_free);
        if (*error || !reader->paths[reader->opened] || !open_next_file(reader, error))
            break;
    }
    return false;
}

bool reader_would_wait(const Reader *reader) {
    return reader->decoder && !reader->decoder->has_read_ahead && input_would_wait(reader->input);
}

bool reader_holds_json(const Reader *reader) {
    return reader->decoder && reader->decoder->holds_json;
}

GPtrArray *reader_rest(Reader *reader, GError **error) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)row_free);
    g_autoptr(Row) row = row_new();
    for (; reader_next(reader, row, error); row = row_new())
        g_ptr_array_add(rows, row);
    return *error ? NULL : g_steal_pointer(&rows);
}

double reader_expected_rows(const Reader *reader) {
    if (!reader->decoder)
        return (double)reader->rows;
    double share = reader->paths[1] ? 0 : input_share_read(reader->input);
    return share > 0 ? (double)reader->rows / share : 0;
}
