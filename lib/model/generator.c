/* Prompts go in groups that fit the cache. A group's common prefix stays in the transformer's `past`. The rest
 * of its tree is cached, with room after each prompt for its answer. Then all answers grow a token a step. */
#include "model/generator.h"

#include <math.h>

/* A step reads every weight, so it takes many rows to keep the processor busy. */
enum { GROUP_ROWS = 128, CACHE_BYTES = 384 << 20 };

/* An answer that is still growing. */
typedef struct {
    Request *request;
    int slot, end_slot; /* its next row in the cache, and the end of its room */
    int32_t token;      /* the latest */
} Branch;

struct Generator {
    const Model *model;
    int most_tokens;
    Feed *feed;
    Tensor logits, first_bias;
    Pool *cache_pool;
    Cache cache;
    int cache_rows;
    Branch branches[GROUP_ROWS];
    int branch_count;
};

/* The best of the tokens that an answer may take, the lowest id on a tie; NO_TOKEN if there is none. */
static int32_t best_choice(const Device *device, Tensor logits, const Answer *answer) {
    g_autoptr(GArray) choices = answer_choices(answer);
    const int32_t *ids = (const int32_t *)choices->data;
    g_autofree int32_t *rows = g_new0(int32_t, choices->len);
    g_autofree float *values = g_new(float, choices->len);
    device->pick(values, logits, rows, ids, choices->len);
    guint best = 0;
    for (guint i = 1; i < choices->len; i++)
        if (values[i] > values[best] || (values[i] == values[best] && ids[i] < ids[best]))
            best = i;
    return choices->len ? ids[best] : NO_TOKEN;
}

/* Gives each branch its next token, and drops those that have ended. */
static void extend(Generator *generator, Tensor states, Tensor bias) {
    const Device *device = generator->model->device;
    Tensor logits = tensor_rows(generator->logits, 0, states.rows);
    transformer_head(generator->feed->transformer, logits, states);
    if (bias.data)
        device->add_bias(logits, bias);
    int32_t likeliest[GROUP_ROWS];
    device->find_largest(likeliest, logits);
    generator->branch_count = 0;
    for (int i = 0; i < states.rows; i++) {
        Branch branch = generator->branches[i];
        Answer *answer = branch.request->answer;
        branch.request->damaged = likeliest[i] < 0;
        branch.token = answer->excerpt.source && !branch.request->damaged
                           ? best_choice(device, tensor_rows(logits, i, 1), answer)
                           : likeliest[i];
        if (branch.token < 0)
            answer->ended = true;
        else
            answer_take(answer, branch.token);
        if (!answer->ended && branch.slot < branch.end_slot)
            generator->branches[generator->branch_count++] = branch;
    }
}

static void take_first_states(void *data, Tensor states) {
    Generator *generator = data;
    extend(generator, states, generator->first_bias);
}

Generator *generator_new(const Model *model, int most_tokens, const float *first_bias, GError **error) {
    const Description *d = &model->description;
    g_autoptr(Generator) generator = g_new(Generator, 1);
    *generator =
        (Generator){.model = model, .most_tokens = most_tokens, .cache.layers = g_new(Tensor, d->layers)};
    generator->feed = feed_new(model, GROUP_ROWS, take_first_states, generator, error);
    if (!generator->feed)
        return NULL;
    generator->feed->cache = &generator->cache;
    generator->logits = pool_tensor(generator->feed->pool, GROUP_ROWS, d->vocabulary);
    if (first_bias)
        generator->first_bias = pool_uploaded(generator->feed->pool, 1, d->vocabulary, first_bias);
    return model->device->check(error) ? g_steal_pointer(&generator) : NULL;
}

void generator_free(Generator *generator) {
    g_clear_pointer(&generator->feed, feed_free);
    g_clear_pointer(&generator->cache_pool, pool_free);
    g_free(generator->cache.layers);
    g_free(generator->cache.positions);
    g_free(generator);
}

/* The model reads all of an answer but its last token. */
static int answer_room(const Generator *generator, Tokens prompt) {
    return MIN(generator->most_tokens - 1, generator->model->description.window - prompt.count);
}

/* The cache has its usual size, or more if one request needs it, or less if all together do. */
static bool size_cache(Generator *generator, const Request *requests, int count, GError **error) {
    const Model *model = generator->model;
    const Description *d = &model->description;
    int width = keys_values_width(d), longest = 0;
    for (int i = 0; i < count; i++)
        longest = MAX(longest, requests[i].prompt.count + answer_room(generator, requests[i].prompt));
    size_t usual = CACHE_BYTES / dtype_bytes(operand_type(model->precision)) / width / d->layers;
    int rows = MAX(longest, (int)MIN(usual, (size_t)longest * MIN(count, GROUP_ROWS)));
    if (rows <= generator->cache_rows)
        return true;
    g_clear_pointer(&generator->cache_pool, pool_free);
    generator->cache_pool = pool_new(model->device);
    for (int layer = 0; layer < d->layers; layer++)
        generator->cache.layers[layer] = pool_operand(generator->cache_pool, rows, width, model->precision);
    generator->cache.positions = g_renew(int32_t, generator->cache.positions, rows);
    generator->cache_rows = rows;
    return model->device->check(error);
}

/* Makes a branch of as many of the requests as fit. Returns the length of the prefix that they share. A
 * prompt's last token is never shared, because its state is needed. */
static int form_group(Generator *generator, Request *requests, const int *order, int count) {
    int shared = G_MAXINT, tokens = 0, size = 0;
    for (; size < MIN(count, GROUP_ROWS); size++) {
        Tokens prompt = requests[order[size]].prompt;
        int common = size ? common_length(requests[order[size - 1]].prompt, prompt) : prompt.count;
        common = MIN(common, prompt.count - 1);
        tokens += prompt.count - (size ? common : 0) + answer_room(generator, prompt);
        if (tokens - MIN(shared, common) > generator->cache_rows)
            break;
        shared = MIN(shared, common);
        generator->branches[size].request = &requests[order[size]];
    }
    generator->branch_count = size;
    return shared;
}

static int add_slot(Cache *cache, int position) {
    cache->positions[cache->count] = position;
    return cache->count++;
}

static void read_prompts(Generator *generator, int shared) {
    Feed *feed = generator->feed;
    Cache *cache = &generator->cache;
    cache->count = 0;
    for (int i = 0; i < generator->branch_count; i++) {
        Branch *branch = &generator->branches[i];
        Tokens prompt = branch->request->prompt;
        for (int at = feed_start(feed, prompt, i ? prompt.count - 1 : shared); at < prompt.count; at++) {
            feed_token(feed, prompt.ids[at], at);
            feed->slots[feed->token_count - 1] = at < shared ? -1 : add_slot(cache, at);
        }
        feed_ask(feed);
        branch->slot = cache->count;
        for (int step = 0; step < answer_room(generator, prompt); step++)
            add_slot(cache, prompt.count + step);
        branch->end_slot = cache->count;
    }
    feed_flush(feed);
}

static void step(Generator *generator) {
    int32_t tokens[GROUP_ROWS], positions[GROUP_ROWS], slots[GROUP_ROWS];
    int count = generator->branch_count;
    for (int i = 0; i < count; i++) {
        tokens[i] = generator->branches[i].token;
        slots[i] = generator->branches[i].slot++;
        positions[i] = generator->cache.positions[slots[i]];
    }
    Batch batch = {.tokens = tokens,
                   .positions = positions,
                   .count = count,
                   .answer_count = count,
                   .cache = &generator->cache,
                   .slots = slots,
                   .resumes = true};
    Tensor states = tensor_rows(generator->feed->states, 0, count);
    transformer_forward(generator->feed->transformer, &batch, states);
    extend(generator, states, NO_TENSOR);
}

bool generator_answer(Generator *generator, Request *requests, int count, Progress *progress, GError **error) {
    g_autofree int *order = sorted_by_tokens(requests, sizeof *requests, count);
    if (!size_cache(generator, requests, count, error))
        return false;
    for (int done = 0; done < count && generator->model->device->check(error);) {
        int shared = form_group(generator, requests, order + done, count - done),
            size = generator->branch_count;
        read_prompts(generator, shared);
        while (generator->branch_count)
            step(generator);
        done += size;
        progress_advance(progress, size);
    }
    return !*error && generator->model->device->check(error);
}
