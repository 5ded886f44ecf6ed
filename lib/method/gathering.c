#include "method/gathering.h"

#include "method/sieve.h"

typedef struct {
    Names *words;
    GPtrArray *rows; /* of each word */
} ClassWords;

struct Gathering {
    const Names *classes;
    ClassWords *of_class;
    Names *seen, *shared;
};

Gathering *gathering_new(const Names *classes) {
    ClassWords *of_class = g_new(ClassWords, names_count(classes));
    for (int class = 0; class < names_count(classes); class ++)
        of_class[class] = (ClassWords){names_new(), g_ptr_array_new_with_free_func((GDestroyNotify)row_free)};
    return g_memdup2(&(Gathering){classes, of_class, names_new(), names_new()}, sizeof(Gathering));
}

void gathering_free(Gathering *gathering) {
    for (int class = 0; class < names_count(gathering->classes); class ++) {
        names_free(gathering->of_class[class].words);
        g_ptr_array_unref(gathering->of_class[class].rows);
    }
    g_free(gathering->of_class);
    names_free(gathering->seen);
    names_free(gathering->shared);
    g_free(gathering);
}

bool gathering_add(Gathering *gathering, int class, const char *word, float score, const char *source) {
    g_autofree char *composed = g_utf8_normalize(word, -1, G_NORMALIZE_NFC);
    ClassWords own = gathering->of_class[class];
    if (names_add(own.words, composed) < (int)own.rows->len)
        return false;
    names_add(names_find(gathering->seen, composed) < 0 ? gathering->seen : gathering->shared, composed);
    Row *row = row_new();
    row_add_text(row, names_get(gathering->classes, class));
    row_add_text(row, composed);
    row_add_float(row, score);
    row_add_text(row, source);
    g_ptr_array_add(own.rows, row);
    return true;
}

bool gathering_write(const Gathering *gathering, const Call *call, const char *score_column,
                     const char *dropped_path, GError **error) {
    g_autoptr(Names) names = names_new();
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    for (int class = 0; class < names_count(gathering->classes); class ++) {
        ClassWords own = gathering->of_class[class];
        if (own.rows->len == 0)
            return fail(error, "the class '%s' has no word; add one", names_get(gathering->classes, class));
        if (names_add(names, names_get(own.words, 0)) != class)
            return fail(error, "'%s' is the first word of two classes; give each its own",
                        names_get(own.words, 0));
        for (int word = 0; word < names_count(own.words); word++) {
            bool is_shared = word > 0 && names_find(gathering->shared, names_get(own.words, word)) >= 0;
            g_ptr_array_add(rows, own.rows->pdata[word]);
            g_ptr_array_add(reasons, is_shared ? "shared" : NULL);
        }
    }
    return write_sifted(call, dropped_path, NULL, COLUMNS("class", "word", score_column, "source"), rows,
                        (const char *const *)reasons->pdata, error);
}
