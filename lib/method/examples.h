/* Reads rows into the slots of a template: targets one at a time, and labelled examples into memory. */
#pragma once

#include "method/prompt.h"
#include "method/verbalizer.h"

/* The column of each text slot. With `one_for_all`, that column fills them all. */
int *slots_bind(const Prompter *prompter, const Reader *reader, const char *one_for_all, GError **error);

/* Refuses a row that leaves a slot empty which the task requires. */
bool slots_check(const Prompter *prompter, const int *columns, Row *row, GError **error);

/* A target's filling. The column "options" of a multiple-choice task is listed with letters. */
Filling slots_fill(const Prompter *prompter, const Task *task, const int *columns, Row *row);
void slots_clear(const Prompter *prompter, Filling *filling);

typedef struct {
    const Prompter *prompter;
    GArray *fillings;
    Names *ids; /* of each filling, if they were asked for */
} Examples;

/* `verbalizer` is NULL for a task without classes, whose examples show their labels as they are. */
Examples *examples_read(const char *path, const Prompter *prompter, const Task *task,
                        const Verbalizer *verbalizer, bool with_ids, GError **error);
void examples_free(Examples *examples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Examples, examples_free)

/* The prefix of all of them. */
Prefix examples_prefix(const Examples *examples);

/* The prefix of those whose ids are listed in a cell. If not all fit, the last are kept. */
bool examples_prefix_of(const Examples *examples, Row *row, int column, Prefix *prefix, GError **error);
