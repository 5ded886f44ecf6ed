/* One training example: a text, and the stretches of it that carry loss. */
#pragma once

#include "record/reader.h"
#include "text/tokenizer.h"

/* What the model reads in place of a stretch's tokens, one for one. */
typedef enum { MASK_INTACT, MASK_BLANK, MASK_RANDOM } Mask;
extern const char *const MASK_NAMES[];

/* How loss is shown to people. Nothing reads these back. */
#define LOSS_OPENS "⟦"
#define LOSS_REPLACES " → "
#define LOSS_CLOSES "⟧"

typedef struct {
    size_t start, end;
    Mask mask;
} Stretch;

typedef struct {
    char *text;
    GArray *stretches; /* NULL for plain text, all of which carries loss */
} Lesson;

void lesson_clear(Lesson *lesson);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lesson, lesson_clear)

/* A stream has a prompt and an answer, or a text with spans and masks, or a text alone. The others are -1. */
typedef struct {
    int text, answer, spans, masks;
} LessonColumns;

bool lesson_bind(const Reader *reader, LessonColumns *columns, GError **error);
bool lesson_read(Row *row, LessonColumns columns, Lesson *lesson, GError **error);

/* The Spans of the cell `column`, one for each of `items`, which must all lie in the cell `text`. */
GArray *lesson_spans(Row *row, int column, const char *const *items, int text, GError **error);

typedef struct {
    int32_t read, original;
    bool has_loss;
} LessonToken;

/* Its LessonTokens where it opens a text, or else with the blank line that parts it from the one before. NULL
 * if there are more than `most`. `key` draws the random tokens. */
GArray *lesson_encode(const Lesson *lesson, const Tokenizer *tokenizer, bool opens, int most, uint64_t key);
