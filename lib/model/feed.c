#include "model/feed.h"

int common_length(Tokens a, Tokens b) {
    int length = 0;
    while (length < a.count && length < b.count && a.ids[length] == b.ids[length])
        length++;
    return length;
}

int compare_tokens(Tokens a, Tokens b) {
    int length = common_length(a, b);
    return length < a.count && length < b.count ? a.ids[length] - b.ids[length] : a.count - b.count;
}

typedef struct {
    const char *first;
    size_t size;
} Structs;

static int compare_numbered(const void *a, const void *b, void *data) {
    const Structs *structs = data;
    int first = *(const int *)a, second = *(const int *)b;
    int order = compare_tokens(*(const Tokens *)(structs->first + first * structs->size),
                               *(const Tokens *)(structs->first + second * structs->size));
    return order ? order : first - second;
}

int *sorted_by_tokens(const void *structs, size_t size, int count) {
    int *order = g_new(int, count + 1);
    for (int i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_numbered, &(Structs){structs, size});
    return order;
}

int count_ties(const Tokens *words, const char *const *texts, int count) {
    g_autofree int *order = sorted_by_tokens(words, sizeof *words, count);
    int tied = 0;
    for (int i = 1; i < count; i++)
        tied += compare_tokens(words[order[i - 1]], words[order[i]]) == 0 &&
                !g_str_equal(texts[order[i - 1]], texts[order[i]]);
    return tied;
}

Feed *feed_new(const Model *model, int enough_states, StateFunction *take, void *data, GError **error) {
    const Description *d = &model->description;
    int capacity = d->masked ? MAX(FEED_TOKENS, d->window) : FEED_TOKENS;
    g_autoptr(Feed) feed = g_new(Feed, 1);
    *feed = (Feed){.pool = pool_new(model->device),
                   .capacity = capacity,
                   .path = g_new(int32_t, d->window),
                   .tokens = g_new(int32_t, capacity),
                   .positions = g_new(int32_t, capacity),
                   .answers = g_new(int32_t, capacity),
                   .slots = g_new(int32_t, capacity),
                   .taps = g_new(int32_t, capacity),
                   .enough_states = enough_states,
                   .take = take,
                   .data = data};
    feed->states = pool_tensor(feed->pool, enough_states + capacity, d->embedding_width);
    feed->transformer = transformer_new(model, capacity, KEEP_NOTHING, error);
    return feed->transformer ? g_steal_pointer(&feed) : NULL;
}

void feed_free(Feed *feed) {
    g_clear_pointer(&feed->transformer, transformer_free);
    pool_free(feed->pool);
    g_free(feed->path);
    g_free(feed->tokens);
    g_free(feed->positions);
    g_free(feed->answers);
    g_free(feed->slots);
    g_free(feed->taps);
    g_free(feed);
}

static void run_batch(Feed *feed, int enough_states) {
    Batch batch = {.tokens = feed->tokens,
                   .positions = feed->positions,
                   .count = feed->token_count,
                   .answers = feed->answers,
                   .answer_count = feed->answer_count,
                   .cache = feed->cache,
                   .slots = feed->slots,
                   .tap = {feed->tap_layer, feed->taps, tensor_top(feed->tapped, feed->tap_count)}};
    if (batch.count)
        transformer_forward(feed->transformer, &batch,
                            tensor_rows(feed->states, feed->state_count, batch.answer_count));
    feed->state_count += feed->answer_count;
    if (feed->tap_count)
        feed->tapped = tensor_rows(feed->tapped, feed->tap_count, feed->tapped.rows - feed->tap_count);
    feed->token_count = feed->answer_count = feed->tap_count = 0;
    if (feed->state_count >= enough_states) {
        feed->take(feed->data, tensor_rows(feed->states, 0, feed->state_count));
        feed->state_count = 0;
    }
}

void feed_token(Feed *feed, int32_t token, int position) {
    if (feed->token_count == feed->capacity)
        run_batch(feed, feed->enough_states);
    feed->tokens[feed->token_count] = feed->path[position] = token;
    feed->positions[feed->token_count++] = position;
    feed->depth = position + 1;
}

int feed_start(Feed *feed, Tokens text, int needed) {
    if (!feed->transformer->model->description.masked)
        return MIN(common_length(text, (Tokens){feed->path, feed->depth}), needed);
    if (feed->token_count + text.count > feed->capacity)
        run_batch(feed, feed->enough_states);
    return 0;
}

void feed_ask(Feed *feed) {
    feed->answers[feed->answer_count++] = feed->token_count - 1;
}

void feed_tap(Feed *feed) {
    feed->taps[feed->tap_count++] = feed->token_count - 1;
}

void feed_flush(Feed *feed) {
    run_batch(feed, 1);
}
