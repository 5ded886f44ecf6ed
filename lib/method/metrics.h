/* Counts of true against predicted classes, and the figures that follow. All figures are percentages, and one
 * with nothing to divide by is 0. */
#pragma once

#include "method/overlap.h"
#include "method/task.h"

typedef struct {
    int64_t actual, predicted, correct;
} ClassCounts;

typedef struct {
    GHashTable *pairs;
    GArray *classes; /* of ClassCounts */
    int64_t rows, correct;
    double f1_sum; /* of written answers */
} Confusion;

Confusion *confusion_new(void);
void confusion_free(Confusion *confusion);

void confusion_add(Confusion *confusion, int actual, int predicted);
/* For a task without classes. */
void confusion_add_answer(Confusion *confusion, Overlap overlap);
int64_t confusion_count(const Confusion *confusion, int actual, int predicted);

typedef struct {
    const char *name;
    double (*measure)(const Confusion *confusion, int class);
    bool per_class;
    bool on_request; /* it is written only when it is named */
} Metric;

/* Starts with the usual one, and ends with a NULL name. */
const Metric *metrics_of(TaskKind kind);
