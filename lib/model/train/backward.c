#include "model/train/backward.h"

/* All but the transformer are gradients. Those in a group are operands. */
struct Backward {
    const Transformer *transformer;
    Tensor stream, asked_stream; /* of the residual stream: at all rows, and at the answers of the last layer */
    Tensor normed, asked_in, activated, attended, embedded;
    AttentionGradient attention;
    struct {
        Tensor update, expanded, queries, keys_values;
    } operand;
};

Backward *backward_new(const Transformer *t) {
    const Description *d = &t->model->description;
    const Activations *like = t->activations;
    Pool *pool = t->pool;
    Precision precision = t->model->precision;
    Tensor bias = t->model->distance_bias;
    int rows = t->residual.rows;
    Backward backward = {
        .transformer = t,
        .stream = pool_tensor(pool, rows, d->width),
        .asked_stream = pool_tensor(pool, rows, d->width),
        .normed = pool_tensor(pool, rows, d->width),
        .asked_in = pool_tensor(pool, rows, d->width),
        .activated = pool_tensor(pool, rows, d->inner_width),
        .attended = pool_tensor(pool, rows, like->queries.columns),
        .embedded = t->embedded.data ? pool_tensor(pool, rows, d->embedding_width) : NO_TENSOR,
        .attention = {pool_tensor(pool, rows, like->queries.columns),
                      pool_tensor(pool, rows, like->keys_values.columns),
                      bias.data ? pool_tensor(pool, bias.rows, bias.columns) : NO_TENSOR},
        .operand = {pool_operand(pool, rows, d->width, precision),
                    pool_operand(pool, rows, like->expanded.columns, precision),
                    pool_operand(pool, rows, like->queries.columns, precision),
                    pool_operand(pool, rows, like->keys_values.columns, precision)},
    };
    return g_memdup2(&backward, sizeof backward);
}

static Tensor gradient_of(const Model *model, Tensor values) {
    return parameters_gradient(model->parameters, values);
}

Tensor linear_backward(const Model *model, const Linear *linear, Tensor in, Tensor gradient, Tensor room,
                       unsigned flags) {
    const Device *device = model->device;
    device->multiply(gradient_of(model, linear->matrix), gradient, tensor_top(in, gradient.rows),
                     TRANSPOSE_A | ACCUMULATE);
    if (linear->bias.data)
        device->add_row_sum(gradient_of(model, linear->bias), gradient);
    device->multiply(tensor_top(room, gradient.rows), gradient, linear->matrix, flags);
    return tensor_top(room, gradient.rows);
}

static Norm learning_of(const Model *model, const Norm *norm) {
    return (Norm){.gain = gradient_of(model, norm->gain), .shift = gradient_of(model, norm->shift)};
}

void norm_backward(const Model *model, const Norm *norm, Tensor residual, Tensor normed, Tensor sum) {
    Norm learning = learning_of(model, norm);
    model->device->add_norm_backward(residual, normed, sum, norm, &learning);
}

/* Returns the operand of the gradient of queries or keys as their product gave them. */
static Tensor orient_backward(const Transformer *t, Tensor gradient, Tensor raw, int heads, const Norm *norm,
                              const Batch *batch, const int32_t *rows, Tensor room) {
    const Device *device = t->model->device;
    if (t->turns.data) {
        g_autofree int32_t *positions = batch_positions(batch, rows, gradient.rows);
        device->rotate_backward(gradient, heads, t->turns, positions);
    }
    Norm learning = learning_of(t->model, norm);
    if (norm->gain.data)
        device->norm_heads_backward(gradient, raw, heads, norm, &learning);
    device->convert(tensor_top(room, gradient.rows), gradient);
    return tensor_top(room, gradient.rows);
}

/* Returns the operand of the gradient of a block's result. */
static Tensor update_of(const Backward *b, Tensor stream, Dropout dropout) {
    Tensor update = tensor_top(b->operand.update, stream.rows);
    b->transformer->model->device->dropout(update, stream, dropout);
    return update;
}

static void feed_backward(const Backward *b, int number, const Batch *batch, Tensor stream) {
    const Model *model = b->transformer->model;
    const Layer *layer = &model->layers[number];
    const Activations *kept = &b->transformer->activations[number];
    Tensor update = update_of(b, stream, batch_dropout(batch, number, DROP_FED));
    Tensor activated = linear_backward(model, &layer->contract, kept->activated, update, b->activated, 0);
    Tensor expanded = tensor_top(b->operand.expanded, stream.rows);
    model->device->activate_backward(expanded, activated, tensor_top(kept->expanded, stream.rows),
                                     model->description.activation);
    Tensor normed = linear_backward(model, &layer->expand, kept->feed_in, expanded, b->normed, 0);
    norm_backward(model, &layer->feed_norm, stream, normed, kept->feed_sum);
}

/* Returns the gradient of what the block read, at all rows. */
static Tensor attention_backward(const Backward *b, int number, const Batch *batch, Tensor stream) {
    const Transformer *t = b->transformer;
    const Model *model = t->model;
    const Description *d = &model->description;
    const Layer *layer = &model->layers[number];
    const Activations *kept = &t->activations[number];
    const int32_t *asking = batch_asking(batch, d, number);

    Tensor update = update_of(b, stream, batch_dropout(batch, number, DROP_ATTENDED));
    Tensor attended = linear_backward(model, &layer->attention_out, kept->attended, update, b->attended, 0);
    AttentionGradient out = {tensor_top(b->attention.queries, stream.rows),
                             tensor_top(b->attention.keys_values, batch->count), b->attention.distance_bias};
    model->device->attend_backward(
        out, attended,
        &(Attended){tensor_top(kept->queries, stream.rows), tensor_top(kept->keys_values, batch->count),
                    model->distance_bias, batch_attention(batch, d, number), update.type, !d->masked});
    Tensor queries = orient_backward(t, out.queries, kept->raw_queries, d->heads, &layer->query_norm, batch,
                                     asking, b->operand.queries);
    Tensor keys_values = orient_backward(t, out.keys_values, kept->raw_keys_values, d->key_heads,
                                         &layer->key_norm, batch, NULL, b->operand.keys_values);
    Tensor normed = linear_backward(model, &layer->key_value, kept->attention_in, keys_values, b->normed, 0);
    if (asking)
        model->device->scatter_add(normed, asking,
                                   linear_backward(model, &layer->query, t->asked_in, queries, b->asked_in, 0));
    else
        linear_backward(model, &layer->query, kept->attention_in, queries, normed, ACCUMULATE);
    return normed;
}

static void layer_backward(const Backward *b, int number, const Batch *batch) {
    const Model *model = b->transformer->model;
    const Device *device = model->device;
    const int32_t *asking = batch_asking(batch, &model->description, number);
    Tensor stream = tensor_top(b->stream, batch->count),
           asked = asking ? tensor_top(b->asked_stream, batch->answer_count) : stream;
    feed_backward(b, number, batch, asked);
    Tensor normed = attention_backward(b, number, batch, asked);
    if (asking) {
        device->fill(stream, 0);
        device->scatter_add(stream, asking, asked);
    }
    if (number == 0 && description_has(&model->description, PART_EMBEDDING_NORM)) {
        device->dropout(stream, stream, batch_dropout(batch, 0, DROP_EMBEDDING));
        device->dropout(normed, normed, batch_dropout(batch, 0, DROP_EMBEDDING));
    }
    norm_backward(model, &model->layers[number].attention_norm, stream, normed,
                  b->transformer->activations[number].attention_sum);
}

static void embed_backward(const Backward *b, const Batch *batch) {
    const Model *model = b->transformer->model;
    const Device *device = model->device;
    Tensor stream = tensor_top(b->stream, batch->count);
    if (!description_has(&model->description, PART_EMBEDDING_NORM))
        device->dropout(stream, stream, batch_dropout(batch, 0, DROP_EMBEDDING));
    if (model->positions.data)
        device->scatter_add(gradient_of(model, model->positions), batch->positions, stream);
    if (model->token_types.data)
        device->scatter_add(gradient_of(model, model->token_types), batch->types, stream);
    if (b->embedded.data)
        stream = linear_backward(model, &model->project_in, b->transformer->embedded, stream, b->embedded, 0);
    device->scatter_add(gradient_of(model, model->tokens), batch->tokens, stream);
}

void backward_run(const Backward *b, const Batch *batch, Tensor states) {
    const Transformer *t = b->transformer;
    const Model *model = t->model;
    const Device *device = model->device;
    int last = model->description.layers - 1;
    Tensor bias = b->attention.distance_bias;
    if (bias.data)
        device->fill(bias, 0);
    if (linear_exists(&model->project_out))
        states = linear_backward(model, &model->project_out, t->normed, states, b->normed, 0);
    Tensor stream =
        tensor_top(batch_asking(batch, &model->description, last) ? b->asked_stream : b->stream, states.rows);
    device->fill(stream, 0);
    norm_backward(model, &model->final_norm, stream, states, t->final_sum);
    for (int layer = last; layer >= 0; layer--) {
        if (t->keeping == KEEP_LAYER_INPUTS && layer < last)
            transformer_repeat_layer(t, batch, layer);
        layer_backward(b, layer, batch);
    }
    embed_backward(b, batch);
    if (bias.data)
        device->multiply(gradient_of(model, model->bucket_biases), model->distance_buckets, bias,
                         TRANSPOSE_B | ACCUMULATE);
}
