/* Matrices in host memory, for methods whose own loops look at every element. The CPU multiplies them. */
#pragma once

#include "compute/device.h"

typedef struct {
    int rows, columns;
    float values[];
} Matrix;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matrix, g_free)

/* Of zeros. */
Matrix *matrix_new(int rows, int columns);
Matrix *matrix_of(int rows, int columns, const float *values);
Matrix *matrix_select(const Matrix *matrix, const int *rows, int count);

static inline float *matrix_row(const Matrix *matrix, int row) {
    return (float *)matrix->values + (size_t)row * matrix->columns;
}

/* With the flags of the device's `multiply`. The CPU device must be open, and its `check` reports a failure. */
Matrix *matrix_product(const Matrix *a, const Matrix *b, unsigned flags);

void matrix_scale(Matrix *matrix, double factor);
void matrix_add(Matrix *matrix, const Matrix *added, double factor);

/* Takes the mean of the rows off each, and returns it as one row. */
Matrix *matrix_centre(Matrix *matrix);

/* The root mean square of the rows' lengths. */
double matrix_typical_length(const Matrix *matrix);

double vector_dot(const float *a, const float *b, int size);
void vector_add(float *sum, const float *added, double factor, int size);
