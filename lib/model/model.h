/* A transformer's weights on a device, loaded from a Hugging Face folder as published. What a model lacks is
 * zero. */
#pragma once

#include "model/description.h"
#include "model/parameters.h"

typedef struct {
    Weight *weight;
    Tensor matrix; /* in training, in place of `weight`: an operand with a row for each output */
    Tensor bias;
} Linear;

static inline bool linear_exists(const Linear *linear) {
    return linear->weight || linear->matrix.data;
}

/* Returns the result, which is the first rows of `room`. */
Tensor linear_apply(const Device *device, const Linear *linear, Tensor in, Tensor room);

/* Each norm is the one whose result the block reads. Where a family puts its norms after the blocks, that is
 * the norm of the block before. */
typedef struct {
    Norm attention_norm, feed_norm, query_norm, key_norm;
    /* Queries are apart, because the last layer needs them only where there is an answer. A gate is the first
     * half of `expand`. */
    Linear query, key_value, attention_out, expand, contract;
} Layer;

/* What a head scores: every token of the vocabulary, a text's classes, one of several texts, a token as the
 * first and the last of an answer, or classes in place of the words at a mask. */
typedef enum { HEAD_NONE, HEAD_WORDS, HEAD_CLASSES, HEAD_CHOICES, HEAD_SPANS, HEAD_SOFT } HeadUse;

typedef struct {
    HeadUse use;
    int classes;
    bool fresh; /* training starts its last layer from random values */
} HeadShape;

/* From final states to logits. The table has a row for each. */
typedef struct {
    HeadUse use;
    Linear transform;
    Activation activation;
    Norm norm;
    Tensor table, bias;
    Tensor word_table; /* what a soft head's table stands in for */
} OutputHead;

typedef struct {
    Description description;
    const Device *device;
    Precision precision;
    Pool *pool;
    Parameters *parameters; /* only in training */
    Tensor tokens, positions, token_types;
    /* The bias of attend_whole is a product: each bucket's value for each head, and each distance's bucket. */
    Tensor distance_bias, bucket_biases, distance_buckets;
    Linear project_in, project_out;
    Layer *layers;
    Norm final_norm;
    OutputHead head;
} Model;

Model *model_load(const char *folder, HeadShape head, const Device *device, Precision precision,
                  GError **error);

/* A model to train. Its parameters have their room, and get their values from parameters_start. */
Model *model_declare(const char *folder, HeadShape head, const Device *device, Precision precision,
                     GError **error);

/* To be called when the parameters have changed. */
void model_refresh(const Model *model);

void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)
