/* Linear scores of the classes, from one kind of vector. */
#pragma once

#include "compute/matrix.h"

typedef struct {
    Matrix *weights, *biases; /* a row for each class; and one row */
} Discriminant;

/* Nothing yet: every score is 0. */
Discriminant discriminant_new(int classes, int width);
void discriminant_clear(Discriminant *discriminant);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Discriminant, discriminant_clear)

/* Fisher's, with a shrunken covariance. `shares` says how far each point belongs to each class, and every class
 * has some. The points lie about 1 from their centre. */
Discriminant discriminant_of_points(const Matrix *points, const Matrix *shares);

/* The directions in which the classes' names differ. With `shares`, the scores are 0 amid the classes. */
Discriminant discriminant_of_names(const Matrix *names, const Matrix *points, const Matrix *shares);

void discriminant_add(Discriminant *sum, const Discriminant *added, double factor);

/* A row for each point. */
Matrix *discriminant_scores(const Discriminant *discriminant, const Matrix *points);
