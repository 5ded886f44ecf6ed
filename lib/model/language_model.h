/* A model with its tokenizer, opened as a tool's options say. */
#pragma once

#include "base/tool.h"
#include "model/model.h"
#include "record/row.h"
#include "text/tokenizer.h"

#define OPTION_MODEL(target)                                                                                   \
    OPTION_TEXT("model", target, "MODEL", "A model's folder, or the hub name of one that lm-fetch got")
#define RUNS_MODEL (WRITES_STREAM | TAKES_THREADS | TAKES_DEVICE | TAKES_PRECISION)

#define DAMAGED_MODEL "the model gave a number that is not finite; its checkpoint may be damaged"

typedef struct {
    char *folder;
    Model *model;
    Tokenizer *tokenizer;
} LanguageModel;

/* Refuses one that has more tokens than the model. */
Tokenizer *language_model_tokenizer(const char *folder, const Description *description, GError **error);

LanguageModel *language_model_open(const char *name, HeadShape head, const Call *call, GError **error);
void language_model_free(LanguageModel *lm);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanguageModel, language_model_free)

/* A text that changes whenever the model's numbers may: with its files, its precision, or kict's version. */
char *language_model_identity(const LanguageModel *lm);

/* Refuses a row whose prompt has no token, or does not leave `reserved` of the window. */
bool language_model_check_prompt(const Description *description, const Row *row, int tokens, int reserved,
                                 GError **error);

/* Holds `count` arrays of ids, each NULL at first. */
GPtrArray *id_lists_new(int count);
