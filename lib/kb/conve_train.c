#include "kb/conve_train.h"

#include <math.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/output.h"
#include "base/progress.h"
#include "base/random.h"
#include "base/vectorise.h"
#include "compute/meter.h"
#include "kb/ranking.h"

enum { KEY_VALUES, KEY_ORDER, KEY_STEPS };

/* Unless told otherwise, a run sees about this many examples, which takes a few minutes. A larger graph still
 * gets the fewest epochs, since a vector learns only from its own triples, however many others there are. */
enum { USUAL_EXAMPLES = 2800000, FEWEST_USUAL_EPOCHS = 12, MOST_USUAL_EPOCHS = 100, MOST_SAMPLED_EPOCHS = 200 };

/* The first steps touch fresh memory and prepare their products, so they are slower than the rest. */
enum { UNTIMED_STEPS = 4, TIMED_STEPS = 16 };

/* The libraries, their buffers, and the buffers of files. */
enum { SUNDRY_BYTES = 64 << 20 };

/* With negatives an example is a link. Without, it is a question with all its answers: its first link. */
static GArray *list_examples(const Graph *graph, int negatives) {
    if (negatives)
        return g_array_ref(graph->links);
    GArray *examples = g_array_new(false, false, sizeof(Link));
    Links all = graph_links(graph);
    for (size_t i = 0; i < all.count; i += graph_answers(graph, all.links[i]).count)
        g_array_append_val(examples, all.links[i]);
    return examples;
}

static TrainingState *state_for(const Device *device, const Training *training, GError **error) {
    return state_new(device, training->shape, training->graph, training->step, training->valid, error);
}

static size_t bytes_to_add(const Training *training, size_t examples) {
    g_autoptr(GError) never = NULL;
    if (training->epochs == 0) {
        conve_free(conve_new(meter_start(), training->shape, &never));
        return meter_bytes();
    }
    state_free(state_for(meter_start(), training, &never));
    size_t order = sizeof(uint32_t) * examples, places = sizeof(int32_t) * training->shape.entities;
    return meter_bytes() + order + places + (training->valid ? ranking_bytes(training->shape) : 0);
}

static bool check_memory(const Training *training, size_t examples, GError **error) {
    double needed = (double)(memory_resident() + bytes_to_add(training, examples) + SUNDRY_BYTES) / 1e9;
    double reach = (double)memory_within_reach() / 1e9;
    if (needed > reach)
        return fail(error, "needs about %.1f GB of memory, and %.1f GB is free; lower --width%s%s", needed,
                    reach, training->step.negatives ? " or --batch" : ", or give --negatives",
                    training->valid ? ", or leave out --valid" : "");
    note("%d entities and %u triples need about %.1f GB of memory", training->shape.entities,
         training->graph->links->len / 2, needed);
    return true;
}

static void initialise(Conve *model, const Training *training) {
    conve_randomise(model, random_bits(training->seed, KEY_VALUES));
    /* Scores start at the odds of one right answer, or the first epochs would only learn that. */
    int scored = training->step.negatives ? training->step.negatives : model->shape.entities;
    model->device->fill(model->biases, -logf((float)scored));
}

static uint64_t fingerprint_of(const Training *training) {
    StepSettings step = training->step;
    const uint64_t all[] = {training->graph->digest,
                            training->valid ? training->valid->digest : 0,
                            training->shape.width,
                            training->epochs,
                            training->seed,
                            step.batch,
                            step.negatives,
                            float_bits(step.rate),
                            float_bits(step.vector_rate),
                            step.precision};
    return XXH3_64bits(all, sizeof all);
}

static bool start_or_resume(TrainingState *state, const Training *training, GError **error) {
    const char *path = training->checkpoint;
    state->fingerprint = fingerprint_of(training);
    g_autoptr(Output) writable = path ? output_open(path, error) : NULL; /* known now, not after an interval */
    if (*error)
        return false;
    if (path && g_file_test(path, G_FILE_TEST_EXISTS))
        return state_load(state, path, error);
    initialise(state->model, training);
    return true;
}

typedef struct {
    const Training *training;
    TrainingState *state;
    const GArray *examples;
    int64_t epoch_steps, all_steps;
    uint32_t *order; /* of the examples in this epoch */
    Link *batch;
    Progress progress;
} Run;

static void run_clear(Run *run) {
    g_free(run->order);
    g_free(run->batch);
    progress_clear(&run->progress);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* The batches are as even as can be, since a last one of a few rows would upset the norms. */
static bool take_step(Run *run, GError **error) {
    int64_t done = run->state->position.steps++;
    size_t count = run->examples->len, steps = run->epoch_steps, step = done % steps;
    size_t first = count * step / steps, size = count * (step + 1) / steps - first;
    for (size_t i = 0; i < size; i++)
        run->batch[i] = g_array_index(run->examples, Link, run->order[first + i]);
    float pace = (float)(1 - (double)done / (double)run->all_steps);
    uint64_t key = random_bits(random_bits(run->training->seed, KEY_STEPS), done);
    double loss = stepper_step(run->state->stepper, (Links){run->batch, size}, done + 1, key, pace);
    progress_advance(&run->progress, 1);
    return run->state->model->device->check(error) &&
           (isfinite(loss) ||
            fail(error, "the loss is not finite in epoch %d; lower --rate", (int)(done / steps) + 1));
}

static bool keep_if_best(const Run *run, GError **error) {
    TrainingState *state = run->state;
    Ranking ranking;
    if (!ranking_measure(&ranking, state->model, run->training->valid, run->training->graph, error))
        return false;
    if (ranking.mrr <= state->position.best_mrr)
        return true;
    state->position.best_mrr = ranking.mrr;
    state->position.best_epoch = state->position.steps / run->epoch_steps;
    ConveParts from = conve_parts(state->model), to = conve_parts(state->best);
    for (int i = 0; i < CONVE_PARTS; i++)
        state->model->device->convert(to.at[i].tensor, from.at[i].tensor);
    return true;
}

static char *spell_duration(double seconds) {
    return seconds < 120    ? g_strdup_printf("%.3g seconds", seconds)
           : seconds < 7200 ? g_strdup_printf("%.0f minutes", seconds / 60)
                            : g_strdup_printf("%.1f hours", seconds / 3600);
}

static void note_time(Run *run, double step_seconds) {
    g_autofree char *epoch = spell_duration(step_seconds * (double)run->epoch_steps);
    g_autofree char *rest =
        spell_duration(step_seconds * (double)(run->all_steps - run->state->position.steps));
    progress_clear(&run->progress);
    note("at %.1f ms a step, an epoch takes about %s, and the rest of the %d epochs about %s",
         1000 * step_seconds, epoch, run->training->epochs, rest);
}

static bool take_steps(Run *run, GError **error) {
    const Training *training = run->training;
    const Position *position = &run->state->position;
    double saved = seconds_now(), timed = 0;
    for (int64_t taken = 0; position->steps < run->all_steps; taken++) {
        if (taken == 0 || position->steps % run->epoch_steps == 0)
            random_permutation(
                random_bits(random_bits(training->seed, KEY_ORDER), position->steps / run->epoch_steps),
                run->order, run->examples->len);
        if (taken > 0 && training->checkpoint && seconds_now() - saved >= training->checkpoint_seconds) {
            if (!state_save(run->state, training->checkpoint, error))
                return false;
            saved = seconds_now();
        }
        double started = seconds_now();
        if (!take_step(run, error))
            return false;
        timed += taken < UNTIMED_STEPS ? 0 : seconds_now() - started;
        if (taken + 1 == UNTIMED_STEPS + TIMED_STEPS)
            note_time(run, timed / TIMED_STEPS);
        if (training->valid && position->steps % run->epoch_steps == 0 && !keep_if_best(run, error))
            return false;
    }
    return true;
}

static bool run_epochs(TrainingState *state, const Training *training, const GArray *examples, GError **error) {
    int64_t epoch_steps = (examples->len + training->step.batch - 1) / training->step.batch;
    int64_t all_steps = epoch_steps * training->epochs, done = state->position.steps;
    if (done)
        note("resuming after step %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT, done, all_steps);
    g_auto(Run) run = {.training = training,
                       .state = state,
                       .examples = examples,
                       .epoch_steps = epoch_steps,
                       .all_steps = all_steps,
                       .order = g_new(uint32_t, examples->len),
                       .batch = g_new(Link, training->step.batch),
                       .progress = progress_start("steps", (double)(all_steps - done))};
    return take_steps(&run, error);
}

Conve *conve_train(const Device *device, Training training, GError **error) {
    g_autoptr(GArray) examples = list_examples(training.graph, training.step.negatives);
    if (training.epochs < 0)
        training.epochs = CLAMP(USUAL_EXAMPLES / (int)examples->len, FEWEST_USUAL_EPOCHS,
                                training.step.negatives ? MOST_SAMPLED_EPOCHS : MOST_USUAL_EPOCHS);
    training.step.batch = MIN(training.step.batch, (int)examples->len);
    if (!check_memory(&training, examples->len, error))
        return NULL;
    if (training.epochs == 0) {
        Conve *untrained = conve_new(device, training.shape, error);
        if (untrained)
            initialise(untrained, &training);
        return untrained;
    }
    g_autoptr(TrainingState) state = state_for(device, &training, error);
    if (!state || !start_or_resume(state, &training, error) || !run_epochs(state, &training, examples, error))
        return NULL;
    if (!training.valid)
        return g_steal_pointer(&state->model);
    note("kept epoch %d of %d, with a validation MRR of %.4f", (int)state->position.best_epoch, training.epochs,
         state->position.best_mrr);
    return g_steal_pointer(&state->best);
}
