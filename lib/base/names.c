#include "base/names.h"

enum { LISTED_NAMES = 20 };

struct Names {
    GStringChunk *text;
    GArray *strings;
    GHashTable *numbers; /* each plus one, so that a miss reads as -1 */
    GHashTable *loose;   /* the same by loosened name, once names_add_loosely has been called */
};

Names *names_new(void) {
    Names *names = g_new(Names, 1);
    *names = (Names){g_string_chunk_new(4096), g_array_new(true, false, sizeof(char *)),
                     g_hash_table_new(g_str_hash, g_str_equal), NULL};
    return names;
}

void names_free(Names *names) {
    g_hash_table_unref(names->numbers);
    g_clear_pointer(&names->loose, g_hash_table_unref);
    g_array_unref(names->strings);
    g_string_chunk_free(names->text);
    g_free(names);
}

int names_add(Names *names, const char *name) {
    int number = names_find(names, name);
    if (number >= 0)
        return number;
    char *kept = g_string_chunk_insert(names->text, name);
    g_array_append_val(names->strings, kept);
    g_hash_table_insert(names->numbers, kept, GINT_TO_POINTER(names->strings->len));
    return names_count(names) - 1;
}

int names_find(const Names *names, const char *name) {
    return GPOINTER_TO_INT(g_hash_table_lookup(names->numbers, name)) - 1;
}

static char *loosen(const char *name) {
    g_autofree char *plain = g_utf8_normalize(name, -1, G_NORMALIZE_NFKC);
    return g_strstrip(g_utf8_casefold(plain ? plain : "", -1));
}

int names_add_loosely(Names *names, const char *name) {
    int number = names_find(names, name);
    if (number >= 0)
        return number;
    if (!names->loose)
        names->loose = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *key = loosen(name);
    number = GPOINTER_TO_INT(g_hash_table_lookup(names->loose, key)) - 1;
    if (number < 0) {
        g_autofree char *stripped = g_strstrip(g_strdup(name));
        number = names_add(names, stripped);
        g_hash_table_insert(names->loose, g_steal_pointer(&key), GINT_TO_POINTER(number + 1));
    }
    return number;
}

int names_find_loosely(const Names *names, const char *name) {
    int found = names_find(names, name);
    if (found >= 0 || !g_utf8_validate(name, -1, NULL))
        return found;
    g_autofree char *wanted = loosen(name);
    for (int i = 0; i < names_count(names); i++) {
        g_autofree char *candidate = loosen(names_get(names, i));
        if (!g_str_equal(candidate, wanted))
            continue;
        if (found >= 0)
            return -1;
        found = i;
    }
    return found;
}

int names_count(const Names *names) {
    return (int)names->strings->len;
}

const char *names_get(const Names *names, int number) {
    return names_all(names)[number];
}

const char *const *names_all(const Names *names) {
    return (const char *const *)names->strings->data;
}

char *names_listing(const Names *names) {
    GString *listing = g_string_new(NULL);
    for (int i = 0; i < MIN(names_count(names), LISTED_NAMES); i++)
        g_string_append_printf(listing, "%s%.60s", i ? ", " : "", names_get(names, i));
    if (names_count(names) > LISTED_NAMES)
        g_string_append(listing, ", ...");
    return g_string_free(listing, false);
}

char *strip_spaces(char *text) {
    while (g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    char *end = text + strlen(text);
    while (end > text && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    *end = '\0';
    return text;
}
