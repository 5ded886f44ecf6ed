/* What every kind of attention does for one head, on one thread: two matrix products between a tile of queries
 * and a stack of keys and values. */
#pragma once

#include "compute/cpu/cpu.h"

/* Shapes are rounded up to steps, so that few primitives serve them all. */
enum { TILE = 96, QUERY_STEP = 16, KEY_STEP = 16 };

/* The arguments of `attend`. */
typedef struct {
    Tensor out, queries, keys_values, past;
    const Attention *attention;
    DType type;    /* of the products' operands */
    int most_keys; /* on the stack at once */
} Problem;

typedef struct {
    const Problem *problem;
    int number;
    int first_key;                          /* the row whose key is in slot 0, where dropout needs it */
    size_t offset, key_offset;              /* of the head within a row of queries, and of keys */
    Tensor keys, values;                    /* the stack */
    Tensor queries, scores, weights, mixed; /* of a tile */
    float largest[TILE], sums[TILE];        /* a query's softmax divides by exp(largest * scale) * sum */
} Head;

static inline int query_row(const Attention *attention, int query) {
    return attention->asking ? attention->asking[query] : query;
}

/* Where a text starts. */
typedef struct {
    int row, query;
} Start;

/* Lists the whole texts of a problem, and then their end. Sets its `most_keys`. */
Start *find_texts(Problem *problem, int *count);

/* Takes a tensor from the start of some scratch memory. */
Tensor carve(char **memory, int rows, int columns, DType type);

/* Fills `out` from the columns at `offset` in the rows from `first`. */
void copy_columns(Tensor out, Tensor source, int first, size_t offset);

void zero_rows(Tensor tensor, int first, int end);

/* False if memory is short. */
bool head_start(Head *head, const Problem *problem, int number);

/* Copies the keys and values in `count` rows of `source` to as many slots of the stack. */
void head_place(const Head *head, int slot, Tensor source, int row, int count);

/* Fills `scores` for `count` queries and the first `used` slots. The caller may then change them. */
void head_score(Head *head, int first_query, int count, int used);

/* Adds the optional bias for the distance of each key of a whole text, which starts at `first_key`. */
void head_add_bias(const Head *head, Tensor distance_bias, int first_query, int count, int used);

/* Where a query's biases start in the head's row of such a tensor. */
static inline float *head_biases(const Head *head, Tensor distance_bias, int query) {
    int position = query_row(head->problem->attention, query) - head->first_key;
    return floats(distance_bias, head->number) + distance_bias.columns / 2 - position;
}

/* The key for dropout_factor of a query's weights. A weight's place is the row of its key. */
uint32_t head_dropout_key(const Head *head, int query);

/* Writes those queries' results. */
void head_mix(Head *head, int first_query, int count);

/* Turns scores into unnormalised weights. A row's length is a multiple of KEY_STEP. */
void exponentiate(Tensor scores, float scale, float *largest, float *sums);
