/* Classes that a masked model scores through words of its vocabulary (KPT++, Eq. 9 to 11). */
#pragma once

#include "base/names.h"
#include "model/sequence.h"

typedef struct {
    const char *text;
    int class;
    float weight; /* at the start */
    float score;  /* a trial has the words whose score reaches its threshold */
    GArray *tokens;
} TunedWord;

/* A run trains once for each threshold, from the same start. A class's first word is in every trial. */
typedef struct {
    const Names *classes;
    GArray *words, *thresholds;
    bool first_token; /* each word has only that */
} LabelWords;

/* With no words, and no thresholds. */
LabelWords *label_words_new(const Names *classes);
void label_words_free(LabelWords *words);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LabelWords, label_words_free)

/* Takes over the word's tokens. */
void label_words_add(LabelWords *words, TunedWord word);

/* False if an earlier trial has the same words, in which case this one is not added. */
bool label_words_add_trial(LabelWords *words, float threshold);

static inline TunedWord label_words_get(const LabelWords *words, guint number) {
    return g_array_index(words->words, TunedWord, number);
}

/* One row's loss, on the host. Turns its logits into `scale` times their gradient, and adds to the weights'. */
typedef struct {
    const LabelWords *words;
    int trial;
    const float *weights;
    float *weight_gradient;
} WordUsage;
float label_words_loss(const WordUsage *usage, float *logits, int vocabulary, int class, float scale,
                       bool *hit);

/* A matrix with a row for each class, whose product with the vocabulary's vectors is the mean vector of the
 * tokens of the class's first word. */
float *label_words_first_tokens(const LabelWords *words, int vocabulary);

uint64_t label_words_digest(const LabelWords *words);

/* Writes a trial's words as a verbalizer. */
bool label_words_save(const WordUsage *usage, const char *path, GError **error);
