#include "method/selfsup.h"

#include "base/random.h"
#include "method/ablation.h"
#include "text/words.h"

enum { FEWEST_WORDS = 4, MOST_MASKED = 20, WORDS_FOR_A_MASK = 3 };
enum { KEY_CHOICE, KEY_ORDER };

static const char *const FUNCTION_WORDS[] = {
    "a",       "about", "after", "an",    "and",   "are",  "as",   "at",      "be", "been",
    "between", "but",   "by",    "for",   "from",  "had",  "has",  "have",    "in", "into",
    "is",      "of",    "on",    "or",    "than",  "that", "the",  "through", "to", "under",
    "was",     "were",  "when",  "where", "which", "who",  "with", "without", NULL};

void exercise_clear(Exercise *exercise) {
    g_clear_pointer(&exercise->input, g_free);
    g_clear_pointer(&exercise->output, g_free);
}

/* An Edit for each word, which puts that word back. The words are kept in `store`. NULL if there are too few.
 */
static GArray *words_of(const char *text, GStringChunk *store) {
    g_autoptr(Words) words = words_new();
    words_split(words, text);
    if (words->words->len < FEWEST_WORDS)
        return NULL;
    GArray *edits = g_array_new(false, false, sizeof(Edit));
    for (guint i = 0; i < words->words->len; i++) {
        Word word = g_array_index(words->words, Word, i);
        const char *own = g_string_chunk_insert_len(store, text + word.start, word.end - word.start);
        g_array_append_vals(edits, &(Edit){word.start, word.end, own}, 1);
    }
    return edits;
}

static uint32_t *random_order(uint64_t key, guint count) {
    uint32_t *order = g_new(uint32_t, count);
    random_permutation(random_bits(key, KEY_ORDER), order, count);
    return order;
}

bool exercise_masked_words(const char *text, uint64_t key, Exercise *exercise) {
    g_autoptr(GStringChunk) store = g_string_chunk_new(strlen(text));
    g_autoptr(GArray) words = words_of(text, store);
    if (!words)
        return false;
    uint64_t count = 1 + random_below(key, KEY_CHOICE, MIN(MOST_MASKED, words->len / WORDS_FOR_A_MASK));
    g_autofree uint32_t *order = random_order(key, words->len);
    GString *masked = g_string_new(NULL);
    for (guint i = 0; i < words->len; i++) {
        Edit *word = &g_array_index(words, Edit, i);
        if (order[i] >= count)
            continue;
        g_string_append_printf(masked, "%s%s", masked->len ? " " : "", word->replacement);
        word->replacement = "___";
    }
    *exercise = (Exercise){ablation_apply(text, words), g_string_free(masked, false)};
    return true;
}

bool exercise_last_phrase(const char *text, uint64_t key G_GNUC_UNUSED, Exercise *exercise) {
    g_autoptr(GStringChunk) store = g_string_chunk_new(strlen(text));
    g_autoptr(GArray) words = words_of(text, store);
    for (guint i = words ? words->len - 2 : 0; words && i >= words->len / 2; i--) {
        Edit word = g_array_index(words, Edit, i);
        if (text[word.start - 1] != ' ' || !g_strv_contains(FUNCTION_WORDS, word.replacement))
            continue;
        *exercise = (Exercise){g_strdup_printf("%.*s?", (int)word.start, text), g_strdup(text + word.start)};
        return true;
    }
    return false;
}

bool exercise_shuffled(const char *text, uint64_t key, Exercise *exercise) {
    g_autoptr(GStringChunk) store = g_string_chunk_new(strlen(text));
    g_autoptr(GArray) words = words_of(text, store);
    if (!words)
        return false;
    g_autoptr(GArray) moved = g_array_copy(words);
    g_autofree uint32_t *order = random_below(key, KEY_CHOICE, 2) ? random_order(key, words->len) : NULL;
    for (guint i = 0; order && i < words->len; i++)
        g_array_index(moved, Edit, i).replacement = g_array_index(words, Edit, order[i]).replacement;
    exercise->input = ablation_apply(text, moved);
    exercise->output = g_strdup(g_str_equal(exercise->input, text) ? "Original" : "Shuffled");
    return true;
}
