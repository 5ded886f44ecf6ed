#include "model/embedder.h"

#include <math.h>

struct Embedder {
    const Model *model;
    Pooling pooling;
    int opening;
    Feed *feed;
    Tensor sums;
    GArray *owners; /* the text (int32_t) of each state that has been asked for and not yet taken */
};

typedef struct {
    Tokens tokens;
    int32_t text;
    bool opens;
} Piece;

static void add_states(void *data, Tensor states) {
    Embedder *embedder = data;
    embedder->model->device->scatter_add(embedder->sums, (const int32_t *)embedder->owners->data, states);
    g_array_remove_range(embedder->owners, 0, states.rows);
}

Embedder *embedder_new(const Model *model, Pooling pooling, int opening, GError **error) {
    g_autoptr(Embedder) embedder = g_new(Embedder, 1);
    *embedder =
        (Embedder){model, pooling, opening, NULL, NO_TENSOR, g_array_new(false, false, sizeof(int32_t))};
    embedder->feed = feed_new(model, 1, add_states, embedder, error);
    if (!embedder->feed)
        return NULL;
    embedder->feed->tap_layer = model->description.layers * 3 / 4;
    return g_steal_pointer(&embedder);
}

void embedder_free(Embedder *embedder) {
    g_clear_pointer(&embedder->feed, feed_free);
    g_array_unref(embedder->owners);
    g_free(embedder);
}

static int pooled_in(const Embedder *embedder, int tokens) {
    return embedder->pooling.pooled == POOL_MEAN ? tokens : 1;
}

static void add_piece(Embedder *embedder, Piece piece) {
    int count = piece.tokens.count, first = embedder->pooling.pooled == POOL_LAST ? count - 1 : 0;
    int opening = piece.opens ? MIN(embedder->opening, count - 1) : count;
    for (int position = feed_start(embedder->feed, piece.tokens, MIN(first, opening)); position < count;
         position++) {
        feed_token(embedder->feed, piece.tokens.ids[position], position);
        if (position == opening)
            feed_tap(embedder->feed);
        if (position >= first && position < first + pooled_in(embedder, count)) {
            feed_ask(embedder->feed);
            g_array_append_val(embedder->owners, piece.text);
        }
    }
}

static GArray *list_pieces(const Embedder *embedder, const Embedding *texts, int count) {
    GArray *pieces = g_array_new(false, false, sizeof(Piece));
    for (int text = 0; text < count; text++)
        for (guint i = 0; i < texts[text].pieces->len; i++) {
            Piece piece = {as_tokens(texts[text].pieces->pdata[i]), text,
                           i == 0 && embedder->opening != NO_OPENING};
            g_array_append_val(pieces, piece);
        }
    return pieces;
}

static void scale_sum(const Embedder *embedder, Embedding text) {
    int width = embedder->sums.columns;
    double squares = 0, states = 0;
    for (int i = 0; i < width; i++)
        squares += (double)text.vector[i] * text.vector[i];
    for (guint i = 0; i < text.pieces->len; i++)
        states += pooled_in(embedder, as_tokens(text.pieces->pdata[i]).count);
    double divisor = embedder->pooling.unit_length ? MAX(sqrt(squares), 1e-12) : states;
    for (int i = 0; i < width; i++)
        text.vector[i] = (float)(text.vector[i] / divisor);
}

bool embedder_run(Embedder *embedder, const Embedding *texts, int count, Progress *progress, GError **error) {
    const Device *device = embedder->model->device;
    const Description *d = &embedder->model->description;
    g_autoptr(Pool) pool = pool_new(device);
    embedder->sums = pool_filled(pool, count, d->embedding_width, 0);
    Tensor openings = embedder->feed->tapped = pool_tensor(pool, count, d->width);
    if (!device->check(error))
        return false;
    g_autoptr(GArray) pieces = list_pieces(embedder, texts, count);
    g_autofree int *order = sorted_by_tokens(pieces->data, sizeof(Piece), (int)pieces->len);
    for (guint i = 0; i < pieces->len; i++) {
        Piece piece = g_array_index(pieces, Piece, order[i]);
        add_piece(embedder, piece);
        progress_advance(progress, 1.0 / texts[piece.text].pieces->len);
    }
    feed_flush(embedder->feed);
    for (int i = 0, tapped = 0; i < (int)pieces->len; i++) {
        Piece piece = g_array_index(pieces, Piece, order[i]);
        if (piece.opens)
            device->download(texts[piece.text].opening, tensor_rows(openings, tapped++, 1));
    }
    for (int i = 0; i < count; i++) {
        device->download(texts[i].vector, tensor_rows(embedder->sums, i, 1));
        scale_sum(embedder, texts[i]);
    }
    return device->check(error);
}
