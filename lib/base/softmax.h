#pragma once

#include <math.h>

/* Turns logs into shares of their sum, whose log goes to `log_sum`. Returns the place of the first largest. */
static inline int softmax(double *values, int size, double *log_sum) {
    int best = 0;
    double highest = -INFINITY, sum = 0;
    for (int i = 0; i < size; i++)
        if (values[i] > highest)
            highest = values[best = i];
    for (int i = 0; i < size; i++)
        sum += values[i] = exp(values[i] - highest);
    for (int i = 0; i < size; i++)
        values[i] /= sum;
    *log_sum = highest + log(sum);
    return best;
}
