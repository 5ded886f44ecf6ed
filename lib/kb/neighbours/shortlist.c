#include "kb/neighbours/shortlist.h"

static void neighbour_clear(void *neighbour) {
    g_free(((Neighbour *)neighbour)->word);
}

GArray *neighbours_new(void) {
    GArray *neighbours = g_array_new(false, false, sizeof(Neighbour));
    g_array_set_clear_func(neighbours, neighbour_clear);
    return neighbours;
}

static int best_first(const void *left, const void *right) {
    const Neighbour *a = left, *b = right;
    return a->seed - b->seed ?: (a->relevance < b->relevance) - (a->relevance > b->relevance)
                                    ?: strcmp(a->word, b->word);
}

void neighbours_sort(GArray *neighbours) {
    g_array_sort(neighbours, best_first);
}

Shortlist shortlist_start(const Search *search, const char *source) {
    return (Shortlist){search, source, neighbours_new()};
}

void shortlist_clear(Shortlist *list) {
    g_array_unref(list->neighbours);
}

void shortlist_finish(Shortlist *list, GArray *found) {
    neighbours_sort(list->neighbours);
    Neighbour *all = (Neighbour *)list->neighbours->data;
    guint most = list->search->most;
    for (guint i = 0; i < list->neighbours->len; i++)
        if (i < most || all[i - most].seed != all[i].seed) {
            g_array_append_val(found, all[i]);
            all[i].word = NULL;
        }
    g_array_set_size(list->neighbours, 0);
}

void shortlist_offer(Shortlist *list, int seed, const char *word, double relevance) {
    const Search *search = list->search;
    if (relevance <= 0 || relevance < search->least || !is_plain_word(word) ||
        g_ascii_strcasecmp(word, names_get(search->seeds, seed)) == 0)
        return;
    Neighbour neighbour = {seed, g_strdup(word), (float)MIN(relevance, 1), list->source};
    g_array_append_val(list->neighbours, neighbour);
    if (list->neighbours->len > 2 * (int64_t)search->most * names_count(search->seeds)) {
        GArray *best = neighbours_new();
        shortlist_finish(list, best);
        g_array_unref(list->neighbours);
        list->neighbours = best;
    }
}

bool is_plain_word(const char *text) {
    bool after_letter = false;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_letter = g_unichar_isalpha(character) || (after_letter && g_unichar_ismark(character));
        if (!is_letter && !(after_letter && strchr("-'", *at)))
            return false;
        after_letter = is_letter;
    }
    return after_letter && *g_utf8_next_char(text);
}

char *seed_key(const Search *search, int seed) {
    return g_strdelimit(g_utf8_strdown(names_get(search->seeds, seed), -1), " ", '_');
}

char *concept_term(char *address, const char *language) {
    if (!g_str_has_prefix(address, "/c/"))
        return NULL;
    char *code = address + strlen("/c/");
    if (!g_str_has_prefix(code, language) || code[strlen(language)] != '/')
        return NULL;
    char *term = code + strlen(language) + 1;
    term[strcspn(term, "/")] = '\0';
    return term;
}
