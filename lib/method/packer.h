/* Fills sequences with whole examples, and weighs their tokens as KICT's Eq. 1 does: a sequence's loss is the
 * mean over its examples of each one's mean token loss. The tokens of plain text all weigh the same. */
#pragma once

#include "method/lesson.h"

enum { KICT_LENGTH = 2048 };

/* Sets `*length`, if it is 0, to what the causal model in `folder` is trained on; else checks it. */
bool packer_settle_length(const char *folder, int *length, GError **error);

typedef struct {
    const Tokenizer *tokenizer;
    int length;
    uint64_t seed;
    Reader *reader;
    LessonColumns columns;
    bool ended;
    GQueue waiting;
    int64_t rows, packed, too_long, without_loss;

    /* The last sequence. The output at a position is scored against its target, and the weights sum to 1. */
    GArray *tokens, *targets, *weights;
} Packer;

Packer *packer_new(Reader *reader, const Tokenizer *tokenizer, int length, uint64_t seed, GError **error);
void packer_free(Packer *packer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Packer, packer_free)

/* False at the end, and on an error. */
bool packer_next(Packer *packer, GError **error);

/* Reads the rows that are left, so that a stream that is cut or that failed is still refused. */
bool packer_drain(Packer *packer, GError **error);
