#include "kb/conve_step.h"

#include "base/random.h"

static const float SMOOTHING = 0.1f;
enum { KEY_DROPOUT, KEY_NEGATIVES };

/* Adam's state. The first moment is absent where single rows are stepped. */
typedef struct {
    Tensor first, second;
} Moments;

/* The rows of the table that a step with negatives uses. */
typedef struct {
    int32_t *scored;   /* the negatives, ascending, then each link's answer */
    int32_t *distinct; /* `count` rows: first the `scored_count` that were scored, then those only read */
    int32_t *place_of; /* of each row of the table: its place in `distinct` plus one, or 0 */
    int32_t *places;
    int count, scored_count;
    Tensor vectors, biases; /* of the scored rows, and then their gradients */
} Sample;

struct Stepper {
    Conve *model;
    const Graph *graph;
    StepSettings settings;
    Pool *pool;
    ConvePass *pass;
    int64_t number; /* of the step under way */
    int32_t *target_starts;
    GArray *target_columns;
    Tensor logits, question_gradient, table_gradient, bias_gradient;
    Tensor question_room, vector_room, logit_room;
    ConveLayers layer_gradients;
    Moments layer_moments, table_moments, bias_moments;
    Sample sample;
};

static Moments moments_new(Pool *pool, Tensor values, bool by_row) {
    return (Moments){by_row ? NO_TENSOR : pool_filled(pool, values.rows, values.columns, 0),
                     pool_filled(pool, values.rows, by_row ? 1 : values.columns, 0)};
}

Stepper *stepper_new(Conve *model, const Graph *graph, StepSettings settings, GError **error) {
    bool sampled = settings.negatives;
    int width = model->shape.width;
    int scored = sampled ? settings.negatives + settings.batch : model->shape.entities;
    int used = sampled ? scored + 2 * settings.batch : model->table.rows;
    g_autoptr(Stepper) stepper = g_new(Stepper, 1);
    Pool *pool = pool_new(model->device);
    *stepper = (Stepper){.model = model,
                         .graph = graph,
                         .settings = settings,
                         .pool = pool,
                         .target_starts = g_new0(int32_t, settings.batch + 1),
                         .target_columns = g_array_new(false, false, sizeof(int32_t)),
                         .logits = pool_tensor(pool, settings.batch, scored),
                         .question_gradient = pool_tensor(pool, settings.batch, width),
                         .table_gradient = pool_tensor(pool, used, width),
                         .bias_gradient = pool_tensor(pool, scored, 1),
                         .layer_gradients = conve_layers_new(pool, model->shape),
                         .layer_moments = moments_new(pool, model->layers.all, false),
                         .table_moments = moments_new(pool, model->table, sampled),
                         .bias_moments = moments_new(pool, model->biases, sampled)};
    if (sampled)
        stepper->sample = (Sample){.scored = g_new(int32_t, scored),
                                   .distinct = g_new(int32_t, used),
                                   .place_of = g_new0(int32_t, model->table.rows),
                                   .places = g_new(int32_t, used),
                                   .vectors = pool_tensor(pool, scored, width),
                                   .biases = pool_tensor(pool, scored, 1)};
    stepper->question_room = conve_operand_room(pool, stepper->question_gradient, settings.precision);
    stepper->vector_room =
        conve_operand_room(pool, tensor_shaped(model->table, scored, width), settings.precision);
    stepper->logit_room = conve_operand_room(pool, stepper->logits, settings.precision);
    stepper->pass = conve_pass_new(model, settings.batch, settings.precision, error);
    return stepper->pass ? g_steal_pointer(&stepper) : NULL;
}

void stepper_free(Stepper *stepper) {
    g_clear_pointer(&stepper->pass, conve_pass_free);
    pool_free(stepper->pool);
    g_free(stepper->target_starts);
    g_array_unref(stepper->target_columns);
    g_free(stepper->sample.scored);
    g_free(stepper->sample.distinct);
    g_free(stepper->sample.place_of);
    g_free(stepper->sample.places);
    g_free(stepper);
}

/* Evenly spaced from a random start: distinct and ascending, and every entity has the same chance. */
static void draw_negatives(int32_t *negatives, int count, int entities, uint64_t key) {
    uint64_t start = random_below(key, 0, entities);
    for (int i = 0; i < count; i++)
        negatives[i] = (int32_t)(((uint64_t)i * entities + start) / count);
}

static int compare_numbers(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* Lists the negatives that are right answers. It walks the shorter list, as a hub has millions of answers. */
static void list_drawn_answers(GArray *columns, Links answers, const int32_t *negatives, int count) {
    if (answers.count < (size_t)count) {
        for (size_t i = 0; i < answers.count; i++) {
            const int32_t *found =
                bsearch(&answers.links[i].answer, negatives, count, sizeof *negatives, compare_numbers);
            if (found)
                g_array_append_vals(columns, &(int32_t){(int32_t)(found - negatives)}, 1);
        }
        return;
    }
    for (int32_t column = 0; column < count; column++) {
        Link link = {answers.links->entity, answers.links->relation, negatives[column]};
        size_t at = links_before(answers, link);
        if (at < answers.count && answers.links[at].answer == link.answer)
            g_array_append_val(columns, column);
    }
}

static Targets list_targets(Stepper *stepper, Links batch) {
    GArray *columns = g_array_set_size(stepper->target_columns, 0);
    int negatives = stepper->settings.negatives, entities = stepper->model->shape.entities;
    for (int row = 0; row < (int)batch.count; row++) {
        Links answers = graph_answers(stepper->graph, batch.links[row]);
        if (negatives) {
            list_drawn_answers(columns, answers, stepper->sample.scored, negatives);
            g_array_append_vals(columns, &(int32_t){negatives + row}, 1);
        } else {
            for (size_t i = 0; i < answers.count; i++)
                g_array_append_val(columns, answers.links[i].answer);
        }
        stepper->target_starts[row + 1] = (int32_t)columns->len;
    }
    float low = SMOOTHING / (float)entities;
    return (Targets){stepper->target_starts, (const int32_t *)columns->data, negatives ? negatives : entities,
                     low, 1 - SMOOTHING + low};
}

/* The candidates of a batch, and where their gradients go, which may be the same place. */
typedef struct {
    Tensor vectors, biases, vector_gradient, bias_gradient;
} Candidates;

/* Returns the loss, and sets `read_gradient` to that of the rows that the questions read. */
static double differentiate(Stepper *stepper, Links batch, uint64_t key, Candidates candidates,
                            Tensor *read_gradient) {
    const Device *device = stepper->model->device;
    uint64_t dropout_key = random_bits(key, KEY_DROPOUT);
    Tensor questions =
        conve_operand(device, conve_forward(stepper->pass, batch, &dropout_key), stepper->question_room);
    Tensor vectors = conve_operand(device, candidates.vectors, stepper->vector_room);
    Tensor logits = tensor_shaped(stepper->logits, questions.rows, vectors.rows);
    Tensor question_gradient = tensor_rows(stepper->question_gradient, 0, questions.rows);
    Targets targets = list_targets(stepper, batch);
    conve_score(device, logits, questions, vectors, candidates.biases);
    double loss = device->logistic_loss(logits, &targets);
    Tensor slopes = conve_operand(device, logits, stepper->logit_room);
    device->multiply(question_gradient, slopes, vectors, 0);
    device->multiply(candidates.vector_gradient, slopes, questions, TRANSPOSE_A);
    device->sum_rows(tensor_shaped(candidates.bias_gradient, 1, logits.columns), logits);
    *read_gradient = conve_backward(stepper->pass, question_gradient, &stepper->layer_gradients);
    return loss;
}

static double differentiate_all(Stepper *stepper, Links batch, uint64_t key) {
    const Conve *model = stepper->model;
    int entities = model->shape.entities;
    Tensor gradient = stepper->table_gradient, read_gradient;
    Candidates candidates = {conve_entities(model), model->biases, tensor_rows(gradient, 0, entities),
                             stepper->bias_gradient};
    double loss = differentiate(stepper, batch, key, candidates, &read_gradient);
    model->device->fill(tensor_rows(gradient, entities, gradient.rows - entities), 0);
    model->device->scatter_add(gradient, conve_rows_read(stepper->pass), read_gradient);
    return loss;
}

static void place_rows(Sample *sample, const int32_t *rows, int count, int32_t *places) {
    for (int i = 0; i < count; i++) {
        if (!sample->place_of[rows[i]]) {
            sample->distinct[sample->count++] = rows[i];
            sample->place_of[rows[i]] = sample->count;
        }
        places[i] = sample->place_of[rows[i]] - 1;
    }
}

static double differentiate_sample(Stepper *stepper, Links batch, uint64_t key) {
    const Conve *model = stepper->model;
    const Device *device = model->device;
    Sample *sample = &stepper->sample;
    int negatives = stepper->settings.negatives, scored = negatives + (int)batch.count;
    draw_negatives(sample->scored, negatives, model->shape.entities, random_bits(key, KEY_NEGATIVES));
    for (size_t i = 0; i < batch.count; i++)
        sample->scored[negatives + i] = batch.links[i].answer;
    Tensor vectors = tensor_rows(sample->vectors, 0, scored), biases = tensor_rows(sample->biases, 0, scored);
    Tensor read_gradient;
    device->gather(vectors, model->table, sample->scored);
    device->gather(biases, model->biases, sample->scored);
    double loss =
        differentiate(stepper, batch, key, (Candidates){vectors, biases, vectors, biases}, &read_gradient);

    while (sample->count)
        sample->place_of[sample->distinct[--sample->count]] = 0;
    place_rows(sample, sample->scored, scored, sample->places);
    sample->scored_count = sample->count;
    place_rows(sample, conve_rows_read(stepper->pass), read_gradient.rows, sample->places + scored);
    Gradients sums = stepper_gradients(stepper);
    device->fill(sums.table, 0);
    device->fill(sums.biases, 0);
    device->scatter_add(sums.table, sample->places, vectors);
    device->scatter_add(sums.biases, sample->places, biases);
    device->scatter_add(sums.table, sample->places + scored, read_gradient);
    return loss;
}

Gradients stepper_gradients(const Stepper *stepper) {
    const Sample *sample = &stepper->sample;
    Gradients gradients = {stepper->layer_gradients, stepper->table_gradient, stepper->bias_gradient,
                           sample->distinct};
    if (gradients.rows) {
        gradients.table.rows = sample->count;
        gradients.biases.rows = sample->scored_count;
    }
    return gradients;
}

static void descend(const Stepper *stepper, Tensor values, const int32_t *rows, Tensor gradient,
                    Moments moments, float rate) {
    const Device *device = stepper->model->device;
    /* A row is stepped seldom, and by gradients of very different sizes, so its moment must forget quickly. */
    Adam adam = {rate, 0.9f, rows ? 0.9f : 0.999f, 1e-8f, stepper->number, 0, 1, false};
    if (rows)
        device->adam_rows(values, rows, gradient, moments.second, adam);
    else
        device->adam(values, NO_TENSOR, gradient, moments.first, moments.second, adam);
}

double stepper_step(Stepper *stepper, Links batch, int64_t number, uint64_t key, float pace) {
    const Conve *model = stepper->model;
    StepSettings settings = stepper->settings;
    double loss = (settings.negatives ? differentiate_sample : differentiate_all)(stepper, batch, key);
    Gradients gradients = stepper_gradients(stepper);
    float vector_rate = pace * settings.vector_rate;
    stepper->number = number;
    descend(stepper, model->layers.all, NULL, gradients.layers.all, stepper->layer_moments,
            pace * settings.rate);
    descend(stepper, model->table, gradients.rows, gradients.table, stepper->table_moments, vector_rate);
    descend(stepper, model->biases, gradients.rows, gradients.biases, stepper->bias_moments, vector_rate);
    return loss;
}

StepperMoments stepper_moments(const Stepper *stepper) {
    return (StepperMoments){{
        {"layers.first", stepper->layer_moments.first},
        {"layers.second", stepper->layer_moments.second},
        {"table.first", stepper->table_moments.first},
        {"table.second", stepper->table_moments.second},
        {"biases.first", stepper->bias_moments.first},
        {"biases.second", stepper->bias_moments.second},
    }};
}
