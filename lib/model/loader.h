/* Turns the parts of a checkpoint into tensors: packed for inference, or declared as parameters for training. A
 * part that the family lacks comes back absent, and after an error every step does nothing. */
#pragma once

#include "model/checkpoint.h"
#include "model/model.h"

typedef struct {
    Model *model;
    Checkpoint *checkpoint;
    const char *body;
    int layer;
    bool fresh;   /* what is declared now is not in the checkpoint */
    GArray *host; /* floats on their way to the device */
    Pool *staging_pool;
    Tensor staging; /* where a matrix waits to be packed */
    GError **error;
} Loader;

Loader *loader_new(const char *folder, Model *model, GError **error);
void loader_free(Loader *loader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loader, loader_free)

bool loader_has(const Loader *loader, Part part, const char *suffix);

Tensor load_table(const Loader *loader, Part part, int rows, int columns);
Tensor load_bias(const Loader *loader, Part part, int width);
Norm load_norm(const Loader *loader, Part part, int width);

/* The matrices of `count` parts of one shape, side by side. */
typedef struct {
    Part parts[2];
    int count, inputs, outputs;
    bool biased;
} Matrices;

Linear load_linear(Loader *loader, Part part, int inputs, int outputs, bool biased);
Linear load_joined(Loader *loader, Matrices matrices);

/* Two maps from one: its first `outputs`, and the rest. */
void load_split(Loader *loader, Matrices matrices, int outputs, Linear *first, Linear *rest);
