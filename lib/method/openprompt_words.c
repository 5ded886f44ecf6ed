#include "base/json.h"
#include "method/openprompt.h"

typedef struct {
    const char *file;
    const Task *task;
    int choice;
    WordFunction *function;
    void *data;
} Listing;

static bool fail_to_choose(const Listing *listing, int count, GError **error) {
    return fail(error, "%s: holds %d verbalizers, so there is no number %d", listing->file, count,
                listing->choice);
}

static void add_word(const Listing *listing, int class, const char *text) {
    g_autofree char *word = g_strstrip(with_plain_spaces(text));
    if (*word)
        listing->function(class, word, listing->data);
}

static bool read_object(const Listing *listing, json_t *object, GError **error) {
    if (!json_is_object(object))
        return fail(error, "%s: a verbalizer in JSON is an object with a list of words for each class",
                    listing->file);
    const char *name;
    json_t *words;
    json_object_foreach(object, name, words) {
        int class = task_find_class(listing->task, name);
        if (class < 0) {
            g_autofree char *classes = names_listing(listing->task->classes);
            return fail(error, "%s: the task has no class '%.40s'; use one of: %s", listing->file, name,
                        classes);
        }
        for (size_t i = 0; i < (json_array_size(words) ?: 1); i++) {
            const char *word = json_string_value(json_is_array(words) ? json_array_get(words, i) : words);
            if (!word)
                return fail(error, "%s: '%.40s' needs a list of words", listing->file, name);
            add_word(listing, class, word);
        }
    }
    return true;
}

static bool read_json(const Listing *listing, const char *text, GError **error) {
    json_error_t problem;
    g_autoptr(json_t) root = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!root) {
        g_autofree char *message = g_utf8_make_valid(problem.text, -1);
        return fail_at(error, listing->file, problem.line, "is not JSON: %s", message);
    }
    int count = json_is_array(root) ? (int)json_array_size(root) : 1;
    if (listing->choice > count)
        return fail_to_choose(listing, count, error);
    return read_object(listing, json_is_array(root) ? json_array_get(root, listing->choice - 1) : root, error);
}

static bool read_group(const Listing *listing, char **lines, int first, int end, GError **error) {
    int classes = names_count(listing->task->classes);
    if (end - first != classes)
        return fail_at(
            error, listing->file, first + 1,
            "%d lines start here, and the task has %d classes; give each class a line, in their order",
            end - first, classes);
    for (int line = first; line < end; line++) {
        if (strpbrk(lines[line], "\t;\"") || strstr(lines[line], "<!>"))
            return fail_at(error, listing->file, line + 1,
                           "words need commas between them, and take no quotes and no '<!>'");
        g_auto(GStrv) words = g_strsplit(lines[line], ",", -1);
        for (char **word = words; *word; word++)
            add_word(listing, line - first, *word);
    }
    return true;
}

/* An empty line starts the next verbalizer. */
static bool read_lines(const Listing *listing, const char *text, GError **error) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    int groups = 0;
    for (int first = 0, end; lines[first]; first = MAX(end, first + 1)) {
        for (end = first; lines[end] && *g_strstrip(lines[end]);)
            end++;
        if (end > first && ++groups == listing->choice)
            return read_group(listing, lines, first, end, error);
    }
    return fail_to_choose(listing, groups, error);
}

bool openprompt_words(const char *text, const char *file, const Task *task, int choice, WordFunction *function,
                      void *data, GError **error) {
    char first = text[strspn(text, " \t\n")];
    return (first == '{' || first == '[' ? read_json : read_lines)(
        &(Listing){file, task, choice, function, data}, text, error);
}
