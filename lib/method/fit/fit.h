/* Fits a rule to a few examples. label-fit(1) describes the method. */
#pragma once

#include "method/fit/blend.h"
#include "method/fit/evidence.h"

typedef struct {
    int tried, right; /* examples, each while it was held out */
    Blend blend;
} Verdict;

/* Rescales the evidence's points. */
Rule *fit_rule(Evidence *evidence, Verdict *verdict);

/* Plain class centres: a class scores the cosine of a row's vector with the mean of its examples. */
Rule *fit_centres(const Evidence *evidence);
