/* A fitted classifier: each class scores a bias, plus the products of its weights with a row's vectors, which
 * are scaled to length 1. It is kept as a stream with a row for each class. */
#pragma once

#include "method/fit/discriminant.h"
#include "record/writer.h"

/* The vectors of a row, in the columns that lm-embed writes. Only the first is required. */
enum { VIEW_VECTOR, VIEW_OPENING, VIEWS };
#define VIEW_COLUMNS COLUMNS("vector", "opening")

typedef struct {
    Names *classes;
    Discriminant views[VIEWS]; /* its weights are NULL for a view that is absent */
} Rule;

Rule *rule_new(const Names *classes);
void rule_free(Rule *rule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rule, rule_free)

Rule *rule_read(const char *path, GError **error);
bool rule_write(const Rule *rule, const Call *call, GError **error);

/* A row's list of `*width` finite numbers, which the row owns. A width of 0 is set by it. */
float *view_read(Row *row, int column, int *width, GError **error);
void view_scale_to_unit(float *vector, int width);

/* `columns` has the place of each of the rule's views. Safe on many threads at once. */
bool rule_apply(const Rule *rule, Row *row, const int *columns, double *scores, GError **error);
