/* Runs a model with a head for classes, choices or spans. */
#pragma once

#include "base/progress.h"
#include "model/sequence.h"

typedef struct Classifier Classifier;

Classifier *classifier_new(const Model *model);
void classifier_free(Classifier *classifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Classifier, classifier_free)

/* The head's logits (float) for each answer of each sequence in turn. Advances `progress` by `work` in all. */
GArray *classifier_run(Classifier *classifier, const Sequence *sequences, int count, Progress *progress,
                       double work, GError **error);
