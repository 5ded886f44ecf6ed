/* Packs tokens into batches, runs each as it fills, and gathers the final states that were asked for. */
#pragma once

#include "model/transformer.h"

/* The tokens of a batch, unless a text that cannot be split has more. */
enum { FEED_TOKENS = 1152 };

typedef struct {
    const int32_t *ids;
    int count; /* at least 1 */
} Tokens;

static inline Tokens as_tokens(const GArray *ids) {
    return (Tokens){(const int32_t *)ids->data, (int)ids->len};
}

int common_length(Tokens a, Tokens b);

/* Sorted sequences list their tree in depth-first order: each adds only what it does not share with the one
 * before. */
int compare_tokens(Tokens a, Tokens b);

/* The numbers of `count` structs in the order of the tokens that each begins with. Equals keep their order. */
int *sorted_by_tokens(const void *structs, size_t size, int count);

/* How many words have the tokens of another that is spelled differently. */
int count_ties(const Tokens *words, const char *const *texts, int count);
#define TIES_WARNING "warning: %d words are scored by the same tokens as another, and will tie"

/* Takes the next states that were asked for. */
typedef void StateFunction(void *data, Tensor states);

typedef struct {
    Transformer *transformer;
    Pool *pool;
    int capacity;  /* of a batch */
    int32_t *path; /* the tokens down to the last one added */
    int depth;

    /* The batch that is filling. Its owner may set `cache`, and then the slot of each token that it adds. */
    int32_t *tokens, *positions, *answers, *slots;
    int token_count, answer_count;
    const Cache *cache;

    /* The owner sets `tap_layer` and `tapped`, which gets a row for each call of feed_tap. */
    int32_t *taps;
    int tap_layer, tap_count;
    Tensor tapped;

    Tensor states;
    int state_count, enough_states;
    StateFunction *take;
    void *data;
} Feed;

/* `take` is called after a batch, once `enough_states` have gathered. */
Feed *feed_new(const Model *model, int enough_states, StateFunction *take, void *data, GError **error);
void feed_free(Feed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Feed, feed_free)

void feed_token(Feed *feed, int32_t token, int position);

/* Where adding `text` starts. A causal model skips the tokens that the text shares with the path, but none from
 * `needed` on. A masked one shares nothing, and gets a batch with room for the whole text. */
int feed_start(Feed *feed, Tokens text, int needed);

/* Asks for the state of the token just added. */
void feed_ask(Feed *feed);

/* Asks for its state as it enters `tap_layer`. */
void feed_tap(Feed *feed);

/* Runs what has been added, and hands over every state. */
void feed_flush(Feed *feed);
