/* The gradients of attention over whole texts, causal or not. The weights were not kept, since they grow with
 * the square of a text's length: each tile of queries computes its own again. */
#include <omp.h>

#include "compute/cpu/head.h"
#include "compute/cpu/onednn.h"

/* What one thread holds for one text and one head of keys. All its tensors are gradients. */
typedef struct {
    const Problem *problem;
    const Attended *attended;
    AttentionGradient out;
    Tensor given;
    Tensor keys, values;           /* of the whole text */
    Tensor mixed, weights, scores; /* of a tile; `mixed` and `scores` are operands */
    float *factors;                /* dropout's, for one query */
} Work;

static bool work_start(Work *work) {
    const Problem *problem = work->problem;
    int width = problem->queries.columns / problem->attention->heads;
    int slots = round_up(problem->most_keys, KEY_STEP);
    char *memory =
        cpu_scratch(SCRATCH_ATTENTION_BACKWARD,
                    2 * sizeof(float) * ((size_t)(slots + TILE) * width + (size_t)(TILE + 1) * slots));
    if (!memory)
        return false;
    work->keys = carve(&memory, slots, width, DTYPE_F32);
    work->values = carve(&memory, slots, width, DTYPE_F32);
    work->mixed = carve(&memory, TILE, width, problem->type);
    work->weights = carve(&memory, TILE, slots, DTYPE_F32);
    work->scores = carve(&memory, TILE, slots, problem->type);
    work->factors = carve(&memory, 1, slots, DTYPE_F32).data;
    return true;
}

/* Takes one query's gradient from its weights to its scores, and leaves the weights themselves in the head. */
VECTORISED static void through_softmax(const Work *work, const Head *head, int at, uint32_t key) {
    const Attention *attention = work->problem->attention;
    const float *powers = floats(head->scores, at);
    float *restrict gradient = floats(work->weights, at), *restrict factors = work->factors;
    float share = 1 / head->sums[at], scale = attention->scale, rate = attention->dropout.rate, mean = 0;
    int slots = head->scores.columns;
    uint32_t first = head->first_key;
#pragma omp simd reduction(+ : mean)
    for (int slot = 0; slot < slots; slot++) {
        factors[slot] = dropout_factor(key, first + slot, rate);
        gradient[slot] *= factors[slot];
        mean += powers[slot] * gradient[slot];
    }
    for (int slot = 0; slot < slots; slot++) {
        gradient[slot] = powers[slot] * share * (gradient[slot] - mean * share);
        factors[slot] *= powers[slot] * share;
    }
    void *restrict scores = element(work->scores, at, 0), *weights = element(head->weights, at, 0);
    STORE_EACH(scores, work->scores.type, slot, slots, gradient[slot] * scale);
    STORE_EACH(weights, head->weights.type, slot, slots, factors[slot]);
}

static void store_columns(Tensor out, int first, size_t offset, Tensor in) {
    for (int row = 0; row < in.rows; row++)
        memcpy(floats(out, first + row) + offset, floats(in, row), sizeof(float) * in.columns);
}

/* Returns how many keys the tile sees. A causal one's count is rounded up, or head_score would wipe the next.
 */
static int score_again(const Work *work, Head *head, int first_query, int count, int length) {
    const Attention *attention = work->problem->attention;
    bool causal = work->attended->causal;
    int last = attention->positions[query_row(attention, first_query + count - 1)];
    int used = causal ? MIN(round_up(last + 1, KEY_STEP), length) : length;
    head_score(head, first_query, count, used);
    head_add_bias(head, work->attended->distance_bias, first_query, count, used);
    for (int i = 0; causal && i < count; i++)
        for (int slot = attention->positions[query_row(attention, first_query + i)] + 1; slot < used; slot++)
            floats(head->scores, i)[slot] = -INFINITY;
    exponentiate(tensor_rows(head->scores, 0, count), attention->scale, head->largest, head->sums);
    return used;
}

static void tile_backward(Work *work, Head *head, int first_query, int count, int length) {
    int used = score_again(work, head, first_query, count, length);
    int rows = head->scores.rows, slots = head->scores.columns;
    Tensor mixed = tensor_rows(work->mixed, 0, rows);
    work->weights = tensor_shaped(work->weights, rows, slots);
    work->scores = tensor_shaped(work->scores, rows, slots);
    copy_columns(tensor_rows(mixed, 0, count), work->given, first_query, head->offset);
    zero_rows(mixed, count, rows);
    zero_rows(work->scores, count, rows);

    onednn_multiply(work->weights, mixed, tensor_rows(head->values, 0, slots), TRANSPOSE_B);
    for (int i = 0; i < count; i++) {
        through_softmax(work, head, i, head_dropout_key(head, first_query + i));
        if (work->out.distance_bias.data)
            cpu_add((Tensor){head_biases(head, work->out.distance_bias, first_query + i), 1, used, DTYPE_F32},
                    tensor_rows(work->weights, i, 1));
    }
    onednn_multiply(tensor_rows(work->values, 0, slots), head->weights, mixed, TRANSPOSE_A | ACCUMULATE);
    onednn_multiply(tensor_rows(work->keys, 0, slots), work->scores, tensor_rows(head->queries, 0, rows),
                    TRANSPOSE_A | ACCUMULATE);
    onednn_multiply(tensor_rows(head->mixed, 0, rows), work->scores, tensor_rows(head->keys, 0, slots), 0);
    store_columns(work->out.queries, first_query, head->offset, tensor_rows(head->mixed, 0, count));
}

static void text_backward(Work *work, int key_head, int group, Start start, Start end) {
    int length = end.row - start.row;
    zero_rows(work->keys, 0, round_up(length, KEY_STEP));
    zero_rows(work->values, 0, round_up(length, KEY_STEP));
    for (int number = key_head * group; number < (key_head + 1) * group; number++) {
        Head head;
        if (!head_start(&head, work->problem, number))
            return;
        head.first_key = start.row;
        head_place(&head, 0, work->problem->keys_values, start.row, length);
        for (int query = start.query; query < end.query; query += TILE)
            tile_backward(work, &head, query, MIN(TILE, end.query - query), length);
    }
    Tensor out = work->out.keys_values;
    size_t offset = (size_t)key_head * work->keys.columns;
    store_columns(out, start.row, offset, tensor_rows(work->keys, 0, length));
    store_columns(out, start.row, offset + out.columns / 2, tensor_rows(work->values, 0, length));
}

void cpu_attend_backward(AttentionGradient out, Tensor gradient, const Attended *attended) {
    Problem problem = {NO_TENSOR, attended->queries,    attended->keys_values,
                       NO_TENSOR, &attended->attention, attended->type,
                       0};
    int texts, group = 2 * problem.queries.columns / problem.keys_values.columns;
    g_autofree Start *starts = find_texts(&problem, &texts);
    /* All texts add to a head's distance bias, so then one thread takes them in order. */
    int together = out.distance_bias.data ? texts : 1;
#pragma omp parallel
    {
        omp_set_num_threads(1);
        Work work = {.problem = &problem, .attended = attended, .out = out, .given = gradient};
        bool ready = work_start(&work);
#pragma omp for collapse(2) schedule(guided)
        for (int first = 0; first < texts; first += together)
            for (int key_head = 0; key_head < attended->attention.heads / group; key_head++)
                for (int text = first; ready && text < first + together; text++)
                    text_backward(&work, key_head, group, starts[text], starts[text + 1]);
    }
}
