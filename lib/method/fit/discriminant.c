#include "method/fit/discriminant.h"

#include <math.h>

/* The ridge keeps the system so well conditioned that these steps solve it. */
enum { SOLVER_STEPS = 12 };
static const double LEAST_RIDGE = 1, RIDGE_PER_POINT = 0.013, TINY = 1e-6;

Discriminant discriminant_new(int classes, int width) {
    return (Discriminant){matrix_new(classes, width), matrix_new(1, classes)};
}

void discriminant_clear(Discriminant *discriminant) {
    g_free(discriminant->weights);
    g_free(discriminant->biases);
}

static Matrix *class_means(const Matrix *points, const Matrix *shares) {
    g_autoptr(Matrix) sums = matrix_product(shares, points, TRANSPOSE_A);
    Matrix *means = matrix_new(sums->rows, sums->columns);
    for (int class = 0; class < means->rows; class ++) {
        double size = 0;
        for (int row = 0; row < shares->rows; row++)
            size += matrix_row(shares, row)[class];
        vector_add(matrix_row(means, class), matrix_row(sums, class), 1 / size, means->columns);
    }
    return means;
}

/* Conjugate gradients, for each row of `right` at once: solves (scatter of `residuals` + ridge) x = right. */
static Matrix *solve(const Matrix *residuals, double ridge, const Matrix *right) {
    int width = right->columns;
    Matrix *solution = matrix_new(right->rows, width);
    g_autoptr(Matrix) left = matrix_of(right->rows, width, right->values);
    g_autoptr(Matrix) directions = matrix_of(right->rows, width, right->values);
    for (int step = 0; step < SOLVER_STEPS; step++) {
        g_autoptr(Matrix) along = matrix_product(directions, residuals, TRANSPOSE_B);
        g_autoptr(Matrix) images = matrix_product(along, residuals, 0);
        matrix_add(images, directions, ridge);
        for (int row = 0; row < right->rows; row++) {
            float *rest = matrix_row(left, row), *direction = matrix_row(directions, row);
            double before = vector_dot(rest, rest, width);
            if (before < TINY * TINY)
                continue;
            double length = before / vector_dot(direction, matrix_row(images, row), width);
            vector_add(matrix_row(solution, row), direction, length, width);
            vector_add(rest, matrix_row(images, row), -length, width);
            float kept = (float)(vector_dot(rest, rest, width) / before);
            for (int i = 0; i < width; i++)
                direction[i] = rest[i] + kept * direction[i];
        }
    }
    return solution;
}

/* So that the scores of all discriminants have one scale, which their weights in a blend can assume. */
static void scale_to_unit(Matrix *weights) {
    double length = matrix_typical_length(weights);
    matrix_scale(weights, length > 0 ? 1 / length : 0);
}

Discriminant discriminant_of_points(const Matrix *points, const Matrix *shares) {
    g_autoptr(Matrix) means = class_means(points, shares);
    g_autoptr(Matrix) residuals = matrix_product(shares, means, 0);
    matrix_add(residuals, points, -1);
    g_autoptr(Matrix) centre = matrix_centre(means);
    Discriminant found = {solve(residuals, LEAST_RIDGE + RIDGE_PER_POINT * points->rows, means),
                          matrix_new(1, means->rows)};
    scale_to_unit(found.weights);
    for (int class = 0; class < means->rows; class ++) {
        const float *weights = matrix_row(found.weights, class);
        found.biases->values[class] =
            (float)(-vector_dot(weights, centre->values, means->columns) -
                    vector_dot(weights, matrix_row(means, class), means->columns) / 2);
    }
    return found;
}

Discriminant discriminant_of_names(const Matrix *names, const Matrix *points, const Matrix *shares) {
    Matrix *weights = matrix_of(names->rows, names->columns, names->values);
    g_free(matrix_centre(weights));
    scale_to_unit(weights);
    g_autoptr(Matrix) means = shares ? class_means(points, shares) : matrix_new(1, names->columns);
    g_autoptr(Matrix) centre = matrix_centre(means);
    matrix_scale(centre, -1);
    return (Discriminant){weights, matrix_product(centre, weights, TRANSPOSE_B)};
}

void discriminant_add(Discriminant *sum, const Discriminant *added, double factor) {
    matrix_add(sum->weights, added->weights, factor);
    matrix_add(sum->biases, added->biases, factor);
}

Matrix *discriminant_scores(const Discriminant *discriminant, const Matrix *points) {
    Matrix *scores = matrix_product(points, discriminant->weights, TRANSPOSE_B);
    for (int row = 0; row < scores->rows; row++)
        vector_add(matrix_row(scores, row), discriminant->biases->values, 1, scores->columns);
    return scores;
}
