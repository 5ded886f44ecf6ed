/* What a model reads for one row, where its head is asked, and what it should answer. */
#pragma once

#include "model/feed.h"

/* One text, or one for each choice. A head of words has a target for each answer. The others have one target,
 * the number of the class or choice; or two, the numbers of the answers where a span starts and ends. */
typedef struct {
    int32_t count, answer_count, target_count;
    int32_t group; /* under which its loss is logged */
    const int32_t *tokens, *positions, *types;
    const int32_t *answers; /* rows, ascending */
    const int32_t *targets;
    const float *weights; /* of each target */
} Sequence;

/* A sequence that is being put together, or several that are packed into a batch. */
typedef struct {
    GArray *tokens, *positions, *types, *answers, *targets, *weights;
} Draft;

Draft *draft_new(void);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)
void draft_clear(Draft *draft);

/* Adds a text, whose first `first_type_count` tokens are of the first type. Returns its first row. */
int draft_add_text(Draft *draft, Tokens text, int first_type_count);
void draft_ask(Draft *draft, int row);
void draft_add_target(Draft *draft, int32_t target, float weight);

/* These are valid until the draft changes. */
Sequence draft_sequence(const Draft *draft, int group);
Batch draft_batch(const Draft *draft);

/* Fills the draft with the first sequences that fit `capacity` tokens, and returns their number. */
int draft_pack(Draft *draft, const Sequence *sequences, int count, int capacity);
