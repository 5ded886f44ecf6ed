/* Turns a stream's rows into sequences with their targets, for lm-train. */
#pragma once

#include "method/reading.h"
#include "method/task.h"
#include "model/train/corpus.h"

typedef struct {
    Tuning *tuning;
    const Description *description;
    const Tokenizer *tokenizer;
    const Task *task;   /* may be NULL */
    bool adds_classes;  /* a label that the tuning lacks becomes a class */
    Names *groups;      /* under which losses are logged; it grows */
    const char *group;  /* that of a row which names none */
    const char *folder; /* for the corpus */
} Syllabus;

Corpus *lessons_read(const Syllabus *syllabus, Reader *reader, GError **error);
