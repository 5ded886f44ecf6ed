#include "method/objective.h"

#include "base/tool.h"

enum { TOKENS, CLASSES, CHOICES, SPANS, VERBALIZER, SOFT, OBJECTIVE_COUNT };

static const Objective OBJECTIVES[OBJECTIVE_COUNT] = {
    [TOKENS] = {"tokens", HEAD_WORDS, false, 1, 4, 1e-5, 0.1, 0},
    [CLASSES] = {"classes", HEAD_CLASSES, false, 3, 16, 3e-5, 0.1, 0},
    [CHOICES] = {"choices", HEAD_CHOICES, false, 3, 16, 3e-5, 0.1, 0},
    [SPANS] = {"spans", HEAD_SPANS, false, 3, 16, 3e-5, 0.1, 0},
    [VERBALIZER] = {"verbalizer", HEAD_WORDS, true, 5, 30, 3e-5, 0, 0.06},
    [SOFT] = {"soft", HEAD_SOFT, true, 5, 30, 3e-5, 0, 3e-4},
};

static bool has_column(const Reader *reader, const char *name) {
    return header_find(reader_header(reader), name) >= 0;
}

static int evident(const Task *task, const Reader *reader) {
    if (task)
        return task->kind == KIND_CLASSES ? CLASSES : task->kind == KIND_OPTIONS ? CHOICES : SPANS;
    return (has_column(reader, "tokens") && has_column(reader, "targets")) || !has_column(reader, "label")
               ? TOKENS
           : has_column(reader, "options")                                   ? CHOICES
           : has_column(reader, "question") && has_column(reader, "context") ? SPANS
                                                                             : CLASSES;
}

const Objective *objective_choose(const char *name, const Task *task, const Reader *reader, GError **error) {
    const char *names[OBJECTIVE_COUNT + 1] = {0};
    for (int i = 0; i < OBJECTIVE_COUNT; i++)
        names[i] = OBJECTIVES[i].name;
    int chosen = name ? option_choice("--objective", name, names, error) : evident(task, reader);
    if (chosen >= 0 && task && (OBJECTIVES[chosen].at_mask ? CLASSES : chosen) != evident(task, reader))
        fail_usage(error, "--objective %s does not suit the kind of the task", name);
    return *error ? NULL : &OBJECTIVES[chosen];
}

LabelWords *objective_label_words(const Verbalizer *verbalizer, const Tokenizer *tokenizer, bool first_token,
                                  GError **error) {
    g_autoptr(LabelWords) words = label_words_new(verbalizer->classes);
    g_autofree Tokens *all = g_new(Tokens, names_count(verbalizer->words));
    words->first_token = first_token |= verbalizer->tuned == TUNED_ON_FIRST_TOKEN;
    for (int i = 0; i < names_count(verbalizer->words); i++) {
        const char *text = names_get(verbalizer->words, i);
        LabelWord word = verbalizer_word(verbalizer, i);
        GArray *tokens = tokenizer_encode_word(tokenizer, text);
        g_array_set_size(tokens, first_token ? MIN(tokens->len, 1) : tokens->len);
        label_words_add(words, (TunedWord){text, word.class, word.weight, word.pdr, tokens});
        all[i] = as_tokens(tokens);
        if (tokens->len == 0) {
            fail(error, "the word '%s' has no token in this model", text);
            return NULL;
        }
    }
    int tied = count_ties(all, names_all(verbalizer->words), names_count(verbalizer->words));
    if (tied)
        note(TIES_WARNING, tied);
    return g_steal_pointer(&words);
}
