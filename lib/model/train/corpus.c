#include "model/train/corpus.h"

#include <xxhash.h>

/* A record is a sequence's counts, then its arrays. All their numbers have four bytes. */
enum { COUNTS = offsetof(Sequence, tokens) / sizeof(int32_t) };

Corpus *corpus_new(const char *folder) {
    Corpus corpus = {.spool = spool_new(folder), .offsets = g_array_new(false, false, sizeof(size_t))};
    return g_memdup2(&corpus, sizeof corpus);
}

void corpus_free(Corpus *corpus) {
    spool_free(corpus->spool);
    g_array_unref(corpus->offsets);
    g_free(corpus);
}

static void put(Corpus *corpus, const void *numbers, size_t count) {
    spool_write(corpus->spool, numbers, count * sizeof(int32_t));
    corpus->digest = XXH3_64bits_withSeed(numbers, count * sizeof(int32_t), corpus->digest);
}

void corpus_add(Corpus *corpus, Sequence sequence) {
    g_array_append_vals(corpus->offsets, &(size_t){spool_size(corpus->spool)}, 1);
    put(corpus, &sequence, COUNTS);
    put(corpus, sequence.tokens, sequence.count);
    put(corpus, sequence.positions, sequence.count);
    put(corpus, sequence.types, sequence.count);
    put(corpus, sequence.answers, sequence.answer_count);
    put(corpus, sequence.targets, sequence.target_count);
    put(corpus, sequence.weights, sequence.target_count);
    corpus->longest = MAX(corpus->longest, sequence.count);
    corpus->tokens += sequence.count;
}

bool corpus_close(Corpus *corpus, GError **error) {
    corpus->bytes = spool_map(corpus->spool, error);
    return corpus->bytes;
}

static const void *take(const char **at, size_t count) {
    *at += count * sizeof(int32_t);
    return *at - count * sizeof(int32_t);
}

Sequence corpus_get(const Corpus *corpus, size_t number) {
    const char *at = corpus->bytes + g_array_index(corpus->offsets, size_t, number);
    Sequence sequence;
    memcpy(&sequence, take(&at, COUNTS), COUNTS * sizeof(int32_t));
    sequence.tokens = take(&at, sequence.count);
    sequence.positions = take(&at, sequence.count);
    sequence.types = take(&at, sequence.count);
    sequence.answers = take(&at, sequence.answer_count);
    sequence.targets = take(&at, sequence.target_count);
    sequence.weights = take(&at, sequence.target_count);
    return sequence;
}

void corpus_renumber(Corpus *corpus, const int32_t *numbers, int count) {
    for (int i = 0; i < corpus_count(corpus); i++) {
        int32_t *target = (int32_t *)corpus_get(corpus, i).targets;
        *target = numbers[*target];
    }
    corpus->digest = XXH3_64bits_withSeed(numbers, count * sizeof *numbers, corpus->digest);
}
