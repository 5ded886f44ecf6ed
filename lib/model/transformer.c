#include "model/transformer.h"

#include <math.h>

#include "base/random.h"
#include "model/head.h"

enum { LEAST_DEPTH = 2048 };

static Activations activations_new(const Model *model, Pool *pool, int rows) {
    const Description *d = &model->description;
    int width = d->width, inner = d->inner_width, all_heads = d->heads * d->head_width;
    Activations activations = {
        .attention_in = pool_operand(pool, rows, width, model->precision),
        .queries = pool_tensor(pool, rows, all_heads),
        .keys_values = pool_tensor(pool, rows, keys_values_width(d)),
        .attended = pool_operand(pool, rows, all_heads, model->precision),
        .feed_in = pool_operand(pool, rows, width, model->precision),
        .expanded = pool_tensor(pool, rows, description_has(d, PART_GATE) ? 2 * inner : inner),
        .activated = pool_operand(pool, rows, inner, model->precision),
    };
    if (model->parameters)
        activations.feed_sum = pool_tensor(pool, rows, width);
    if (model->parameters && description_has(d, PART_QUERY_NORM)) {
        activations.raw_queries = pool_tensor(pool, rows, all_heads);
        activations.raw_keys_values = pool_tensor(pool, rows, keys_values_width(d));
    }
    return activations;
}

Transformer *transformer_new(const Model *model, int most_tokens, Keeping keeping, GError **error) {
    const Description *d = &model->description;
    Pool *pool = pool_new(model->device);
    Transformer *t = g_new(Transformer, 1);
    *t = (Transformer){
        .model = model,
        .keeping = keeping,
        .pool = pool,
        .residual = pool_tensor(pool, most_tokens, d->width),
        .update = pool_tensor(pool, most_tokens, d->width),
        .spare = pool_tensor(pool, most_tokens, d->width),
        .embedded =
            linear_exists(&model->project_in) ? pool_tensor(pool, most_tokens, d->embedding_width) : NO_TENSOR,
        .activations = g_new(Activations, d->layers),
        .final_sum = keeping ? pool_tensor(pool, most_tokens, d->width) : NO_TENSOR,
        .deep_pool = pool_new(model->device),
        .past = g_new0(Tensor, d->layers),
    };
    for (int layer = 0; layer < d->layers; layer++) {
        t->activations[layer] =
            layer == 0 || keeping == KEEP_ALL ? activations_new(model, pool, most_tokens) : t->activations[0];
        t->activations[layer].attention_sum = keeping ? pool_tensor(pool, most_tokens, d->width) : NO_TENSOR;
    }
    t->asked_in =
        keeping ? pool_operand(pool, most_tokens, d->width, model->precision) : t->activations->feed_in;
    if (!model->device->check(error))
        g_clear_pointer(&t, transformer_free);
    return t;
}

void transformer_free(Transformer *transformer) {
    pool_free(transformer->pool);
    pool_free(transformer->deep_pool);
    g_free(transformer->activations);
    g_free(transformer->past);
    g_free(transformer);
}

/* In f32, as the models were trained: its rounding shows in the angles of far positions. */
static float rotary_frequency(const Rotary *rotary, int pair, int head_width) {
    float frequency = 1 / powf(rotary->base, (float)(2 * pair) / (float)head_width);
    if (!rotary->slowing)
        return frequency;
    float turns = rotary->trained_window * frequency / (2 * (float)M_PI);
    float kept = CLAMP((turns - rotary->few_turns) / (rotary->many_turns - rotary->few_turns), 0, 1);
    return (1 - kept) * frequency / rotary->slowing + kept * frequency;
}

static Tensor rotary_turns(const Description *d, Pool *pool, int depth) {
    int half = d->head_width / 2;
    g_autofree float *turns = g_malloc_n(depth, d->head_width * sizeof *turns);
    for (int pair = 0; pair < half; pair++) {
        float frequency = rotary_frequency(&d->rotary, pair, d->head_width), *cosine = turns + pair;
        for (int position = 0; position < depth; position++, cosine += d->head_width)
            sincosf((float)position * frequency, cosine + half, cosine);
    }
    return pool_uploaded(pool, depth, d->head_width, turns);
}

/* Makes room for the batch's positions. False if memory is short. */
static bool deepen(Transformer *t, const Batch *batch) {
    const Description *d = &t->model->description;
    int needed = 0;
    for (int row = 0; row < batch->count; row++)
        needed = MAX(needed, batch->positions[row] + 1);
    if (!d->masked && needed > t->depth) {
        int depth = MIN(MAX(2 * needed, LEAST_DEPTH), d->window);
        g_autoptr(Pool) old_pool = g_steal_pointer(&t->deep_pool);
        t->deep_pool = pool_new(t->model->device);
        g_autofree int32_t *rows = g_new(int32_t, t->depth);
        for (int row = 0; row < t->depth; row++)
            rows[row] = row;
        for (int layer = 0; !t->keeping && layer < d->layers; layer++) {
            Tensor past = pool_tensor(t->deep_pool, depth, keys_values_width(d));
            if (past.data && t->past[layer].data)
                t->model->device->gather(tensor_top(past, t->depth), t->past[layer], rows);
            t->past[layer] = past;
        }
        t->turns = d->rotary.base ? rotary_turns(d, t->deep_pool, depth) : NO_TENSOR;
        t->depth = depth;
    }
    g_autoptr(GError) failure = NULL;
    return t->model->device->check(&failure);
}

static Tensor select_rows(const Device *device, Tensor from, const Batch *batch, Tensor room) {
    device->gather(tensor_top(room, batch->answer_count), from, batch->answers);
    return tensor_top(room, batch->answer_count);
}

Dropout batch_dropout(const Batch *batch, int layer, DropoutPlace place) {
    const Dropouts *rates = &batch->dropout;
    float rate = place == DROP_EMBEDDING ? rates->embedding
                 : place == DROP_WEIGHTS ? rates->attention
                                         : rates->residual;
    return (Dropout){random_bits(batch->dropout_key, (uint64_t)layer * DROP_PLACES + place), rate, 1};
}

static void drop(const Transformer *t, Tensor rows, const Batch *batch, int layer, DropoutPlace place) {
    t->model->device->dropout(rows, rows, batch_dropout(batch, layer, place));
}

const int32_t *batch_asking(const Batch *batch, const Description *d, int layer) {
    return layer + 1 == d->layers && batch->answer_count < batch->count ? batch->answers : NULL;
}

int32_t *batch_positions(const Batch *batch, const int32_t *rows, int count) {
    int32_t *positions = g_new(int32_t, count);
    for (int i = 0; i < count; i++)
        positions[i] = batch->positions[rows ? rows[i] : i];
    return positions;
}

Attention batch_attention(const Batch *batch, const Description *d, int layer) {
    return (Attention){batch->resumes ? batch->cache->positions : batch->positions,
                       batch->resumes ? batch->slots : batch_asking(batch, d, layer), d->heads,
                       1 / sqrtf((float)d->head_width), batch_dropout(batch, layer, DROP_WEIGHTS)};
}

/* Normalises and turns the heads of queries or keys, in the families that do. `rows` NULL is all. */
static void orient(const Transformer *t, Tensor vectors, Tensor raw, int heads, const Norm *norm,
                   const Batch *batch, const int32_t *rows) {
    if (raw.data)
        t->model->device->convert(tensor_top(raw, vectors.rows), vectors);
    if (norm->gain.data)
        t->model->device->norm_heads(vectors, heads, norm);
    if (!t->turns.data)
        return;
    g_autofree int32_t *positions = batch_positions(batch, rows, vectors.rows);
    t->model->device->rotate(vectors, heads, t->turns, positions);
}

static void attend(const Transformer *t, int number, const Batch *batch, Tensor attended, Tensor queries,
                   Tensor keys_values) {
    const Description *d = &t->model->description;
    const Device *device = t->model->device;
    const Cache *cache = batch->cache;
    Attention attention = batch_attention(batch, d, number);
    if (cache)
        device->scatter(cache->layers[number], batch->slots, keys_values);
    if (batch->resumes)
        device->attend_cached(attended, queries, tensor_top(cache->layers[number], cache->count),
                              t->past[number], &attention);
    else if (d->masked)
        device->attend_whole(attended, queries, keys_values, t->model->distance_bias, &attention);
    else
        device->attend(attended, queries, keys_values, t->past[number], &attention);
}

/* The residual stream is `*residual` plus an update: each norm adds the update in as it reads them. The layer
 * leaves its own in `t->update`. */
static void run_layer(const Transformer *t, int number, const Batch *batch, Tensor *residual, Tensor update) {
    const Model *model = t->model;
    const Description *d = &model->description;
    const Device *device = model->device;
    const Layer *layer = &model->layers[number];
    const Activations *kept = &t->activations[number];
    const int32_t *asking = batch_asking(batch, d, number);

    Tensor in = tensor_top(kept->attention_in, batch->count);
    device->add_norm(in, *residual, update, kept->attention_sum, &layer->attention_norm);
    if (number == 0 && description_has(d, PART_EMBEDDING_NORM) && batch->dropout.embedding) {
        drop(t, *residual, batch, 0, DROP_EMBEDDING);
        device->convert(in, *residual);
    }
    if (batch->tap.states.rows && batch->tap.layer == number)
        device->gather(batch->tap.states, *residual, batch->tap.rows);
    Tensor keys_values = linear_apply(device, &layer->key_value, in, kept->keys_values);
    orient(t, keys_values, kept->raw_keys_values, d->key_heads, &layer->key_norm, batch, NULL);
    if (asking) {
        in = select_rows(device, in, batch, t->asked_in);
        *residual = select_rows(device, *residual, batch, t->spare);
    }
    int rows = in.rows;
    Tensor queries = linear_apply(device, &layer->query, in, kept->queries);
    orient(t, queries, kept->raw_queries, d->heads, &layer->query_norm, batch, asking);
    attend(t, number, batch, tensor_top(kept->attended, rows), queries, keys_values);
    update = linear_apply(device, &layer->attention_out, tensor_top(kept->attended, rows), t->update);
    drop(t, update, batch, number, DROP_ATTENDED);

    device->add_norm(tensor_top(kept->feed_in, rows), *residual, update, kept->feed_sum, &layer->feed_norm);
    Tensor expanded = linear_apply(device, &layer->expand, tensor_top(kept->feed_in, rows), kept->expanded);
    (description_has(d, PART_GATE) ? device->gate : device->activate)(tensor_top(kept->activated, rows),
                                                                      expanded, d->activation);
    linear_apply(device, &layer->contract, tensor_top(kept->activated, rows), update);
    drop(t, update, batch, number, DROP_FED);
}

/* Leaves the tokens' vectors in the residual stream, and those of their places in the update. */
static void embed(const Transformer *t, const Batch *batch) {
    const Model *model = t->model;
    const Device *device = model->device;
    Tensor tokens = tensor_top(t->embedded.data ? t->embedded : t->residual, batch->count);
    Tensor places = tensor_top(t->update, batch->count);
    device->gather(tokens, model->tokens, batch->tokens);
    if (t->embedded.data)
        linear_apply(device, &model->project_in, tokens, t->residual);
    if (model->positions.data)
        device->gather(places, model->positions, batch->positions);
    else
        device->fill(places, 0);
    if (model->token_types.data && batch->types) {
        device->gather(tensor_top(t->spare, batch->count), model->token_types, batch->types);
        device->add(places, t->spare);
    } else if (model->token_types.data) {
        device->add_bias(places, model->token_types);
    }
    if (!description_has(&model->description, PART_EMBEDDING_NORM)) { /* one mask on both is one on their sum */
        drop(t, tensor_top(t->residual, batch->count), batch, 0, DROP_EMBEDDING);
        drop(t, places, batch, 0, DROP_EMBEDDING);
    }
}

/* Lists, by position, the batch's rows on the path to its last token. Returns the first such position. */
static int last_path(const Batch *batch, int32_t *rows) {
    int position = batch->positions[batch->count - 1] + 1;
    for (int row = batch->count - 1; row >= 0; row--)
        if (batch->positions[row] < position)
            rows[--position] = row;
    return position;
}

void transformer_forward(Transformer *t, const Batch *batch, Tensor states) {
    const Model *model = t->model;
    const Device *device = model->device;
    if (!deepen(t, batch))
        return;
    int depth = batch->positions[batch->count - 1] + 1, layers = model->description.layers;
    g_autofree int32_t *path = g_new(int32_t, depth);
    int inherited = model->description.masked || batch->resumes || t->keeping ? depth : last_path(batch, path);

    Tensor residual = tensor_top(t->residual, batch->count);
    embed(t, batch);
    for (int layer = 0; layer < layers; layer++) {
        run_layer(t, layer, batch, &residual, t->update);
        if (inherited < depth)
            device->gather(tensor_rows(t->past[layer], inherited, depth - inherited),
                           t->activations[layer].keys_values, path + inherited);
    }
    Tensor unused = residual.data == t->spare.data ? t->residual : t->spare;
    t->normed = tensor_top(linear_exists(&model->project_out) ? unused : states, batch->answer_count);
    device->add_norm(t->normed, residual, t->update, t->final_sum, &model->final_norm);
    if (linear_exists(&model->project_out))
        linear_apply(device, &model->project_out, t->normed, states);
}

void transformer_repeat_layer(const Transformer *t, const Batch *batch, int number) {
    Tensor residual = tensor_top(t->residual, batch->count);
    t->model->device->convert(residual, tensor_top(t->activations[number].attention_sum, batch->count));
    run_layer(t, number, batch, &residual, NO_TENSOR);
}

void transformer_head(const Transformer *t, Tensor logits, Tensor states) {
    head_logits(t->model, logits,
                head_features(t->model, (HeadRoom){t->spare, t->residual, t->update}, states));
}
