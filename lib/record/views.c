/* Encoders that show a stream to other programs and to people: CSV, JSON Lines and an aligned table. */
#include <csv.h>
#include <math.h>

#include "base/json.h"
#include "record/codec.h"
#include "record/spelling.h"

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
static bool looks_like_formula(const char *text) {
    float number;
    const char *first = text + strspn(text, " \t\r\n");
    return *first && strchr("=+-@", *first) && !g_str_equal(text, "-") &&
           !(unspell_float(text, &number) && isfinite(number));
}

static void append_csv_cell(GString *out, const char *text, bool last) {
    g_autofree char *safe = g_strconcat(looks_like_formula(text) ? "'" : "", text, NULL);
    size_t size = strlen(safe), start = out->len;
    if (strpbrk(safe, ",;\"\t\r\n") || safe[0] == ' ' || (size == 0 && last && start == 0)) {
        g_string_set_size(out, start + csv_write(NULL, 0, safe, size));
        csv_write(out->str + start, out->len - start, safe, size);
    } else {
        g_string_append(out, safe);
    }
    g_string_append_c(out, last ? '\n' : ',');
}

static void write_csv_header(Encoding *encoding) {
    int width = header_width(encoding->header);
    for (int i = 0; i < width; i++)
        append_csv_cell(encoding->pending, header_name(encoding->header, i), i + 1 == width);
}

static bool write_csv_row(Encoding *encoding, Row *row, GError **error G_GNUC_UNUSED) {
    for (int i = 0; i < row_width(row); i++)
        append_csv_cell(encoding->pending, row_text(row, i), i + 1 == row_width(row));
    return true;
}

const Encoder csv_encoder = {.begin = write_csv_header, .row = write_csv_row};

/* A number keeps its own digits. What JSON would not read as one is a string. */
static void append_json_value(GString *out, const char *text, Type type) {
    g_autoptr(json_t) number = type_is_numeric(type) ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    if (json_is_number(number) && !strpbrk(text, "\r\n"))
        g_string_append(out, text);
    else
        json_append_string(out, text);
}

static void note_json_types(Encoding *encoding) {
    Type *types = encoding->state = g_new(Type, header_width(encoding->header));
    encoding->free_state = g_free;
    for (int i = 0; i < header_width(encoding->header); i++) {
        Type stored = header_type(encoding->header, i);
        types[i] = stored == TYPE_TEXT
                       ? schema_type_among(header_name(encoding->header, i), encoding->header->names)
                       : stored;
    }
}

static bool write_json_row(Encoding *encoding, Row *row, GError **error G_GNUC_UNUSED) {
    GString *out = encoding->pending;
    const Type *types = encoding->state;
    for (int i = 0; i < row_width(row); i++) {
        g_string_append_c(out, i ? ',' : '{');
        append_json_value(out, header_name(encoding->header, i), TYPE_TEXT);
        g_string_append_c(out, ':');
        if (!type_is_list(types[i])) {
            append_json_value(out, row_text(row, i), types[i]);
            continue;
        }
        const char *const *items = row_texts(row, i);
        g_string_append_c(out, '[');
        for (int item = 0; items[item]; item++) {
            g_string_append(out, item ? "," : "");
            append_json_value(out, items[item], types[i]);
        }
        g_string_append_c(out, ']');
    }
    g_string_append(out, "}\n");
    return true;
}

const Encoder jsonl_encoder = {.begin = note_json_types, .row = write_json_row};

static void keep_table_cell(Encoding *encoding, const char *text) {
    GString *shown = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        g_string_append_unichar(shown, g_unichar_iscntrl(g_utf8_get_char(at)) ? 0xFFFD : g_utf8_get_char(at));
    g_ptr_array_add(encoding->state, g_string_free(shown, false));
}

static void keep_table_header(Encoding *encoding) {
    encoding->state = g_ptr_array_new_with_free_func(g_free);
    encoding->free_state = (GDestroyNotify)g_ptr_array_unref;
    for (int i = 0; i < header_width(encoding->header); i++)
        keep_table_cell(encoding, header_name(encoding->header, i));
}

static bool keep_table_row(Encoding *encoding, Row *row, GError **error G_GNUC_UNUSED) {
    g_autoptr(GString) spelled = g_string_new(NULL);
    for (int i = 0; i < row_width(row); i++) {
        row_spell(row, i, g_string_truncate(spelled, 0));
        keep_table_cell(encoding, spelled->str);
    }
    return true;
}

static int screen_width(const char *text) {
    int width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        width += g_unichar_iszerowidth(g_utf8_get_char(at)) ? 0 : 1 + g_unichar_iswide(g_utf8_get_char(at));
    return width;
}

static void write_table(Encoding *encoding) {
    const GPtrArray *cells = encoding->state;
    guint columns = (guint)header_width(encoding->header);
    g_autofree int *widths = g_new0(int, columns);
    for (guint i = 0; i < cells->len; i++)
        widths[i % columns] = MAX(widths[i % columns], screen_width(cells->pdata[i]));
    for (guint i = 0; i < cells->len; i++) {
        const char *text = cells->pdata[i];
        if ((i + 1) % columns == 0)
            g_string_append_printf(encoding->pending, "%s\n", text);
        else
            g_string_append_printf(encoding->pending, "%s%*s", text,
                                   widths[i % columns] - screen_width(text) + 2, "");
    }
}

const Encoder table_encoder = {keep_table_header, keep_table_row, write_table};
