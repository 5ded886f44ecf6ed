/* A whole training run: its steps, their schedule, validation, and checkpoints. */
#pragma once

#include "model/train/corpus.h"
#include "model/train/history.h"
#include "model/train/learner.h"
#include "model/tuning.h"

typedef enum { SCHEDULE_LINEAR, SCHEDULE_COSINE, SCHEDULE_CONSTANT } Schedule;

/* What decides the result, beside the model and the data. */
typedef struct {
    uint64_t seed;
    int steps, batch, valid_every;
    Schedule schedule;
    int warmup_steps;
    float rate, word_rate, first_decay, second_decay, weight_decay, clip;
    Dropouts dropout;
    Precision precision;
    bool keeps_best;
} Recipe;

typedef struct {
    const Device *device;
    const char *folder; /* of the model to start from */
    const Tuning *tuning;
    bool fresh_head;
    const Corpus *train, *valid; /* `valid` may be NULL */
    const LabelWords *words;     /* may be NULL. Each of its trials takes the recipe's steps, and is a group. */
    const Names *groups;
    Recipe recipe;
    bool recomputes; /* even where memory does not ask for it */
    const char *output, *checkpoint;
    double checkpoint_seconds;
} Plan;

static inline int plan_steps(const Plan *plan) {
    return plan->recipe.steps * (plan->words ? (int)plan->words->thresholds->len : 1);
}

/* How far a run has come. All are doubles, so that a checkpoint holds it as one array. */
typedef struct {
    double steps, tokens_seen;
    double best_step, best_loss, best_accuracy;
} Standing;

typedef struct {
    const Plan *plan;
    Learner *learner;
    uint64_t fingerprint;
    Standing standing;
    GArray *history;
} Run;

/* Trains, or resumes from the checkpoint, and saves the model. The losses go to standard output. */
bool train_model(const Plan *plan, GError **error);
