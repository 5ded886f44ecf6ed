#include "base/json.h"

static json_t *read_object(const char *path, size_t flags, GError **error) {
    g_autofree char *text = NULL;
    gsize size;
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    json_error_t problem;
    g_autoptr(json_t) value = json_loadb(text, size, flags, &problem);
    if (json_is_object(value))
        return g_steal_pointer(&value);
    fail_at(error, path, value ? 1 : problem.line, "%s; the file is damaged",
            value ? "not a JSON object" : problem.text);
    return NULL;
}

json_t *json_read_object(const char *path, GError **error) {
    return read_object(path, 0, error);
}

json_t *json_read_object_of_reals(const char *path, GError **error) {
    return read_object(path, JSON_DECODE_INT_AS_REAL, error);
}

json_t *json_read_optional(const char *folder, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? json_read_object(path, error) : json_object();
}

const char *json_text(const json_t *object, const char *key, const char *otherwise) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : otherwise;
}

const json_t *json_at(const json_t *object, const char *path) {
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    for (char **key = keys; *key; key++)
        object = json_object_get(object, *key);
    return object;
}

bool json_check_fixed(const json_t *object, const FixedSetting *settings, const char *file, GError **error) {
    for (const FixedSetting *setting = settings; setting->path; setting++) {
        const json_t *value = json_at(object, setting->path);
        bool accepted = !value || json_is_null(value);
        g_autoptr(json_t) choices = json_loads(setting->accepted, 0, NULL);
        for (size_t i = 0; i < json_array_size(choices); i++)
            accepted |= json_equal(value, json_array_get(choices, i));
        if (!accepted) {
            g_autofree char *shown = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
            return fail(error, "%s: %s = %.80s is not supported", file, setting->path, shown);
        }
    }
    return true;
}

/* 0.1 should not become 0.10000000000000001. */
char *json_spell(const json_t *value) {
    size_t flags = JSON_ENCODE_ANY | JSON_COMPACT;
    if (json_is_real(value)) {
        g_autofree char *brief = json_dumps(value, flags | JSON_REAL_PRECISION(15));
        if (strtod(brief, NULL) == json_real_value(value))
            return g_steal_pointer(&brief);
    }
    return json_dumps(value ?: json_null(), flags);
}

char *json_as_text(const json_t *value) {
    return !value || json_is_null(value) ? g_strdup("")
           : json_is_string(value)       ? g_strdup(json_string_value(value))
                                         : json_spell(value);
}

void json_append_string(GString *out, const char *text) {
    g_autoptr(json_t) string = json_string(text);
    g_autofree char *spelled = json_spell(string);
    g_string_append(out, spelled);
}
