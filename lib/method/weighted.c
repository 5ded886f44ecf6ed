#include "method/weighted.h"

#include <xxhash.h>

/* Their sum over a step must stay a normal float. */
static const float LEAST_WEIGHT = 1e-20f, MOST_WEIGHT = 1e20f;

PackedFor packed_for(const Tokenizer *tokenizer) {
    uint64_t digest = 0;
    for (int32_t id = 0; id < tokenizer_size(tokenizer); id++) {
        size_t size;
        const char *bytes = tokenizer_token_bytes(tokenizer, id, &size);
        digest = XXH3_64bits_withSeed(bytes, size, digest);
    }
    PackedFor spelled;
    g_snprintf(spelled.text, sizeof spelled.text, "%08x", (unsigned)digest);
    return spelled;
}

bool weighted_columns(const Reader *reader, const Tokenizer *tokenizer, WeightedColumns *columns,
                      GError **error) {
    const Header *header = reader_header(reader);
    *columns = (WeightedColumns){header_find(header, "tokens"), header_find(header, "targets"),
                                 header_find(header, "weights"), header_find(header, "packed_for"),
                                 packed_for(tokenizer)};
    return (columns->tokens >= 0 && columns->targets >= 0 && columns->weights >= 0) ||
           fail_at(error, reader_name(reader), 1,
                   "needs the columns 'tokens', 'targets' and 'weights'; make them with lm-pack");
}

bool weighted_read(const WeightedColumns *columns, Row *row, Weighted *weighted, GError **error) {
    const char *given = row_optional_text(row, columns->packed_for);
    if (*given && !g_str_equal(given, columns->expected.text))
        return fail_row(error, row, "was packed with another tokenizer; pack the rows for this model");
    size_t targets, weights;
    weighted->tokens = row_numbers(row, columns->tokens, TYPE_INTS, &weighted->count, error);
    weighted->targets =
        weighted->tokens ? row_numbers(row, columns->targets, TYPE_INTS, &targets, error) : NULL;
    weighted->weights = weighted->targets ? row_floats(row, columns->weights, &weights, error) : NULL;
    return weighted->weights &&
           ((targets == weighted->count && weights == weighted->count) ||
            fail_row(error, row, "has %zu tokens, %zu targets and %zu weights; they must have one length",
                     weighted->count, targets, weights));
}

static bool check_token(const Description *d, const Row *row, const char *column, int32_t token,
                        GError **error) {
    return (token >= 0 && token < d->vocabulary) ||
           fail_row(error, row,
                    "'%s' holds %d, and the model's tokens go from 0 to %d; pack the rows for this model",
                    column, token, d->vocabulary - 1);
}

bool weighted_draft(Weighted lists, const Description *d, const Row *row, Draft *draft, GError **error) {
    if (lists.count > (size_t)d->window)
        return fail_row(error, row,
                        "has %zu tokens, and the model's window only %d; pack the rows for this model",
                        lists.count, d->window);
    for (size_t i = 0; i < lists.count; i++) {
        float weight = lists.weights[i];
        if (!check_token(d, row, "tokens", lists.tokens[i], error))
            return false;
        if (weight == 0)
            continue;
        if (!(weight >= LEAST_WEIGHT && weight <= MOST_WEIGHT))
            return fail_row(error, row, "'weights' holds %g; a weight is 0, or from %g to %g", weight,
                            LEAST_WEIGHT, MOST_WEIGHT);
        if (!check_token(d, row, "targets", lists.targets[i], error))
            return false;
        draft_ask(draft, (int)i);
        draft_add_target(draft, lists.targets[i], weight);
    }
    draft_add_text(draft, (Tokens){lists.tokens, (int)lists.count}, G_MAXINT);
    return true;
}
