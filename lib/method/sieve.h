/* A verbalizer on its way through a filter. A class's first word is its name, and always stays. */
#pragma once

#include "method/verbalizer.h"
#include "record/writer.h"

#define OPTION_DROPPED(target)                                                                                 \
    OPTION_TEXT("dropped", target, "PATH", "Write the dropped words here, each with its reason")

typedef struct {
    Reader *reader;
    Verbalizer *verbalizer;
    GPtrArray *rows;      /* of each word; a filter appends its scores to them */
    int *names;           /* the first word of each class */
    const char **reasons; /* why each word is dropped, or NULL */
} Sieve;

/* Reads the tool's operand, or standard input. `task` may be NULL. */
Sieve *sieve_open(const Call *call, const Task *task, GError **error);
void sieve_free(Sieve *sieve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sieve, sieve_free)

/* The first word of that word's class. */
static inline int sieve_name_of(const Sieve *sieve, int word) {
    return sieve->names[verbalizer_word(sieve->verbalizer, word).class];
}

/* The first reason stands. */
void sieve_drop(Sieve *sieve, int word, const char *reason);

/* Writes the rows without a reason to the tool's output, and the others to `dropped_path` if there is one.
 * Counts those on standard error. The columns are as for writer_start. */
bool write_sifted(const Call *call, const char *dropped_path, const Reader *reader, const char *const *added,
                  const GPtrArray *rows, const char *const *reasons, GError **error);
