/* The one forward pass. */
#pragma once

#include "model/model.h"

/* Keys and values that are kept for generation: a tree that hangs from the first rows of `past`. */
typedef struct {
    Tensor *layers;
    int32_t *positions;
    int count;
} Cache;

/* Copies the states of some rows, as they enter a layer. */
typedef struct {
    int layer;
    const int32_t *rows;
    Tensor states; /* absent if nothing is tapped */
} Tap;

/* Packed tokens, with no padding. Their positions make a tree: see Attention. For a masked model they are whole
 * texts. */
typedef struct {
    const int32_t *tokens, *positions;
    int count;
    const int32_t *answers; /* the rows whose final state is wanted, ascending */
    int answer_count;
    const Cache *cache;   /* may be NULL */
    const int32_t *slots; /* each token's row in the cache, or -1 */
    bool resumes;         /* the tokens' ancestors are in the cache, and not in the batch */
    const int32_t *types; /* NULL if all tokens are of the first */
    Dropouts dropout;
    uint64_t dropout_key;
    Tap tap;
} Batch;

typedef enum { DROP_EMBEDDING, DROP_WEIGHTS, DROP_ATTENDED, DROP_FED, DROP_FEATURES, DROP_PLACES } DropoutPlace;

/* What the backward pass must do as the forward one did. */
Dropout batch_dropout(const Batch *batch, int layer, DropoutPlace place);
Attention batch_attention(const Batch *batch, const Description *description, int layer);

/* The rows for which a layer computes more than keys and values, or NULL for all: the last serves the answers
 * alone. */
const int32_t *batch_asking(const Batch *batch, const Description *description, int layer);

/* The positions of `count` rows. `rows` NULL is all. */
int32_t *batch_positions(const Batch *batch, const int32_t *rows, int count);

/* What one layer computes on its way. */
typedef struct {
    Tensor attention_in, queries, keys_values, attended, feed_in, expanded, activated;
    Tensor attention_sum, feed_sum, raw_queries, raw_keys_values; /* what the norms read; only in training */
} Activations;

/* What stays for a backward pass. With anything kept, a batch is whole texts that share no token. */
typedef enum { KEEP_NOTHING, KEEP_LAYER_INPUTS, KEEP_ALL } Keeping;

/* The memory of a run of batches. Each batch may continue the path that ends at the last token of the one
 * before it, whose keys and values are in `past`. */
typedef struct {
    const Model *model;
    Keeping keeping;
    Pool *pool;
    Tensor residual, update, spare, embedded;
    Activations *activations; /* of each layer; what is not kept is the same memory in all */
    Tensor asked_in;          /* the answers' rows of the last layer's `attention_in` */
    Tensor final_sum, normed; /* before the final norm, and after it */

    /* These grow with the deepest position, since a window may be far longer than any text. */
    Pool *deep_pool;
    int depth;
    Tensor *past, turns;
} Transformer;

Transformer *transformer_new(const Model *model, int most_tokens, Keeping keeping, GError **error);
void transformer_free(Transformer *transformer);

/* Writes the final state of each answer to a row of `states`. */
void transformer_forward(Transformer *transformer, const Batch *batch, Tensor states);

/* Brings back the activations of a layer of the last batch, from its kept input. */
void transformer_repeat_layer(const Transformer *transformer, const Batch *batch, int number);

/* The logits of the head at each of `most_tokens` states or fewer. */
void transformer_head(const Transformer *transformer, Tensor logits, Tensor states);
