#include "compute/cpu/head.h"

#include "base/random.h"
#include "compute/cpu/onednn.h"

Start *find_texts(Problem *problem, int *count) {
    const Attention *attention = problem->attention;
    int rows = problem->keys_values.rows, queries = problem->queries.rows;
    Start *starts = g_new(Start, rows + 1);
    *count = 0;
    for (int row = 0, query = 0; row < rows; row++) {
        if (attention->positions[row] == 0)
            starts[(*count)++] = (Start){row, query};
        query += query < queries && query_row(attention, query) == row;
        problem->most_keys = MAX(problem->most_keys, attention->positions[row] + 1);
    }
    starts[*count] = (Start){rows, queries};
    return starts;
}

Tensor carve(char **memory, int rows, int columns, DType type) {
    Tensor tensor = {*memory, rows, columns, type};
    *memory += (tensor_bytes(tensor) + 63) / 64 * 64;
    return tensor;
}

bool head_start(Head *head, const Problem *problem, int number) {
    int width = problem->queries.columns / problem->attention->heads;
    int group = 2 * problem->queries.columns / problem->keys_values.columns;
    int slots = round_up(problem->most_keys, KEY_STEP);
    DType type = problem->type;
    char *memory = cpu_scratch(SCRATCH_ATTENTION,
                               2 * sizeof(float) * ((size_t)(slots + TILE) * width + (size_t)TILE * slots));
    if (!memory)
        return false;
    head->problem = problem;
    head->number = number;
    head->first_key = 0;
    head->offset = (size_t)number * width;
    head->key_offset = (size_t)(number / group) * width;
    head->keys = carve(&memory, slots, width, type);
    head->values = carve(&memory, slots, width, type);
    head->queries = carve(&memory, TILE, width, type);
    head->scores = carve(&memory, TILE, slots, DTYPE_F32);
    head->weights = type == DTYPE_F32 ? head->scores : carve(&memory, TILE, slots, type);
    head->mixed = carve(&memory, TILE, width, DTYPE_F32);
    return true;
}

/* The pieces lie too far apart for the processor to foresee them, so it is told. */
VECTORISED void copy_columns(Tensor out, Tensor source, int first, size_t offset) {
    enum { ROWS_AHEAD = 8, LINE_FLOATS = 16 };
    for (int row = 0; row < out.rows; row++) {
        const float *ahead = floats(source, MIN(first + row + ROWS_AHEAD, source.rows - 1)) + offset;
        for (int i = 0; i < out.columns; i += LINE_FLOATS)
            __builtin_prefetch(ahead + i);
        const float *restrict in = floats(source, first + row) + offset;
        void *restrict to = element(out, row, 0);
        STORE_EACH(to, out.type, i, out.columns, in[i]);
    }
}

void head_place(const Head *head, int slot, Tensor source, int row, int count) {
    copy_columns(tensor_rows(head->keys, slot, count), source, row, head->key_offset);
    copy_columns(tensor_rows(head->values, slot, count), source, row, head->key_offset + source.columns / 2);
}

void zero_rows(Tensor tensor, int first, int end) {
    Tensor rest = tensor_rows(tensor, first, end - first);
    memset(rest.data, 0, tensor_bytes(rest));
}

void head_score(Head *head, int first_query, int count, int used) {
    int slots = round_up(used, KEY_STEP), rows = round_up(count, QUERY_STEP);
    copy_columns(tensor_rows(head->queries, 0, count), head->problem->queries, first_query, head->offset);
    head->scores = tensor_shaped(head->scores, rows, slots);
    head->weights = tensor_shaped(head->weights, rows, slots);
    zero_rows(head->keys, used, slots);
    zero_rows(head->values, used, slots);
    zero_rows(head->queries, count, rows);
    zero_rows(head->weights, count, rows);
    onednn_multiply(head->scores, tensor_rows(head->queries, 0, rows), tensor_rows(head->keys, 0, slots),
                    TRANSPOSE_B);
    for (int i = 0; i < count; i++)
        for (int slot = used; slot < slots; slot++)
            floats(head->scores, i)[slot] = -INFINITY;
}

VECTORISED void head_add_bias(const Head *head, Tensor distance_bias, int first_query, int count, int used) {
    float factor = 1 / head->problem->attention->scale;
    for (int i = 0; distance_bias.data && i < count; i++) {
        const float *restrict biases = head_biases(head, distance_bias, first_query + i);
        float *restrict scores = floats(head->scores, i);
        for (int slot = 0; slot < used; slot++)
            scores[slot] += biases[slot] * factor;
    }
}

/* Several lanes keep a maximum each, since a single one would make every step wait for the last. */
INLINED float find_largest(const float *scores, int count) {
    float lanes[KEY_STEP], largest = -INFINITY;
    memcpy(lanes, scores, sizeof lanes);
    for (int first = 0; first < count; first += KEY_STEP) {
#pragma omp simd
        for (int i = 0; i < KEY_STEP; i++)
            lanes[i] = MAX(lanes[i], scores[first + i]);
    }
#pragma omp simd reduction(max : largest)
    for (int i = 0; i < KEY_STEP; i++)
        largest = MAX(largest, lanes[i]);
    return largest;
}

/* All maxima come first, so that the processor can overlap short rows. */
VECTORISED void exponentiate(Tensor scores, float scale, float *largest, float *sums) {
    for (int row = 0; row < scores.rows; row++)
        largest[row] = find_largest(floats(scores, row), scores.columns);
    for (int row = 0; row < scores.rows; row++) {
        float *values = floats(scores, row), most = largest[row], sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < scores.columns; i++) {
            values[i] = fast_exp((values[i] - most) * scale);
            sum += values[i];
        }
        sums[row] = sum;
    }
}

VECTORISED static void store_mixtures(const Head *head, Tensor out) {
    int width = head->mixed.columns;
    for (int row = 0; row < out.rows; row++) {
        const float *restrict in = floats(head->mixed, row);
        float share = 1 / head->sums[row];
        void *restrict to = element(out, row, head->offset);
        STORE_EACH(to, out.type, i, width, in[i] * share);
    }
}

uint32_t head_dropout_key(const Head *head, int query) {
    const Attention *attention = head->problem->attention;
    return (uint32_t)random_bits(attention->dropout.key,
                                 (uint64_t)query_row(attention, query) * attention->heads + head->number);
}

VECTORISED static void drop_weights(const Head *head, Tensor scores, int first_query) {
    float rate = head->problem->attention->dropout.rate;
    uint32_t first = head->first_key;
    for (int i = 0; i < scores.rows; i++) {
        uint32_t key = head_dropout_key(head, first_query + i);
        float *restrict weights = floats(scores, i);
        for (int slot = 0; slot < scores.columns; slot++)
            weights[slot] *= dropout_factor(key, first + slot, rate);
    }
}

void head_mix(Head *head, int first_query, int count) {
    Tensor scores = tensor_rows(head->scores, 0, count), weights = head->weights;
    exponentiate(scores, head->problem->attention->scale, head->largest, head->sums);
    if (head->problem->attention->dropout.rate)
        drop_weights(head, scores, first_query);
    if (weights.data != scores.data)
        cpu_convert(weights.data, weights.type, scores.data, tensor_count(scores));
    onednn_multiply(tensor_rows(head->mixed, 0, weights.rows), weights,
                    tensor_rows(head->values, 0, weights.columns), 0);
    store_mixtures(head, tensor_rows(head->problem->out, first_query, count));
}
