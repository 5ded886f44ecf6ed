#include "method/episode.h"

#include "base/random.h"

/* The window counts as full once so many examples did not fit. */
enum { MOST_MISSES = 16 };

/* How many tokens the window has left after the instruction and `body`. */
static int room_after(const Prompter *prompter, const char *body, const char *answer) {
    g_autofree char *text = g_strconcat(prompter->opening, body, " ", answer, NULL);
    return prompter->limits.window - tokenizer_specials(prompter->tokenizer).leading -
           tokenizer_count(prompter->tokenizer, text);
}

static char *target_text(const Prompter *prompter, Filling filling, const char *answer) {
    g_autofree char **values =
        g_memdup2(filling.values, sizeof *values * names_count(prompter->template->slots));
    values[prompter->answer_slot] = NULL;
    filling.values = values;
    g_auto(Prompt) prompt = {0};
    int most_tokens = MIN(prompter->limits.example_tokens, room_after(prompter, "", answer));
    if (!prompter_fill(prompter, filling, most_tokens, &prompt))
        prompter_fill(prompter, filling, G_MAXINT, &prompt); /* no cut is enough, so it stays whole */
    return g_steal_pointer(&prompt.before);
}

/* The prompt grows at its front, so the example that is cut to fill the window is the farthest from the target.
 */
bool episode_build(const Examples *examples, guint target, uint64_t key, Episode *episode) {
    const Prompter *prompter = examples->prompter;
    const Filling *fillings = (const Filling *)examples->fillings->data;
    *episode = (Episode){.answer = fillings[target].values[prompter->answer_slot]};
    g_autofree char *body = target_text(prompter, fillings[target], episode->answer);
    int room = room_after(prompter, body, episode->answer), gap = (int)strlen(prompter->separator);
    if (room < 0)
        return false;
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    g_hash_table_add(met, (void *)&fillings[target]);
    for (int draw = 0, misses = 0; misses < MOST_MISSES && g_hash_table_size(met) < examples->fillings->len;) {
        const Filling *filling = &fillings[random_below(key, draw++, examples->fillings->len)];
        if (!g_hash_table_add(met, (void *)filling))
            continue;
        g_auto(Prompt) example = {0};
        g_autofree char *longer =
            prompter_fill(prompter, *filling, MIN(prompter->limits.example_tokens, room - gap), &example)
                ? g_strconcat(example.before, prompter->separator, body, NULL)
                : NULL;
        int left = longer ? room_after(prompter, longer, episode->answer) : -1;
        if (left < 0) {
            misses++;
            continue;
        }
        g_free(body);
        body = g_steal_pointer(&longer);
        room = left;
        episode->shots++;
    }
    episode->prompt = g_strconcat(prompter->opening, body, NULL);
    return true;
}
