/* How well a word's probabilities on unlabelled texts follow those of its class's name (KPT++, Eq. 3 to 8). */
#pragma once

#include "method/sieve.h"

/* The paper's r, or that of KPT's code. Each has its own C and epsilon in Eq. 7. */
typedef enum { SIMILARITY_COSINE, SIMILARITY_CORRELATION } Similarity;

typedef struct {
    double relevance; /* the first term of Eq. 6, which has the sign of the word's own r */
    double deviation; /* Eq. 8, of the log-probabilities */
} Spread;

/* One for each word. `scores` holds a log-probability for each word in each of two or more rows. */
Spread *pdr_spreads(const Sieve *sieve, const float *scores, size_t rows, Similarity similarity);
