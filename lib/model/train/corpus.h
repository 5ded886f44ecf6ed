/* The sequences to train or validate on. They wait on the disk, so that their number costs little memory. */
#pragma once

#include "base/spool.h"
#include "model/sequence.h"

typedef struct {
    Spool *spool;
    const char *bytes; /* once it is closed */
    GArray *offsets;
    int longest;
    int64_t tokens;
    uint64_t digest;
} Corpus;

/* Its file takes room in `folder`. */
Corpus *corpus_new(const char *folder);
void corpus_free(Corpus *corpus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Corpus, corpus_free)

void corpus_add(Corpus *corpus, Sequence sequence);

/* Ends the adding. */
bool corpus_close(Corpus *corpus, GError **error);

static inline int corpus_count(const Corpus *corpus) {
    return (int)corpus->offsets->len;
}

Sequence corpus_get(const Corpus *corpus, size_t number);

/* Replaces each sequence's one target with its item of `numbers`. */
void corpus_renumber(Corpus *corpus, const int32_t *numbers, int count);
