/* The label words of each class. No word belongs to two. */
#pragma once

#include "method/task.h"
#include "record/reader.h"

#define SCORE_PREFIX "logp:"

typedef struct {
    int class;
    float weight;
    float pdr; /* its score from pdr-filter, or -INFINITY */
} LabelWord;

/* A verbalizer from lm-train says how its words were scored, so that they are used in the same way. */
typedef enum { NOT_TUNED, TUNED_ON_ALL_TOKENS, TUNED_ON_FIRST_TOKEN } Tuned;

typedef struct {
    Names *classes, *words;
    GArray *details; /* a LabelWord for each of `words` */
    Tuned tuned;
} Verbalizer;

/* From the stream at `path`, whose classes must be those of `task` if there is one; else the task's own words.
 */
Verbalizer *verbalizer_open(const Task *task, const char *path, GError **error);

/* The same from an open stream, whose rows are appended to `rows`. */
Verbalizer *verbalizer_read(const Task *task, Reader *reader, GPtrArray *rows, GError **error);

/* Each of the NULL-terminated words is its own class. */
Verbalizer *verbalizer_of_words(const char *const *words);

/* The words whose scores are in a stream, each its own class. */
Verbalizer *verbalizer_of_scores(const Reader *reader, GError **error);

/* verbalizer_open if a task or a path is named, else verbalizer_of_scores. */
Verbalizer *verbalizer_for_scores(const char *task_name, const char *path, const Reader *reader,
                                  GError **error);

void verbalizer_free(Verbalizer *verbalizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verbalizer, verbalizer_free)

static inline LabelWord verbalizer_word(const Verbalizer *verbalizer, int word) {
    return g_array_index(verbalizer->details, LabelWord, word);
}

const char *verbalizer_first_word(const Verbalizer *verbalizer, int class);

/* "logp:WORD" for each word. */
Names *verbalizer_score_columns(const Verbalizer *verbalizer);

/* Where each word's score is in a stream. */
int *verbalizer_find_scores(const Verbalizer *verbalizer, const Reader *reader, GError **error);
bool verbalizer_read_scores(const Verbalizer *verbalizer, Row *row, const int *columns, float *scores,
                            GError **error);
