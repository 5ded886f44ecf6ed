/* A model in training, with all its memory. It takes any number of sequences through in packed batches, and
 * their gradients add up until the next update. */
#pragma once

#include "model/train/backward.h"
#include "model/train/loss.h"

typedef struct {
    const char *folder; /* of the model to start from */
    HeadShape head;
    Precision precision;
    int capacity; /* the tokens of a batch */
    bool recomputes, keeps_best;
    const LabelWords *words; /* may be NULL */
} LearnerShape;

/* What belongs to one block of parameters. */
typedef struct {
    Tensor first_moment, second_moment;
    Tensor best; /* optional: a copy of the values */
} BlockState;

typedef struct {
    LearnerShape shape;
    Model *model;
    Tensor word_weights; /* of the label words, unless the head is soft */
    int trial;           /* of the label words */
    Transformer *transformer;
    Backward *backward;
    Loss *loss;
    Tensor states;
    Draft *draft;
    BlockState *blocks;
    guint block_count;
} Learner;

/* The parameters have no values yet. */
Learner *learner_new(const Device *device, const LearnerShape *shape, GError **error);
void learner_free(Learner *learner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Learner, learner_free)

/* Gives the parameters their first values, and clears the optimiser. The new ones are drawn with `key`. */
bool learner_start(const Learner *learner, uint64_t key, GError **error);

/* To be called when the parameters have been read. */
void learner_refresh(const Learner *learner);

/* Adds the losses to the tallies of the sequences' groups. */
void learner_measure(const Learner *learner, const Sequence *sequences, int count, Tally *tallies);

/* The same with dropout. Adds the gradient of the weighted mean loss to that of the parameters. */
void learner_study(const Learner *learner, const Sequence *sequences, int count, Dropouts dropout, uint64_t key,
                   Tally *tallies);

double learner_gradient_length(const Learner *learner);

/* A step of AdamW. Biases and norms do not decay. Nor do the label words' weights or a soft head's table, which
 * have their own rate. */
void learner_update(const Learner *learner, Adam adam, float word_rate);

/* Copies the values to the best ones, and back. */
void learner_keep_best(const Learner *learner);
void learner_take_best(const Learner *learner);
