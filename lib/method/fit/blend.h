/* How far to trust each teacher, judged on examples that it did not learn from. */
#pragma once

#include "compute/matrix.h"

/* The first two learn from the examples' vectors and openings, and the last from the classes' names. */
typedef enum { BY_VECTOR, BY_OPENING, BY_NAME, TEACHERS } Teacher;

typedef struct {
    double weights[TEACHERS];
} Blend;

typedef struct {
    Matrix *scores[TEACHERS]; /* a row for each example; NULL for a teacher that is absent */
    int *classes, count;
} HeldOut;

void held_out_clear(HeldOut *held_out);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeldOut, held_out_clear)

/* The likeliest weights. With few examples, or none, they stay near those that suit most tasks. */
Blend blend_choose(const HeldOut *held_out);

int blend_count_right(const HeldOut *held_out, Blend blend);
