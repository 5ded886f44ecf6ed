/* Labelled rows with the scores of all tokens, from lm-infer --vocabulary. */
#pragma once

#include "method/task.h"
#include "record/reader.h"

typedef void TokenScoresFunction(int class, const float *scores, void *data);

/* Calls `function` on each row, which has at least `tokens` scores. */
bool token_scores_read(Reader *reader, const Task *task, int tokens, TokenScoresFunction *function, void *data,
                       GError **error);
