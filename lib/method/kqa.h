/* Knowledge question answering (KICT, section 3.1): a sentence, then a question that one of its entities
 * answers about another. */
#pragma once

#include "kb/index.h"
#include "record/span.h"

/* A triple whose ends are two mentions of a sentence. */
typedef struct {
    int head, tail; /* the numbers of the mentions */
    uint64_t relation;
} Join;

/* Draws one of the triples that join the `entities`. False if there is none. */
bool kqa_draw(Index *index, const char *const *entities, uint64_t key, Join *join);

/* Reads a table of questions, and returns them by the id of their relation. */
GHashTable *kqa_read_questions(const char *path, GError **error);

/* The sentence that holds `head`, a newline, and the question. */
char *kqa_question(Label relation, Span head);

/* The same, laid out up to the answer. */
char *kqa_prompt(const char *question);
