/* From the scores of label words to the probabilities of classes (KICT, Eq. 5 and 7; KPT++, Eq. 11). */
#pragma once

#include "method/verbalizer.h"

/* A class scores its best word, the weighted mean of its words' log-probabilities, or their weighted mean
 * probability. */
typedef enum { COMBINE_BEST, COMBINE_MEAN, COMBINE_MIXTURE } Combine;

typedef struct {
    double log_prior, quantile;
    double share; /* within its class; 0 if the word is dropped */
} WordUse;

typedef struct {
    const Verbalizer *verbalizer;
    Combine combine;
    WordUse *words;
    int dropped;
    bool has_quantiles;
} Predictor;

/* With a prior that has quantiles, words under `threshold` are dropped, but never the best of a class. */
Predictor *predictor_new(const Verbalizer *verbalizer, Combine combine, const char *prior_path,
                         double threshold, GError **error);
void predictor_free(Predictor *predictor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Predictor, predictor_free)

/* Returns the likeliest class, the first on a tie. */
int predictor_apply(const Predictor *predictor, const float *word_scores, double *probabilities);

/* "prediction", then "p:CLASS" for each class; and a row's cells for them. */
Names *prediction_columns(const Names *classes);
void prediction_add(Row *row, const Names *classes, int best, const double *probabilities);
