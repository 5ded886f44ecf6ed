/* Keeps the most relevant words that one source offers, in bounded memory. Private to this folder. */
#pragma once

#include "kb/neighbours/neighbours.h"

typedef struct {
    const Search *search;
    const char *source;
    GArray *neighbours;
} Shortlist;

Shortlist shortlist_start(const Search *search, const char *source);
void shortlist_clear(Shortlist *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shortlist, shortlist_clear)

void shortlist_offer(Shortlist *list, int seed, const char *word, double relevance);
void shortlist_finish(Shortlist *list, GArray *found);

/* Two or more letters, perhaps with hyphens or apostrophes between them. */
bool is_plain_word(const char *text);

/* A seed as the sources spell their entries: in lower case, with "_" for a space. */
char *seed_key(const Search *search, int seed);

/* Cuts TERM out of "/c/LANGUAGE/TERM/SENSE" in place. NULL for another language, or for no such address. */
char *concept_term(char *address, const char *language);
