/* The one backward pass: transformer.c, read from its end. It adds to the gradients of the parameters. */
#pragma once

#include "model/transformer.h"

typedef struct Backward Backward;

/* Its tensors come from the transformer's pool. */
Backward *backward_new(const Transformer *transformer);

/* For the batch that the transformer has just run. `states` is the gradient of the final states, and is lost.
 */
void backward_run(const Backward *backward, const Batch *batch, Tensor states);

/* `gradient` is the operand of the result's. That of `in` goes to the first rows of `room`, which are returned.
 * `flags` may be ACCUMULATE. */
Tensor linear_backward(const Model *model, const Linear *linear, Tensor in, Tensor gradient, Tensor room,
                       unsigned flags);

void norm_backward(const Model *model, const Norm *norm, Tensor residual, Tensor normed, Tensor sum);
