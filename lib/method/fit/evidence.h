/* All that a classifier learns from: examples, unlabelled rows, and the names of the classes. */
#pragma once

#include "method/fit/rule.h"

typedef struct {
    Names *classes;
    Matrix *points[VIEWS]; /* of length 1: the examples, then the unlabelled rows; NULL for an absent view */
    int *labels, examples;
    Matrix *names; /* NULL unless every class has a name that says something */
} Evidence;

/* Every class has an example, or none has. */
Evidence *evidence_read(Reader *reader, GError **error);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)
