/* The rows that lm-pack writes: tokens, with a target and a weight for each. */
#pragma once

#include "record/reader.h"
#include "text/tokenizer.h"

/* What the column "packed_for" holds: a hash of the tokenizer's vocabulary. */
typedef struct {
    char text[9];
} PackedFor;

PackedFor packed_for(const Tokenizer *tokenizer);

typedef struct {
    int tokens, targets, weights, packed_for;
    PackedFor expected;
} WeightedColumns;

typedef struct {
    const int32_t *tokens, *targets;
    const float *weights;
    size_t count;
} Weighted;

bool weighted_columns(const Reader *reader, const Tokenizer *tokenizer, WeightedColumns *columns,
                      GError **error);

/* Refuses a row that says it was packed with another tokenizer. */
bool weighted_read(const WeightedColumns *columns, Row *row, Weighted *weighted, GError **error);
