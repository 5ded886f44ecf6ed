#include "method/task.h"

#include "base/input.h"
#include "base/tool.h"

enum { MOST_TASK_BYTES = 16 << 20 };

/* NULL accepts any key. */
static const struct {
    const char *group;
    const char *const *keys;
} KNOWN[] = {
    {"task", (const char *[]){"kind", "classes", "words", "metric", "linked", "required", NULL}},
    {"source", (const char *[]){"train", "train_sha256", "train_member", "test", "test_sha256", "test_member",
                                "columns", "other_header", "quotes", "line", "line_encoding", "rows", "codes",
                                "unlabelled", "replace", NULL}},
    {"derive", NULL},
    {"template *", (const char *[]){"instruction", "example", "separator", "cut", "reserve", NULL}},
};

static bool check_group(const Task *task, const char *group, GError **error) {
    size_t known = 0;
    while (known < G_N_ELEMENTS(KNOWN) && !g_pattern_match_simple(KNOWN[known].group, group))
        known++;
    if (known == G_N_ELEMENTS(KNOWN))
        return fail(error, "unknown section [%s]; see kict-task(5)", group);
    g_auto(GStrv) keys = g_key_file_get_keys(task->file, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        if (KNOWN[known].keys && !g_strv_contains(KNOWN[known].keys, *key))
            return fail(error, "unknown key '%s' in [%s]; see kict-task(5)", *key, group);
        if (g_str_equal(group, "task") || g_str_equal(group, "source"))
            g_strfreev(g_key_file_get_string_list(task->file, group, *key, NULL, error));
        else
            g_free(g_key_file_get_string(task->file, group, *key, error));
        if (*error) {
            g_prefix_error(error, "'%s' in [%s]: ", *key, group);
            return false;
        }
    }
    return true;
}

/* Appends a line as GKeyFile wants it. Returns what is wrong with a line that it would misread, or NULL.
 * `keys` holds those of the present section. */
static const char *tidy_line(char *line, GHashTable *keys, GString *out) {
    line = strip_spaces(line);
    if (!*line || *line == '#' || *line == ';')
        return NULL;
    if (*line == '[') {
        for (char *at = line + 1; g_ascii_isalpha(*at); at++)
            *at = g_ascii_tolower(*at);
        g_hash_table_remove_all(keys);
        g_string_append_printf(out, "%s\n", line);
        return NULL;
    }
    char *value = strchr(line, '=');
    if (!value)
        return "the line is neither a [section] nor 'key = value'; write a line break in a value as \\n";
    *value = '\0';
    value = strip_spaces(value + 1);
    if (strstr(value, " # ") || strstr(value, "\t# "))
        return "a comment needs a line of its own; if the '#' is text, write the space before it as \\s";
    if (*value == '"' && strchr(value + 1, '"') == value + strlen(value) - 1)
        return "a value takes no quotes around it; remove them";
    char *key = g_ascii_strdown(strip_spaces(line), -1);
    g_string_append_printf(out, "%s=%s\n", key, value);
    return g_hash_table_add(keys, key) ? NULL : "the key is set twice in its section; keep one";
}

static bool load(Task *task, GError **error) {
    g_autoptr(Input) input = input_open(task->path, NULL, error);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Bytes line; input && input_line(input, &line, error);) {
        if (text->len > MOST_TASK_BYTES)
            return fail(error, "%s: is over the limit of 16 MiB for a task", task->path);
        const char *problem = tidy_line(line.data, keys, text);
        if (problem)
            return fail_at(error, task->path, input_line_number(input), "%s", problem);
    }
    if (*error)
        return false;
    if (g_key_file_load_from_data(task->file, text->str, text->len, G_KEY_FILE_NONE, error)) {
        g_auto(GStrv) groups = g_key_file_get_groups(task->file, NULL);
        for (char **group = groups; *group && check_group(task, *group, error); group++)
            continue;
    }
    g_prefix_error(error, "%s: ", task->path);
    return !*error;
}

static bool read_names(const Task *task, const char *group, const char *key, Names *names, GError **error) {
    g_auto(GStrv) items = task_list(task, group, key);
    for (int i = 0; items && items[i]; i++)
        if (!*strip_spaces(items[i]) || names_add(names, strip_spaces(items[i])) != i)
            return fail(error, "%s: '%s' has an empty or repeated item", task->path, key);
    if (items && names_count(names) != names_count(task->classes))
        return fail(error, "%s: '%s' needs one item for each class", task->path, key);
    return true;
}

static bool read_kind(Task *task, GError **error) {
    static const char *const KINDS[] = {"classes", "options", "span", "spans"};
    g_autofree char *name = task_text(task, "task", "kind", KINDS[KIND_CLASSES]);
    for (task->kind = 0; task->kind < G_N_ELEMENTS(KINDS); task->kind++)
        if (g_ascii_strcasecmp(name, KINDS[task->kind]) == 0)
            return true;
    return fail(error, "%s: 'kind' must be classes, options, span or spans", task->path);
}

static char *find_file(const char *name, GError **error) {
    if (strchr(name, '/') || g_str_has_suffix(name, ".ini"))
        return g_strdup(name);
    g_autofree char *folder = tool_data_path("tasks");
    g_autofree char *path = g_strdup_printf("%s/%s.ini", folder, name);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    fail(error, "no task '%s' in %s; give the path of a task file", name, folder);
    return NULL;
}

Task *task_open(const char *name, GError **error) {
    if (!option_required("--task", name, error))
        return NULL;
    g_autoptr(Task) task = g_new(Task, 1);
    *task = (Task){find_file(name, error), g_key_file_new(), names_new(), names_new(), names_new(), 0};
    if (!task->path || !load(task, error) || !read_kind(task, error) ||
        !read_names(task, "task", "classes", task->classes, error))
        return NULL;
    if (task->kind != KIND_CLASSES && names_count(task->classes)) {
        fail(error, "%s: a task of this 'kind' takes no 'classes'", task->path);
        return NULL;
    }
    if (task->kind == KIND_CLASSES && names_count(task->classes) < 2) {
        fail(error, "%s: 'classes' in [task] must list two or more, with ';' between them", task->path);
        return NULL;
    }
    const char *words = g_key_file_has_key(task->file, "task", "words", NULL) ? "words" : "classes";
    return read_names(task, "task", words, task->words, error) &&
                   read_names(task, "source", "codes", task->codes, error)
               ? g_steal_pointer(&task)
               : NULL;
}

void task_free(Task *task) {
    g_free(task->path);
    g_key_file_unref(task->file);
    names_free(task->classes);
    names_free(task->words);
    names_free(task->codes);
    g_free(task);
}

char *task_text(const Task *task, const char *group, const char *key, const char *otherwise) {
    char *text = g_key_file_get_string(task->file, group, key, NULL);
    return text ? text : g_strdup(otherwise);
}

char **task_list(const Task *task, const char *group, const char *key) {
    return g_key_file_get_string_list(task->file, group, key, NULL, NULL);
}

int task_find_class(const Task *task, const char *label) {
    const Names *spellings[] = {task->classes, task->codes, task->words};
    int class = -1;
    for (size_t i = 0; class < 0 && i < G_N_ELEMENTS(spellings); i++)
        class = names_find(spellings[i], label);
    for (size_t i = 0; class < 0 && i < G_N_ELEMENTS(spellings); i++)
        class = names_find_loosely(spellings[i], label);
    if (class < 0 && g_str_has_suffix(label, ".0")) { /* pandas writes codes so once a column has a gap */
        g_autofree char *whole = g_strndup(label, strlen(label) - 2);
        class = names_find(task->codes, whole);
    }
    return class;
}

bool task_read_class(const Task *task, Row *row, int column, int *class, GError **error) {
    const char *label = row_text(row, column);
    *class = task_find_class(task, label);
    if (*class >= 0)
        return true;
    g_autofree char *classes = names_listing(task->classes), *codes = names_listing(task->codes);
    return fail_row(error, row, "the task has no class '%.40s' (column '%s'); use one of: %s%s%s", label,
                    header_name(row->header, column), classes, *codes ? "; or " : "", codes);
}
