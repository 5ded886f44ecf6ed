/* Operations that sum down the columns. */
#include "compute/cpu/cpu.h"

enum { WIDE = 256 };
static const float EPSILON = 1e-5f, MOMENTUM = 0.1f;

/* Short rows would leave the vector units idle, so the loops see several of them as one. */
static Tensor widened(Tensor tensor) {
    while (tensor.columns < WIDE && tensor.rows > 0 && tensor.rows % 2 == 0)
        tensor = tensor_shaped(tensor, tensor.rows / 2, tensor.columns * 2);
    return tensor;
}

static Tensor slice_of(Tensor tensor, int slice) {
    Tensor wide = widened(tensor);
    int first = slice_start(wide.rows, slice);
    return tensor_rows(wide, first, slice_start(wide.rows, slice + 1) - first);
}

/* For each column of the widened rows. The output is x * scale + shift, raised to `floor`. Of its gradient, the
 * batch's moments take away level + (x - mean) * trend. */
typedef struct {
    float *mean, *scale, *shift, *level, *trend;
    float floor;
} Columns;

static Columns columns_new(Tensor in, bool rectify) {
    size_t wide = widened(in).columns;
    float *all = g_new0(float, 5 * wide);
    return (Columns){all, all + wide, all + 2 * wide, all + 3 * wide, all + 4 * wide, rectify ? 0 : -INFINITY};
}

static void columns_clear(Columns *columns) {
    g_free(columns->mean);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Columns, columns_clear)

static void set_column(float *values, Tensor in, int column, float value) {
    for (int i = column, wide = widened(in).columns; i < wide; i += in.columns)
        values[i] = value;
}

static void set_affine(const Columns *columns, Tensor in, const BatchNorm *norm) {
    for (int i = 0; i < in.columns; i++) {
        float mean = floats(norm->mean, 0)[i], scale = floats(norm->gain, 0)[i] / floats(norm->deviation, 0)[i];
        set_column(columns->mean, in, i, mean);
        set_column(columns->scale, in, i, scale);
        set_column(columns->shift, in, i, floats(norm->shift, 0)[i] - mean * scale);
    }
}

/* Adds to two sums for each column. */
typedef void Summer(float *restrict first, float *restrict second, Tensor in, Tensor gradient, Columns columns);

typedef struct {
    const float *first, *second; /* NULL if memory is short */
} Sums;

static Sums sum_columns(Summer *summer, Tensor in, Tensor gradient, Columns columns) {
    size_t wide = widened(in).columns, half = round_up((int)wide, 16); /* slices share no cache line */
    float *sums = cpu_scratch(SCRATCH_SUMS, sizeof(float) * SLICES * 2 * half);
    if (!sums)
        return (Sums){0};
#pragma omp parallel for if (tensor_count(in) > WORTH_THREADS)
    for (int slice = 0; slice < SLICES; slice++) {
        float *own = memset(sums + 2 * half * slice, 0, sizeof(float) * 2 * half);
        summer(own, own + half, slice_of(in, slice), slice_of(gradient, slice), columns);
    }
    for (size_t slice = 1; slice < SLICES; slice++)
        for (size_t i = 0; i < 2 * half; i++)
            sums[i] += sums[2 * half * slice + i];
    for (size_t i = wide; i-- > (size_t)in.columns;) {
        sums[i - in.columns] += sums[i];
        sums[half + i - in.columns] += sums[half + i];
    }
    return (Sums){sums, sums + half};
}

/* Of the values less `columns.mean`, and of their squares. */
VECTORISED static void sum_moments(float *restrict first, float *restrict second, Tensor in,
                                   Tensor gradient G_GNUC_UNUSED, Columns columns) {
    for (int row = 0; row < in.rows; row++) {
        const float *values = floats(in, row);
#pragma omp simd
        for (int i = 0; i < in.columns; i++) {
            float centred = values[i] - columns.mean[i];
            first[i] += centred;
            second[i] += centred * centred;
        }
    }
}

VECTORISED static void sum_operand(float *restrict first, float *restrict second G_GNUC_UNUSED, Tensor in,
                                   Tensor gradient G_GNUC_UNUSED, Columns columns G_GNUC_UNUSED) {
    for (int row = 0; row < in.rows; row++) {
        const void *values = element(in, row, 0);
        for (int i = 0; in.type == DTYPE_F32 && i < in.columns; i++)
            first[i] += ((const float *)values)[i];
        for (int i = 0; in.type == DTYPE_BF16 && i < in.columns; i++)
            first[i] += from_bf16(((const uint16_t *)values)[i]);
    }
}

static const float *column_sums(Tensor operand) {
    return sum_columns(sum_operand, operand, operand, (Columns){0}).first;
}

void cpu_sum_rows(Tensor sums, Tensor in) {
    const float *found = column_sums(in);
    if (found)
        memcpy(sums.data, found, tensor_bytes(sums));
}

void cpu_add_row_sum(Tensor sums, Tensor operand) {
    const float *found = column_sums(operand);
    for (int i = 0; found && i < operand.columns; i++)
        floats(sums, 0)[i] += found[i];
}

VECTORISED static void centre_row(void *restrict out, Tensor operand, const float *in, const float *sums) {
    float share = 1 / (float)operand.rows;
    STORE_EACH(out, operand.type, i, operand.columns, in[i] - sums[i] * share);
}

void cpu_centre(Tensor operand, Tensor in) {
    const float *sums = column_sums(in);
    if (!sums)
        return;
#pragma omp parallel for if (tensor_count(in) > WORTH_THREADS)
    for (int row = 0; row < in.rows; row++)
        centre_row(element(operand, row, 0), operand, floats(in, row), sums);
}

/* Measured from the first row, the squares lose few digits. */
static void take_moments(const BatchNorm *norm, Tensor in, Columns columns) {
    for (int i = 0; i < in.columns; i++)
        set_column(columns.mean, in, i, floats(in, 0)[i]);
    Sums sums = sum_columns(sum_moments, in, in, columns);
    float *mean = norm->mean.data, *running_mean = norm->running_mean.data;
    float *running_variance = norm->running_variance.data, count = (float)in.rows;
    for (int i = 0; sums.first && i < in.columns; i++) {
        float offset = sums.first[i] / count, variance = sums.second[i] / count - offset * offset;
        variance = variance < 0 ? 0 : variance;
        mean[i] = columns.mean[i] + offset;
        floats(norm->deviation, 0)[i] = sqrtf(variance + EPSILON);
        running_mean[i] += MOMENTUM * (mean[i] - running_mean[i]);
        running_variance[i] += MOMENTUM * (variance * count / MAX(count - 1, 1) - running_variance[i]);
    }
}

VECTORISED static void apply(Tensor out, Tensor in, Columns columns) {
    for (int row = 0; row < in.rows; row++) {
        const float *values = floats(in, row);
        float *results = floats(out, row);
#pragma omp simd
        for (int i = 0; i < in.columns; i++) {
            float result = values[i] * columns.scale[i] + columns.shift[i];
            results[i] = result < columns.floor ? columns.floor : result;
        }
    }
}

void cpu_batch_norm(Tensor out, Tensor in, const BatchNorm *norm, bool training, bool rectify) {
    g_auto(Columns) columns = columns_new(in, rectify);
    if (training)
        take_moments(norm, in, columns);
    for (int i = 0; !training && i < in.columns; i++) {
        floats(norm->mean, 0)[i] = floats(norm->running_mean, 0)[i];
        floats(norm->deviation, 0)[i] = sqrtf(floats(norm->running_variance, 0)[i] + EPSILON);
    }
    set_affine(&columns, in, norm);
#pragma omp parallel for if (tensor_count(in) > WORTH_THREADS)
    for (int slice = 0; slice < SLICES; slice++)
        apply(slice_of(out, slice), slice_of(in, slice), columns);
}

INLINED float through_floor(float slope, float value, const Columns *columns, int i) {
    return value * columns->scale[i] + columns->shift[i] <= columns->floor ? 0 : slope;
}

/* Of the gradient, and of its product with the centred input. */
VECTORISED static void sum_gradients(float *restrict first, float *restrict second, Tensor in, Tensor gradient,
                                     Columns columns) {
    for (int row = 0; row < in.rows; row++) {
        const float *values = floats(in, row), *slopes = floats(gradient, row);
#pragma omp simd
        for (int i = 0; i < in.columns; i++) {
            float slope = through_floor(slopes[i], values[i], &columns, i);
            first[i] += slope;
            second[i] += slope * (values[i] - columns.mean[i]);
        }
    }
}

VECTORISED static void remove_moments(Tensor gradient, Tensor in, Columns columns) {
    for (int row = 0; row < in.rows; row++) {
        const float *values = floats(in, row);
        float *slopes = floats(gradient, row);
#pragma omp simd
        for (int i = 0; i < in.columns; i++) {
            float taken = columns.level[i] + (values[i] - columns.mean[i]) * columns.trend[i];
            slopes[i] = (through_floor(slopes[i], values[i], &columns, i) - taken) * columns.scale[i];
        }
    }
}

void cpu_batch_norm_backward(Tensor gradient, Tensor gain_gradient, Tensor shift_gradient, Tensor in,
                             const BatchNorm *norm, bool rectify) {
    g_auto(Columns) columns = columns_new(in, rectify);
    set_affine(&columns, in, norm);
    Sums sums = sum_columns(sum_gradients, in, gradient, columns);
    for (int i = 0; sums.first && i < in.columns; i++) {
        float deviation = floats(norm->deviation, 0)[i], count = (float)in.rows;
        floats(shift_gradient, 0)[i] = sums.first[i];
        floats(gain_gradient, 0)[i] = sums.second[i] / deviation;
        set_column(columns.level, in, i, sums.first[i] / count);
        set_column(columns.trend, in, i, sums.second[i] / (count * deviation * deviation));
    }
#pragma omp parallel for if (tensor_count(in) > WORTH_THREADS)
    for (int slice = 0; slice < SLICES; slice++)
        remove_moments(slice_of(gradient, slice), slice_of(in, slice), columns);
}
