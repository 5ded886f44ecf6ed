/* Gathers the texts that label-fit learns from. */
#pragma once

#include "record/writer.h"

typedef struct Collector Collector;

Collector *collector_new(uint64_t seed);
void collector_free(Collector *collector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Collector, collector_free)

/* A class that has no example. False if it is known already. */
bool collector_add_class(Collector *collector, const char *label);

/* Labels that differ only in letter case are one class. A repeated example counts once. */
void collector_add_example(Collector *collector, const char *label, const char *text);

/* Only a sample of these is kept. */
void collector_add_unlabelled(Collector *collector, const char *text);

int collector_class_count(const Collector *collector);

/* Says what the classes are, and writes the stream `evidence` of kict-streams(5) without finishing it. */
Writer *collector_write(Collector *collector, const char *path, GError **error);
