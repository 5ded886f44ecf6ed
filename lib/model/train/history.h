/* The losses of a run, which are also its stream. */
#pragma once

#include "record/writer.h"

/* All are doubles, so that a checkpoint holds the list as one array. */
typedef struct {
    double step, tokens_seen, is_valid, group, loss, accuracy, rate;
} Entry;

/* `path` NULL is standard output. */
Writer *history_open(const char *path, GError **error);

/* Writes the entries from `first` on, and lets them out at once. */
bool history_write(Writer *writer, const GArray *entries, guint first, const Names *groups, GError **error);
