/* Reads JSON Lines, or the rows of a JSON document. The columns are the keys of the first objects, in the order
 * they appear. */
#include <stdio.h>

#include "record/codec.h"
#include "record/nested.h"

enum { SAMPLE_OBJECTS = 10000, SAMPLE_BYTES = 16 << 20 };

#define ONE_OBJECT_A_LINE "JSON Lines has one whole object on each line, as jq -c '.[]' writes them"

typedef struct {
    json_t *object;
    int64_t line;
} Entry;

typedef struct {
    Decoder base;
    GArray *sample; /* of Entry, read ahead for their keys */
    guint replayed;
    size_t bytes;
    bool flatten;
} JsonDecoder;

static bool read_entry(JsonDecoder *self, Input *input, Entry *entry, GError **error) {
    Bytes line;
    do {
        if (!decode_line(input, &line, error))
            return false;
    } while (!line.data[strspn(line.data, " \t")]);
    self->bytes += line.size;
    json_error_t problem;
    g_autoptr(json_t) value = json_loadb(line.data, line.size, JSON_REJECT_DUPLICATES, &problem);
    entry->line = input_line_number(input);
    if (!json_is_object(value))
        return fail_at(error, input_name(input), entry->line, "%s; " ONE_OBJECT_A_LINE,
                       value ? "not an object" : problem.text);
    entry->object = self->flatten ? nested_flatten(value) : g_steal_pointer(&value);
    return true;
}

/* A list holds only scalars that are not empty; any other array stays JSON text, so nothing is lost. */
static void add_value(Row *row, const json_t *value) {
    g_autoptr(GPtrArray) items = json_is_array(value) ? g_ptr_array_new_with_free_func(g_free) : NULL;
    bool list = items;
    for (size_t i = 0; list && i < json_array_size(value); i++) {
        const json_t *item = json_array_get(value, i);
        char *text = json_as_text(item);
        g_ptr_array_add(items, text);
        list = *text && !json_is_array(item) && !json_is_object(item);
    }
    g_autofree char *text = list ? NULL : json_as_text(value);
    if (list)
        row_add_texts(row, (const char *const *)items->pdata, items->len);
    else
        row_add_text(row, text);
}

static void add_spelled(Row *row, const json_t *value) {
    g_autofree char *spelled = json_spell(value);
    row_add_text(row, spelled);
}

static bool next_row(Decoder *decoder, Input *input, Row *row, GError **error) {
    JsonDecoder *self = (JsonDecoder *)decoder;
    Entry entry;
    if (self->replayed < self->sample->len)
        entry = g_array_index(self->sample, Entry, self->replayed++);
    else if (!read_entry(self, input, &entry, error))
        return false;
    g_autoptr(json_t) object = entry.object;
    decoder->has_read_ahead = self->replayed < self->sample->len;
    row->line = entry.line;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (names_find(row->header->names, json_object_iter_key(at)) < 0)
            return fail_row(error, row,
                            "the key '%s' is in none of the first objects, which set the columns; "
                            "add it to the first, as null",
                            json_object_iter_key(at));
    for (int i = 0; i < header_width(row->header); i++)
        (decoder->holds_json ? add_spelled : add_value)(row,
                                                        json_object_get(object, header_name(row->header, i)));
    return true;
}

static void clear(Decoder *decoder) {
    JsonDecoder *self = (JsonDecoder *)decoder;
    for (guint i = self->replayed; i < self->sample->len; i++)
        json_decref(g_array_index(self->sample, Entry, i).object);
    g_array_unref(self->sample);
}

/* A whole JSON document on one line, such as {"data": [{...}, {...}]}, would pass for a file of one row. */
static bool is_document(const GArray *sample) {
    json_t *object = sample->len == 1 ? g_array_index(sample, Entry, 0).object : NULL;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (json_is_object(json_array_get(json_object_iter_value(at), 0)))
            return true;
    return false;
}

/* Its rows have no lines of their own, so they are counted. */
static void read_document(JsonDecoder *self, Input *input, char *const *path, GError **error) {
    g_autoptr(json_t) rows = nested_read_rows(input, path, error);
    for (size_t i = 0; i < json_array_size(rows); i++)
        g_array_append_vals(self->sample, &(Entry){nested_flatten(json_array_get(rows, i)), (int64_t)i + 1}, 1);
}

static void add_keys(json_t *object, const Input *input, Header *header, GError **error) {
    for (void *at = json_object_iter(object); at && !*error; at = json_object_iter_next(object, at))
        if (names_find(header->names, json_object_iter_key(at)) < 0)
            decode_column(header, json_object_iter_key(at), TYPE_TEXT, input, error);
}

Decoder *jsonl_decoder(Input *input, const Import *import, Header *header, GError **error) {
    JsonDecoder *self = g_new0(JsonDecoder, 1);
    *self = (JsonDecoder){.base = {next_row, clear, .has_read_ahead = true, .holds_json = import->keeps_json},
                          .sample = g_array_new(false, false, sizeof(Entry)),
                          .flatten = import->flatten};
    g_autoptr(Decoder) decoder = &self->base;
    if (import->rows_path && nested_is_document(input, import->rows_path, error))
        read_document(self, input, import->rows_path, error);
    for (guint i = 0; i < self->sample->len; i++)
        add_keys(g_array_index(self->sample, Entry, i).object, input, header, error);
    for (Entry entry; !*error && self->sample->len < SAMPLE_OBJECTS && self->bytes < SAMPLE_BYTES &&
                      !input_would_wait(input) && read_entry(self, input, &entry, error);) {
        g_array_append_val(self->sample, entry);
        add_keys(entry.object, input, header, error);
    }
    if (!*error && header_width(header) == 0)
        fail(error, "%s: holds no object with a key", input_name(input));
    if (!*error && import->format == IMPORT_AUTO && is_document(self->sample))
        fail(error, "%s: is one JSON document; " ONE_OBJECT_A_LINE "; if it is one row, pass --format jsonl",
             input_name(input));
    return *error ? NULL : g_steal_pointer(&decoder);
}
