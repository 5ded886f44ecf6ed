#include "method/verbalizer.h"

#include <math.h>

static Verbalizer *verbalizer_new(const Task *task) {
    Verbalizer *verbalizer = g_new(Verbalizer, 1);
    *verbalizer =
        (Verbalizer){names_new(), names_new(), g_array_new(false, false, sizeof(LabelWord)), NOT_TUNED};
    for (int class = 0; task && class < names_count(task->classes); class ++)
        names_add(verbalizer->classes, names_get(task->classes, class));
    return verbalizer;
}

void verbalizer_free(Verbalizer *verbalizer) {
    names_free(verbalizer->classes);
    names_free(verbalizer->words);
    g_array_unref(verbalizer->details);
    g_free(verbalizer);
}

static void add_word(Verbalizer *verbalizer, const char *word, LabelWord details) {
    names_add(verbalizer->words, word);
    g_array_append_val(verbalizer->details, details);
}

static bool read_optional(Row *row, int column, float *value, GError **error) {
    return column < 0 || !row_cell(row, column).size || row_float(row, column, value, error);
}

static bool read_word(Verbalizer *verbalizer, const Task *task, Row *row, const int columns[5],
                      GError **error) {
    const char *name = row_stripped(row, columns[0]);
    /* A model knows accents only in their composed form. */
    g_autofree char *word = g_strstrip(g_utf8_normalize(row_text(row, columns[1]), -1, G_NORMALIZE_NFC));
    if (!*name || !*word)
        return fail_row(error, row, "the class or the word is empty");
    if (names_find(verbalizer->words, word) >= 0)
        return fail_row(error, row, "the word '%s' is listed twice; keep one", word);
    LabelWord details = {task ? -1 : names_add_loosely(verbalizer->classes, name), 0, -INFINITY};
    if ((task && !task_read_class(task, row, columns[0], &details.class, error)) ||
        !read_optional(row, columns[2], &details.weight, error))
        return false;
    g_autoptr(GError) no_number = NULL; /* only a tool that needs it complains */
    if (!read_optional(row, columns[3], &details.pdr, &no_number))
        details.pdr = -INFINITY;
    const char *tuned_on = row_optional_text(row, columns[4]);
    if (g_str_equal(tuned_on, "all-tokens") || g_str_equal(tuned_on, "first-token"))
        verbalizer->tuned = *tuned_on == 'a' ? TUNED_ON_ALL_TOKENS : TUNED_ON_FIRST_TOKEN;
    add_word(verbalizer, word, details);
    return true;
}

static bool read_words(Verbalizer *verbalizer, const Task *task, Reader *reader, GPtrArray *rows,
                       GError **error) {
    const char *path = reader_name(reader);
    int columns[5];
    if (!reader_column(reader, "class", &columns[0], error) ||
        !reader_column(reader, "word", &columns[1], error))
        return false;
    columns[2] = header_find(reader_header(reader), "weight");
    columns[3] = header_find(reader_header(reader), "pdr");
    columns[4] = header_find(reader_header(reader), "tuned_on");
    g_autoptr(Row) row = row_new();
    for (; reader_next(reader, row, error) && read_word(verbalizer, task, row, columns, error); row = row_new())
        g_ptr_array_add(rows, row);
    if (*error)
        return false;
    for (int class = 0; class < names_count(verbalizer->classes); class ++)
        if (!verbalizer_first_word(verbalizer, class))
            return fail(error, "%s: the class '%s' has no word; add one", path,
                        names_get(verbalizer->classes, class));
    return verbalizer->details->len || fail(error, "%s: lists no word", path);
}

Verbalizer *verbalizer_read(const Task *task, Reader *reader, GPtrArray *rows, GError **error) {
    g_autoptr(Verbalizer) verbalizer = verbalizer_new(task);
    return read_words(verbalizer, task, reader, rows, error) ? g_steal_pointer(&verbalizer) : NULL;
}

Verbalizer *verbalizer_open(const Task *task, const char *path, GError **error) {
    if (task && task->kind != KIND_CLASSES) {
        fail(error, "%s: the task has no classes, and so no label words", task->path);
        return NULL;
    }
    if (path) {
        g_autoptr(Reader) reader = reader_open_edited(path, error);
        g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)row_free);
        return reader ? verbalizer_read(task, reader, rows, error) : NULL;
    }
    g_autoptr(Verbalizer) verbalizer = verbalizer_new(task);
    for (int class = 0; class < names_count(task->classes); class ++)
        add_word(verbalizer, names_get(task->words, class), (LabelWord){class, 0, -INFINITY});
    return g_steal_pointer(&verbalizer);
}

Verbalizer *verbalizer_of_words(const char *const *words) {
    Verbalizer *verbalizer = verbalizer_new(NULL);
    for (; *words; words++)
        add_word(verbalizer, *words, (LabelWord){names_add(verbalizer->classes, *words), 0, -INFINITY});
    return verbalizer;
}

Verbalizer *verbalizer_of_scores(const Reader *reader, GError **error) {
    const Header *header = reader_header(reader);
    g_autoptr(Names) words = names_new();
    for (int column = 0; column < header_width(header); column++)
        if (g_str_has_prefix(header_name(header, column), SCORE_PREFIX))
            names_add(words, header_name(header, column) + strlen(SCORE_PREFIX));
    if (names_count(words))
        return verbalizer_of_words(names_all(words));
    fail_at(error, reader_name(reader), 1,
            "no column is named " SCORE_PREFIX "WORD; score the rows with lm-infer first");
    return NULL;
}

Verbalizer *verbalizer_for_scores(const char *task_name, const char *path, const Reader *reader,
                                  GError **error) {
    g_autoptr(Task) task = task_name ? task_open(task_name, error) : NULL;
    return *error         ? NULL
           : task || path ? verbalizer_open(task, path, error)
                          : verbalizer_of_scores(reader, error);
}

const char *verbalizer_first_word(const Verbalizer *verbalizer, int class) {
    for (int word = 0; word < names_count(verbalizer->words); word++)
        if (verbalizer_word(verbalizer, word).class == class)
            return names_get(verbalizer->words, word);
    return NULL;
}

Names *verbalizer_score_columns(const Verbalizer *verbalizer) {
    Names *columns = names_new();
    for (int word = 0; word < names_count(verbalizer->words); word++) {
        g_autofree char *name = g_strconcat(SCORE_PREFIX, names_get(verbalizer->words, word), NULL);
        names_add(columns, name);
    }
    return columns;
}

int *verbalizer_find_scores(const Verbalizer *verbalizer, const Reader *reader, GError **error) {
    g_autoptr(Names) names = verbalizer_score_columns(verbalizer);
    g_autofree int *columns = g_new(int, names_count(names));
    for (int word = 0; word < names_count(names); word++)
        if (!reader_column(reader, names_get(names, word), &columns[word], error))
            return NULL;
    return g_steal_pointer(&columns);
}

bool verbalizer_read_scores(const Verbalizer *verbalizer, Row *row, const int *columns, float *scores,
                            GError **error) {
    for (int word = 0; word < names_count(verbalizer->words); word++)
        if (!row_float(row, columns[word], &scores[word], error))
            return false;
    return true;
}
