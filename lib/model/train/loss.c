#include "model/train/loss.h"

#include "base/softmax.h"
#include "model/head.h"
#include "model/train/backward.h"

/* The logits of a vocabulary are made for so many answers at a time. */
enum { WORD_ROWS = 1024 };

struct Loss {
    const Model *model;
    const LabelWords *words;
    Tensor word_weights;
    HeadRoom room;
    Tensor logits;
    /* The operands of a head of words. A softmax cannot tell that a mean was taken off the table's rows, but
     * without it 16 bits would move GPT-2's log-probabilities by 0.1. */
    Tensor table, features, logit_gradient;
    Tensor feature_gradient, activated_gradient, transformed_gradient, state_gradient;
};

Loss *loss_new(const Model *model, Pool *pool, int most_answers, const LabelWords *words, Tensor word_weights) {
    Tensor table = model->head.table;
    int width = table.columns,
        rows = model->head.use == HEAD_WORDS ? MIN(WORD_ROWS, most_answers) : most_answers;
    Loss loss = {.model = model,
                 .words = words,
                 .word_weights = word_weights,
                 .logits = pool_tensor(pool, rows, table.rows),
                 .table = table,
                 .feature_gradient = pool_tensor(pool, most_answers, width)};
    if (model->head.use == HEAD_WORDS) {
        loss.features = pool_operand(pool, rows, width, model->precision);
        loss.logit_gradient = pool_operand(pool, rows, table.rows, model->precision);
        if (model->precision != PRECISION_F32)
            loss.table = pool_operand(pool, table.rows, width, model->precision);
    }
    if (linear_exists(&model->head.transform))
        for (Tensor *const *tensor = (Tensor *const[]){&loss.room.transformed, &loss.room.activated,
                                                       &loss.room.features, &loss.activated_gradient,
                                                       &loss.transformed_gradient, &loss.state_gradient, NULL};
             *tensor; tensor++)
            **tensor = pool_tensor(pool, most_answers, width);
    return g_memdup2(&loss, sizeof loss);
}

void loss_refresh(const Loss *loss) {
    if (loss->table.type != DTYPE_F32)
        loss->model->device->centre(loss->table, loss->model->head.table);
}

/* From the gradient of some logits to those of the head's table, its bias and their features. */
static void table_backward(const Loss *loss, Tensor logit_gradient, Tensor features, int first) {
    const Model *model = loss->model;
    const Device *device = model->device;
    device->multiply(parameters_gradient(model->parameters, model->head.table), logit_gradient, features,
                     TRANSPOSE_A | ACCUMULATE);
    if (model->head.bias.data)
        device->add_row_sum(parameters_gradient(model->parameters, model->head.bias), logit_gradient);
    device->multiply(tensor_rows(loss->feature_gradient, first, features.rows), logit_gradient, loss->table, 0);
}

/* As the device's cross_entropy, where the right columns are the classes of the label words. */
static void weigh_label_words(const Loss *loss, int trial, Tensor gradient, Tensor logits, Choices right,
                              float *losses, bool *hits) {
    const Device *device = loss->model->device;
    Tensor learning = parameters_gradient(loss->model->parameters, loss->word_weights);
    g_autofree float *values = tensor_downloaded(device, logits),
                     *weights = tensor_downloaded(device, loss->word_weights);
    g_autofree float *weight_gradient = tensor_downloaded(device, learning);
    for (int row = 0; row < logits.rows; row++)
        losses[row] = label_words_loss(&(WordUsage){loss->words, trial, weights, weight_gradient},
                                       values + (size_t)row * logits.columns, logits.columns,
                                       right.columns[row], right.weights[row], &hits[row]);
    device->upload(learning, weight_gradient);
    device->upload(logits, values);
    device->convert(gradient, logits);
}

static void measure_words(const Loss *loss, const Packed *packed, Tensor features, float scale,
                          Tally *tallies) {
    const Device *device = loss->model->device;
    const Sequence *all = &packed->all;
    int count = all->answer_count, blocks = (count + WORD_ROWS - 1) / WORD_ROWS;
    g_autofree float *weights = g_new0(float, count), *losses = g_new0(float, count);
    g_autofree bool *hits = g_new0(bool, count);
    for (int i = 0; i < count; i++)
        weights[i] = all->weights[i] * scale;
    for (int block = 0; block < blocks; block++) {
        int first = count * block / blocks, rows = count * (block + 1) / blocks - first;
        Tensor operand = tensor_top(loss->features, rows), logits = tensor_top(loss->logits, rows);
        Tensor gradient = tensor_top(loss->logit_gradient, rows);
        device->convert(operand, tensor_rows(features, first, rows));
        device->linear_unpacked(logits, operand, loss->table, loss->model->head.bias);
        Choices right = {all->targets + first, weights + first};
        if (loss->word_weights.data)
            weigh_label_words(loss, packed->trial, gradient, logits, right, losses + first, hits + first);
        else
            device->cross_entropy(gradient, logits, right, losses + first, hits + first);
        if (scale)
            table_backward(loss, gradient, operand, first);
    }
    for (int i = 0, at = 0; i < packed->count; i++)
        for (int end = at + packed->sequences[i].answer_count; at < end; at++) {
            double weight = all->weights[at];
            tally_add(&tallies[packed->sequences[i].group],
                      (Tally){weight, weight * losses[at], weight * hits[at]});
        }
}

/* Turns a sequence's logits into their gradient. With two targets, each has every other logit. */
static Tally pick_among(float *logits, int count, const Sequence *sequence, float scale) {
    int stride = sequence->target_count, size = count / stride;
    g_autofree double *shares = g_new(double, size);
    Tally tally = {0};
    bool hit = true;
    for (int target = 0; target < stride; target++, logits++) {
        int right = sequence->targets[target];
        double weight = sequence->weights[target], log_sum;
        for (int i = 0; i < size; i++)
            shares[i] = logits[i * stride];
        hit &= softmax(shares, size, &log_sum) == right;
        tally_add(&tally, (Tally){weight, weight * (log_sum - logits[right * stride]), 0});
        for (int i = 0; i < size; i++)
            logits[i * stride] = (float)((shares[i] - (i == right)) * weight * scale);
    }
    tally.right = tally.weight * hit;
    return tally;
}

/* The other heads have few logits, so the host takes their loss. */
static void measure_task(const Loss *loss, const Packed *packed, Tensor features, float scale, Tally *tallies) {
    const Device *device = loss->model->device;
    Tensor logits = tensor_top(loss->logits, features.rows);
    head_logits(loss->model, logits, features);
    g_autofree float *values = tensor_downloaded(device, logits);
    float *own = values;
    for (const Sequence *sequence = packed->sequences; sequence < packed->sequences + packed->count;
         sequence++) {
        int count = sequence->answer_count * logits.columns;
        tally_add(&tallies[sequence->group], pick_among(own, count, sequence, scale));
        own += count;
    }
    if (scale) {
        device->upload(logits, values);
        table_backward(loss, logits, features, 0);
    }
}

static Tensor transform_backward(const Loss *loss, Tensor states, Tensor feature_gradient) {
    const Model *model = loss->model;
    Tensor activated = tensor_top(loss->activated_gradient, states.rows);
    Tensor transformed = tensor_top(loss->transformed_gradient, states.rows);
    model->device->fill(activated, 0);
    norm_backward(model, &model->head.norm, activated, feature_gradient, loss->room.activated);
    model->device->activate_backward(transformed, activated, tensor_top(loss->room.transformed, states.rows),
                                     model->head.activation);
    return linear_backward(model, &model->head.transform, states, transformed, loss->state_gradient, 0);
}

Tensor loss_measure(const Loss *loss, const Packed *packed, Tensor states, float scale, Tally *tallies) {
    const Model *model = loss->model;
    bool words = model->head.use == HEAD_WORDS, transforms = linear_exists(&model->head.transform);
    Dropout dropout = transforms && !words && model->head.use != HEAD_SOFT ? packed->dropout : (Dropout){0};
    Tensor features = head_features(model, loss->room, states);
    model->device->dropout(features, features, dropout);
    (words ? measure_words : measure_task)(loss, packed, features, scale, tallies);
    if (!scale)
        return NO_TENSOR;
    Tensor gradient = tensor_top(loss->feature_gradient, states.rows);
    model->device->dropout(gradient, gradient, dropout);
    return transforms ? transform_backward(loss, states, gradient) : gradient;
}
