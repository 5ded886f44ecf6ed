/* Random edits of the files that verbalizers and templates come from: each is read, or refused with a message.
 */
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/random.h"
#include "kb/neighbours/neighbours.h"
#include "method/frame.h"
#include "method/openprompt.h"
#include "method/template.h"

enum { CASES = 400 };

static char *edited(const char *sound, uint64_t seed) {
    static const char *const PIECES[] = {"{",  "}",  "\"", "'", ",", ":", " ",
                                         "\n", "\t", "/",  "[", "é", "1", ""};
    GString *text = g_string_new(sound);
    for (uint64_t edit = 0; edit < seed % 4; edit++) {
        gssize at = (gssize)random_below(seed, 3 * edit, (uint32_t)text->len);
        if ((guchar)text->str[at] >= 0x80)
            continue;
        g_string_erase(text, at, (gssize)random_below(seed, 3 * edit + 1, 2));
        g_string_insert(text, at, PIECES[random_below(seed, 3 * edit + 2, G_N_ELEMENTS(PIECES))]);
    }
    return g_string_free(text, false);
}

/* Every fourth case has no edit, and must be read. */
static void check_outcome(bool was_read, const GError *error, uint64_t seed) {
    g_assert_true(was_read == !error);
    g_assert_true(was_read || (seed % 4 && g_utf8_validate(error->message, -1, NULL)));
}

static void test_templates(void) {
    for (uint64_t seed = 0; seed < CASES; seed++) {
        g_autofree char *line =
            edited("{'placeholder': 'text_a', \"shortenable\": False} {b} is {\"mask\"} .", seed);
        g_autoptr(GError) error = NULL;
        g_auto(Translation) translation = {0};
        bool was_read = openprompt_template(line, (const char *[]){"a", NULL}, &translation, &error);
        check_outcome(was_read, error, seed);
        g_auto(Frame) frame = {0};
        g_assert_true(!was_read || frame_of_pattern(translation.pattern, translation.cut, &frame, &error));
    }
}

static void check_word(int class, const char *word, void *data G_GNUC_UNUSED) {
    g_assert_true((class == 0 || class == 1) && *word && !g_ascii_isspace(*word));
}

static void test_words(void) {
    g_autoptr(Names) classes = names_new();
    names_add(classes, "no");
    names_add(classes, "yes");
    Task task = {.classes = classes, .words = classes, .codes = classes};
    for (uint64_t seed = 0; seed < 2 * CASES; seed++) {
        g_autofree char *text = edited(
            seed < CASES ? "bad, poor\ngood,fine\n\nx\ny" : "[{\"no\": [\"bad\"], \"yes\": \"good\"}]", seed);
        g_autoptr(GError) error = NULL;
        bool was_read = openprompt_words(text, "file", &task, 1, check_word, NULL, &error);
        check_outcome(was_read, error, seed);
    }
}

static void check_source(const char *sound, bool (*find)(const char *, const Search *, GArray *, GError **)) {
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    g_autoptr(Names) seeds = names_new();
    names_add(seeds, "bad");
    for (uint64_t seed = 0; seed < CASES; seed++) {
        g_autofree char *text = edited(sound, seed);
        g_unlink(path);
        g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        g_autoptr(GError) error = NULL;
        g_autoptr(GArray) found = neighbours_new();
        bool was_read = find(path, &(Search){seeds, "en", 0, 1}, found, &error);
        check_outcome(was_read, error, seed);
        g_assert_cmpuint(found->len, <=, 1);
        const Neighbour *best = (const Neighbour *)found->data;
        g_assert_true(seed % 4 || (found->len && g_str_equal(best->word, "poor")));
        g_assert_true(!found->len || (best->relevance > 0 && best->relevance <= 1));
    }
    g_unlink(path);
}

static void test_sources(void) {
    check_source("5 2\nill 1 1\nodd 1 2\npoor 2 0.1\nbad 1 0\nlow 1 3\n", neighbours_in_vectors);
    check_source("/a/x\t/r/IsA\t/c/en/bad/a\t/c/en/poor\t{\"weight\": 2}\n"
                 "/a/y\t/r/IsA\t/c/en/ill\t/c/en/bad\t{\"weight\": 1}\n",
                 neighbours_in_conceptnet);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/verbalizer-files/templates", test_templates);
    g_test_add_func("/verbalizer-files/words", test_words);
    g_test_add_func("/verbalizer-files/sources", test_sources);
    return g_test_run();
}
