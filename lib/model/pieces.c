#include "model/pieces.h"

Cutter cutter_of(const Tokenizer *tokenizer, const char *prefix, int most_tokens, bool splits) {
    SpecialTokens specials = tokenizer_specials(tokenizer);
    g_autofree char *trimmed = g_strchomp(g_strdup(prefix)); /* a space belongs to the word after it */
    return (Cutter){tokenizer,
                    prefix,
                    most_tokens,
                    splits,
                    specials.leading + (*trimmed ? tokenizer_count(tokenizer, trimmed) : 0),
                    specials.trailing};
}

GPtrArray *cutter_cut(const Cutter *cutter, const char *text, bool *was_long) {
    g_autofree char *prefixed = g_strconcat(cutter->prefix, text, NULL);
    g_autoptr(GArray) all = tokenizer_encode_input(cutter->tokenizer, prefixed);
    GPtrArray *pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    *was_long = (int)all->len > cutter->most_tokens;
    if (!*was_long) {
        g_ptr_array_add(pieces, g_steal_pointer(&all));
        return pieces;
    }
    const int32_t *ids = (const int32_t *)all->data;
    int64_t room = cutter->most_tokens - cutter->before - cutter->after;
    int64_t read = cutter->splits ? (int64_t)all->len - cutter->before - cutter->after : room;
    for (int64_t i = 0, count = (read + room - 1) / room; i < count; i++) {
        int64_t start = read * i / count, end = read * (i + 1) / count;
        GArray *piece = g_array_sized_new(false, false, sizeof *ids, cutter->most_tokens);
        g_array_append_vals(piece, ids, cutter->before);
        g_array_append_vals(piece, ids + cutter->before + start, end - start);
        g_ptr_array_add(pieces, g_array_append_vals(piece, ids + all->len - cutter->after, cutter->after));
    }
    return pieces;
}
