#include "base/progress.h"
#include "base/random.h"
#include "method/episode.h"
#include "method/packer.h"
#include "model/hub.h"
#include "model/language_model.h"
#include "record/writer.h"

enum { EXAMPLE_TOKENS = 256 };
enum { KEY_TARGETS, KEY_EXAMPLES };

static char *task_name, *model_name;
static int count = UNSET, length;

static const GOptionEntry options[] = {
    OPTION_TEXT("task", &task_name, "TASK", "The task: a name or a file"),
    OPTION_MODEL(&model_name),
    {"count", 'n', 0, G_OPTION_ARG_INT, &count, "Write N prompts (one for each row)", "N"},
    OPTION_INT("length", &length, "N", "The most tokens, with the answer (the model's window, up to 2048)"),
    {0},
};

/* Every row is a target once, before any is a second time. */
static bool write_episodes(const Call *call, const Examples *examples, GError **error) {
    guint rows = examples->fillings->len;
    int wanted = count == UNSET ? (int)rows : count, unfit = 0;
    g_autofree uint32_t *targets = g_new(uint32_t, rows);
    random_permutation(random_bits(call->seed, KEY_TARGETS), targets, rows);
    g_autoptr(Writer) writer = writer_start(call, NULL, COLUMNS("prompt", "answer", "shots_used"), error);
    g_autoptr(Row) row = row_new();
    g_auto(Progress) progress = progress_start("prompts", wanted);
    for (int i = 0; !*error && i < wanted; i++, progress_advance(&progress, 1)) {
        Episode episode;
        uint64_t key = random_bits(random_bits(call->seed, KEY_EXAMPLES), i);
        if (!episode_build(examples, targets[i % rows], key, &episode)) {
            unfit++;
            continue;
        }
        row_clear(row);
        row_add_text(row, episode.prompt);
        row_add_text(row, episode.answer);
        row_add_int(row, episode.shots);
        g_free(episode.prompt);
        writer_write(writer, row, error);
    }
    progress_clear(&progress);
    if (unfit)
        note("%d prompts were left out: what may not be cut of their target is longer than %d tokens", unfit,
             length);
    return !*error && writer_finish(writer, error);
}

static bool run(const Call *call, GError **error) {
    if (call->operands[0] && call->operands[1])
        return fail_usage(error, "give one stream; join several with rec-cat");
    if (count != UNSET && !option_within("--count", count, 1, G_MAXINT, error))
        return false;
    const char *path = call->operands[0] ? call->operands[0] : "-";
    g_autoptr(Task) task = task_open(task_name, error);
    g_autoptr(Verbalizer) verbalizer =
        task && task->kind == KIND_CLASSES ? verbalizer_open(task, NULL, error) : NULL;
    g_autofree char *folder = *error ? NULL : hub_find_model(model_name, error);
    g_autoptr(Tokenizer) tokenizer =
        folder && packer_settle_length(folder, &length, error) ? tokenizer_open(folder, error) : NULL;
    PromptLimits limits = {.window = length, .example_tokens = EXAMPLE_TOKENS};
    g_autoptr(Prompter) prompter = tokenizer ? prompter_new(task, NULL, tokenizer, limits, error) : NULL;
    g_autoptr(Examples) examples =
        prompter ? examples_read(path, prompter, task, verbalizer, false, error) : NULL;
    if (examples && examples->fillings->len == 0)
        return fail(error, "%s: has no rows", call->operands[0] ? path : "standard input");
    return examples && write_episodes(call, examples, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"metaicl-build",
                              "[STREAM]",
                              "Turn a task's labelled rows into full prompts and their answers, for MetaICL.",
                              WRITES_STREAM | TAKES_SEED,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
