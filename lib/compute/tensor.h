/* A dense, row-major matrix in a device's memory. Only that device's operations look at `data`. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum { DTYPE_F32, DTYPE_BF16 } DType;

typedef struct {
    void *data; /* NULL for an optional tensor that is absent */
    int rows, columns;
    DType type;
} Tensor;

#define NO_TENSOR ((Tensor){0})

static inline size_t dtype_bytes(DType type) {
    return type == DTYPE_F32 ? 4 : 2;
}

static inline size_t tensor_count(Tensor tensor) {
    return (size_t)tensor.rows * (size_t)tensor.columns;
}

static inline size_t tensor_bytes(Tensor tensor) {
    return tensor_count(tensor) * dtype_bytes(tensor.type);
}

/* A view of `count` rows from `first`. */
static inline Tensor tensor_rows(Tensor tensor, int first, int count) {
    size_t offset = (size_t)first * (size_t)tensor.columns * dtype_bytes(tensor.type);
    return (Tensor){(char *)tensor.data + offset, count, tensor.columns, tensor.type};
}

static inline Tensor tensor_top(Tensor tensor, int count) {
    return (Tensor){tensor.data, count, tensor.columns, tensor.type};
}

/* A view of the first rows x columns elements in another shape. */
static inline Tensor tensor_shaped(Tensor tensor, int rows, int columns) {
    return (Tensor){tensor.data, rows, columns, tensor.type};
}
