/* The transformer's operations against plain loops in double, on seeded awkward shapes. */
#include <math.h>
#include <omp.h>

#include "base/random.h"
#include "compute/pool.h"

static const Device *device;
static uint64_t draws;

static int below(int bound) {
    return (int)random_below(1, draws++, bound);
}

#define ONE_OF(...) ((int[]){__VA_ARGS__})[below(G_N_ELEMENTS(((int[]){__VA_ARGS__})))]

/* A tensor, and its values on the host. */
typedef struct {
    Tensor tensor;
    float *values;
} Matrix;

static void matrix_clear(Matrix *matrix) {
    g_free(matrix->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matrix, matrix_clear)

static double at(Matrix matrix, int row, int column) {
    return matrix.values[(size_t)row * matrix.tensor.columns + column];
}

typedef union {
    float value;
    uint32_t bits;
} Number;

/* Its values fit in bf16, so that a product of two has no excuse for an error. */
static Matrix random_matrix(Pool *pool, int rows, int columns, Precision precision) {
    Tensor tensor = pool_operand(pool, rows, columns, precision);
    float *values = g_new0(float, tensor_count(tensor));
    g_autofree uint16_t *halves = g_new(uint16_t, tensor_count(tensor));
    for (size_t i = 0; i < tensor_count(tensor); i++) {
        halves[i] = (Number){(float)(4 * random_unit(1, draws++) - 2)}.bits >> 16;
        values[i] = (Number){.bits = (uint32_t)halves[i] << 16}.value;
    }
    device->upload(tensor, tensor.type == DTYPE_F32 ? (void *)values : halves);
    return (Matrix){tensor, values};
}

static Matrix downloaded(Tensor tensor) {
    g_autoptr(GError) error = NULL;
    device->check(&error);
    g_assert_no_error(error);
    float *values = g_new0(float, tensor_count(tensor));
    g_autofree uint16_t *halves = g_new0(uint16_t, tensor_count(tensor));
    device->download(tensor.type == DTYPE_F32 ? (void *)values : halves, tensor);
    for (size_t i = 0; tensor.type == DTYPE_BF16 && i < tensor_count(tensor); i++)
        values[i] = (Number){.bits = (uint32_t)halves[i] << 16}.value;
    return (Matrix){tensor, values};
}

static void check_linear(Precision precision) {
    g_autoptr(Pool) pool = pool_new(device);
    int rows = ONE_OF(1, 2, 5, 7, 33, 130), inputs = ONE_OF(1, 3, 17, 64, 101, 769);
    int outputs = ONE_OF(1, 15, 17, 48, 67), first = below(4);
    g_auto(Matrix) in = random_matrix(pool, rows, inputs, precision);
    g_auto(Matrix) matrix = random_matrix(pool, inputs, first + outputs + below(3), PRECISION_F32);
    g_auto(Matrix) bias = random_matrix(pool, 1, outputs, PRECISION_F32);
    bool biased = below(4);
    Weight *weight = pool_weight(pool, inputs, outputs, precision);
    Tensor room = pool_filled(pool, rows + 1, outputs, 7);
    device->weight_pack(weight, matrix.tensor, first);
    device->linear(tensor_rows(room, 0, rows), in.tensor, weight, biased ? bias.tensor : NO_TENSOR);
    g_auto(Matrix) out = downloaded(room);
    /* An int16 step grows with the root of the depth, and so does the sum of the steps' errors. */
    double tolerance = inputs * (precision == PRECISION_INT16 ? 2e-4 : 1e-6);
    for (int column = 0; column < outputs; column++) {
        for (int row = 0; row < rows; row++) {
            double sum = biased ? at(bias, 0, column) : 0;
            for (int k = 0; k < inputs; k++)
                sum += at(in, row, k) * at(matrix, k, first + column);
            g_assert_cmpfloat_with_epsilon(at(out, row, column), sum, tolerance);
        }
        g_assert_cmpfloat(at(out, rows, column), ==, 7);
    }
}

/* Parallel vectors give the largest integer sum that there can be. */
static void int16_sums_do_not_overflow(void) {
    for (int inputs = 1; inputs < 20000; inputs = inputs * 3 / 2 + 1) {
        g_autoptr(Pool) pool = pool_new(device);
        Tensor in = pool_filled(pool, 1, inputs, -3), sum = pool_tensor(pool, 1, 1);
        Weight *weight = pool_weight(pool, inputs, 1, PRECISION_INT16);
        device->weight_pack(weight, tensor_shaped(in, inputs, 1), 0);
        device->linear(sum, in, weight, NO_TENSOR);
        g_auto(Matrix) out = downloaded(sum);
        g_assert_cmpfloat_with_epsilon(at(out, 0, 0) / (9 * inputs), 1, 0.01);
    }
}

typedef struct {
    Matrix queries, keys_values, past, out;
    Attention attention;
    double tolerance;
    const Matrix *distance_bias;
} Outcome;

/* `path` has the keys and values that the query at position `own` sees. */
static void check_query(const Outcome *a, int query, int own, const float *const *path, int length) {
    int width = a->queries.tensor.columns, head_width = width / a->attention.heads;
    int key_width = a->keys_values.tensor.columns / 2;
    for (int head = 0; head < a->attention.heads; head++) {
        int first = head * head_width, key = head / (width / key_width) * head_width;
        g_autofree double *mixed = g_new0(double, head_width);
        double total = 0;
        for (int position = 0; position < length; position++) {
            double score = 0;
            for (int i = 0; i < head_width; i++)
                score += at(a->queries, query, first + i) * path[position][key + i];
            const Matrix *biases = a->distance_bias;
            double bias = biases ? at(*biases, head, biases->tensor.columns / 2 + position - own) : 0;
            double weight = exp(score * a->attention.scale + bias);
            total += weight;
            for (int i = 0; i < head_width; i++)
                mixed[i] += weight * path[position][key_width + key + i];
        }
        for (int i = 0; i < head_width; i++)
            g_assert_cmpfloat_with_epsilon(at(a->out, query, first + i), mixed[i] / total, a->tolerance);
    }
}

static void check_queries(const Outcome *a) {
    int inherited = a->past.tensor.rows, columns = a->past.tensor.columns;
    g_autofree const float **path = g_new0(const float *, inherited + a->keys_values.tensor.rows);
    for (int position = 0; position < inherited; position++)
        path[position] = a->past.values + position * columns;
    for (int row = 0, query = 0; query < a->queries.tensor.rows; row++) {
        int position = a->attention.positions[row];
        path[position] = a->keys_values.values + row * columns;
        if (!a->attention.asking || a->attention.asking[query] == row)
            check_query(a, query++, position, path, position + 1);
    }
}

typedef enum { TREE, CACHED_TREE, WHOLE_TEXTS } Kind;

static void check_texts(const Outcome *a) {
    int rows = a->keys_values.tensor.rows, columns = a->keys_values.tensor.columns;
    g_autofree const float **text = g_new0(const float *, rows);
    for (int query = 0; query < a->queries.tensor.rows; query++) {
        int row = a->attention.asking ? a->attention.asking[query] : query, own = a->attention.positions[row];
        int length = 0;
        for (int other = row - own; other < rows && a->attention.positions[other] == length; other++)
            text[length++] = a->keys_values.values + other * columns;
        check_query(a, query, own, text, length);
    }
}

/* A random tree: each row continues the last, or one time in `run` branches off above it. Returns how many of
 * the rows ask. */
static int draw_tree(Kind kind, int rows, int inherited, int32_t *positions, int32_t *asking) {
    int run = ONE_OF(1, 4, 40, 1000), one_in = ONE_OF(1, 1, 3, 150), count = 0;
    int root = kind == TREE ? 0 : inherited;
    for (int row = 0, next = inherited; row < rows; row++) {
        positions[row] = below(run)                        ? next
                         : kind != WHOLE_TEXTS && below(8) ? root + below(next - root + 1)
                                                           : root;
        next = positions[row] + 1;
        if (below(one_in) == 0)
            asking[count++] = row;
    }
    return count;
}

static void check_attention_of(Kind kind, Precision precision) {
    g_autoptr(Pool) pool = pool_new(device);
    int rows = ONE_OF(1, 2, 17, 95, 96, 97, 193, 400),
        inherited = kind == WHOLE_TEXTS ? 0 : ONE_OF(0, 1, 15, 16, 130);
    int key_heads = ONE_OF(1, 2, 3), heads = key_heads * ONE_OF(1, 1, 2), head_width = ONE_OF(1, 5, 8, 33, 64);
    g_autofree int32_t *positions = g_new(int32_t, rows), *asking = g_new(int32_t, rows);
    int count = draw_tree(kind, rows, inherited, positions, asking), width = heads * head_width;
    g_auto(Matrix) queries = random_matrix(pool, count, width, PRECISION_F32);
    g_auto(Matrix) keys_values =
        random_matrix(pool, rows, 2 * key_heads * head_width, kind == CACHED_TREE ? precision : PRECISION_F32);
    g_auto(Matrix) past = random_matrix(pool, inherited, 2 * key_heads * head_width, PRECISION_F32);
    g_auto(Matrix) bias = random_matrix(pool, heads, 2 * rows - 1, PRECISION_F32);
    bool biased = kind == WHOLE_TEXTS && below(2), all_ask = count == rows && kind != CACHED_TREE;
    Attention attention = {positions, all_ask ? NULL : asking, heads, 1 / sqrtf((float)head_width), {0}};
    Tensor mixed = pool_operand(pool, count, width, precision);
    if (kind == WHOLE_TEXTS)
        device->attend_whole(mixed, queries.tensor, keys_values.tensor, biased ? bias.tensor : NO_TENSOR,
                             &attention);
    else
        (kind == TREE ? device->attend : device->attend_cached)(mixed, queries.tensor, keys_values.tensor,
                                                                past.tensor, &attention);
    g_auto(Matrix) out = downloaded(mixed);
    /* In bf16 the weights and the result are each rounded to 8 bits, and the values reach 2. */
    double tolerance = precision == PRECISION_BF16 ? 0x1p-6 : 1e-5;
    Outcome attended = {queries, keys_values, past, out, attention, tolerance, biased ? &bias : NULL};
    (kind == WHOLE_TEXTS ? check_texts : check_queries)(&attended);
}

static void check_attention(Precision precision) {
    for (Kind kind = TREE; kind <= WHOLE_TEXTS; kind++)
        check_attention_of(kind, precision);
}

static void check_norm(Precision precision) {
    g_autoptr(Pool) pool = pool_new(device);
    int rows = ONE_OF(1, 3, 50), width = ONE_OF(2, 7, 33, 769);
    g_auto(Matrix) residual = random_matrix(pool, rows, width, PRECISION_F32);
    g_auto(Matrix) update = random_matrix(pool, rows, width, PRECISION_F32);
    g_auto(Matrix) gain = random_matrix(pool, 1, width, PRECISION_F32);
    g_auto(Matrix) shift = random_matrix(pool, 1, width, PRECISION_F32);
    Tensor normed = pool_operand(pool, rows, width, precision);
    device->add_norm(normed, residual.tensor, update.tensor, NO_TENSOR,
                     &(Norm){gain.tensor, shift.tensor, 0.25f, false});
    g_auto(Matrix) out = downloaded(normed), sum = downloaded(residual.tensor);
    for (int row = 0; row < rows; row++) {
        double mean = 0, square = 0;
        for (int i = 0; i < width; i++) {
            g_assert_cmpfloat_with_epsilon(at(sum, row, i), at(residual, row, i) + at(update, row, i), 1e-6);
            mean += at(sum, row, i) / width;
            square += at(sum, row, i) * at(sum, row, i) / width;
        }
        for (int i = 0; i < width; i++) {
            double expected =
                (at(sum, row, i) - mean) / sqrt(square - mean * mean + 0.25) * at(gain, 0, i) + at(shift, 0, i);
            double rounding = precision == PRECISION_BF16 ? fabs(expected) / 256 : 0;
            g_assert_cmpfloat_with_epsilon(at(out, row, i), expected, 1e-5 + rounding);
        }
    }
}

static void activations_hold_far_from_zero(void) {
    g_autoptr(Pool) pool = pool_new(device);
    const float values[] = {-1e20f, -100, -9, -3, -1, -1e-3f, 0, 1e-3f, 0.5f, 3, 9, 100, 1e20f};
    int count = G_N_ELEMENTS(values);
    Tensor in = pool_uploaded(pool, 1, count, values), all = pool_tensor(pool, ACTIVATION_SILU + 1, count);
    for (Activation activation = 0; activation <= ACTIVATION_SILU; activation++)
        device->activate(tensor_rows(all, activation, 1), in, activation);
    g_auto(Matrix) out = downloaded(all);
    for (int i = 0; i < count; i++) {
        double x = values[i], gelu = x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2;
        g_assert_cmpfloat_with_epsilon(at(out, ACTIVATION_GELU_TANH, i), gelu, 1e-6 * (1 + fabs(gelu)));
        g_assert_cmpfloat(at(out, ACTIVATION_RELU, i), ==, fmax(x, 0));
        double tolerance = 1e-6 * (1 + fmax(x, 0));
        g_assert_cmpfloat_with_epsilon(at(out, ACTIVATION_GELU, i), x * erfc(-x / sqrt(2)) / 2, tolerance);
        g_assert_cmpfloat_with_epsilon(at(out, ACTIVATION_SILU, i), x / (1 + exp(-x)), tolerance);
    }
}

typedef void Check(Precision precision);

static void on_many_shapes(const void *check) {
    draws = 0;
    for (int trial = 0; trial < 90; trial++) {
        omp_set_num_threads(1 + below(3));
        ((Check *)check)((Precision)(trial % 3));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_autoptr(GError) error = NULL;
    device = device_open(NULL, &error);
    g_assert_no_error(error);
    g_test_add_data_func("/layers/linear", check_linear, on_many_shapes);
    g_test_add_data_func("/layers/attention", check_attention, on_many_shapes);
    g_test_add_data_func("/layers/norm", check_norm, on_many_shapes);
    g_test_add_func("/layers/int16-sums-do-not-overflow", int16_sums_do_not_overflow);
    g_test_add_func("/layers/activations-hold-far-from-zero", activations_hold_far_from_zero);
    return g_test_run();
}
