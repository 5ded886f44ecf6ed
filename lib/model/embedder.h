/* The vectors of texts. */
#pragma once

#include "base/progress.h"
#include "model/feed.h"
#include "model/pooling.h"

typedef struct Embedder Embedder;

enum { NO_OPENING = -1 };

/* A text's opening is the state at the position `opening` of its first piece, three quarters of the way through
 * the layers. */
Embedder *embedder_new(const Model *model, Pooling pooling, int opening, GError **error);
void embedder_free(Embedder *embedder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Embedder, embedder_free)

typedef struct {
    GPtrArray *pieces;       /* of ids; each fits in the model's window */
    float *vector, *opening; /* to fill: as wide as the model's embeddings, and as its layers */
} Embedding;

bool embedder_run(Embedder *embedder, const Embedding *texts, int count, Progress *progress, GError **error);
