/* Results that are kept in a file as they are made, so that a run that was killed need not make them again. */
#pragma once

#include "base/error.h"

typedef struct Journal Journal;

/* Waits for any other user of the file, and drops a last record that was cut. Results are found only under the
 * `settings` that they were added with. */
Journal *journal_open(const char *path, const char *settings, GError **error);
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

/* False if there is no result of that size for `key`. */
bool journal_find(const Journal *journal, const char *key, void *result, size_t size);
bool journal_add(Journal *journal, const char *key, const void *result, size_t size, GError **error);
