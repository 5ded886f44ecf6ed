#include "model/train/learner.h"

#include <math.h>

#include "base/random.h"

static void add_block_states(Learner *learner, bool keeps_best) {
    const Parameters *parameters = learner->model->parameters;
    learner->block_count = parameters->blocks->len;
    learner->blocks = g_new(BlockState, learner->block_count);
    for (guint i = 0; i < learner->block_count; i++) {
        Tensor like = parameters_block(parameters, i).values;
        learner->blocks[i] =
            (BlockState){pool_tensor(parameters->pool, like.rows, like.columns),
                         pool_tensor(parameters->pool, like.rows, like.columns),
                         keeps_best ? pool_filled(parameters->pool, like.rows, like.columns, 0) : NO_TENSOR};
    }
}

Learner *learner_new(const Device *device, const LearnerShape *shape, GError **error) {
    g_autoptr(Learner) learner = g_new0(Learner, 1);
    learner->shape = *shape;
    learner->draft = draft_new();
    Model *model = learner->model = model_declare(shape->folder, shape->head, device, shape->precision, error);
    learner->transformer =
        model ? transformer_new(model, shape->capacity, shape->recomputes ? KEEP_LAYER_INPUTS : KEEP_ALL, error)
              : NULL;
    if (!learner->transformer)
        return NULL;
    Pool *pool = learner->transformer->pool;
    learner->backward = backward_new(learner->transformer);
    if (shape->words && shape->head.use == HEAD_WORDS)
        learner->word_weights =
            parameters_add(model->parameters, 1, (int)shape->words->words->len, PRECISION_F32, false).values;
    learner->loss = loss_new(model, pool, shape->capacity, shape->words, learner->word_weights);
    learner->states = pool_tensor(pool, shape->capacity, model->description.embedding_width);
    add_block_states(learner, shape->keeps_best);
    return device->check(error) ? g_steal_pointer(&learner) : NULL;
}

void learner_free(Learner *learner) {
    g_free(learner->blocks);
    g_free(learner->loss);
    g_free(learner->backward);
    g_clear_pointer(&learner->transformer, transformer_free);
    g_clear_pointer(&learner->model, model_free);
    draft_free(learner->draft);
    g_free(learner);
}

static void start_word_weights(const Learner *learner) {
    g_autofree float *weights = g_new(float, learner->word_weights.columns);
    for (int i = 0; i < learner->word_weights.columns; i++)
        weights[i] = label_words_get(learner->shape.words, i).weight;
    learner->model->device->upload(learner->word_weights, weights);
}

static void start_soft_head(const Learner *learner) {
    const OutputHead *head = &learner->model->head;
    g_autoptr(Pool) pool = pool_new(learner->model->device);
    g_autofree float *means = label_words_first_tokens(learner->shape.words, head->word_table.rows);
    Tensor first_tokens = pool_uploaded(pool, head->table.rows, head->word_table.rows, means);
    if (first_tokens.data)
        learner->model->device->multiply(head->table, first_tokens, head->word_table, 0);
}

bool learner_start(const Learner *learner, uint64_t key, GError **error) {
    const Device *device = learner->model->device;
    if (!parameters_start(learner->model->parameters, learner->shape.folder, key, error))
        return false;
    if (learner->word_weights.data)
        start_word_weights(learner);
    else if (learner->shape.words && learner->shape.head.fresh)
        start_soft_head(learner);
    for (guint i = 0; i < learner->block_count; i++) {
        device->fill(learner->blocks[i].first_moment, 0);
        device->fill(learner->blocks[i].second_moment, 0);
    }
    learner_refresh(learner);
    return device->check(error);
}

void learner_refresh(const Learner *learner) {
    model_refresh(learner->model);
    loss_refresh(learner->loss);
}

/* With a `scale` of 0 there is no backward pass. */
static void pass(const Learner *learner, const Sequence *sequences, int count, Dropouts dropout, uint64_t key,
                 float scale, Tally *tallies) {
    for (int first = 0, packed; first < count; first += packed) {
        packed = draft_pack(learner->draft, sequences + first, count - first, learner->states.rows);
        Batch batch = draft_batch(learner->draft);
        batch.dropout = dropout;
        batch.dropout_key = random_bits(key, first);
        Tensor states = tensor_top(learner->states, batch.answer_count);
        transformer_forward(learner->transformer, &batch, states);
        g_autoptr(GError) failure = NULL;
        if (!learner->model->device->check(&failure))
            return;
        Packed together = {sequences + first, packed, draft_sequence(learner->draft, 0),
                           batch_dropout(&batch, 0, DROP_FEATURES), learner->trial};
        Tensor gradient = loss_measure(learner->loss, &together, states, scale, tallies);
        if (scale)
            backward_run(learner->backward, &batch, gradient);
    }
}

void learner_measure(const Learner *learner, const Sequence *sequences, int count, Tally *tallies) {
    pass(learner, sequences, count, (Dropouts){0}, 0, 0, tallies);
}

void learner_study(const Learner *learner, const Sequence *sequences, int count, Dropouts dropout, uint64_t key,
                   Tally *tallies) {
    double weight = 0;
    for (int i = 0; i < count; i++)
        for (int target = 0; target < sequences[i].target_count; target++)
            weight += sequences[i].weights[target];
    pass(learner, sequences, count, dropout, key, (float)(1 / weight), tallies);
}

static Block block_of(const Learner *learner, guint number) {
    return parameters_block(learner->model->parameters, number);
}

double learner_gradient_length(const Learner *learner) {
    double squares = 0;
    for (guint i = 0; i < learner->block_count; i++)
        squares += learner->model->device->sum_squares(block_of(learner, i).gradient);
    return sqrt(squares);
}

void learner_update(const Learner *learner, Adam adam, float word_rate) {
    const OutputHead *head = &learner->model->head;
    const void *of_words = head->use == HEAD_SOFT ? head->table.data : learner->word_weights.data;
    for (guint i = 0; i < learner->block_count; i++) {
        Block block = block_of(learner, i);
        Adam own = adam;
        own.rate = block.values.data == of_words ? word_rate : adam.rate;
        own.weight_decay *= block.decays && block.values.data != of_words;
        learner->model->device->adam(block.values, block.operand, block.gradient,
                                     learner->blocks[i].first_moment, learner->blocks[i].second_moment, own);
    }
    learner_refresh(learner);
}

void learner_keep_best(const Learner *learner) {
    for (guint i = 0; i < learner->block_count; i++)
        learner->model->device->convert(learner->blocks[i].best, block_of(learner, i).values);
}

void learner_take_best(const Learner *learner) {
    for (guint i = 0; i < learner->block_count; i++)
        learner->model->device->convert(block_of(learner, i).values, learner->blocks[i].best);
}
