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
    const char *folder; /* for the corpus */
} Syllabus;

/* The name of each HeadUse from HEAD_WORDS on, as an objective. */
extern const char *const OBJECTIVES[];

Corpus *lessons_read(const Syllabus *syllabus, Reader *reader, GError **error);
