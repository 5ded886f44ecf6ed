#include "method/kpt.h"

#include "base/random.h"
#include "method/lesson.h"

void mep_add(Row *row, const char *text, const GArray *mentions, bool intact, uint64_t key) {
    static const char *const SIGNS[] = {
        [MASK_INTACT] = "", [MASK_BLANK] = "_" LOSS_REPLACES, [MASK_RANDOM] = "?" LOSS_REPLACES};
    g_autofree const char **masks = g_new(const char *, mentions->len);
    g_autoptr(GString) shown = g_string_new(NULL);
    size_t done = 0;
    for (guint i = 0; i < mentions->len; i++) {
        Span span = g_array_index(mentions, Span, i);
        Mask mask = intact ? MASK_INTACT : random_below(key, i, 2) ? MASK_BLANK : MASK_RANDOM;
        masks[i] = MASK_NAMES[mask];
        size_t start = MAX(span.start, done);
        if (span.end <= start)
            continue;
        g_string_append_printf(shown, "%.*s" LOSS_OPENS "%s%.*s" LOSS_CLOSES, (int)(start - done), text + done,
                               SIGNS[mask], (int)(span.end - start), text + start);
        done = span.end;
    }
    g_string_append(shown, text + done);
    row_add_texts(row, masks, mentions->len);
    row_add_text(row, shown->str);
}

void edg_add(Row *row, const char *text, const GArray *mentions) {
    g_autoptr(Names) distinct = names_new();
    for (guint i = 0; i < mentions->len; i++) {
        Span span = g_array_index(mentions, Span, i);
        g_autofree char *words = g_strndup(text + span.start, span.end - span.start);
        names_add_loosely(distinct, words);
    }
    g_autofree char *listing = g_strjoinv(", ", (char **)names_all(distinct));
    g_autofree char *prompt = g_strdup_printf("Entities: %s.\nText:", listing);
    row_add_text(row, prompt);
    row_add_text(row, text);
}
