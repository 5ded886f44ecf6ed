/* The rows that lm-pack writes: tokens, with a target and a weight for each. */
#pragma once

#include "model/sequence.h"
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

/* Fills an empty draft, which asks where there is weight. Refuses what does not fit the model. */
bool weighted_draft(Weighted lists, const Description *description, const Row *row, Draft *draft,
                    GError **error);
