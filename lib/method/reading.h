/* How a trained head reads a row: as one text or a pair, cut to fit, or as a prompt with a mask. */
#pragma once

#include "base/tool.h"
#include "model/sequence.h"
#include "model/tuning.h"
#include "record/reader.h"
#include "text/tokenizer.h"

typedef struct {
    const Tuning *tuning;
    const Description *description;
    const Tokenizer *tokenizer;
    GArray *frame;   /* the special tokens around an empty text */
    GArray *columns; /* where the tuning's are */
    int options_column, after_column;
    int rows_cut;
} Reading;

/* Fills in the tuning's columns and length where they are not known, and checks them. */
bool reading_settle(Tuning *tuning, const Description *description, const Tokenizer *tokenizer, GError **error);

Reading *reading_new(const Tuning *tuning, const Description *description, const Tokenizer *tokenizer,
                     const Reader *reader, GError **error);
void reading_free(Reading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)

/* One sequence of a row. A context that is too long for one has several, whose stretches overlap. */
typedef struct {
    Draft *draft;
    int first_token, token_count; /* the stretch of the context */
    int first_row;                /* where that lies in the draft */
} View;

/* The row's views, without targets. */
GArray *reading_views(Reading *reading, Row *row, GError **error);

/* The text in which a head of spans looks for its answer. */
const char *reading_context(const Reading *reading, Row *row);

/* Says how many rows were cut, if any. */
void reading_report(const Reading *reading);
