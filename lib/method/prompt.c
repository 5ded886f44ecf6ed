#include "method/prompt.h"

#include "record/spelling.h"

#define ANSWER "answer"

static bool parse_example(Prompter *prompter, const char *pattern, const char *cut, GError **error) {
    Template *template = prompter->template = template_parse(pattern, error);
    if (!template)
        return false;
    int answers = template_uses(template, ANSWER), slots = names_count(template->slots);
    if (answers != 1)
        return fail(error, "it has %d {" ANSWER "} slots, and needs exactly one", answers);
    prompter->answer_slot = names_find(template->slots, ANSWER);
    bool is_last = g_array_index(template->order, int, template->order->len - 1) == prompter->answer_slot;
    if (slots == 1 || !(is_last || prompter->limits.masked))
        return fail(error, "it needs a slot for the text, and every such slot before {" ANSWER
                           "} unless the model is masked");
    prompter->cut_slot = cut ? names_find(template->slots, cut) : slots == 2 ? !prompter->answer_slot : -1;
    if (cut && (prompter->cut_slot < 0 || prompter->cut_slot == prompter->answer_slot))
        return fail(error, "'cut' names '%s', which is none of its text slots", cut);
    return true;
}

char *prompter_section(const char *template) {
    return g_strconcat("template ", !template || strchr(template, '{') ? "default" : template, NULL);
}

static bool read_template(Prompter *prompter, const Task *task, const char *name, GError **error) {
    bool is_pattern = strchr(name, '{');
    g_autofree char *group = prompter_section(name);
    g_autofree char *pattern = is_pattern ? g_strdup(name) : task_text(task, group, "example", NULL);
    if (!pattern)
        return fail(error, "%s has no [%s] with an 'example', and a pattern needs {text} and {" ANSWER "}",
                    task->path, group);
    if (is_pattern && !(g_utf8_validate(pattern, -1, NULL) && spelling_is_sound(pattern, strlen(pattern))))
        return fail(error, "it must be UTF-8, with only the escapes \\n, \\t and \\\\");
    g_autofree char *instruction = task_text(task, group, "instruction", "");
    g_autofree char *cut = task_text(task, group, "cut", NULL);
    prompter->separator = task_text(task, group, "separator", "\n\n");
    prompter->opening = g_strconcat(instruction, *instruction ? prompter->separator : "", NULL);
    return parse_example(prompter, is_pattern ? unspell_text(pattern) : pattern, cut, error);
}

Prompter *prompter_new(const Task *task, const char *template, const Tokenizer *tokenizer, PromptLimits limits,
                       GError **error) {
    g_autoptr(Prompter) prompter = g_new(Prompter, 1);
    *prompter =
        (Prompter){.tokenizer = tokenizer, .limits = limits, .required = task_list(task, "task", "required")};
    for (char **name = prompter->required; name && *name; name++)
        g_strstrip(*name);
    template = template ? template : "default";
    if (read_template(prompter, task, template, error))
        return g_steal_pointer(&prompter);
    g_prefix_error(error, "template '%s': ", template);
    return NULL;
}

void prompter_free(Prompter *prompter) {
    g_clear_pointer(&prompter->template, template_free);
    g_strfreev(prompter->required);
    g_free(prompter->opening);
    g_free(prompter->separator);
    g_free(prompter);
}

void prefix_clear(Prefix *prefix) {
    g_clear_pointer(&prefix->text, g_free);
}

void prompt_clear(Prompt *prompt) {
    g_clear_pointer(&prompt->before, g_free);
    g_clear_pointer(&prompt->after, g_free);
}

/* What the window leaves for text. A causal model reads all of an answer but its last token. */
static int text_tokens(const Prompter *prompter, int answer_tokens) {
    SpecialTokens specials = tokenizer_specials(prompter->tokenizer);
    return prompter->limits.window - specials.leading - specials.trailing - answer_tokens +
           !prompter->limits.masked;
}

/* An example goes whole into `before`. Whatever the template has there, one space comes before its answer,
 * because that is how an answer is scored. */
static void fill(const Prompter *prompter, const char *lead, const char *const *values, const char *answer,
                 Prompt *prompt) {
    GString *before = g_string_new(lead), *after = g_string_new(NULL);
    guint next = template_fill(prompter->template, 0, values, before);
    while (before->len && before->str[before->len - 1] == ' ')
        g_string_truncate(before, before->len - 1);
    if (answer && *answer)
        g_string_append_printf(before, " %s", answer);
    if (answer || prompter->limits.masked)
        template_fill(prompter->template, next, values, answer ? before : after);
    prompt_clear(prompt);
    prompt->before = g_string_free(before, false);
    prompt->after = g_string_free(after, false);
}

static int excess_tokens(const Tokenizer *tokenizer, const Prompt *prompt, int most_tokens) {
    /* A tokenizer may put a space in front, but no token is shorter than a byte. */
    if ((int64_t)(strlen(prompt->before) + strlen(prompt->after)) + 2 <= most_tokens)
        return 0;
    return tokenizer_count(tokenizer, prompt->before) + tokenizer_count(tokenizer, prompt->after) - most_tokens;
}

/* Takes about `tokens` off `text` in place, so that the stretch that must stay ends up near its middle. */
static void shorten(const Tokenizer *tokenizer, char *text, Filling *filling, int tokens) {
    g_autofree char *head = g_strndup(text, filling->keep_start);
    char *tail = text + filling->keep_end;
    int head_tokens = tokenizer_count(tokenizer, head), tail_tokens = tokenizer_count(tokenizer, tail);
    int kept = MAX(head_tokens + tail_tokens - tokens, 0);
    int kept_tail = MIN(tail_tokens, MAX(kept / 2, kept - head_tokens));
    tail[tokenizer_prefix_size(tokenizer, tail, kept_tail)] = '\0';
    g_strchomp(tail);
    if (!*head || (kept && kept - kept_tail >= head_tokens))
        return;
    size_t start = tokenizer_prefix_size(tokenizer, head, head_tokens - (kept - kept_tail));
    start = kept ? MAX(start, (size_t)(g_utf8_next_char(head) - head)) : filling->keep_start;
    while (g_ascii_isalnum(head[start])) /* the rest of a word */
        start++;
    start += strspn(head + start, " \n");
    memmove(text, text + start, strlen(text + start) + 1);
    filling->keep_start -= start;
    filling->keep_end -= start;
}

/* `lead`, then the filled template, with one slot cut until the whole has at most `most_tokens`. False if that
 * is not enough. */
static bool fill_within(const Prompter *prompter, const char *lead, Filling filling, int most_tokens,
                        Prompt *prompt) {
    const Template *template = prompter->template;
    int cut = prompter->cut_slot;
    g_autofree const char **values = g_memdup2(filling.values, sizeof(char *) * names_count(template->slots));
    const char *answer = g_steal_pointer(&values[prompter->answer_slot]);
    g_autofree char *shortened = NULL;
    for (prompt->was_cut = false;; prompt->was_cut = true) {
        fill(prompter, lead, values, answer, prompt);
        int excess = excess_tokens(prompter->tokenizer, prompt, most_tokens);
        if (excess <= 0)
            return true;
        if (cut < 0 || strlen(values[cut]) == filling.keep_end - filling.keep_start)
            return false;
        if (!shortened)
            values[cut] = shortened = g_strdup(values[cut]);
        int copies = template_uses(template, names_get(template->slots, cut));
        shorten(prompter->tokenizer, shortened, &filling, (excess + copies - 1) / copies);
    }
}

Prefix prompter_prefix(const Prompter *prompter, const Filling *examples, int count, bool last_first) {
    Prefix prefix = {.text = g_strdup(prompter->opening)};
    int most_tokens = text_tokens(prompter, prompter->limits.answer_tokens) - prompter->limits.reserve;
    for (int i = 0; i < count; i++) {
        Filling filling = examples[last_first ? count - 1 - i : i];
        g_auto(Prompt) example = {0};
        if (!fill_within(prompter, "", filling, prompter->limits.example_tokens, &example))
            fill_within(prompter, "", filling, G_MAXINT, &example); /* no cut is enough, so it stays whole */
        g_autofree char *longer = last_first
                                      ? g_strconcat(prompter->opening, example.before, prompter->separator,
                                                    prefix.text + strlen(prompter->opening), NULL)
                                      : g_strconcat(prefix.text, example.before, prompter->separator, NULL);
        if (tokenizer_count(prompter->tokenizer, longer) > most_tokens) {
            prefix.dropped++;
            continue;
        }
        g_free(prefix.text);
        prefix.text = g_steal_pointer(&longer);
        prefix.used++;
        prefix.cut += example.was_cut;
    }
    return prefix;
}

bool prompter_build(const Prompter *prompter, const Prefix *prefix, Filling target, int answer_tokens,
                    Prompt *prompt) {
    return fill_within(prompter, prefix->text, target, text_tokens(prompter, answer_tokens), prompt);
}

bool prompter_fill(const Prompter *prompter, Filling filling, int most_tokens, Prompt *prompt) {
    return fill_within(prompter, "", filling, most_tokens, prompt);
}
