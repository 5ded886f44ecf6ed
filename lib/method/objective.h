/* What lm-train can teach, with the settings that each is usually given. */
#pragma once

#include "method/verbalizer.h"
#include "model/train/label_words.h"
#include "text/tokenizer.h"

typedef struct {
    const char *name;
    HeadUse use;
    bool at_mask; /* it reads a prompt, and answers with label words */
    int epochs, batch;
    double rate, warmup, word_rate;
} Objective;

/* With no `name`, the one that the task or else the columns suggest. `task` may be NULL. */
const Objective *objective_choose(const char *name, const Task *task, const Reader *reader, GError **error);

/* A verbalizer's words for training, with no trial yet. They refer to the verbalizer. */
LabelWords *objective_label_words(const Verbalizer *verbalizer, const Tokenizer *tokenizer, bool first_token,
                                  GError **error);
