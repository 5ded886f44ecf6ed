#include "method/reading.h"

#include "model/language_model.h"

/* The usual settings for SQuAD: the tokens of a sequence and of a question, and those that two stretches share.
 */
enum { SPAN_TOKENS = 384, QUESTION_SHARE = 6, OVERLAP_SHARE = 3 };

enum { USUAL_TOKENS = 512, MOST_OPTIONS = 64 };

static int special_count(const Description *d, const Tokenizer *tokenizer, bool is_pair) {
    SpecialTokens specials = tokenizer_specials(tokenizer);
    return specials.leading + specials.trailing * (1 + is_pair * d->pair_separators);
}

bool reading_settle(Tuning *tuning, const Description *d, const Tokenizer *tokenizer, GError **error) {
    if (tuning->at_mask) {
        if (tuning->columns || tuning->most_tokens)
            return fail_usage(
                error, "--columns and --max-tokens do not apply to prompts; prompt-build lays those out");
        tuning->columns = g_strsplit("prompt", ",", -1);
        return (d->masked && tokenizer_specials(tokenizer).mask != NO_TOKEN) ||
               fail(error, "label words are tuned at a mask, and this model has none");
    }
    bool spans = tuning->use == HEAD_SPANS;
    tuning->columns = tuning->columns ?: g_strsplit(spans ? "question,context" : "text", ",", -1);
    tuning->most_tokens = tuning->most_tokens ?: MIN(spans ? SPAN_TOKENS : USUAL_TOKENS, d->window);
    if (spans && !tuning->columns[1])
        return fail_usage(error, "spans need two --columns: the question, then the context");
    return option_within("--max-tokens", tuning->most_tokens,
                         special_count(d, tokenizer, true) + QUESTION_SHARE, d->window, error);
}

Reading *reading_new(const Tuning *tuning, const Description *description, const Tokenizer *tokenizer,
                     const Reader *reader, GError **error) {
    g_autoptr(Reading) reading = g_new(Reading, 1);
    *reading = (Reading){tuning,
                         description,
                         tokenizer,
                         tokenizer_encode_input(tokenizer, ""),
                         g_array_new(false, false, sizeof(int)),
                         -1,
                         header_find(reader_header(reader), "after"),
                         0};
    for (char **name = tuning->columns; *name; name++) {
        int column;
        if (!reader_column(reader, *name, &column, error))
            return NULL;
        g_array_append_val(reading->columns, column);
    }
    return tuning->use != HEAD_CHOICES || reader_column(reader, "options", &reading->options_column, error)
               ? g_steal_pointer(&reading)
               : NULL;
}

void reading_free(Reading *reading) {
    g_array_unref(reading->frame);
    g_array_unref(reading->columns);
    g_free(reading);
}

const char *reading_context(const Reading *reading, Row *row) {
    return row_text(row, g_array_index(reading->columns, int, reading->columns->len - 1));
}

/* The first `count` columns, joined by spaces. A causal model has no token to part a pair, so it gets a
 * newline. */
static GArray *encode_first(const Reading *reading, Row *row, guint count, bool is_pair) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        g_string_append(g_string_append(text, i ? " " : ""),
                        row_text(row, g_array_index(reading->columns, int, i)));
    if (is_pair && !reading->description->masked)
        g_string_append_c(text, '\n');
    return tokenizer_encode(reading->tokenizer, text->str);
}

static int room_for(const Reading *reading, bool is_pair) {
    return reading->tuning->most_tokens - special_count(reading->description, reading->tokenizer, is_pair);
}

/* Adds one text, or a pair if there is a `second`. Returns the row where the second starts. */
static int add_framed(const Reading *reading, Draft *draft, Tokens first, const Tokens *second) {
    const Description *d = reading->description;
    SpecialTokens specials = tokenizer_specials(reading->tokenizer);
    const int32_t *frame = as_tokens(reading->frame).ids;
    g_autoptr(GArray) ids = g_array_sized_new(false, false, sizeof(int32_t), reading->tuning->most_tokens);
    g_array_append_vals(g_array_append_vals(ids, frame, specials.leading), first.ids, first.count);
    for (int i = 0; second && i < d->pair_separators; i++)
        g_array_append_vals(ids, frame + specials.leading, specials.trailing);
    int start = (int)ids->len;
    if (second)
        g_array_append_vals(ids, second->ids, second->count);
    if (specials.trailing)
        g_array_append_vals(ids, frame + specials.leading, specials.trailing);
    return start + draft_add_text(draft, as_tokens(ids),
                                  second && d->typed_pairs && d->token_types > 1 ? start : G_MAXINT);
}

/* Adds a text or a pair whose longer part loses its end, and asks where the model has read it all. Returns
 * whether it was cut. `second` may be NULL. */
static bool add_whole(const Reading *reading, Draft *draft, const GArray *first, const GArray *second) {
    Tokens a = as_tokens(first), b = second ? as_tokens(second) : (Tokens){0};
    int room = room_for(reading, second), whole = a.count + b.count, start = (int)draft->tokens->len;
    a.count = MIN(a.count, MAX(room - b.count, (room + 1) / 2));
    b.count = MIN(b.count, room - a.count);
    add_framed(reading, draft, a, second ? &b : NULL);
    draft_ask(draft, reading->description->masked ? start : (int)draft->tokens->len - 1);
    return whole > room;
}

static Draft *add_view(GArray *views, View view) {
    view.draft = draft_new();
    g_array_append_val(views, view);
    return view.draft;
}

static bool add_stretches(const Reading *reading, GArray *views, Tokens question, Tokens context) {
    int most = reading->tuning->most_tokens, asked = question.count;
    question.count = MIN(question.count, most / QUESTION_SHARE);
    int room = room_for(reading, true) - question.count, step = MAX(room - most / OVERLAP_SHARE, 1);
    for (int first = 0; first == 0 || first - step + room < context.count; first += step) {
        Tokens stretch = {context.count ? context.ids + first : NULL, MIN(room, context.count - first)};
        Draft *draft = add_view(views, (View){.first_token = first, .token_count = stretch.count});
        g_array_index(views, View, views->len - 1).first_row = add_framed(reading, draft, question, &stretch);
        for (guint row = 0; row < draft->tokens->len; row++)
            draft_ask(draft, (int)row);
    }
    return asked > question.count;
}

static bool add_choices(const Reading *reading, Draft *draft, const GArray *first, const char *const *options) {
    bool cut = false;
    for (; *options; options++) {
        g_autoptr(GArray) option = tokenizer_encode(reading->tokenizer, *options);
        cut |= add_whole(reading, draft, first, option);
    }
    return cut;
}

static void view_clear(void *view) {
    draft_free(((View *)view)->draft);
}

static GArray *views_new(void) {
    GArray *views = g_array_new(false, false, sizeof(View));
    g_array_set_clear_func(views, view_clear);
    return views;
}

static GArray *prompt_views(const Reading *reading, Row *row, GError **error) {
    int slot;
    g_autoptr(GArray) ids = tokenizer_encode_masked(reading->tokenizer, reading_context(reading, row), 1,
                                                    row_optional_text(row, reading->after_column), &slot);
    if (!language_model_check_prompt(reading->description, row, (int)ids->len, 0, error))
        return NULL;
    GArray *views = views_new();
    Draft *draft = add_view(views, (View){0});
    draft_ask(draft, draft_add_text(draft, as_tokens(ids), G_MAXINT) + slot);
    return views;
}

GArray *reading_views(Reading *reading, Row *row, GError **error) {
    if (reading->tuning->at_mask)
        return prompt_views(reading, row, error);
    HeadUse use = reading->tuning->use;
    const char *const *options = use == HEAD_CHOICES ? row_texts(row, reading->options_column) : NULL;
    if (options && (!*options || g_strv_length((char **)options) > MOST_OPTIONS)) {
        fail_row(error, row, "'options' must have from 1 to %d items", MOST_OPTIONS);
        return NULL;
    }
    bool has_second = !options && reading->columns->len > 1;
    g_autoptr(GArray) first =
        encode_first(reading, row, reading->columns->len - has_second, options || has_second);
    g_autoptr(GArray) second =
        has_second ? tokenizer_encode(reading->tokenizer, reading_context(reading, row)) : NULL;
    int32_t end_of_text = tokenizer_specials(reading->tokenizer).end_of_text;
    if (first->len + reading->frame->len == 0 && end_of_text != NO_TOKEN)
        g_array_append_val(first, end_of_text);
    if (first->len + reading->frame->len == 0) {
        fail_row(error, row, "the text is empty, and this model adds no token of its own");
        return NULL;
    }
    GArray *views = views_new();
    if (use == HEAD_SPANS && second)
        reading->rows_cut += add_stretches(reading, views, as_tokens(first), as_tokens(second));
    else if (options)
        reading->rows_cut += add_choices(reading, add_view(views, (View){0}), first, options);
    else
        reading->rows_cut += add_whole(reading, add_view(views, (View){0}), first, second);
    return views;
}

void reading_report(const Reading *reading) {
    if (reading->rows_cut && reading->tuning->use == HEAD_SPANS)
        note("%d questions were cut to %d tokens", reading->rows_cut,
             reading->tuning->most_tokens / QUESTION_SHARE);
    else if (reading->rows_cut)
        note("%d rows were cut to %d tokens", reading->rows_cut, reading->tuning->most_tokens);
}
