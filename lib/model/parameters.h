/* What training changes: f32 tensors with their gradients, and their names in a checkpoint. */
#pragma once

#include "compute/pool.h"

/* One allocation, which may hold several parameters as ranges of its rows. */
typedef struct {
    Tensor values, gradient;
    Tensor operand; /* the copy that products read, if they do not read f32 */
    bool decays;
} Block;

/* How a checkpoint stores a tensor. */
typedef enum { STORE_AS_VECTOR, STORE_AS_MATRIX, STORE_AS_TRANSPOSED } Storage;

typedef struct {
    char *name;   /* as it is saved */
    char *source; /* in the checkpoint that training starts from, or NULL if it is new */
    Tensor values;
    Storage storage;
} Parameter;

typedef struct {
    const Device *device;
    Pool *pool;
    GArray *blocks, *named;
} Parameters;

Parameters *parameters_new(const Device *device);
void parameters_free(Parameters *parameters);

static inline Block parameters_block(const Parameters *parameters, guint number) {
    return g_array_index(parameters->blocks, Block, number);
}

Block parameters_add(Parameters *parameters, int rows, int columns, Precision precision, bool decays);

/* Takes over the names. */
void parameters_name(Parameters *parameters, Parameter parameter);

/* The gradient of a view of some values, or of their operand. It is absent if they are. */
Tensor parameters_gradient(const Parameters *parameters, Tensor view);

/* Gives them their first values. The new ones are drawn with `key`. */
bool parameters_start(const Parameters *parameters, const char *folder, uint64_t key, GError **error);

/* Writes model.safetensors into a folder, and reads it back. */
bool parameters_save(const Parameters *parameters, const char *folder, GError **error);
bool parameters_restore(const Parameters *parameters, const char *folder, GError **error);

/* A copy on the host, which the caller frees. */
float *tensor_downloaded(const Device *device, Tensor tensor);

/* A hash of all the values. */
uint64_t parameters_digest(const Parameters *parameters);
