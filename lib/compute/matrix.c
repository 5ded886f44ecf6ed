#include "compute/matrix.h"

#include "compute/cpu/cpu.h"

static Tensor as_tensor(const Matrix *matrix) {
    return (Tensor){matrix_row(matrix, 0), matrix->rows, matrix->columns, DTYPE_F32};
}

Matrix *matrix_new(int rows, int columns) {
    Matrix *matrix = g_malloc0(sizeof(Matrix) + (size_t)rows * columns * sizeof(float));
    matrix->rows = rows;
    matrix->columns = columns;
    return matrix;
}

Matrix *matrix_of(int rows, int columns, const float *values) {
    Matrix *matrix = matrix_new(rows, columns);
    cpu_device.upload(as_tensor(matrix), values);
    return matrix;
}

Matrix *matrix_select(const Matrix *matrix, const int *rows, int count) {
    Matrix *selected = matrix_new(count, matrix->columns);
    cpu_device.gather(as_tensor(selected), as_tensor(matrix), rows);
    return selected;
}

Matrix *matrix_product(const Matrix *a, const Matrix *b, unsigned flags) {
    Matrix *product =
        matrix_new(flags & TRANSPOSE_A ? a->columns : a->rows, flags & TRANSPOSE_B ? b->rows : b->columns);
    cpu_device.multiply(as_tensor(product), as_tensor(a), as_tensor(b), flags);
    return product;
}

void matrix_scale(Matrix *matrix, double factor) {
    for (size_t i = 0; i < tensor_count(as_tensor(matrix)); i++)
        matrix->values[i] *= (float)factor;
}

void matrix_add(Matrix *matrix, const Matrix *added, double factor) {
    for (int row = 0; row < matrix->rows; row++)
        vector_add(matrix_row(matrix, row), matrix_row(added, row), factor, matrix->columns);
}

Matrix *matrix_centre(Matrix *matrix) {
    Matrix *mean = matrix_new(1, matrix->columns);
    for (int row = 0; row < matrix->rows; row++)
        vector_add(mean->values, matrix_row(matrix, row), 1.0 / matrix->rows, matrix->columns);
    for (int row = 0; row < matrix->rows; row++)
        vector_add(matrix_row(matrix, row), mean->values, -1, matrix->columns);
    return mean;
}

double matrix_typical_length(const Matrix *matrix) {
    return sqrt(cpu_device.sum_squares(as_tensor(matrix)) / matrix->rows);
}

VECTORISED double vector_dot(const float *a, const float *b, int size) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < size; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

void vector_add(float *sum, const float *added, double factor, int size) {
    for (int i = 0; i < size; i++)
        sum[i] += (float)factor * added[i];
}
