#include "method/fit/blend.h"

#include "base/softmax.h"

enum { SWEEPS = 20 };

/* A weight's prior is a normal distribution around its usual value. */
static const Blend USUAL = {{[BY_VECTOR] = 10, [BY_OPENING] = 2, [BY_NAME] = 25}};
static const double NAMES_HELP_LOG_ODDS = 2;

static double spread_of(Teacher teacher) {
    return 3 + 0.35 * USUAL.weights[teacher];
}

void held_out_clear(HeldOut *held_out) {
    for (Teacher teacher = 0; teacher < TEACHERS; teacher++)
        g_free(held_out->scores[teacher]);
    g_free(held_out->classes);
}

/* Returns the likeliest class. */
static int probabilities_of(const HeldOut *held_out, Blend blend, int row, double *probabilities,
                            double *loss) {
    int classes = held_out->scores[BY_VECTOR]->columns;
    memset(probabilities, 0, classes * sizeof *probabilities);
    for (Teacher teacher = 0; teacher < TEACHERS; teacher++)
        for (int class = 0; held_out->scores[teacher] && class < classes; class ++)
            probabilities[class] += blend.weights[teacher] * matrix_row(held_out->scores[teacher], row)[class];
    double right = probabilities[held_out->classes[row]], log_sum;
    int best = softmax(probabilities, classes, &log_sum);
    *loss += log_sum - right;
    return best;
}

/* One step of Newton's method on one weight. Returns the loss before it. */
static double improve(const HeldOut *held_out, Blend *blend, Teacher teacher) {
    const Matrix *scores = held_out->scores[teacher];
    double spread = spread_of(teacher), *weight = &blend->weights[teacher], loss = 0;
    double slope = (*weight - USUAL.weights[teacher]) / (spread * spread), curvature = 1 / (spread * spread);
    g_autofree double *probabilities = g_new(double, scores->columns);
    for (int row = 0; row < held_out->count; row++) {
        const float *own = matrix_row(scores, row);
        probabilities_of(held_out, *blend, row, probabilities, &loss);
        double mean = 0, squares = 0;
        for (int class = 0; class < scores->columns; class ++) {
            mean += probabilities[class] * own[class];
            squares += probabilities[class] * own[class] * own[class];
        }
        slope += mean - own[held_out->classes[row]];
        curvature += squares - mean * mean;
    }
    *weight = MAX(0, *weight - CLAMP(slope / curvature, -spread, spread));
    return loss;
}

/* With the first `used` teachers. `cost` is minus the log of the posterior. */
static Blend likeliest(const HeldOut *held_out, Teacher used, double *cost) {
    Blend blend = {0};
    memcpy(blend.weights, USUAL.weights, used * sizeof *blend.weights);
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (Teacher teacher = 0; teacher < used; teacher++)
            if (held_out->scores[teacher])
                *cost = improve(held_out, &blend, teacher);
    for (Teacher teacher = 0; teacher < used; teacher++)
        *cost += pow((blend.weights[teacher] - USUAL.weights[teacher]) / spread_of(teacher), 2) / 2;
    return blend;
}

/* Names mostly either help much or mean nothing, so the two cases are fitted apart, and then averaged. */
Blend blend_choose(const HeldOut *held_out) {
    if (held_out->count == 0)
        return USUAL;
    double cost_with = 0, cost_without = 0;
    Blend without = likeliest(held_out, BY_NAME, &cost_without);
    if (!held_out->scores[BY_NAME])
        return without;
    Blend blend = likeliest(held_out, TEACHERS, &cost_with);
    double share = 1 / (1 + exp(cost_with - cost_without - NAMES_HELP_LOG_ODDS));
    for (Teacher teacher = 0; teacher < TEACHERS; teacher++)
        blend.weights[teacher] = share * blend.weights[teacher] + (1 - share) * without.weights[teacher];
    return blend;
}

int blend_count_right(const HeldOut *held_out, Blend blend) {
    int right = 0;
    for (int row = 0; row < held_out->count; row++) {
        g_autofree double *probabilities = g_new(double, held_out->scores[BY_VECTOR]->columns);
        right += probabilities_of(held_out, blend, row, probabilities, &(double){0}) == held_out->classes[row];
    }
    return right;
}
