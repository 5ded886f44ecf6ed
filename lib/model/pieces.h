/* Fits a text to what an embedder reads at once. */
#pragma once

#include "text/tokenizer.h"

typedef struct {
    const Tokenizer *tokenizer;
    const char *prefix;
    int most_tokens;   /* of a piece, with the prefix and the special tokens */
    bool splits;       /* a longer text is read in pieces of equal length; otherwise it loses its end */
    int before, after; /* how many tokens stand around those of the text */
} Cutter;

Cutter cutter_of(const Tokenizer *tokenizer, const char *prefix, int most_tokens, bool splits);

/* The ids (a GArray of int32_t) of each piece. There is at least one. */
GPtrArray *cutter_cut(const Cutter *cutter, const char *text, bool *was_long);
