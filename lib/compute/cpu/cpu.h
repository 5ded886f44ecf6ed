/* The CPU back end: what its files share. */
#pragma once

#include "base/vectorise.h"
#include "compute/device.h"

extern const Device cpu_device;

/* Below this many elements, waking the other threads costs more than it saves. */
enum { WORTH_THREADS = 1 << 15 };

/* Remembers the first failure for `check`. `cause` is a static string. */
void cpu_fail(const char *cause);

static inline float *floats(Tensor tensor, size_t row) {
    return (float *)tensor.data + row * (size_t)tensor.columns;
}

static inline void *element(Tensor tensor, size_t row, size_t column) {
    return (char *)tensor.data + (row * (size_t)tensor.columns + column) * dtype_bytes(tensor.type);
}

static inline int round_up(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/* To the nearest, ties to even. A NaN is not rounded, since the carry could turn it into zero. */
INLINED uint16_t to_bf16(float value) {
    uint32_t bits = float_bits(value), rounded = bits + 0x7FFF + (bits >> 16 & 1);
    return (uint16_t)((isnan(value) ? UINT32_MAX : rounded) >> 16);
}

INLINED float from_bf16(uint16_t bits) {
    return bits_float((uint32_t)bits << 16);
}

/* What dropout multiplies the element at `place` by. The hash has 32 bits, since vector units have no cheap
 * 64-bit product. */
INLINED float dropout_factor(uint32_t key, uint32_t place, float rate) {
    uint32_t bits = key + place * 0x9e3779b9;
    bits = (bits ^ bits >> 16) * 0x85ebca6b;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35;
    return (bits ^ bits >> 16) < (uint32_t)((double)rate * UINT32_MAX) ? 0 : 1 / (1 - rate);
}

/* Sums over rows are made in so many slices, so that their order, and with it the result, does not depend on
 * the threads. */
enum { SLICES = 16 };

static inline int slice_start(int rows, int slice) {
    return (int)((int64_t)rows * slice / SLICES);
}

/* Sets each element `i` of an operand of either type to `value`. */
#define STORE_EACH(out, type, i, count, value)                                                                 \
    do {                                                                                                       \
        if ((type) == DTYPE_F32)                                                                               \
            for (size_t i = 0; (i) < (size_t)(count); (i)++)                                                   \
                ((float *)(out))[i] = (value);                                                                 \
        else                                                                                                   \
            for (size_t i = 0; (i) < (size_t)(count); (i)++)                                                   \
                ((uint16_t *)(out))[i] = to_bf16(value);                                                       \
    } while (0)

/* memory.c */
void *cpu_allocate(size_t bytes);
void cpu_upload(Tensor to, const void *from);
void cpu_download(void *to, Tensor from);
void cpu_fill(Tensor out, float value);
void cpu_convert_tensor(Tensor operand, Tensor in);
void cpu_gather(Tensor out, Tensor table, const int32_t *rows);
void cpu_scatter(Tensor operand, const int32_t *rows, Tensor in);
void cpu_scatter_add(Tensor table, const int32_t *rows, Tensor in);
void cpu_pick(float *to, Tensor from, const int32_t *rows, const int32_t *columns, size_t count);
void cpu_convert(void *out, DType type, const float *in, size_t count);

/* A buffer of this thread that lasts until the next call for the same use. NULL if memory is short. */
typedef enum {
    SCRATCH_ONEDNN,
    SCRATCH_WIDE_A,
    SCRATCH_WIDE_B,
    SCRATCH_LINEAR,
    SCRATCH_ATTENTION,
    SCRATCH_ATTENTION_BACKWARD,
    SCRATCH_SUMS,
    SCRATCH_STEP,
    SCRATCH_USES
} ScratchUse;
void *cpu_scratch(ScratchUse use, size_t bytes);

/* linear.c */
Precision cpu_fastest_precision(void);
Weight *cpu_weight_new(int inputs, int outputs, Precision precision);
void cpu_weight_pack(Weight *weight, Tensor matrix, int first_column);
void cpu_weight_free(Weight *weight);
void cpu_linear(Tensor out, Tensor operand, const Weight *weight, Tensor bias);
void cpu_multiply(Tensor out, Tensor a, Tensor b, unsigned flags);

/* norm.c */
void cpu_add_norm(Tensor operand, Tensor residual, Tensor update, Tensor sum, const Norm *norm);
void cpu_add_norm_backward(Tensor residual, Tensor normed, Tensor sum, const Norm *norm, const Norm *learning);
void cpu_norm_heads(Tensor rows, int heads, const Norm *norm);
void cpu_norm_heads_backward(Tensor gradient, Tensor in, int heads, const Norm *norm, const Norm *learning);

/* activation.c */
void cpu_activate(Tensor operand, Tensor in, Activation activation);
void cpu_gate(Tensor operand, Tensor in, Activation activation);
void cpu_activate_backward(Tensor operand, Tensor gradient, Tensor in, Activation activation);

/* rows.c */
void cpu_rotate(Tensor rows, int heads, Tensor turns, const int32_t *positions);
void cpu_rotate_backward(Tensor gradient, int heads, Tensor turns, const int32_t *positions);
void cpu_log_softmax(Tensor rows);
void cpu_find_largest(int32_t *columns, Tensor rows);
void cpu_add_bias(Tensor rows, Tensor bias);
void cpu_add(Tensor rows, Tensor added);
void cpu_dropout(Tensor operand, Tensor in, Dropout dropout);

/* attention*.c */
void cpu_attend(Tensor operand, Tensor queries, Tensor keys_values, Tensor past, const Attention *attention);
void cpu_attend_whole(Tensor operand, Tensor queries, Tensor keys_values, Tensor distance_bias,
                      const Attention *attention);
void cpu_attend_cached(Tensor operand, Tensor queries, Tensor cache, Tensor past, const Attention *attention);
void cpu_attend_backward(AttentionGradient out, Tensor gradient, const Attended *attended);

/* columns.c */
void cpu_add_row_sum(Tensor sums, Tensor operand);
void cpu_centre(Tensor operand, Tensor in);
void cpu_sum_rows(Tensor sums, Tensor in);
void cpu_batch_norm(Tensor out, Tensor in, const BatchNorm *norm, bool training, bool rectify);
void cpu_batch_norm_backward(Tensor gradient, Tensor gain_gradient, Tensor shift_gradient, Tensor in,
                             const BatchNorm *norm, bool rectify);

/* unfold.c */
void cpu_unfold(Tensor patches, Tensor images, Image image);
void cpu_unfold_backward(Tensor images, Tensor patches, Image image);

/* loss.c */
double cpu_logistic_loss(Tensor logits, const Targets *targets);
void cpu_cross_entropy(Tensor operand, Tensor logits, Choices right, float *losses, bool *hits);

/* optimiser.c */
double cpu_sum_squares(Tensor in);
void cpu_adam(Tensor values, Tensor operand, Tensor gradient, Tensor first_moment, Tensor second_moment,
              Adam adam);
void cpu_adam_rows(Tensor table, const int32_t *rows, Tensor gradient, Tensor second_moments, Adam adam);
