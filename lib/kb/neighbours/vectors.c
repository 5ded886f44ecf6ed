/* A line is a word and its numbers, as word2vec, GloVe, fastText and Numberbatch write them. The file is read
 * once up to the last seed, and then once in full. */
#include <math.h>

#include "base/input.h"
#include "base/progress.h"
#include "kb/neighbours/shortlist.h"

enum { MOST_WIDTH = 1 << 16 };

typedef struct {
    Input *input;
    const char *language;
    int width; /* 0 until the first line is read */
    const char *word;
    char *numbers; /* the rest of the line */
} VectorFile;

static void vector_file_clear(VectorFile *file) {
    g_clear_pointer(&file->input, input_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(VectorFile, vector_file_clear)

static bool fail_on_line(const VectorFile *file, GError **error) {
    return fail_at(error, input_name(file->input), input_line_number(file->input),
                   "is not a word and then as many numbers as the other lines have, with spaces between them");
}

static int count_fields(const char *text) {
    int count = 0;
    for (; *text; text++)
        count += *text != ' ' && (text[1] == ' ' || !text[1]);
    return count;
}

/* Goes to the next word of the language. Some of GloVe's hold spaces, and are passed over. */
static bool next_word(VectorFile *file, GError **error) {
    for (Bytes line; input_line(file->input, &line, error);) {
        int numbers = count_fields(g_strdelimit(line.data, "\t", ' ')) - 1;
        if (numbers < 0 || (!file->width && g_regex_match_simple("^\\d+ +\\d+ *$", line.data, 0, 0)))
            continue;
        file->width = file->width ?: numbers;
        if (file->width < 1 || file->width > MOST_WIDTH || numbers < file->width)
            return fail_on_line(file, error);
        file->numbers = line.data;
        char *word = strsep(&file->numbers, " ");
        file->word = g_str_has_prefix(word, "/c/") ? concept_term(word, file->language) : word;
        if (file->word && numbers == file->width)
            return true;
    }
    return false;
}

/* Scaled to the length 1, unless it is all zeros. */
static double *read_vector(const VectorFile *file, GError **error) {
    g_autofree double *vector = g_new0(double, file->width);
    double squares = 0;
    char *at = file->numbers;
    for (int i = 0; i < file->width; i++) {
        vector[i] = g_ascii_strtod(at, &at);
        squares += vector[i] * vector[i];
        if ((*at && *at != ' ') || !isfinite(squares))
            break;
    }
    if (count_fields(at) || !isfinite(squares)) {
        fail_on_line(file, error);
        return NULL;
    }
    for (int i = 0; squares > 0 && i < file->width; i++)
        vector[i] /= sqrt(squares);
    return g_steal_pointer(&vector);
}

/* A seed takes its first line in any letter case, which in these files is its commonest spelling. */
static bool find_seeds(const char *path, const Search *search, GPtrArray *vectors, GError **error) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (guint seed = 0; seed < vectors->len; seed++)
        g_ptr_array_add(keys, seed_key(search, (int)seed));
    g_auto(VectorFile) file = {.input = input_open(path, NULL, error), .language = search->language};
    for (guint missing = keys->len; !*error && missing && next_word(&file, error);) {
        g_autofree char *key = g_utf8_strdown(file.word, -1);
        for (guint seed = 0; !*error && seed < keys->len; seed++)
            if (!vectors->pdata[seed] && g_str_equal(key, keys->pdata[seed])) {
                vectors->pdata[seed] = read_vector(&file, error);
                missing--;
            }
    }
    return !*error;
}

bool neighbours_in_vectors(const char *path, const Search *search, GArray *found, GError **error) {
    if (g_str_equal(path, "-") ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)))
        return fail(error, "%s: word vectors are read twice, so they must be a file; it may be packed", path);
    g_autoptr(GPtrArray) seeds = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(seeds, names_count(search->seeds));
    if (!find_seeds(path, search, seeds, error))
        return false;
    g_auto(VectorFile) file = {.input = input_open(path, NULL, error), .language = search->language};
    g_auto(Shortlist) list = shortlist_start(search, "vectors");
    g_auto(Progress) progress = progress_start("words", 0);
    for (; !*error && next_word(&file, error); progress_advance(&progress, 1)) {
        g_autofree double *vector = is_plain_word(file.word) ? read_vector(&file, error) : NULL;
        for (guint seed = 0; vector && seed < seeds->len; seed++) {
            const double *centre = seeds->pdata[seed];
            double cosine = 0;
            for (int i = 0; centre && i < file.width; i++)
                cosine += centre[i] * vector[i];
            shortlist_offer(&list, (int)seed, file.word, cosine);
        }
    }
    shortlist_finish(&list, found);
    return !*error;
}
