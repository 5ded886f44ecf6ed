/* WordNet as a graph of words and synsets. Each edge has a factor up to 1, and a word's relevance is the
 * largest product along a path from the seed, times how familiar the word is. docs/methods.md lists the
 * factors. */
#include <math.h>

#include "kb/import/wordnet_files.h"
#include "kb/neighbours/shortlist.h"

/* Antonyms, and the attributes that join them, are left out. */
static const struct {
    const char *symbol;
    float factor;
} POINTERS[] = {
    {"-c", 0.9F}, {"+", 0.8F},  {"\\", 0.8F}, {"&", 0.8F},  {"~", 0.8F}, {"^", 0.7F},
    {"%m", 0.6F}, {"%p", 0.5F}, {"$", 0.5F},  {"~i", 0.3F}, {"@", 0.3F}, {";c", 0.3F},
};

/* Verbs fit few templates, and their pointers soon lead far from a topic. */
static const float TO_VERB = 0.5F;
static const float TO_OTHER_SENSE = 0.5F, TO_DEFINED = 0.6F;

/* A word in more definitions than this says less about each. */
enum { TELLING_DEFINITIONS = 100 };

static const char *const PARTS[] = {"noun", "verb", "adj", "adv"};
static const char PART_LETTERS[] = "nvar";

/* A line of a data file: offset, file, part, words, (word, id)..., pointers, (symbol, offset, part, ends)... */
enum { FIRST_WORD = 4, WORD_FIELDS = 2, POINTER_FIELDS = 4, NONE = -1 };

typedef enum { EDGE_POINTER, EDGE_TO_WORD, EDGE_TO_SENSE, EDGE_TO_DEFINED } EdgeKind;

typedef struct {
    int to, next;
    EdgeKind kind;
    float amount; /* a pointer's factor, or a sense's weight */
} Edge;

typedef struct {
    int first_edge;
    /* Of a word. */
    const char *spelling; /* in its main sense */
    int main_sense, tags, definitions;
    float main_weight, all_weight;
    bool is_noun;
} Node;

typedef struct {
    Names *keys; /* of the nodes: a word in lower case, or a synset's "PART OFFSET" */
    GArray *nodes, *edges;
    GStringChunk *spellings;
    GHashTable *tags; /* by "WORD PART SENSE" */
    char part;        /* of the file that is being read */
} Web;

static void web_clear(Web *web) {
    names_free(web->keys);
    g_array_unref(web->nodes);
    g_array_unref(web->edges);
    g_string_chunk_free(web->spellings);
    g_hash_table_unref(web->tags);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Web, web_clear)

static Node *node_at(const Web *web, int number) {
    return &g_array_index(web->nodes, Node, number);
}

static int add_node(Web *web, const char *key) {
    int number = names_add(web->keys, key);
    if (number == (int)web->nodes->len)
        g_array_append_vals(web->nodes, &(Node){.first_edge = NONE, .main_sense = NONE}, 1);
    return number;
}

static int add_synset(Web *web, char part, const char *offset) {
    char key[16] = {part == 's' ? 'a' : part, ' '}; /* a satellite is an adjective */
    g_strlcat(key, offset, sizeof key);
    return add_node(web, key);
}

static void add_edge(Web *web, int from, int to, EdgeKind kind, float amount) {
    Edge edge = {to, node_at(web, from)->first_edge, kind, amount};
    node_at(web, from)->first_edge = (int)web->edges->len;
    g_array_append_val(web->edges, edge);
}

/* The node of a word in lower case, or of its singular. */
static int find_word(const Web *web, const char *word) {
    static const char *const ENDINGS[][2] = {{"s", ""}, {"es", ""}, {"ies", "y"}};
    int node = names_find(web->keys, word);
    for (size_t i = 0; node == NONE && i < G_N_ELEMENTS(ENDINGS); i++)
        if (g_str_has_suffix(word, ENDINGS[i][0])) {
            int stem = (int)(strlen(word) - strlen(ENDINGS[i][0]));
            g_autofree char *singular = g_strdup_printf("%.*s%s", stem, word, ENDINGS[i][1]);
            node = names_find(web->keys, singular);
        }
    return node;
}

/* "WORD%TYPE:..., sense, tags" */
static bool read_tags(const WordnetLine *line, void *data, GError **error G_GNUC_UNUSED) {
    const Web *web = data;
    int sense = wordnet_number(line, 1, 10), tags = wordnet_number(line, 2, 10);
    char *type = sense < 0 || tags < 0 ? NULL : strchr(line->fields[0], '%');
    if (!type || type[1] < '1' || type[1] > '5')
        return false;
    *type = '\0';
    g_hash_table_insert(web->tags, g_strdup_printf("%s %c %d", line->fields[0], "nvara"[type[1] - '1'], sense),
                        GINT_TO_POINTER(tags));
    return true;
}

/* "word, part, senses, ..., offsets". Among senses without tags, the earlier weighs more. */
static bool read_senses(const WordnetLine *line, void *data, GError **error G_GNUC_UNUSED) {
    Web *web = data;
    int senses = wordnet_number(line, 2, 10);
    if (senses < 1 || senses >= line->count)
        return false;
    int word = add_node(web, line->fields[0]);
    for (int sense = 1; sense <= senses; sense++) {
        g_autofree char *key = g_strdup_printf("%s %c %d", line->fields[0], web->part, sense);
        int tags = GPOINTER_TO_INT(g_hash_table_lookup(web->tags, key));
        int synset = add_synset(web, web->part, line->fields[line->count - senses + sense - 1]);
        float weight = (float)tags + 1 / (float)sense;
        add_edge(web, word, synset, EDGE_TO_SENSE, weight);
        add_edge(web, synset, word, EDGE_TO_WORD, weight);
        Node *node = node_at(web, word);
        node->tags += tags;
        node->all_weight += weight;
        if (weight > node->main_weight) {
            node->main_weight = weight;
            node->main_sense = synset;
            node->is_noun = web->part == 'n';
        }
    }
    return true;
}

static void note_spelling(Web *web, int synset, char *spelling) {
    spelling[strcspn(spelling, "(")] = '\0'; /* where an adjective may stand */
    g_autofree char *key = g_ascii_strdown(spelling, -1);
    int word = names_find(web->keys, key);
    if (word != NONE && node_at(web, word)->main_sense == synset && !node_at(web, word)->spelling)
        node_at(web, word)->spelling = g_string_chunk_insert(web->spellings, spelling);
}

/* Only nouns lead to the common nouns that they define: an adjective's definition often names its opposite. */
static void read_definition(Web *web, int noun, const char *gloss) {
    g_autofree char *definition = g_ascii_strdown(gloss, (gssize)wordnet_definition_size(gloss));
    char *rest;
    g_strcanon(definition, G_CSET_a_2_z "-", ' ');
    for (char *text = strtok_r(definition, " ", &rest); text; text = strtok_r(NULL, " ", &rest)) {
        int word = find_word(web, text);
        if (word == NONE)
            continue;
        node_at(web, word)->definitions++;
        if (noun != NONE && node_at(web, word)->is_noun)
            add_edge(web, word, noun, EDGE_TO_DEFINED, 0);
    }
}

static bool read_synset(const WordnetLine *line, void *data, GError **error G_GNUC_UNUSED) {
    Web *web = data;
    int words = wordnet_number(line, FIRST_WORD - 1, 16), after_words = FIRST_WORD + words * WORD_FIELDS;
    int pointers = wordnet_number(line, after_words, 10);
    if (words < 1 || pointers < 0 || after_words + pointers * POINTER_FIELDS >= line->count)
        return false;
    int synset = add_synset(web, web->part, line->fields[0]);
    for (int field = FIRST_WORD; field < after_words; field += WORD_FIELDS)
        note_spelling(web, synset, line->fields[field]);
    bool is_satellite = *line->fields[2] == 's', is_common_noun = web->part == 'n';
    for (char **pointer = line->fields + after_words + 1; pointers--; pointer += POINTER_FIELDS) {
        is_common_noun &= !g_str_equal(pointer[0], "@i");
        /* A satellite's head is as good as its hypernym. */
        const char *symbol = is_satellite && g_str_equal(pointer[0], "&") ? "@" : pointer[0];
        for (size_t i = 0; i < G_N_ELEMENTS(POINTERS); i++)
            if (g_str_equal(symbol, POINTERS[i].symbol))
                add_edge(web, synset, add_synset(web, *pointer[2], pointer[1]), EDGE_POINTER,
                         POINTERS[i].factor * (*pointer[2] == 'v' ? TO_VERB : 1));
    }
    read_definition(web, is_common_noun ? synset : NONE, line->gloss);
    return true;
}

static bool read_parts(Web *web, const char *folder, const char *kind, WordnetLineFunction *function,
                       GError **error) {
    for (size_t i = 0; !*error && i < G_N_ELEMENTS(PARTS); i++) {
        g_autofree char *name = g_strjoin(".", kind, PARTS[i], NULL);
        web->part = PART_LETTERS[i];
        wordnet_read(folder, name, function, web, error);
    }
    return !*error;
}

static float edge_factor(const Web *web, int from, Edge edge, bool from_seed) {
    const Node *node = node_at(web, from);
    float onward = from_seed ? 1 : TO_OTHER_SENSE;
    switch (edge.kind) {
    case EDGE_TO_WORD:
        return sqrtf(edge.amount / node_at(web, edge.to)->all_weight);
    case EDGE_TO_SENSE:
        return onward * edge.amount / node->main_weight;
    case EDGE_TO_DEFINED:
        return onward * TO_DEFINED * sqrtf(fminf(1, TELLING_DEFINITIONS / (float)node->definitions));
    default:
        return edge.amount;
    }
}

/* The best product of each node, or 0 if it is under `least`. */
static float *best_paths(const Web *web, int start, double least) {
    float *best = g_new0(float, web->nodes->len);
    g_autofree bool *is_waiting = g_new0(bool, web->nodes->len);
    GQueue waiting = G_QUEUE_INIT;
    best[start] = 1;
    for (g_queue_push_tail(&waiting, GINT_TO_POINTER(start)); waiting.length;) {
        int from = GPOINTER_TO_INT(g_queue_pop_head(&waiting));
        is_waiting[from] = false;
        Edge edge;
        for (int at = node_at(web, from)->first_edge; at != NONE; at = edge.next) {
            edge = g_array_index(web->edges, Edge, at);
            float product = best[from] * edge_factor(web, from, edge, from == start);
            if (product < least || product <= best[edge.to])
                continue;
            best[edge.to] = product;
            if (!is_waiting[edge.to])
                g_queue_push_tail(&waiting, GINT_TO_POINTER(edge.to));
            is_waiting[edge.to] = true;
        }
    }
    return best;
}

/* A model knows little of a word that neither the tagged texts nor the definitions use. */
static double familiarity(const Node *word) {
    double uses = word->tags + word->definitions;
    return (uses + 1) / (uses + 4);
}

bool neighbours_in_wordnet(const char *folder, const Search *search, GArray *found, GError **error) {
    g_auto(Web) web = {names_new(),
                       g_array_new(false, false, sizeof(Node)),
                       g_array_new(false, false, sizeof(Edge)),
                       g_string_chunk_new(1 << 16),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       0};
    if (!wordnet_read(folder, "cntlist.rev", read_tags, &web, error) ||
        !read_parts(&web, folder, "index", read_senses, error) ||
        !read_parts(&web, folder, "data", read_synset, error))
        return false;
    g_auto(Shortlist) list = shortlist_start(search, "wordnet");
    for (int seed = 0; seed < names_count(search->seeds); seed++) {
        g_autofree char *key = seed_key(search, seed);
        int start = find_word(&web, key);
        g_autofree float *best = start == NONE ? NULL : best_paths(&web, start, search->least);
        for (guint node = 0; best && node < web.nodes->len; node++) {
            const Node *word = node_at(&web, (int)node);
            if (word->spelling)
                shortlist_offer(&list, seed, word->spelling, best[node] * familiarity(word));
        }
    }
    shortlist_finish(&list, found);
    return true;
}
