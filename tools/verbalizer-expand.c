#include "kb/neighbours/neighbours.h"
#include "method/gathering.h"
#include "method/sieve.h"

enum { MOST_WORDS = 100000 };

/* A class does not lose a word to one that has less than this share of its claim to it. */
static const float RIVAL_SHARE = 0.75F;

static char *task_name, *wordnet, *conceptnet, *vectors, *language, *dropped_path;
static int count = 300;
static double threshold = 0.1;

static const GOptionEntry options[] = {
    OPTION_TEXT("task", &task_name, "TASK", "The classes; without a VERBALIZER, start from its words"),
    OPTION_TEXT("wordnet", &wordnet, "FOLDER", "WordNet's files (/usr/share/wordnet, if no source is named)"),
    OPTION_TEXT("conceptnet", &conceptnet, "FILE", "ConceptNet's assertions"),
    OPTION_TEXT("vectors", &vectors, "FILE", "Word vectors as text"),
    OPTION_TEXT("language", &language, "CODE", "That of ConceptNet's and Numberbatch's words (en)"),
    {"count", 'n', 0, G_OPTION_ARG_INT, &count, "The most words for each seed, from each source (300)", "N"},
    OPTION_REAL("threshold", &threshold, "R", "The least relevance (0.1)"),
    OPTION_DROPPED(&dropped_path),
    {0},
};

static GArray *find_neighbours(const Names *seeds, GError **error) {
    Search search = {seeds, language ?: "en", threshold, count};
    const char *folder = wordnet || conceptnet || vectors ? wordnet : "/usr/share/wordnet";
    g_autoptr(GArray) found = neighbours_new();
    if ((folder && !neighbours_in_wordnet(folder, &search, found, error)) ||
        (conceptnet && !neighbours_in_conceptnet(conceptnet, &search, found, error)) ||
        (vectors && !neighbours_in_vectors(vectors, &search, found, error)))
        return NULL;
    neighbours_sort(found);
    return g_steal_pointer(&found);
}

/* Of each word in `words`, which it fills: the highest relevance to any seed. */
static float *highest_relevances(const GArray *found, Names *words) {
    float *highest = g_new0(float, found->len + 1);
    for (guint i = 0; i < found->len; i++) {
        Neighbour neighbour = g_array_index(found, Neighbour, i);
        int word = names_add(words, neighbour.word);
        highest[word] = MAX(highest[word], neighbour.relevance);
    }
    return highest;
}

static bool write_expanded(const Call *call, const Verbalizer *seeds, const GArray *found, GError **error) {
    g_autoptr(Gathering) gathering = gathering_new(seeds->classes);
    for (int seed = 0; seed < names_count(seeds->words); seed++)
        gathering_add(gathering, verbalizer_word(seeds, seed).class, names_get(seeds->words, seed), 1, "given");
    g_autoptr(Names) words = names_new();
    g_autofree float *highest = highest_relevances(found, words);
    g_autofree bool *has_grown = g_new0(bool, names_count(seeds->classes));
    for (guint i = 0; i < found->len; i++) {
        Neighbour neighbour = g_array_index(found, Neighbour, i);
        int class = verbalizer_word(seeds, neighbour.seed).class;
        if (neighbour.relevance >= RIVAL_SHARE * highest[names_find(words, neighbour.word)])
            gathering_add(gathering, class, neighbour.word, neighbour.relevance, neighbour.source);
        has_grown[class] = true;
    }
    /* Beside classes of hundreds of rarer words, one that has only its name would win every row. */
    for (int class = 0; class < names_count(seeds->classes); class ++)
        if (!has_grown[class])
            return fail(error,
                        "no word is related to '%s'; give the class '%s' a plain word, or lower --threshold",
                        verbalizer_first_word(seeds, class), names_get(seeds->classes, class));
    return gathering_write(gathering, call, "relevance", dropped_path, error);
}

static bool run(const Call *call, GError **error) {
    if (call->operands[0] && call->operands[1])
        return fail_usage(error, "name one verbalizer");
    if (!option_within("--count", count, 1, MOST_WORDS, error) ||
        !option_within("--threshold", threshold, 0, 1, error))
        return false;
    g_autoptr(Task) task = task_name ? task_open(task_name, error) : NULL;
    g_autoptr(Verbalizer) seeds =
        *error ? NULL : verbalizer_open(task, task ? call->operands[0] : call->operands[0] ?: "-", error);
    g_autoptr(GArray) found = seeds ? find_neighbours(seeds->words, error) : NULL;
    return found && write_expanded(call, seeds, found, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"verbalizer-expand",
                              "[VERBALIZER]",
                              "Grow each class's label words from WordNet, ConceptNet or word vectors.",
                              WRITES_STREAM,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
