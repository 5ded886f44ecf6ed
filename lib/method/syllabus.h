/* Turns a stream's rows into sequences with their targets, for lm-train. */
#pragma once

#include "method/reading.h"
#include "method/task.h"
#include "model/train/corpus.h"

typedef struct {
    Tuning *tuning;
    const Tuning *before; /* that of the model as it is */
    const Description *description;
    const Tokenizer *tokenizer;
    const Task *task;   /* may be NULL */
    bool adds_classes;  /* a label that the tuning lacks becomes a class */
    Names *groups;      /* under which losses are logged; it grows */
    const char *group;  /* that of a row which names none */
    const char *folder; /* for the corpus */
} Syllabus;

Corpus *syllabus_read(const Syllabus *syllabus, Reader *reader, GError **error);

/* Gives the classes that were read their final numbers: those of the model's head if it has them all, else the
 * task's, else by their sorted names. `valid` may be NULL. */
void syllabus_order_classes(const Syllabus *syllabus, Corpus *train, Corpus *valid);
