/* A template without its input: the sentence in which PGR judges a word. */
#pragma once

#include "base/error.h"

typedef struct {
    char *before, *after; /* the word */
} Frame;

/* The input is the slot `cut`, or every slot if that is NULL. It goes, with all that lies beyond it as seen
 * from the answer. Any other slot, such as a title, becomes "it". */
bool frame_of_pattern(const char *pattern, const char *cut, Frame *frame, GError **error);

void frame_clear(Frame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Frame, frame_clear)
