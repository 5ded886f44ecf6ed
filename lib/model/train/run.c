#include "model/train/run.h"

#include <math.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/progress.h"
#include "base/random.h"
#include "base/vectorise.h"
#include "compute/meter.h"
#include "model/train/save.h"

enum { KEY_HEAD, KEY_ORDER, KEY_DROPOUT };

/* A batch is long enough for full-speed products, and no longer, since its activations are kept. */
enum { BATCH_TOKENS = 1024, VALID_ROWS = 256 };

/* The libraries, their buffers, and what passes through the host. */
enum { SUNDRY_BYTES = 96 << 20 };

static const float EPSILON = 1e-8f;

/* In gigabytes; negative on an error. */
static double memory_need(const LearnerShape *shape, GError **error) {
    g_autoptr(Learner) measured = learner_new(meter_start(), shape, error);
    return measured ? (double)(memory_resident() + meter_bytes() + SUNDRY_BYTES) / 1e9 : -1;
}

static Learner *learner_that_fits(const Plan *plan, GError **error) {
    int longest = MAX(plan->train->longest, plan->valid ? plan->valid->longest : 0);
    LearnerShape shape = {plan->folder,
                          tuning_head(plan->tuning, plan->fresh_head),
                          plan->recipe.precision,
                          MAX(longest, BATCH_TOKENS),
                          plan->recomputes,
                          plan->recipe.keeps_best,
                          plan->words};
    double reach = (double)memory_within_reach() / 1e9, need = memory_need(&shape, error);
    if (need > reach) {
        shape.recomputes = true;
        need = memory_need(&shape, error);
    }
    if (need > reach)
        fail(error,
             "needs about %.1f GB of memory, and %.1f GB is free; take a smaller model or shorter rows%s", need,
             reach, shape.keeps_best ? ", or --keep last" : "");
    if (*error)
        return NULL;
    note("%d steps over %d rows of %" G_GINT64_FORMAT " tokens in all need about %.1f GB of memory%s",
         plan_steps(plan), corpus_count(plan->train), plan->train->tokens, need,
         shape.recomputes ? ", with activations computed twice" : "");
    return learner_new(plan->device, &shape, error);
}

/* Checkpoints hold it, so the same run must always give the same one. */
static uint64_t fingerprint_of(const Plan *plan, const Parameters *parameters) {
    const Recipe *r = &plan->recipe;
    const double settings[] = {r->steps,
                               r->batch,
                               r->valid_every,
                               r->schedule,
                               r->warmup_steps,
                               r->rate,
                               r->first_decay,
                               r->second_decay,
                               r->weight_decay,
                               r->clip,
                               r->dropout.embedding,
                               r->dropout.attention,
                               r->dropout.residual,
                               r->precision,
                               r->keeps_best};
    const uint64_t all[] = {XXH3_64bits(settings, sizeof settings), r->seed, parameters_digest(parameters),
                            plan->train->digest, plan->valid ? plan->valid->digest : 0};
    uint64_t of_words =
        plan->words ? random_bits(label_words_digest(plan->words), float_bits(r->word_rate)) : 0;
    return XXH3_64bits_withSeed(all, sizeof all, of_words);
}

static bool start_afresh(const Run *run, GError **error) {
    return learner_start(run->learner, random_bits(run->plan->recipe.seed, KEY_HEAD), error);
}

static bool start_or_resume(Run *run, GError **error) {
    const Plan *plan = run->plan;
    const Parameters *parameters = run->learner->model->parameters;
    if (!start_afresh(run, error))
        return false;
    run->fingerprint = fingerprint_of(plan, parameters);
    if (!checkpoint_resume(run, error))
        return false;
    if (run->standing.steps) {
        learner_refresh(run->learner);
        note("resuming after step %.0f of %d", run->standing.steps, plan_steps(plan));
    }
    return true;
}

/* The share of the rate for the step that follows `done` others, as in the schedules of `transformers`. */
static float pace_after(const Recipe *recipe, int done) {
    if (done < recipe->warmup_steps)
        return (float)done / (float)recipe->warmup_steps;
    double passed = (double)(done - recipe->warmup_steps) / (recipe->steps - recipe->warmup_steps);
    return (float)(recipe->schedule == SCHEDULE_LINEAR   ? 1 - passed
                   : recipe->schedule == SCHEDULE_COSINE ? (1 + cos(M_PI * passed)) / 2
                                                         : 1);
}

static Tally total_of(const Run *run, const Tally *tallies) {
    Tally total = {0};
    for (int group = 0; group < names_count(run->plan->groups); group++)
        tally_add(&total, tallies[group]);
    return total;
}

static void record(const Run *run, const Tally *tallies, bool is_valid, float rate) {
    for (int group = 0; group < names_count(run->plan->groups); group++) {
        Tally tally = tallies[group];
        if (tally.weight > 0)
            g_array_append_vals(run->history,
                                &(Entry){run->standing.steps, run->standing.tokens_seen, is_valid,
                                         group + run->learner->trial, tally.loss / tally.weight,
                                         tally.right / tally.weight, rate},
                                1);
    }
}

static bool check_finite(const Run *run, double number, GError **error) {
    const Plan *plan = run->plan;
    if (!plan->device->check(error))
        return false;
    if (isfinite(number))
        return true;
    if (run->standing.steps == 0)
        return fail(error, "%s: the loss is not finite before any update; its checkpoint may be damaged",
                    plan->folder);
    bool kept = g_file_test(plan->checkpoint, G_FILE_TEST_EXISTS);
    return fail(error, "the loss is not finite after step %.0f; lower --rate%s%s%s", run->standing.steps,
                kept ? ". The last good model is in " : "", kept ? plan->checkpoint : "",
                kept ? ", which must be moved before a run with other settings" : "");
}

/* Weighted tokens are judged by their loss, and all else by its accuracy first. */
static void keep_if_best(Run *run, Tally total) {
    Standing *standing = &run->standing;
    double loss = total.loss / total.weight,
           accuracy =
               run->plan->tuning->use == HEAD_WORDS && !run->plan->words ? 0 : total.right / total.weight;
    if (standing->best_step && (accuracy == standing->best_accuracy ? loss >= standing->best_loss
                                                                    : accuracy < standing->best_accuracy))
        return;
    *standing = (Standing){standing->steps, standing->tokens_seen, standing->steps, loss, accuracy};
    learner_keep_best(run->learner);
}

static bool validate(Run *run, float rate, GError **error) {
    const Corpus *valid = run->plan->valid;
    g_autofree Tally *tallies = g_new0(Tally, names_count(run->plan->groups));
    for (int first = 0; first < corpus_count(valid); first += VALID_ROWS) {
        Sequence sequences[VALID_ROWS];
        int count = MIN(VALID_ROWS, corpus_count(valid) - first);
        for (int i = 0; i < count; i++)
            sequences[i] = corpus_get(valid, first + i);
        learner_measure(run->learner, sequences, count, tallies);
        spool_release(valid->spool);
    }
    if (!check_finite(run, total_of(run, tallies).loss, error))
        return false;
    record(run, tallies, true, rate);
    if (run->plan->recipe.keeps_best && run->standing.steps > 0)
        keep_if_best(run, total_of(run, tallies));
    return true;
}

/* The rows of each step. Every epoch has its own order, and its last step may be short. */
typedef struct {
    uint32_t *order;
    int epoch;
    Sequence *sequences;
    int count;
} Deck;

static void deck_clear(Deck *deck) {
    g_free(deck->order);
    g_free(deck->sequences);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Deck, deck_clear)

static void deal(Deck *deck, const Plan *plan, int done) {
    int rows = corpus_count(plan->train), batch = plan->recipe.batch, steps = (rows + batch - 1) / batch;
    if (done / steps != deck->epoch)
        random_permutation(random_bits(random_bits(plan->recipe.seed, KEY_ORDER), deck->epoch = done / steps),
                           deck->order, rows);
    int first = done % steps * batch;
    deck->count = MIN(batch, rows - first);
    spool_release(plan->train->spool);
    for (int i = 0; i < deck->count; i++)
        deck->sequences[i] = corpus_get(plan->train, deck->order[first + i]);
}

/* A checkpoint is made between the gradient and the update, when the values are known to give a finite loss. */
static bool take_step(Run *run, const Deck *deck, bool saves, GError **error) {
    const Recipe *recipe = &run->plan->recipe;
    int done = (int)run->standing.steps % recipe->steps;
    run->learner->trial = (int)run->standing.steps / recipe->steps;
    if (done == 0 && run->learner->trial && !start_afresh(run, error))
        return false;
    g_autofree Tally *tallies = g_new0(Tally, names_count(run->plan->groups));
    learner_study(run->learner, deck->sequences, deck->count, recipe->dropout,
                  random_bits(random_bits(recipe->seed, KEY_DROPOUT), done), tallies);
    double length = learner_gradient_length(run->learner);
    if (!check_finite(run, total_of(run, tallies).loss + length, error) ||
        (saves && !checkpoint_save(run, error)))
        return false;
    float pace = pace_after(recipe, done), rate = pace * recipe->rate,
          scale = recipe->clip ? (float)MIN(1, recipe->clip / (length + 1e-6)) : 1;
    learner_update(run->learner,
                   (Adam){rate, recipe->first_decay, recipe->second_decay, EPSILON, done + 1,
                          recipe->weight_decay, scale, true},
                   pace * recipe->word_rate);
    run->standing.steps++;
    for (int i = 0; i < deck->count; i++)
        run->standing.tokens_seen += deck->sequences[i].count;
    record(run, tallies, false, rate);
    bool is_due = (done + 1) % recipe->valid_every == 0 || done + 1 == recipe->steps;
    return !run->plan->valid || !is_due || validate(run, rate, error);
}

static bool take_steps(Run *run, Writer *log, GError **error) {
    const Plan *plan = run->plan;
    int first = (int)run->standing.steps, steps = plan_steps(plan), rows = corpus_count(plan->train);
    if ((first == 0 && plan->valid && !validate(run, 0, error)) ||
        !history_write(log, run->history, 0, plan->groups, error))
        return false;
    g_auto(Deck) deck = {g_new(uint32_t, rows), -1, g_new(Sequence, MIN(plan->recipe.batch, rows)), 0};
    g_auto(Progress) progress = progress_start("steps", steps - first);
    double saved = seconds_now();
    for (int done = first; done < steps; done++) {
        guint written = run->history->len;
        bool saves = done > first && seconds_now() - saved >= plan->checkpoint_seconds;
        deal(&deck, plan, done % plan->recipe.steps);
        if (!take_step(run, &deck, saves, error))
            return false;
        progress_clear(&progress);
        if (!history_write(log, run->history, written, plan->groups, error))
            return false;
        saved = saves ? seconds_now() : saved;
        progress_advance(&progress, 1);
    }
    return true;
}

/* The last update has been followed by no loss that would show its harm. */
static bool check_last_update(const Run *run, GError **error) {
    g_autofree Tally *tallies = g_new0(Tally, names_count(run->plan->groups));
    Sequence first = corpus_get(run->plan->train, 0);
    learner_measure(run->learner, &first, 1, tallies);
    return check_finite(run, total_of(run, tallies).loss, error);
}

bool train_model(const Plan *plan, GError **error) {
    g_autoptr(Learner) learner = learner_that_fits(plan, error);
    g_autoptr(GArray) history = g_array_new(false, false, sizeof(Entry));
    Run run = {.plan = plan, .learner = learner, .history = history};
    g_autoptr(Writer) log = learner && start_or_resume(&run, error) ? history_open(NULL, error) : NULL;
    if (!log || !take_steps(&run, log, error) || !check_last_update(&run, error))
        return false;
    if (run.standing.best_step) {
        learner->trial = ((int)run.standing.best_step - 1) / plan->recipe.steps;
        note("kept the model of step %.0f of %d%s%s", run.standing.best_step, plan_steps(plan),
             plan->words ? ", for " : "", plan->words ? names_get(plan->groups, learner->trial) : "");
        learner_take_best(learner);
    }
    return trained_model_save(&run, error) && writer_finish(log, error) &&
           checkpoint_discard(plan->checkpoint, error);
}
