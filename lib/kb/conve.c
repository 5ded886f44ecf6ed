#include "kb/conve.h"

#include <math.h>

#include "base/random.h"

enum { FILTERS = 32, TAPS = CONVE_WINDOW * CONVE_WINDOW, LINE_FLOATS = 16, DRAWN_AT_ONCE = 1 << 20 };
static const float DROPOUT_RATES[STAGES] = {0.2f, 0.2f, 0.3f};

int conve_image_width(int width) {
    for (int side = (int)sqrt(width); side >= CONVE_WINDOW; side--)
        if (width % side == 0)
            return side;
    return 0;
}

static Image image_of(ConveShape shape) {
    return (Image){2 * shape.width / shape.image_width, shape.image_width, CONVE_WINDOW};
}

static int window_places(ConveShape shape) {
    Image image = image_of(shape);
    return (image.height - image.window + 1) * (image.width - image.window + 1);
}

static int channels(ConveShape shape, Stage stage) {
    return stage == STAGE_IMAGE ? 1 : stage == STAGE_FEATURES ? FILTERS : shape.width;
}

/* Takes the next part of the one-column tensor `all`, or only counts it if there is none yet. */
static Tensor carve(Tensor all, int *used, int rows, int columns) {
    int first = *used;
    *used += (rows * columns + LINE_FLOATS - 1) / LINE_FLOATS * LINE_FLOATS;
    return all.data ? tensor_shaped(tensor_rows(all, first, rows * columns), rows, columns) : NO_TENSOR;
}

static int carve_layers(ConveLayers *layers, ConveShape shape) {
    int used = 0;
    layers->projection = carve(layers->all, &used, window_places(shape) * FILTERS, shape.width);
    layers->projection_bias = carve(layers->all, &used, 1, shape.width);
    layers->filters = carve(layers->all, &used, TAPS, FILTERS);
    for (Stage stage = 0; stage < STAGES; stage++) {
        layers->gain[stage] = carve(layers->all, &used, 1, channels(shape, stage));
        layers->shift[stage] = carve(layers->all, &used, 1, channels(shape, stage));
    }
    return used;
}

ConveLayers conve_layers_new(Pool *pool, ConveShape shape) {
    ConveLayers layers = {0};
    layers.all = pool_filled(pool, carve_layers(&layers, shape), 1, 0);
    carve_layers(&layers, shape);
    return layers;
}

Conve *conve_new(const Device *device, ConveShape shape, GError **error) {
    g_autoptr(Conve) model = g_new(Conve, 1);
    Pool *pool = pool_new(device);
    *model = (Conve){.device = device,
                     .pool = pool,
                     .shape = shape,
                     .table = pool_tensor(pool, shape.entities + 2 * shape.relations, shape.width),
                     .biases = pool_tensor(pool, shape.entities, 1),
                     .layers = conve_layers_new(pool, shape)};
    for (Stage stage = 0; stage < STAGES; stage++) {
        model->running_mean[stage] = pool_tensor(pool, 1, channels(shape, stage));
        model->running_variance[stage] = pool_tensor(pool, 1, channels(shape, stage));
    }
    return device->check(error) ? g_steal_pointer(&model) : NULL;
}

void conve_free(Conve *model) {
    pool_free(model->pool);
    g_free(model);
}

static void draw_uniform(const Device *device, Tensor tensor, uint64_t key, double bound) {
    int step = DRAWN_AT_ONCE / tensor.columns;
    g_autofree float *values = g_new(float, DRAWN_AT_ONCE);
    for (int row = 0; row < tensor.rows; row += step) {
        Tensor piece = tensor_rows(tensor, row, MIN(step, tensor.rows - row));
        size_t first = (size_t)row * tensor.columns, count = tensor_count(piece);
#pragma omp parallel for
        for (size_t i = 0; i < count; i++)
            values[i] = (float)(bound * (2 * random_unit(key, first + i) - 1));
        device->upload(piece, values);
    }
}

/* Xavier's bounds for the vectors, and PyTorch's for the layers. */
void conve_randomise(Conve *model, uint64_t key) {
    const Device *device = model->device;
    const ConveLayers *layers = &model->layers;
    double projection_bound = 1 / sqrt(layers->projection.rows);
    draw_uniform(device, model->table, random_bits(key, 0),
                 sqrt(6.0 / (model->table.rows + model->shape.width)));
    draw_uniform(device, layers->filters, random_bits(key, 1), 1 / sqrt(TAPS));
    draw_uniform(device, layers->projection, random_bits(key, 2), projection_bound);
    draw_uniform(device, layers->projection_bias, random_bits(key, 3), projection_bound);
    device->fill(model->biases, 0);
    for (Stage stage = 0; stage < STAGES; stage++) {
        device->fill(layers->gain[stage], 1);
        device->fill(layers->shift[stage], 0);
        device->fill(model->running_mean[stage], 0);
        device->fill(model->running_variance[stage], 1);
    }
}

ConveParts conve_parts(const Conve *model) {
    const ConveLayers *layers = &model->layers;
    return (ConveParts){{
        {"entities", conve_entities(model)},
        {"relations", tensor_rows(model->table, model->shape.entities, 2 * model->shape.relations)},
        {"biases", model->biases},
        {"filters", layers->filters},
        {"projection", layers->projection},
        {"projection_bias", layers->projection_bias},
        {"image.gain", layers->gain[STAGE_IMAGE]},
        {"image.shift", layers->shift[STAGE_IMAGE]},
        {"image.mean", model->running_mean[STAGE_IMAGE]},
        {"image.variance", model->running_variance[STAGE_IMAGE]},
        {"features.gain", layers->gain[STAGE_FEATURES]},
        {"features.shift", layers->shift[STAGE_FEATURES]},
        {"features.mean", model->running_mean[STAGE_FEATURES]},
        {"features.variance", model->running_variance[STAGE_FEATURES]},
        {"hidden.gain", layers->gain[STAGE_HIDDEN]},
        {"hidden.shift", layers->shift[STAGE_HIDDEN]},
        {"hidden.mean", model->running_mean[STAGE_HIDDEN]},
        {"hidden.variance", model->running_variance[STAGE_HIDDEN]},
    }};
}

Tensor conve_operand_room(Pool *pool, Tensor like, Precision precision) {
    return precision == PRECISION_BF16 ? pool_operand(pool, like.rows, like.columns, precision) : NO_TENSOR;
}

Tensor conve_operand(const Device *device, Tensor tensor, Tensor room) {
    if (!room.data)
        return tensor;
    Tensor operand = tensor_shaped(room, tensor.rows, tensor.columns);
    device->convert(operand, tensor);
    return operand;
}

/* Each buffer has a row for each question. */
struct ConvePass {
    const Conve *model;
    Pool *pool;
    int rows;
    int32_t *rows_read;
    uint64_t dropout_key;
    Tensor patches, raw[STAGES], normed[STAGES];
    BatchNorm norms[STAGES];
    Tensor features_room, projection_room, gradient_room;
    Tensor features, projection; /* as operands */
};

ConvePass *conve_pass_new(const Conve *model, int most_rows, Precision precision, GError **error) {
    g_autoptr(ConvePass) pass = g_new(ConvePass, 1);
    Pool *pool = pool_new(model->device);
    ConveShape shape = model->shape;
    *pass = (ConvePass){.model = model,
                        .pool = pool,
                        .rows_read = g_new(int32_t, 2 * most_rows),
                        .patches = pool_tensor(pool, most_rows, window_places(shape) * TAPS)};
    const int sizes[STAGES] = {2 * shape.width, window_places(shape) * FILTERS, shape.width};
    for (Stage stage = 0; stage < STAGES; stage++) {
        pass->raw[stage] = pool_tensor(pool, most_rows, sizes[stage]);
        pass->normed[stage] = pool_tensor(pool, most_rows, sizes[stage]);
        pass->norms[stage] = (BatchNorm){model->layers.gain[stage],
                                         model->layers.shift[stage],
                                         model->running_mean[stage],
                                         model->running_variance[stage],
                                         pool_tensor(pool, 1, channels(shape, stage)),
                                         pool_tensor(pool, 1, channels(shape, stage))};
    }
    pass->features_room = conve_operand_room(pool, pass->normed[STAGE_FEATURES], precision);
    pass->projection_room = conve_operand_room(pool, model->layers.projection, precision);
    pass->gradient_room = conve_operand_room(pool, pass->normed[STAGE_HIDDEN], precision);
    return model->device->check(error) ? g_steal_pointer(&pass) : NULL;
}

void conve_pass_free(ConvePass *pass) {
    pool_free(pass->pool);
    g_free(pass->rows_read);
    g_free(pass);
}

const int32_t *conve_rows_read(const ConvePass *pass) {
    return pass->rows_read;
}

static Tensor by_question(const ConvePass *pass, Tensor buffer) {
    return tensor_rows(buffer, 0, pass->rows);
}

static Tensor in_columns(const ConvePass *pass, Tensor buffer, int columns) {
    return tensor_shaped(buffer, pass->rows * (buffer.columns / columns), columns);
}

static Tensor by_channel(const ConvePass *pass, Tensor buffer, Stage stage) {
    return in_columns(pass, buffer, channels(pass->model->shape, stage));
}

/* A question loses whole channels of its features, and single values elsewhere. */
static void drop(const ConvePass *pass, Tensor buffer, Stage stage) {
    bool whole_channels = stage == STAGE_FEATURES;
    Tensor rows = whole_channels ? by_channel(pass, buffer, stage) : by_question(pass, buffer);
    pass->model->device->dropout(rows, rows,
                                 (Dropout){random_bits(pass->dropout_key, stage), DROPOUT_RATES[stage],
                                           whole_channels ? buffer.columns / FILTERS : 1});
}

static void normalise(const ConvePass *pass, Stage stage, bool training) {
    if (training && stage == STAGE_HIDDEN)
        drop(pass, pass->raw[stage], stage);
    pass->model->device->batch_norm(by_channel(pass, pass->normed[stage], stage),
                                    by_channel(pass, pass->raw[stage], stage), &pass->norms[stage], training,
                                    stage != STAGE_IMAGE);
    if (training && stage != STAGE_HIDDEN)
        drop(pass, pass->normed[stage], stage);
}

static void normalise_backward(const ConvePass *pass, Stage stage, Tensor gradient, const ConveLayers *layers) {
    if (stage != STAGE_HIDDEN)
        drop(pass, gradient, stage);
    pass->model->device->batch_norm_backward(by_channel(pass, gradient, stage), layers->gain[stage],
                                             layers->shift[stage], by_channel(pass, pass->raw[stage], stage),
                                             &pass->norms[stage], stage != STAGE_IMAGE);
    if (stage == STAGE_HIDDEN)
        drop(pass, gradient, stage);
}

Tensor conve_forward(ConvePass *pass, Links questions, const uint64_t *dropout_key) {
    const Conve *model = pass->model;
    const Device *device = model->device;
    bool training = dropout_key;
    pass->rows = (int)questions.count;
    pass->dropout_key = training ? *dropout_key : 0;
    for (int i = 0; i < pass->rows; i++) {
        pass->rows_read[2 * i] = questions.links[i].entity;
        pass->rows_read[2 * i + 1] = model->shape.entities + questions.links[i].relation;
    }
    Tensor patches = in_columns(pass, pass->patches, TAPS), hidden = by_question(pass, pass->raw[STAGE_HIDDEN]);

    device->gather(in_columns(pass, pass->raw[STAGE_IMAGE], model->shape.width), model->table, pass->rows_read);
    normalise(pass, STAGE_IMAGE, training);
    device->unfold(patches, by_question(pass, pass->normed[STAGE_IMAGE]), image_of(model->shape));
    device->multiply(in_columns(pass, pass->raw[STAGE_FEATURES], FILTERS), patches, model->layers.filters, 0);
    normalise(pass, STAGE_FEATURES, training);
    pass->features =
        conve_operand(device, by_question(pass, pass->normed[STAGE_FEATURES]), pass->features_room);
    pass->projection = conve_operand(device, model->layers.projection, pass->projection_room);
    device->multiply(hidden, pass->features, pass->projection, 0);
    device->add_bias(hidden, model->layers.projection_bias);
    normalise(pass, STAGE_HIDDEN, training);
    return by_question(pass, pass->normed[STAGE_HIDDEN]);
}

/* Each layer's input is overwritten by its gradient, once the weights have theirs. */
Tensor conve_backward(ConvePass *pass, Tensor gradient, const ConveLayers *layers) {
    const Conve *model = pass->model;
    const Device *device = model->device;
    Tensor features = by_question(pass, pass->normed[STAGE_FEATURES]);
    Tensor maps = in_columns(pass, features, FILTERS), patches = in_columns(pass, pass->patches, TAPS);
    Tensor images = by_question(pass, pass->normed[STAGE_IMAGE]);

    normalise_backward(pass, STAGE_HIDDEN, gradient, layers);
    device->sum_rows(layers->projection_bias, gradient);
    Tensor operand = conve_operand(device, gradient, pass->gradient_room);
    device->multiply(layers->projection, pass->features, operand, TRANSPOSE_A);
    device->multiply(features, operand, pass->projection, TRANSPOSE_B);
    normalise_backward(pass, STAGE_FEATURES, features, layers);
    device->multiply(layers->filters, patches, maps, TRANSPOSE_A);
    device->multiply(patches, maps, model->layers.filters, TRANSPOSE_B);
    device->unfold_backward(images, patches, image_of(model->shape));
    normalise_backward(pass, STAGE_IMAGE, images, layers);
    return in_columns(pass, images, model->shape.width);
}

void conve_score(const Device *device, Tensor logits, Tensor questions, Tensor vectors, Tensor biases) {
    device->multiply(logits, questions, vectors, TRANSPOSE_B);
    device->add_bias(logits, tensor_shaped(biases, 1, biases.rows));
}
