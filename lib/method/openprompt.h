/* The verbalizers and templates of OpenPrompt (Ding et al. 2022). Their Python is parsed, and never run. */
#pragma once

#include "method/task.h"

/* A copy with plain spaces for the no-break ones that come with text from a page. */
static inline char *with_plain_spaces(const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, "\u00A0", -1);
    return g_strjoinv(" ", parts);
}

/* One class's word. */
typedef void WordFunction(int class, const char *word, void *data);

/* Calls `function` on the words of a file's verbalizer number `choice`, from 1. `text` is JSON, or else a line
 * for each class. `file` is for messages. */
bool openprompt_words(const char *text, const char *file, const Task *task, int choice, WordFunction *function,
                      void *data, GError **error);

typedef struct {
    char *pattern;
    char *cut;       /* the slot that may be shortened, or NULL */
    Names *left_out; /* the keys that had to be */
} Translation;

void translation_clear(Translation *translation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Translation, translation_clear)

/* Turns a template's tags into slots; slots that it has already stay. `columns` are those of text_a and text_b.
 * If there is only one, it holds both. */
bool openprompt_template(const char *line, const char *const *columns, Translation *translation,
                         GError **error);
