/* From the final states of a batch, through the head, to its loss and back. */
#pragma once

#include "model/train/label_words.h"

/* Sums over targets: of their weights, of their weighted losses, and of the weights of those that were hit. */
typedef struct {
    double weight, loss, right;
} Tally;

static inline void tally_add(Tally *sum, Tally tally) {
    *sum = (Tally){sum->weight + tally.weight, sum->loss + tally.loss, sum->right + tally.right};
}

typedef struct Loss Loss;

/* Its tensors come from `pool`. With `word_weights`, a head of words scores the classes of `words`. */
Loss *loss_new(const Model *model, Pool *pool, int most_answers, const LabelWords *words, Tensor word_weights);

/* To be called when the parameters have changed. */
void loss_refresh(const Loss *loss);

/* Sequences that went through the model as one batch. */
typedef struct {
    const Sequence *sequences;
    int count;
    Sequence all;
    Dropout dropout; /* of what a head of classes or choices multiplies */
    int trial;       /* of the label words */
} Packed;

/* Adds each sequence's loss to the tally of its group. Unless `scale` is 0, adds that many times the gradient
 * to the head's parameters, and returns the gradient of the states. */
Tensor loss_measure(const Loss *loss, const Packed *packed, Tensor states, float scale, Tally *tallies);
