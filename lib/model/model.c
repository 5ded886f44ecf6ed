#include "model/model.h"

#include <math.h>

#include "model/loader.h"

static void load_attention(Loader *loader, Layer *layer) {
    const Description *d = &loader->model->description;
    int queries = d->heads * d->head_width, keys = d->key_heads * d->head_width;
    bool biased = d->query_key_value_bias;
    if (description_has(d, PART_QUERY_KEY_VALUE)) {
        Matrices fused = {{PART_QUERY_KEY_VALUE}, 1, d->width, queries + 2 * keys, biased};
        load_split(loader, fused, queries, &layer->query, &layer->key_value);
    } else {
        layer->query = load_linear(loader, PART_QUERY, d->width, queries, biased);
        layer->key_value = load_joined(loader, (Matrices){{PART_KEY, PART_VALUE}, 2, d->width, keys, biased});
    }
    layer->query_norm = load_norm(loader, PART_QUERY_NORM, d->head_width);
    layer->key_norm = load_norm(loader, PART_KEY_NORM, d->head_width);
    layer->attention_out = load_linear(loader, PART_ATTENTION_OUT, queries, d->width, d->attention_out_bias);
}

static void load_layers(Loader *loader) {
    Model *model = loader->model;
    const Description *d = &model->description;
    Norm earlier = load_norm(loader, PART_EMBEDDING_NORM, d->width);
    model->layers = g_new0(Layer, d->layers);
    for (; loader->layer < d->layers; loader->layer++) {
        Layer *layer = &model->layers[loader->layer];
        Norm of_attention = load_norm(loader, PART_ATTENTION_NORM, d->width);
        Norm of_feed = load_norm(loader, PART_FEED_NORM, d->width);
        layer->attention_norm = d->norm_first ? of_attention : earlier;
        layer->feed_norm = d->norm_first ? of_feed : of_attention;
        earlier = of_feed;
        load_attention(loader, layer);
        Matrices gated = {{PART_GATE, PART_EXPAND}, 2, d->width, d->inner_width, d->feed_bias};
        layer->expand = description_has(d, PART_GATE)
                            ? load_joined(loader, gated)
                            : load_linear(loader, PART_EXPAND, d->width, d->inner_width, d->feed_bias);
        layer->contract = load_linear(loader, PART_CONTRACT, d->inner_width, d->width, d->feed_bias);
    }
    model->final_norm = d->norm_first ? load_norm(loader, PART_FINAL_NORM, d->width) : earlier;
}

/* Half of the buckets are for later keys. Of each half, half hold one distance, and the rest widen up to 128.
 */
static int distance_bucket(int distance, int buckets) {
    int half = buckets / 2, exact = half / 2, size = ABS(distance);
    int bucket = size < exact ? size : exact + (int)(log2((double)size / exact) / log2(128. / exact) * exact);
    return MIN(bucket, half - 1) + (distance > 0 ? half : 0);
}

static void load_distance_bias(Loader *loader) {
    Model *model = loader->model;
    const Description *d = &model->description;
    model->bucket_biases = load_table(loader, PART_DISTANCE_BIAS, d->distance_buckets, d->heads);
    if (!model->bucket_biases.data)
        return;
    int span = 2 * d->window - 1;
    g_autofree float *members = g_new0(float, (size_t)d->distance_buckets *span);
    for (int i = 0; i < span; i++)
        members[(size_t)distance_bucket(i - (d->window - 1), d->distance_buckets) * span + i] = 1;
    model->distance_buckets = pool_uploaded(model->pool, d->distance_buckets, span, members);
    model->distance_bias = pool_tensor(model->pool, d->heads, span);
}

static void load_embeddings(Loader *loader) {
    Model *model = loader->model;
    const Description *d = &model->description;
    model->tokens = load_table(loader, PART_TOKENS, d->vocabulary, d->embedding_width);
    Tensor positions = load_table(loader, PART_POSITIONS, d->position_offset + d->window, d->width);
    if (positions.data)
        model->positions = tensor_rows(positions, d->position_offset, d->window);
    model->token_types = load_table(loader, PART_TOKEN_TYPES, d->token_types, d->width);
    load_distance_bias(loader);
    if (d->embedding_width != d->width) {
        model->project_in = load_linear(loader, PART_PROJECT_IN, d->embedding_width, d->width, false);
        model->project_out = load_linear(loader, PART_PROJECT_OUT, d->width, d->embedding_width, false);
    }
}

static void load_words_head(Loader *loader, OutputHead *head) {
    const Description *d = &loader->model->description;
    head->table =
        d->tied_head ? loader->model->tokens : load_table(loader, PART_HEAD, d->vocabulary, d->embedding_width);
    head->transform = load_linear(loader, PART_HEAD_TRANSFORM, d->width, d->width, true);
    head->activation = d->head_activation;
    head->norm = load_norm(loader, PART_HEAD_NORM, d->width);
    head->norm.replaces = false;
    bool own_bias = d->masked && !d->tied_head && loader_has(loader, PART_HEAD, "bias");
    head->bias = load_bias(loader, own_bias ? PART_HEAD : PART_HEAD_BIAS, d->vocabulary);
    if (*loader->error)
        g_prefix_error(loader->error, "the model needs a head that predicts words: ");
}

/* The head of words stays whole, so that the folder is still a masked model's. */
static void load_soft_head(Loader *loader, OutputHead *head, HeadShape shape) {
    load_words_head(loader, head);
    head->word_table = head->table;
    head->bias = NO_TENSOR;
    loader->fresh = shape.fresh;
    head->table = load_table(loader, PART_SOFT, shape.classes, head->word_table.columns);
    loader->fresh = false;
}

static void load_task_head(Loader *loader, OutputHead *head, HeadShape shape) {
    const Description *d = &loader->model->description;
    if (shape.use != HEAD_SPANS) {
        Part part = shape.use == HEAD_CLASSES && description_has(d, PART_CLASS_TRANSFORM) ? PART_CLASS_TRANSFORM
                                                                                          : PART_POOLER;
        loader->fresh = shape.fresh && !loader_has(loader, part, "weight");
        head->transform = load_linear(loader, part, d->width, d->width, true);
        head->activation = ACTIVATION_TANH;
    }
    Part part = shape.use == HEAD_CLASSES   ? PART_CLASSES
                : shape.use == HEAD_CHOICES ? PART_CHOICES
                                            : PART_SPANS;
    int outputs = shape.use == HEAD_CLASSES ? shape.classes : shape.use == HEAD_CHOICES ? 1 : 2;
    loader->fresh = shape.fresh;
    head->table = load_table(loader, part, outputs, d->embedding_width);
    head->bias = d->masked || shape.use == HEAD_SPANS ? load_bias(loader, part, outputs) : NO_TENSOR;
    loader->fresh = false;
}

static Model *build(const char *folder, HeadShape head, Model start, GError **error) {
    g_autoptr(Model) model = g_memdup2(&start, sizeof start);
    model->pool = pool_new(model->device);
    model->head.use = head.use;
    g_autoptr(Loader) loader =
        description_read(folder, &model->description, error) ? loader_new(folder, model, error) : NULL;
    if (!loader)
        return NULL;
    load_embeddings(loader);
    if (head.use == HEAD_WORDS && !*error)
        load_words_head(loader, &model->head);
    else if (head.use == HEAD_SOFT && !*error)
        load_soft_head(loader, &model->head, head);
    else if (head.use > HEAD_WORDS)
        load_task_head(loader, &model->head, head);
    load_layers(loader);
    return !*error && model->device->check(error) ? g_steal_pointer(&model) : NULL;
}

Model *model_load(const char *folder, HeadShape head, const Device *device, Precision precision,
                  GError **error) {
    Model *model = build(folder, head, (Model){.device = device, .precision = precision}, error);
    if (model)
        model_refresh(model);
    return model;
}

Model *model_declare(const char *folder, HeadShape head, const Device *device, Precision precision,
                     GError **error) {
    return build(folder, head,
                 (Model){.device = device, .precision = precision, .parameters = parameters_new(device)},
                 error);
}

void model_refresh(const Model *model) {
    if (model->distance_bias.data)
        model->device->multiply(model->distance_bias, model->bucket_biases, model->distance_buckets,
                                TRANSPOSE_A);
}

void model_free(Model *model) {
    g_clear_pointer(&model->parameters, parameters_free);
    pool_free(model->pool);
    g_free(model->layers);
    g_free(model);
}

Tensor linear_apply(const Device *device, const Linear *linear, Tensor in, Tensor room) {
    Tensor out = tensor_top(room, in.rows);
    if (linear->weight)
        device->linear(out, in, linear->weight, linear->bias);
    else
        device->linear_unpacked(out, in, linear->matrix, linear->bias);
    return out;
}
