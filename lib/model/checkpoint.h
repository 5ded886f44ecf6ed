/* The weights in a Hugging Face folder: one safetensors file or several, in f32, f16 or bf16. */
#pragma once

#include "compute/device.h"
#include "model/safetensors.h"

typedef struct Checkpoint Checkpoint;

Checkpoint *checkpoint_open(const char *folder, GError **error);
void checkpoint_free(Checkpoint *checkpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkpoint, checkpoint_free)

bool checkpoint_has(const Checkpoint *checkpoint, const char *name);

/* Finds the matrix of that name and shape. A vector has one row. */
bool checkpoint_find(const Checkpoint *checkpoint, const char *name, int rows, int columns, Array *array,
                     GError **error);

/* Copies an array, or its transpose, to a device as floats, without keeping it resident. */
void array_upload(Array array, bool transposed, const Device *device, Tensor to);

/* Copies an array, or its transpose, as floats into rows that lie `stride` apart. */
void array_read(const Array *array, bool transposed, float *out, size_t stride);
