/* Label words from several sources, on their way to one verbalizer. A word that is listed under two classes is
 * dropped, except where it is a class's name: its first word. */
#pragma once

#include "base/names.h"
#include "base/tool.h"

typedef struct Gathering Gathering;

/* `classes` must outlive it. */
Gathering *gathering_new(const Names *classes);
void gathering_free(Gathering *gathering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gathering, gathering_free)

/* False, and no change, if the class has that word already. */
bool gathering_add(Gathering *gathering, int class, const char *word, float score, const char *source);

/* Writes the columns class, word, `score_column` and source, class by class. */
bool gathering_write(const Gathering *gathering, const Call *call, const char *score_column,
                     const char *dropped_path, GError **error);
