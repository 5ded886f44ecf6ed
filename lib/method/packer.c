#include "method/packer.h"

#include "base/random.h"
#include "base/tool.h"
#include "model/description.h"

/* Among so many examples, a short one is found for the end of a sequence. */
enum { MOST_WAITING = 128 };

/* An example's LessonTokens in either place. `following` is NULL if it fits only alone. */
typedef struct {
    GArray *opening, *following;
} Waiting;

static void waiting_free(Waiting *waiting) {
    g_clear_pointer(&waiting->opening, g_array_unref);
    g_clear_pointer(&waiting->following, g_array_unref);
    g_free(waiting);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Waiting, waiting_free)

bool packer_settle_length(const char *folder, int *length, GError **error) {
    Description description;
    if (!description_read(folder, &description, error))
        return false;
    if (description.masked)
        return fail(error, "%s is a masked model; these examples train one that continues a text", folder);
    if (*length == 0)
        *length = MIN(KICT_LENGTH, description.window);
    return option_within("--length", *length, 2, description.window, error);
}

Packer *packer_new(Reader *reader, const Tokenizer *tokenizer, int length, uint64_t seed, GError **error) {
    g_autoptr(Packer) packer = g_new(Packer, 1);
    *packer = (Packer){.tokenizer = tokenizer,
                       .length = length,
                       .seed = seed,
                       .reader = reader,
                       .tokens = g_array_new(false, false, sizeof(int32_t)),
                       .targets = g_array_new(false, true, sizeof(int32_t)),
                       .weights = g_array_new(false, true, sizeof(float))};
    return lesson_bind(reader, &packer->columns, error) ? g_steal_pointer(&packer) : NULL;
}

void packer_free(Packer *packer) {
    g_queue_clear_full(&packer->waiting, (GDestroyNotify)waiting_free);
    g_array_unref(packer->tokens);
    g_array_unref(packer->targets);
    g_array_unref(packer->weights);
    g_free(packer);
}

/* From the token `first` on. */
static int count_losses(const GArray *tokens, guint first) {
    int count = 0;
    for (guint i = first; i < tokens->len; i++)
        count += g_array_index(tokens, LessonToken, i).has_loss;
    return count;
}

static bool next_row(Packer *packer, Row *row, GError **error) {
    packer->ended = packer->ended || !reader_next(packer->reader, row, error);
    packer->rows += !packer->ended;
    return !packer->ended;
}

static bool admit_rows(Packer *packer, GError **error) {
    int most = packer->length - tokenizer_specials(packer->tokenizer).leading;
    g_autoptr(Row) row = row_new();
    while (packer->waiting.length < MOST_WAITING && next_row(packer, row, error)) {
        g_auto(Lesson) lesson = {0};
        if (!lesson_read(row, packer->columns, &lesson, error))
            return false;
        uint64_t key = random_bits(packer->seed, packer->rows);
        g_autoptr(Waiting) waiting = g_new0(Waiting, 1);
        waiting->opening = lesson_encode(&lesson, packer->tokenizer, true, most, key);
        if (!waiting->opening) {
            packer->too_long++;
        } else if (count_losses(waiting->opening, 0) == 0) {
            packer->without_loss++;
        } else {
            waiting->following = lesson_encode(&lesson, packer->tokenizer, false, most, key);
            g_queue_push_tail(&packer->waiting, g_steal_pointer(&waiting));
        }
    }
    return !*error;
}

static Waiting *take_first_that_fits(Packer *packer, bool opens) {
    for (GList *link = packer->waiting.head; link; link = link->next) {
        Waiting *waiting = link->data;
        if (opens ||
            (waiting->following && packer->tokens->len + waiting->following->len <= (guint)packer->length)) {
            g_queue_delete_link(&packer->waiting, link);
            return waiting;
        }
    }
    return NULL;
}

/* A token is the target of the position before it, so a sequence's very first has no loss. */
static void append(Packer *packer, const GArray *tokens) {
    bool is_plain = packer->columns.answer < 0 && packer->columns.masks < 0;
    guint start = packer->tokens->len;
    int losses = count_losses(tokens, start == 0);
    g_array_set_size(packer->targets, start + tokens->len);
    g_array_set_size(packer->weights, start + tokens->len);
    for (guint i = 0; i < tokens->len; i++) {
        LessonToken token = g_array_index(tokens, LessonToken, i);
        g_array_append_val(packer->tokens, token.read);
        if (start + i == 0 || !token.has_loss)
            continue;
        g_array_index(packer->targets, int32_t, start + i - 1) = token.original;
        g_array_index(packer->weights, float, start + i - 1) = is_plain ? 1 : 1 / (float)losses;
    }
}

/* Returns the number of its examples. */
static int fill_sequence(Packer *packer, GError **error) {
    g_autoptr(GArray) specials = tokenizer_encode_input(packer->tokenizer, "");
    g_array_append_vals(g_array_set_size(packer->tokens, 0), specials->data,
                        tokenizer_specials(packer->tokenizer).leading);
    g_array_set_size(packer->targets, 0);
    g_array_set_size(packer->weights, 0);
    int count = 0;
    for (; admit_rows(packer, error); count++) {
        g_autoptr(Waiting) waiting = take_first_that_fits(packer, count == 0);
        if (!waiting)
            break;
        append(packer, count == 0 ? waiting->opening : waiting->following);
    }
    return *error ? 0 : count;
}

bool packer_next(Packer *packer, GError **error) {
    for (int count; (count = fill_sequence(packer, error)); packer->without_loss += count) {
        float *weights = (float *)packer->weights->data;
        double sum = 0;
        for (guint i = 0; i < packer->weights->len; i++)
            sum += weights[i];
        if (sum == 0)
            continue;
        for (guint i = 0; i < packer->weights->len; i++)
            weights[i] = (float)(weights[i] / sum);
        packer->packed += count;
        return true;
    }
    return false;
}

bool packer_drain(Packer *packer, GError **error) {
    g_autoptr(Row) row = row_new();
    while (next_row(packer, row, error))
        continue;
    return !*error;
}
