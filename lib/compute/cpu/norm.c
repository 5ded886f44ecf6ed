/* Layer norms and RMS norms. */
#include "compute/cpu/cpu.h"

typedef struct {
    float mean, scale;
} Standard;

static inline float *optional_floats(Tensor tensor, int row) {
    return tensor.data ? floats(tensor, row) : NULL;
}

INLINED Standard standard_of(const float *in, const Norm *norm) {
    int width = norm->gain.columns;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < width; i++)
        sum += in[i];
    float mean = norm->shift.data ? sum / (float)width : 0, squares = 0;
#pragma omp simd reduction(+ : squares)
    for (int i = 0; i < width; i++)
        squares += (in[i] - mean) * (in[i] - mean);
    return (Standard){mean, 1 / sqrtf(squares / (float)width + norm->epsilon)};
}

/* `out` may be `in`. */
INLINED void normalise(void *out, DType type, const float *in, const Norm *norm) {
    const float *gain = norm->gain.data, *shift = norm->shift.data;
    int width = norm->gain.columns;
    Standard standard = standard_of(in, norm);
    float mean = standard.mean, scale = standard.scale;
    if (shift)
        STORE_EACH(out, type, i, width, (in[i] - mean) * scale * gain[i] + shift[i]);
    else
        STORE_EACH(out, type, i, width, in[i] * scale * gain[i]);
}

VECTORISED static void add_norm_row(void *restrict out, DType type, float *restrict residual,
                                    const float *restrict update, float *restrict kept, int width,
                                    const Norm *norm) {
    for (int i = 0; update && i < width; i++)
        residual[i] += update[i];
    if (kept)
        memcpy(kept, residual, sizeof(float) * width);
    if (norm->gain.data && !norm->replaces) {
        normalise(out, type, residual, norm);
        return;
    }
    if (norm->gain.data)
        normalise(residual, DTYPE_F32, residual, norm);
    STORE_EACH(out, type, i, width, residual[i]);
}

void cpu_add_norm(Tensor operand, Tensor residual, Tensor update, Tensor sum, const Norm *norm) {
#pragma omp parallel for if (tensor_count(operand) > WORTH_THREADS)
    for (int row = 0; row < operand.rows; row++)
        add_norm_row(element(operand, row, 0), operand.type, floats(residual, row),
                     optional_floats(update, row), optional_floats(sum, row), operand.columns, norm);
}

VECTORISED static void norm_head(float *values, const Norm *norm) {
    normalise(values, DTYPE_F32, values, norm);
}

void cpu_norm_heads(Tensor rows, int heads, const Norm *norm) {
#pragma omp parallel for if (tensor_count(rows) > WORTH_THREADS)
    for (int row = 0; row < rows.rows; row++)
        for (int head = 0; head < heads; head++)
            norm_head(floats(rows, row) + head * norm->gain.columns, norm);
}

/* Turns the gradient of one normalised vector into that of `in`, and adds to the gradients of the gain and the
 * shift, which lie one after the other in `learnt`. */
INLINED void normalise_backward(float *restrict gradient, const float *restrict in, const Norm *norm,
                                float *restrict learnt) {
    const float *gain = norm->gain.data;
    int width = norm->gain.columns;
    float level = 0, trend = 0;
    Standard standard = standard_of(in, norm);
#pragma omp simd reduction(+ : level, trend)
    for (int i = 0; i < width; i++) {
        float normal = (in[i] - standard.mean) * standard.scale;
        learnt[i] += gradient[i] * normal;
        learnt[width + i] += gradient[i];
        gradient[i] *= gain[i];
        level += gradient[i];
        trend += gradient[i] * normal;
    }
    level = norm->shift.data ? level / (float)width : 0;
    trend *= standard.scale / (float)width;
    for (int i = 0; i < width; i++)
        gradient[i] = (gradient[i] - level - (in[i] - standard.mean) * trend) * standard.scale;
}

/* `residual` may be NULL. */
VECTORISED static void norm_row_backward(float *restrict gradient, float *restrict residual, const float *in,
                                         const Norm *norm, float *learnt) {
    int width = norm->gain.columns;
    for (int i = 0; residual && norm->replaces && i < width; i++) {
        gradient[i] += residual[i];
        residual[i] = 0;
    }
    normalise_backward(gradient, in, norm, learnt);
    for (int i = 0; residual && i < width; i++)
        residual[i] += gradient[i];
}

/* For the first `count` vectors of each row. */
static void norm_backward(Tensor gradient, Tensor residual, Tensor in, int count, const Norm *norm,
                          const Norm *learning) {
    size_t width = norm->gain.columns, stride = round_up(2 * (int)width, 16); /* slices share no cache line */
    float *learnt = cpu_scratch(SCRATCH_SUMS, sizeof(float) * SLICES * stride);
    if (!learnt)
        return;
#pragma omp parallel for if (tensor_count(gradient) > WORTH_THREADS)
    for (int slice = 0; slice < SLICES; slice++) {
        float *own = memset(learnt + stride * slice, 0, sizeof(float) * stride);
        for (int row = slice_start(gradient.rows, slice); row < slice_start(gradient.rows, slice + 1); row++)
            for (size_t at = 0; at < count * width; at += width)
                norm_row_backward(floats(gradient, row) + at, optional_floats(residual, row),
                                  floats(in, row) + at, norm, own);
    }
    for (int slice = 0; slice < SLICES; slice++, learnt += stride) {
        cpu_add(learning->gain, (Tensor){learnt, 1, (int)width, DTYPE_F32});
        if (learning->shift.data)
            cpu_add(learning->shift, (Tensor){learnt + width, 1, (int)width, DTYPE_F32});
    }
}

void cpu_add_norm_backward(Tensor residual, Tensor normed, Tensor sum, const Norm *norm, const Norm *learning) {
    if (norm->gain.data)
        norm_backward(normed, residual, sum, 1, norm, learning);
    else
        cpu_add(residual, normed);
}

void cpu_norm_heads_backward(Tensor gradient, Tensor in, int heads, const Norm *norm, const Norm *learning) {
    norm_backward(gradient, NO_TENSOR, in, heads, norm, learning);
}
