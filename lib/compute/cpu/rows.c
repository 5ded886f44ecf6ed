/* Operations that treat each row by itself. */
#include "base/random.h"
#include "compute/cpu/cpu.h"

/* An element turns with the one half a head further on. */
VECTORISED static void rotate_row(float *values, int heads, const float *cosines, int half, float way) {
    const float *sines = cosines + half;
    for (int head = 0; head < heads; head++, values += 2 * half) {
#pragma omp simd
        for (int i = 0; i < half; i++) {
            float x = values[i], y = values[half + i], sine = way * sines[i];
            values[i] = x * cosines[i] - y * sine;
            values[half + i] = y * cosines[i] + x * sine;
        }
    }
}

static void rotate(Tensor rows, int heads, Tensor turns, const int32_t *positions, float way) {
#pragma omp parallel for if (tensor_count(rows) > WORTH_THREADS)
    for (int row = 0; row < rows.rows; row++)
        rotate_row(floats(rows, row), heads, floats(turns, positions[row]), turns.columns / 2, way);
}

void cpu_rotate(Tensor rows, int heads, Tensor turns, const int32_t *positions) {
    rotate(rows, heads, turns, positions, 1);
}

void cpu_rotate_backward(Tensor gradient, int heads, Tensor turns, const int32_t *positions) {
    rotate(gradient, heads, turns, positions, -1);
}

VECTORISED static void log_softmax_row(float *values, int width) {
    float largest = -INFINITY;
    double sum = 0;
#pragma omp simd reduction(max : largest)
    for (int i = 0; i < width; i++)
        largest = MAX(largest, values[i]);
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < width; i++)
        sum += fast_exp(values[i] - largest);
    float log_sum = (float)log(sum);
    for (int i = 0; i < width; i++)
        values[i] = values[i] - largest - log_sum;
}

void cpu_log_softmax(Tensor rows) {
#pragma omp parallel for if (tensor_count(rows) > WORTH_THREADS)
    for (int row = 0; row < rows.rows; row++)
        log_softmax_row(floats(rows, row), rows.columns);
}

VECTORISED static int largest_column(const float *values, int width) {
    float largest = -INFINITY;
    int unsound = 0, first = width;
#pragma omp simd reduction(max : largest) reduction(| : unsound)
    for (int i = 0; i < width; i++) {
        largest = MAX(largest, values[i]);
        unsound |= !(fabsf(values[i]) < INFINITY);
    }
#pragma omp simd reduction(min : first)
    for (int i = 0; i < width; i++)
        first = MIN(first, values[i] == largest ? i : width);
    return unsound ? -1 : first;
}

void cpu_find_largest(int32_t *columns, Tensor rows) {
#pragma omp parallel for if (tensor_count(rows) > WORTH_THREADS)
    for (int row = 0; row < rows.rows; row++)
        columns[row] = largest_column(floats(rows, row), rows.columns);
}

VECTORISED static void add_row(float *restrict values, const float *restrict added, int width) {
    for (int i = 0; i < width; i++)
        values[i] += added[i];
}

void cpu_add_bias(Tensor rows, Tensor bias) {
#pragma omp parallel for if (tensor_count(rows) > WORTH_THREADS)
    for (int row = 0; row < rows.rows; row++)
        add_row(floats(rows, row), bias.data, rows.columns);
}

void cpu_add(Tensor rows, Tensor added) {
#pragma omp parallel for if (tensor_count(rows) > WORTH_THREADS)
    for (int row = 0; row < rows.rows; row++)
        add_row(floats(rows, row), floats(added, row), rows.columns);
}

VECTORISED static void drop_columns(Tensor operand, Tensor in, uint32_t key, float rate) {
    enum { STRIP = 256 };
    for (int first = 0; first < in.columns; first += STRIP) {
        int width = MIN(STRIP, in.columns - first);
        float factors[STRIP];
        for (int i = 0; i < width; i++)
            factors[i] = dropout_factor(key, first + i, rate);
        for (int row = 0; row < in.rows; row++) {
            const float *values = floats(in, row) + first;
            void *out = element(operand, row, first);
            STORE_EACH(out, operand.type, i, width, values[i] * factors[i]);
        }
    }
}

void cpu_dropout(Tensor operand, Tensor in, Dropout dropout) {
    if (dropout.rate == 0) {
        if (operand.data != in.data)
            cpu_convert_tensor(operand, in);
        return;
    }
    int rows = dropout.rows_per_mask;
#pragma omp parallel for if (tensor_count(in) > WORTH_THREADS)
    for (int mask = 0; mask < in.rows / rows; mask++)
        drop_columns(tensor_rows(operand, mask * rows, rows), tensor_rows(in, mask * rows, rows),
                     (uint32_t)random_bits(dropout.key, mask), dropout.rate);
}
