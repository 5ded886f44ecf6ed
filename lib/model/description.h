/* What the one transformer needs to know of a model. A family is a table that maps a checkpoint onto it. */
#pragma once

#include "compute/device.h"

/* The parts of a model. Each is a tensor "NAME.weight", and many have a "NAME.bias". */
typedef enum {
    /* The head, whose names never have the body's prefix. */
    PART_HEAD,
    PART_HEAD_BIAS,
    PART_HEAD_TRANSFORM,
    PART_HEAD_NORM,
    PART_CLASS_TRANSFORM, /* in place of the pooler */
    PART_CLASSES,
    PART_CHOICES,
    PART_SPANS,
    PART_SOFT,
    /* The body. */
    PART_TOKENS,
    PART_POSITIONS,
    PART_TOKEN_TYPES,
    PART_DISTANCE_BIAS,
    PART_EMBEDDING_NORM,
    PART_FINAL_NORM,
    PART_PROJECT_IN,
    PART_PROJECT_OUT,
    PART_POOLER, /* what a head of classes or choices reads */
    /* In each layer. */
    PART_ATTENTION_NORM,
    PART_QUERY_KEY_VALUE, /* in place of the next three */
    PART_QUERY,
    PART_KEY,
    PART_VALUE,
    PART_QUERY_NORM,
    PART_KEY_NORM,
    PART_ATTENTION_OUT,
    PART_FEED_NORM,
    PART_GATE,
    PART_EXPAND,
    PART_CONTRACT,
    PART_COUNT
} Part;

typedef struct {
    const char *body;              /* a prefix that only some checkpoints have */
    const char *spans_body;        /* in its place in a model for spans, if that differs */
    const char *layer;             /* comes before a layer's number */
    bool inputs_first;             /* a matrix has a row for each input, not for each output */
    const char *parts[PART_COUNT]; /* NULL for one that the family lacks */
} TensorNames;

/* Rotary positions. With a `slowing`, Llama 3's: a pair of elements that turns fewer than `few_turns` times in
 * `trained_window` positions is that many times slower, and one that turns more than `many_turns` is as it was.
 */
typedef struct {
    float base, slowing, few_turns, many_turns, trained_window;
} Rotary;

/* The shares that training drops: of the embeddings, of attention's weights, and of each block's result. */
typedef struct {
    float embedding, attention, residual;
} Dropouts;

typedef struct {
    bool masked; /* it reads a whole text and fills a mask; otherwise it is causal, and continues a text */
    int window;  /* the most tokens that it reads at once, with the special ones */
    int layers, width, inner_width, vocabulary;
    int heads, key_heads, head_width;
    int embedding_width;               /* of the token table and the final states */
    int position_offset;               /* the row of position 0 in a learned table */
    int token_types, distance_buckets; /* 0 if it has none */
    Rotary rotary;                     /* where there is no learned table */
    float norm_epsilon;
    bool rms_norm;
    bool norm_first; /* a norm comes before each block; otherwise after it, on the residual stream itself */
    bool query_key_value_bias, attention_out_bias, feed_bias;
    Activation activation, head_activation;
    bool tied_head; /* the head is the token table */
    Dropouts dropout;
    int pair_separators; /* how many trailing special tokens stand between two texts */
    bool typed_pairs;    /* the second text's tokens are of the second type */
    /* How the names of its classes in `transformers` start, and the rest of the one that predicts words. */
    const char *architecture, *words_architecture;
    const TensorNames *names;
} Description;

/* From the folder's config.json. A family or a setting that is not supported is refused by name. */
bool description_read(const char *folder, Description *description, GError **error);

static inline bool description_has(const Description *description, Part part) {
    return description->names->parts[part];
}

static inline int keys_values_width(const Description *description) {
    return 2 * description->key_heads * description->head_width;
}
