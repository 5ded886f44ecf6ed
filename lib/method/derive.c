#include "method/derive.h"

#include "base/json.h"
#include "method/template.h"

typedef struct {
    Template *template;
    int *columns; /* of each slot; -1 if the file may lack it, and does */
    bool is_list;
} Derived;

struct Deriver {
    char **replacements;
    GArray *derived;
};

static void derived_clear(void *data) {
    Derived *derived = data;
    template_free(derived->template);
    g_free(derived->columns);
}

/* A slot is "a|b": the first of these columns that there is. With a last "|", there need be none. */
static bool bind_slot(const char *slot, const Reader *reader, const Header *header, int *column,
                      GError **error) {
    g_auto(GStrv) names = g_strsplit(slot, "|", -1);
    *column = -1;
    for (char **name = names; *name && *column < 0; name++)
        *column = header_find(header, g_strstrip(*name));
    return *column >= 0 || g_str_has_suffix(slot, "|") || reader_column(reader, names[0], column, error);
}

static bool bind(Deriver *deriver, const Task *task, const char *name, const Reader *reader, Header *header,
                 GError **error) {
    g_autofree char *pattern = task_text(task, "derive", name, "");
    Template *template = template_parse(pattern, error);
    if (!template) {
        g_prefix_error(error, "%s: '%s' in [derive]: ", task->path, name);
        return false;
    }
    Derived derived = {template, g_new(int, names_count(template->slots) + 1),
                       type_is_list(schema_type_among(name, header->names))};
    g_array_append_val(deriver->derived, derived);
    for (int slot = 0; slot < names_count(template->slots); slot++)
        if (!bind_slot(names_get(template->slots, slot), reader, header, &derived.columns[slot], error))
            return false;
    return header_add(header, name, TYPE_TEXT, error);
}

Deriver *deriver_new(const Task *task, const Reader *reader, Header *header, GError **error) {
    g_autoptr(Deriver) deriver = g_new(Deriver, 1);
    *deriver = (Deriver){task_list(task, "source", "replace"), g_array_new(false, false, sizeof(Derived))};
    g_array_set_clear_func(deriver->derived, derived_clear);
    for (char **pair = deriver->replacements; pair && *pair; pair += 2)
        if (!*pair[0] || !pair[1]) {
            fail(error, "%s: 'replace' needs pairs: a text to find, then its replacement", task->path);
            return NULL;
        }
    g_auto(GStrv) names = g_key_file_get_keys(task->file, "derive", NULL, NULL);
    for (char **name = names; name && *name; name++)
        if (header_find(header, *name) < 0 && !bind(deriver, task, *name, reader, header, error))
            return NULL;
    return g_steal_pointer(&deriver);
}

void deriver_free(Deriver *deriver) {
    g_strfreev(deriver->replacements);
    g_array_unref(deriver->derived);
    g_free(deriver);
}

static bool add_item(Row *row, int column, const char *text, GPtrArray *items, GError **error) {
    char *item = g_strstrip(g_strdup(text ? text : ""));
    g_ptr_array_add(items, item);
    return *item ||
           fail_row(error, row, "an item of '%s' is empty, or is no text", header_name(row->header, column));
}

bool read_items(Row *row, int column, GPtrArray *items, GError **error) {
    if (column >= 0 && type_is_list(row_cell(row, column).type)) {
        for (const char *const *item = row_texts(row, column); *item; item++)
            if (!add_item(row, column, *item, items, error))
                return false;
        return true;
    }
    const char *text = row_optional_text(row, column);
    if (g_str_has_prefix(text, "['"))
        return fail_row(error, row, "'%s' is a Python list; write it as JSON, with double quotes",
                        header_name(row->header, column));
    g_autoptr(json_t) array = *text == '[' ? json_loads(text, 0, NULL) : NULL;
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        g_autofree char *number = json_is_number(item) ? json_dumps(item, JSON_ENCODE_ANY) : NULL;
        if (!add_item(row, column, number ? number : json_string_value(item), items, error))
            return false;
    }
    return array || !text[strspn(text, " \t")] || add_item(row, column, text, items, error);
}

static bool add_list(const Derived *derived, Row *row, GError **error) {
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    for (int slot = 0; slot < names_count(derived->template->slots); slot++)
        if (!read_items(row, derived->columns[slot], items, error))
            return false;
    row_add_texts(row, (const char *const *)items->pdata, items->len);
    return true;
}

static void add_text(const Deriver *deriver, const Derived *derived, Row *row) {
    int slots = names_count(derived->template->slots);
    g_autofree const char **values = g_new(const char *, slots + 1);
    for (int slot = 0; slot < slots; slot++)
        values[slot] = derived->columns[slot] < 0 ? "" : row_stripped(row, derived->columns[slot]);
    g_autoptr(GString) text = g_string_new(NULL);
    template_fill(derived->template, 0, values, text);
    for (char **pair = deriver->replacements; pair && *pair; pair += 2) {
        if (!strstr(text->str, pair[0]))
            continue;
        g_auto(GStrv) parts = g_strsplit(text->str, pair[0], -1); /* g_string_replace takes quadratic time */
        g_autofree char *joined = g_strjoinv(pair[1], parts);
        g_string_assign(text, joined);
    }
    row_add_text(row, g_strstrip(text->str));
}

bool deriver_apply(const Deriver *deriver, Row *row, GError **error) {
    for (guint i = 0; i < deriver->derived->len; i++) {
        const Derived *derived = &g_array_index(deriver->derived, Derived, i);
        if (!derived->is_list)
            add_text(deriver, derived, row);
        else if (!add_list(derived, row, error))
            return false;
    }
    return true;
}
