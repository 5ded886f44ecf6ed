#include "base/tool.h"
#include "kb/conve_train.h"
#include "kb/ranking.h"
#include "kb/vectors.h"

enum { MOST_BATCH = 1 << 14, MOST_NEGATIVES = 1 << 20, MOST_EPOCHS = 1000000 };

/* Scoring all entities learns more in the same time, until they are so many that it is most of a step. */
enum { MOST_ALL_SCORED = 20000, DEFAULT_NEGATIVES = 1024, BATCH = 128, SAMPLED_BATCH = 256 };

/* A small graph has few steps in an epoch, so they are longer than the paper's. */
enum { SMALL_GRAPH = 4096 };
static const double RATE = 0.003, SMALL_GRAPH_RATE = 0.01;

/* With negatives a vector is stepped only now and then, so it needs longer steps than the layers. */
enum { SAMPLED_RATE_FACTOR = 5 };

static int width = 200, epochs = UNSET, batch = UNSET, negatives = UNSET;
static double rate = UNSET, checkpoint_seconds = 900;
static char *valid_path, *checkpoint;

static const GOptionEntry options[] = {
    OPTION_INT("width", &width, "N", "Numbers in a vector (200)"),
    OPTION_INT("negatives", &negatives, "N",
               "Entities drawn for a batch; 0 scores all (0, or 1024 past 20000 entities)"),
    OPTION_INT("epochs", &epochs, "N",
               "Passes over the triples (from 100 on a small graph to 12 on a large one)"),
    OPTION_INT("batch", &batch, "N", "Examples in a step (128, or 256 with negatives)"),
    OPTION_REAL("rate", &rate, "R", "Adam's learning rate at the start (0.003, or 0.01 on a small graph)"),
    OPTION_TEXT("valid", &valid_path, "STREAM", "Keep the epoch that ranks these triples best"),
    OPTION_TEXT("checkpoint", &checkpoint, "FILE", "Save the run here now and then, and resume from it"),
    OPTION_REAL("checkpoint-every", &checkpoint_seconds, "SECONDS", "Time between checkpoints (900)"),
    {0},
};

static bool check_width(GError **error) {
    if (!option_within("--width", width, 1, CONVE_MOST_WIDTH, error))
        return false;
    int fitting = width;
    while (!conve_image_width(fitting))
        fitting++;
    return fitting == width ||
           fail_usage(error, "--width %d cannot be reshaped to an image with sides of %d or more; %d can",
                      width, CONVE_WINDOW, fitting);
}

static bool check_options(const Call *call, GError **error) {
    return option_required("-o", call->output, error) && check_width(error) &&
           (epochs == UNSET || option_within("--epochs", epochs, 0, MOST_EPOCHS, error)) &&
           (batch == UNSET || option_within("--batch", batch, 2, MOST_BATCH, error)) &&
           (negatives == UNSET || option_within("--negatives", negatives, 0, MOST_NEGATIVES, error)) &&
           (rate == UNSET || option_within("--rate", rate, 1e-9, 1, error)) &&
           option_within("--checkpoint-every", checkpoint_seconds, 0, 1e9, error) &&
           (!checkpoint || (*checkpoint && !g_str_equal(checkpoint, "-")) ||
            fail_usage(error, "--checkpoint takes the name of a file"));
}

static StepSettings choose_step(int entities, Precision precision) {
    int drawn = MIN((int)given_or(negatives, entities <= MOST_ALL_SCORED ? 0 : DEFAULT_NEGATIVES), entities);
    double usual_rate = !drawn && entities <= SMALL_GRAPH ? SMALL_GRAPH_RATE : RATE;
    float layer_rate = (float)given_or(rate, usual_rate);
    return (StepSettings){(int)given_or(batch, drawn ? SAMPLED_BATCH : BATCH), drawn, layer_rate,
                          layer_rate * (drawn ? SAMPLED_RATE_FACTOR : 1), precision};
}

static bool run(const Call *call, GError **error) {
    const Device *device = check_options(call, error) ? device_open(call->device, error) : NULL;
    Precision precision;
    if (!device || !device_training_precision(device, call->precision, &precision, error))
        return false;
    g_autoptr(Output) output = output_open(call->output, error);
    g_auto(Vocabulary) vocabulary = vocabulary_new();
    g_autoptr(Graph) graph = output ? graph_read(call->operands, &vocabulary, ADD_NEW_NAMES, error) : NULL;
    if (!graph)
        return false;
    if (graph->links->len == 0)
        return fail(error, "%s: has no triples to learn from", graph->name);
    if (graph->repeats)
        note("repeated triples, which are learnt once: %" G_GINT64_FORMAT, graph->repeats);
    g_autoptr(Graph) valid = valid_path ? ranking_read((char *[]){valid_path, NULL}, &vocabulary, error) : NULL;
    ConveShape shape = {names_count(vocabulary.entities), names_count(vocabulary.relations), width,
                        conve_image_width(width)};
    Training training = {.shape = shape,
                         .step = choose_step(shape.entities, precision),
                         .epochs = epochs,
                         .seed = call->seed,
                         .graph = graph,
                         .valid = valid,
                         .checkpoint = epochs == 0 ? NULL : checkpoint, /* it can only be another run's */
                         .checkpoint_seconds = checkpoint_seconds};
    g_autoptr(Conve) model = *error ? NULL : conve_train(device, training, error);
    return model && vectors_commit(output, model, &vocabulary, error) &&
           (!training.checkpoint || checkpoint_remove(checkpoint, error));
}

int main(int argc, char **argv) {
    static const Tool tool = {"conve-train",
                              "[STREAM...]",
                              "Learn a vector for each entity from triples, with ConvE.",
                              TAKES_OUTPUT | TAKES_SEED | TAKES_THREADS | TAKES_DEVICE | TAKES_PRECISION,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
