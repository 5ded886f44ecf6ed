/* Lays out an instruction, examples and a target so that they fit a model's window. */
#pragma once

#include "method/task.h"
#include "method/template.h"
#include "text/tokenizer.h"

typedef struct {
    int window;         /* tokens for the prompt, its answer and the special tokens */
    int answer_tokens;  /* the longest answer that any target can have, or 1 if each has its own */
    int example_tokens; /* an example is cut to this */
    int reserve;        /* examples are dropped until this much is left for the target */
    bool masked;        /* the model reads the answer's slot, and the text after it */
} PromptLimits;

typedef struct {
    const Tokenizer *tokenizer;
    PromptLimits limits;
    Template *template;
    int answer_slot, cut_slot; /* `cut_slot` is -1 if nothing may be cut */
    char *opening, *separator; /* `opening` is the instruction with its separator */
    char **required;           /* the slots that may not be empty; may be NULL */
} Prompter;

/* What goes into the template. */
typedef struct {
    char **values;               /* for each slot; the answer's is NULL for a target */
    size_t keep_start, keep_end; /* the bytes of the cut slot that must stay */
} Filling;

typedef struct {
    char *text; /* the instruction and the examples, each with its separator */
    int used, cut, dropped;
} Prefix;

typedef struct {
    char *before, *after; /* the answer's slot; `after` is empty unless the model is masked */
    bool was_cut;
} Prompt;

/* The section of the task's file for `template`, which names one or is itself a pattern; NULL is the default.
 */
char *prompter_section(const char *template);

Prompter *prompter_new(const Task *task, const char *template, const Tokenizer *tokenizer, PromptLimits limits,
                       GError **error);
void prompter_free(Prompter *prompter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prompter, prompter_free)

/* The examples in their order, less those that do not fit. Room goes to the first, or to the last if
 * `last_first`. This and prompter_build are safe on many threads at once. */
Prefix prompter_prefix(const Prompter *prompter, const Filling *examples, int count, bool last_first);

/* False if no cut makes the target fit, with an answer of so many tokens. */
bool prompter_build(const Prompter *prompter, const Prefix *prefix, Filling target, int answer_tokens,
                    Prompt *prompt);

/* One example, or a target if it has no answer, without the instruction. False if no cut makes it fit. */
bool prompter_fill(const Prompter *prompter, Filling filling, int most_tokens, Prompt *prompt);

void prefix_clear(Prefix *prefix);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prefix, prefix_clear)
void prompt_clear(Prompt *prompt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prompt, prompt_clear)
