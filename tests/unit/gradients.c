/* The backward pass of every family and head, against differences of the loss, with dropout on.
 * With the arguments MODEL STREAM FOLDER, it saves that model's gradient on those rows instead, for PyTorch to
 * judge. */
#include <math.h>

#include "base/random.h"
#include "method/syllabus.h"
#include "model/train/learner.h"

enum { CAPACITY = 260, CLASSES = 3, VOCABULARY = 300, SEQUENCES = 4, KEY = 7 };

static const char *const FAMILIES[] = {"gpt2",  "opt",  "opt-350m", "llama", "qwen2",
                                       "qwen3", "bert", "roberta",  "mpnet"};
static const Dropouts DROPOUT = {0.1f, 0.2f, 0.15f};

static Learner *started(LearnerShape shape) {
    g_autoptr(GError) error = NULL;
    Learner *learner = learner_new(device_open(NULL, &error), &shape, &error);
    g_assert_no_error(error);
    learner_start(learner, KEY, &error);
    g_assert_no_error(error);
    return learner;
}

static Learner *family_learner(const char *family, HeadUse use, Precision precision, bool recomputes) {
    g_autofree char *folder = g_build_filename(g_getenv("FIXTURES"), "families", family, NULL);
    Learner *learner =
        started((LearnerShape){folder, {use, CLASSES, true}, precision, CAPACITY, recomputes, false, NULL});
    /* A difference would cross the kinks of ReLU. PyTorch's curves check its slope. */
    if (learner->model->description.activation == ACTIVATION_RELU)
        learner->model->description.activation = ACTIVATION_SILU;
    return learner;
}

/* The lengths make texts that span tiles of attention, start inside one, and fill two batches. */
static Draft *random_draft(const Description *d, HeadUse use, int number) {
    int length = (const int[]){5, 110, 1, 150}[number], texts = use == HEAD_CHOICES ? 3 : 1;
    Draft *draft = draft_new();
    for (int text = 0; text < texts; text++) {
        int32_t ids[CAPACITY];
        int count = (length + 2 * text) / texts + 1;
        for (int i = 0; i < count; i++)
            ids[i] = (int32_t)random_below(number * texts + text, i, VOCABULARY);
        int start = draft_add_text(draft, (Tokens){ids, count}, d->typed_pairs ? count / 2 : count);
        for (int i = 0; i < count; i++) {
            bool weighted = use == HEAD_WORDS && (i % 3 || i == 0), pooled = i == (d->masked ? 0 : count - 1);
            if (weighted || use == HEAD_SPANS || (use != HEAD_WORDS && pooled))
                draft_ask(draft, start + i);
            if (weighted)
                draft_add_target(draft, ids[count - 1 - i], 1.f / (float)(1 + i % 4));
        }
    }
    for (int target = 0; use != HEAD_WORDS && target <= (use == HEAD_SPANS); target++)
        draft_add_target(draft, (number + target) % 2, 1);
    return draft;
}

static double study(const Learner *learner) {
    g_autoptr(GPtrArray) drafts = g_ptr_array_new_with_free_func((GDestroyNotify)draft_free);
    Sequence sequences[SEQUENCES];
    for (int i = 0; i < SEQUENCES; i++) {
        g_ptr_array_add(drafts, random_draft(&learner->model->description, learner->model->head.use, i));
        sequences[i] = draft_sequence(drafts->pdata[i], 0);
    }
    Tally tally = {0};
    learner_refresh(learner);
    learner_study(learner, sequences, SEQUENCES, DROPOUT, KEY, &tally);
    return tally.loss / tally.weight;
}

static float *gradient_of(const Learner *learner, guint block, size_t *count) {
    Tensor gradient = parameters_block(learner->model->parameters, block).gradient;
    *count = tensor_count(gradient);
    return g_memdup2(gradient.data, tensor_bytes(gradient));
}

static double length_of(const float *values, size_t count) {
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (double)values[i] * values[i];
    return sqrt(squares);
}

/* The direction is partly the gradient's own, which gives a large slope, and partly random, which shows what it
 * lacks. */
static void check_slope(const Learner *probe, guint block, const float *gradient, size_t count) {
    const double step = 2e-3;
    float *values = parameters_block(probe->model->parameters, block).values.data;
    g_autofree float *before = g_memdup2(values, count * sizeof *values);
    double length = length_of(gradient, count), expected = 0, found = 0;
    for (int way = -1; way <= 1; way += 2) {
        for (size_t i = 0; i < count; i++) {
            double direction = gradient[i] / (length + 1e-12) + random_normal(block, i) / sqrt((double)count);
            values[i] = (float)(before[i] + way * step * direction);
            expected += gradient[i] * direction / 2;
        }
        found += way * study(probe) / (2 * step);
    }
    memcpy(values, before, count * sizeof *values);
    g_assert_cmpfloat_with_epsilon(found, expected, 0.02 * length + 3e-4);
}

/* The other heads share the body, so only the head of words is checked on every block. */
static void slopes_agree(const void *family) {
    for (HeadUse use = HEAD_WORDS; use <= HEAD_SPANS; use++) {
        g_autoptr(Learner) learner = family_learner(family, use, PRECISION_F32, false);
        g_autoptr(Learner) probe = family_learner(family, use, PRECISION_F32, false);
        study(learner);
        for (guint block = 0; block < (use == HEAD_WORDS ? learner->block_count : 8); block++) {
            size_t count;
            g_autofree float *gradient = gradient_of(learner, block, &count);
            check_slope(probe, block, gradient, count);
        }
    }
}

/* The distance between two gradients, as a share of the first one's length. */
static double distance(const Learner *a, const Learner *b) {
    double squares = 0;
    for (guint block = 0; block < a->block_count; block++) {
        size_t count;
        g_autofree float *first = gradient_of(a, block, &count), *second = gradient_of(b, block, &count);
        for (size_t i = 0; i < count; i++)
            squares += pow(first[i] - second[i], 2);
    }
    return sqrt(squares) / learner_gradient_length(a);
}

static void variants_agree(const void *family) {
    g_autoptr(Learner) plain = family_learner(family, HEAD_WORDS, PRECISION_F32, false);
    g_autoptr(Learner) recomputing = family_learner(family, HEAD_WORDS, PRECISION_F32, true);
    g_autoptr(Learner) rounded = family_learner(family, HEAD_WORDS, PRECISION_BF16, false);
    double loss = study(plain);
    g_assert_cmpfloat(study(recomputing), ==, loss);
    g_assert_cmpfloat(distance(plain, recomputing), ==, 0);
    g_assert_cmpfloat_with_epsilon(study(rounded), loss, 0.01);
    g_assert_cmpfloat(distance(plain, rounded), <, 0.06);
}

static void save_gradient(const char *folder, const char *rows, const char *to) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Tuning) tuning = tuning_read(folder, &error);
    g_autoptr(Learner) learner =
        started((LearnerShape){folder, tuning_head(tuning, false), PRECISION_F32, 1024, false, false, NULL});
    g_autoptr(Tokenizer) tokenizer = tokenizer_open(folder, &error);
    g_autoptr(Names) groups = names_new();
    g_autoptr(Reader) reader = reader_open_file(rows, &error);
    g_autoptr(Corpus) corpus = syllabus_read(&(Syllabus){.tuning = tuning,
                                                         .description = &learner->model->description,
                                                         .tokenizer = tokenizer,
                                                         .groups = groups,
                                                         .group = "all",
                                                         .folder = to},
                                             reader, &error);
    g_assert_no_error(error);
    g_autofree Sequence *sequences = g_new(Sequence, corpus_count(corpus));
    for (int i = 0; i < corpus_count(corpus); i++)
        sequences[i] = corpus_get(corpus, i);
    g_autofree Tally *tallies = g_new0(Tally, names_count(groups));
    learner_study(learner, sequences, corpus_count(corpus), (Dropouts){0}, KEY, tallies);
    for (guint i = 0; i < learner->block_count; i++) {
        Block block = parameters_block(learner->model->parameters, i);
        learner->model->device->convert(block.values, block.gradient);
    }
    g_assert_true(parameters_save(learner->model->parameters, to, &error));
}

int main(int argc, char **argv) {
    if (argc == 4) {
        save_gradient(argv[1], argv[2], argv[3]);
        return 0;
    }
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(FAMILIES); i++) {
        g_autofree char *slopes = g_strconcat("/gradients/slopes/", FAMILIES[i], NULL);
        g_autofree char *variants = g_strconcat("/gradients/variants/", FAMILIES[i], NULL);
        g_test_add_data_func(slopes, FAMILIES[i], slopes_agree);
        g_test_add_data_func(variants, FAMILIES[i], variants_agree);
    }
    return g_test_run();
}
