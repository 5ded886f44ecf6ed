#include "method/lesson.h"

#include "base/random.h"
#include "record/span.h"

#define SEPARATOR "\n\n"
/* Stands for the example before, since a tokenizer treats the start of a text in its own way. */
#define EARLIER "x"

const char *const MASK_NAMES[] = {"intact", "blank", "random", NULL};

void lesson_clear(Lesson *lesson) {
    g_clear_pointer(&lesson->text, g_free);
    g_clear_pointer(&lesson->stretches, g_array_unref);
}

bool lesson_bind(const Reader *reader, LessonColumns *columns, GError **error) {
    const Header *header = reader_header(reader);
    *columns = (LessonColumns){-1, header_find(header, "answer"), -1, header_find(header, "masks")};
    if (columns->answer >= 0 && columns->masks >= 0)
        return fail(error, "%s: has both 'answer' and 'masks'; leave one out with rec-cat --drop",
                    reader_name(reader));
    return reader_column(reader, columns->answer < 0 ? "text" : "prompt", &columns->text, error) &&
           (columns->masks < 0 || reader_column(reader, "spans", &columns->spans, error));
}

GArray *lesson_spans(Row *row, int column, const char *const *items, int text, GError **error) {
    g_autoptr(GArray) spans = spans_read(row, column, items, error);
    for (guint i = 0; spans && !*error && i < spans->len; i++)
        if (g_array_index(spans, Span, i).column != text)
            fail_row(error, row, "a span lies outside the column 'text'; link that column alone");
    return *error ? NULL : g_steal_pointer(&spans);
}

static bool read_masks(Row *row, LessonColumns columns, GArray *stretches, GError **error) {
    const char *const *names = row_texts(row, columns.masks);
    g_autoptr(GArray) spans = lesson_spans(row, columns.spans, names, columns.text, error);
    for (guint i = 0; spans && i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        Stretch stretch = {span.start, span.end, MASK_INTACT};
        while (!g_str_equal(MASK_NAMES[stretch.mask], names[i]))
            if (!MASK_NAMES[++stretch.mask])
                return fail_row(error, row, "the mask '%.40s' is none of blank, random and intact", names[i]);
        g_array_append_val(stretches, stretch);
    }
    return spans;
}

bool lesson_read(Row *row, LessonColumns columns, Lesson *lesson, GError **error) {
    const char *text = row_text(row, columns.text), *answer = row_optional_text(row, columns.answer);
    *lesson = (Lesson){g_strconcat(text, *answer ? " " : "", answer, NULL), NULL};
    if (columns.answer >= 0 || columns.masks >= 0)
        lesson->stretches = g_array_new(false, false, sizeof(Stretch));
    if (*answer)
        g_array_append_vals(lesson->stretches, &(Stretch){strlen(text), strlen(lesson->text), MASK_INTACT}, 1);
    return columns.masks < 0 || read_masks(row, columns, lesson->stretches, error);
}

/* Where each token starts, and then where the text ends. Most tokens are their own bytes; the tokenizer is
 * asked only about those that it normalised. */
static size_t *token_starts(const Tokenizer *tokenizer, const char *text, const GArray *ids) {
    size_t *starts = g_new(size_t, ids->len + 1);
    starts[ids->len] = strlen(text);
    for (int i = (int)ids->len; i-- > 0;) {
        size_t size, end = starts[i + 1];
        const char *bytes = tokenizer_token_bytes(tokenizer, g_array_index(ids, int32_t, i), &size);
        bool is_verbatim = size && size <= end && memcmp(text + end - size, bytes, size) == 0;
        starts[i] = is_verbatim ? end - size : tokenizer_prefix_size(tokenizer, text, i);
    }
    return starts;
}

static int32_t blank_token(const Tokenizer *tokenizer) {
    g_autoptr(GArray) ids = tokenizer_encode_word(tokenizer, "_");
    return g_array_index(ids, int32_t, ids->len - 1);
}

/* Never a special one. */
static int32_t random_token(const Tokenizer *tokenizer, uint64_t key) {
    int32_t id = 0;
    for (size_t draw = 0, size = 0; size == 0; draw++) {
        id = (int32_t)random_below(key, draw, tokenizer_size(tokenizer));
        tokenizer_token_bytes(tokenizer, id, &size);
    }
    return id;
}

GArray *lesson_encode(const Lesson *lesson, const Tokenizer *tokenizer, bool opens, int most, uint64_t key) {
    const char *lead = opens ? "" : EARLIER SEPARATOR;
    g_autofree char *text = g_strconcat(lead, lesson->text, NULL);
    g_autoptr(GArray) ids = tokenizer_encode(tokenizer, text);
    int first = opens ? 0 : tokenizer_count(tokenizer, EARLIER), count = (int)ids->len - first;
    if (count > most)
        return NULL;
    g_autofree size_t *starts = token_starts(tokenizer, text, ids);
    GArray *tokens = g_array_sized_new(false, false, sizeof(LessonToken), count);
    for (int i = first; i < (int)ids->len; i++) {
        int32_t id = g_array_index(ids, int32_t, i);
        LessonToken token = {id, id, !lesson->stretches};
        for (guint s = 0; !token.has_loss && s < lesson->stretches->len; s++) {
            Stretch stretch = g_array_index(lesson->stretches, Stretch, s);
            token.has_loss =
                MAX(starts[i], strlen(lead) + stretch.start) < MIN(starts[i + 1], strlen(lead) + stretch.end);
            if (token.has_loss && stretch.mask != MASK_INTACT)
                token.read = stretch.mask == MASK_BLANK ? blank_token(tokenizer)
                                                        : random_token(tokenizer, random_bits(key, i));
        }
        g_array_append_val(tokens, token);
    }
    return tokens;
}
