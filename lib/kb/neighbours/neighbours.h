/* The words that a source of knowledge relates to some seeds. Phrases are left out, since a mask holds one
 * word. Each source appends to `found`, an array from neighbours_new, and no seed is its own neighbour. */
#pragma once

#include "base/names.h"

typedef struct {
    int seed;
    char *word;
    float relevance; /* from 0 to 1 */
    const char *source;
} Neighbour;

typedef struct {
    const Names *seeds;
    const char *language;
    double least; /* relevance */
    int most;     /* words for each seed, from each source */
} Search;

GArray *neighbours_new(void);

/* By seed, and the most relevant first. */
void neighbours_sort(GArray *neighbours);

/* The best paths through WordNet's pointers, senses and definitions. */
bool neighbours_in_wordnet(const char *folder, const Search *search, GArray *found, GError **error);

/* The edges of ConceptNet's assertions.csv. */
bool neighbours_in_conceptnet(const char *path, const Search *search, GArray *found, GError **error);

/* The cosines of word vectors in text form. */
bool neighbours_in_vectors(const char *path, const Search *search, GArray *found, GError **error);
