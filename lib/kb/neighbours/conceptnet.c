/* A word's relevance is w / (1 + w), where w is the summed weight of the edges between it and the seed. */
#include <math.h>

#include "base/input.h"
#include "base/json.h"
#include "base/progress.h"
#include "kb/neighbours/shortlist.h"

enum { ADDRESS, RELATION, START, END, DETAILS, FIELD_COUNT };

/* One such edge rules a word out, since opposites are also "related". */
static const char *const OPPOSING[] = {"/r/Antonym", "/r/DistinctFrom", NULL};

typedef struct {
    char *key;
    Names *words;
    GArray *weights; /* a double for each of `words` */
} Star;

static void star_clear(void *data) {
    Star *star = data;
    g_free(star->key);
    names_free(star->words);
    g_array_unref(star->weights);
}

static bool split_fields(char *line, char **fields) {
    for (int i = 0; i < FIELD_COUNT; i++)
        fields[i] = strsep(&line, "\t");
    return fields[DETAILS] && g_str_has_prefix(fields[RELATION], "/r/");
}

static bool says_nothing_of_meaning(const char *relation) {
    return g_str_has_prefix(relation, "/r/Not") || g_str_has_prefix(relation, "/r/Etymologically");
}

static bool add_edge(Star *star, const char *word, char *const *fields) {
    g_autoptr(json_t) details = json_loads(fields[DETAILS], 0, NULL);
    const json_t *weight = json_object_get(details, "weight");
    int number = names_add(star->words, word);
    g_array_set_size(star->weights, names_count(star->words));
    g_array_index(star->weights, double, number) +=
        g_strv_contains(OPPOSING, fields[RELATION]) ? -INFINITY : json_number_value(weight);
    return json_is_number(weight);
}

static bool read_assertion(char *line, const char *language, GArray *stars) {
    char *fields[FIELD_COUNT];
    if (!split_fields(line, fields))
        return false;
    const char *start = concept_term(fields[START], language), *end = concept_term(fields[END], language);
    for (guint seed = 0; start && end && seed < stars->len; seed++) {
        Star *star = &g_array_index(stars, Star, seed);
        const char *other = g_str_equal(start, star->key) ? end : g_str_equal(end, star->key) ? start : NULL;
        if (other && !says_nothing_of_meaning(fields[RELATION]) && !add_edge(star, other, fields))
            return false;
    }
    return true;
}

bool neighbours_in_conceptnet(const char *path, const Search *search, GArray *found, GError **error) {
    g_autoptr(GArray) stars = g_array_new(false, false, sizeof(Star));
    g_array_set_clear_func(stars, star_clear);
    for (int seed = 0; seed < names_count(search->seeds); seed++) {
        Star star = {seed_key(search, seed), names_new(), g_array_new(false, true, sizeof(double))};
        g_array_append_val(stars, star);
    }
    g_autoptr(Input) input = input_open(path, NULL, error);
    g_auto(Progress) progress = progress_start("edges", 0);
    for (Bytes line; input && input_line(input, &line, error); progress_advance(&progress, 1))
        if (line.size && !read_assertion(line.data, search->language, stars))
            return fail_at(error, input_name(input), input_line_number(input),
                           "is not a line of ConceptNet's assertions.csv: five cells between tabs, the last "
                           "JSON with a weight");
    g_auto(Shortlist) list = shortlist_start(search, "conceptnet");
    for (guint seed = 0; seed < stars->len; seed++) {
        Star star = g_array_index(stars, Star, seed);
        for (int word = 0; word < names_count(star.words); word++) {
            double weight = MAX(g_array_index(star.weights, double, word), 0);
            shortlist_offer(&list, (int)seed, names_get(star.words, word), 1 - 1 / (1 + weight));
        }
    }
    shortlist_finish(&list, found);
    return !*error;
}
