/* Adam, and the gradient's length for clipping. */
#include "compute/cpu/cpu.h"

INLINED float squares_of(const float *values, size_t count) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

VECTORISED static float squares_of_block(const float *values, size_t count) {
    return squares_of(values, count);
}

double cpu_sum_squares(Tensor in) {
    size_t count = tensor_count(in), blocks = (count + WORTH_THREADS - 1) / WORTH_THREADS;
    g_autofree float *sums = g_new0(float, blocks);
#pragma omp parallel for if (blocks > 1)
    for (size_t block = 0; block < blocks; block++)
        sums[block] = squares_of_block(floats(in, 0) + block * WORTH_THREADS,
                                       MIN(WORTH_THREADS, count - block * WORTH_THREADS));
    double sum = 0;
    for (size_t block = 0; block < blocks; block++)
        sum += sums[block];
    return sum;
}

VECTORISED static void adam_block(float *restrict values, const float *restrict gradient, float *restrict first,
                                  float *restrict second, size_t count, Adam adam) {
    float rate = (float)(adam.rate / (1 - pow(adam.first_decay, (double)adam.step)));
    float correction = (float)(1 / (1 - pow(adam.second_decay, (double)adam.step)));
    float kept = 1 - adam.rate * adam.weight_decay;
    for (size_t i = 0; i < count; i++) {
        float clipped = gradient[i] * adam.gradient_scale;
        first[i] += (1 - adam.first_decay) * (clipped - first[i]);
        second[i] += (1 - adam.second_decay) * (clipped * clipped - second[i]);
        values[i] = values[i] * kept - rate * first[i] / (sqrtf(second[i] * correction) + adam.epsilon);
    }
}

void cpu_adam(Tensor values, Tensor operand, Tensor gradient, Tensor first_moment, Tensor second_moment,
              Adam adam) {
    size_t count = tensor_count(values);
#pragma omp parallel for if (count > WORTH_THREADS)
    for (size_t at = 0; at < count; at += WORTH_THREADS) {
        size_t size = MIN(WORTH_THREADS, count - at);
        adam_block(floats(values, 0) + at, floats(gradient, 0) + at, floats(first_moment, 0) + at,
                   floats(second_moment, 0) + at, size, adam);
        if (adam.clears_gradient)
            memset(floats(gradient, 0) + at, 0, sizeof(float) * size);
        if (operand.data)
            cpu_convert(element(operand, 0, at), operand.type, floats(values, 0) + at, size);
    }
}

/* A row's first gradient sets its moment, which does for Adam's bias correction without a count of steps. */
VECTORISED static void adam_row(float *restrict values, const float *restrict gradient, int width,
                                float *moment, Adam adam) {
    float squares = squares_of(gradient, width);
    if (squares == 0)
        return;
    *moment += (*moment == 0 ? 1 : 1 - adam.second_decay) * (squares / (float)width - *moment);
    float rate = adam.rate / (sqrtf(*moment) + adam.epsilon);
    for (int i = 0; i < width; i++)
        values[i] -= rate * gradient[i];
}

void cpu_adam_rows(Tensor table, const int32_t *rows, Tensor gradient, Tensor second_moments, Adam adam) {
#pragma omp parallel for if (tensor_count(gradient) > WORTH_THREADS)
    for (int i = 0; i < gradient.rows; i++)
        adam_row(floats(table, rows[i]), floats(gradient, i), table.columns, floats(second_moments, rows[i]),
                 adam);
}
