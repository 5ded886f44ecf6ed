#include "method/examples.h"
#include "model/description.h"
#include "model/hub.h"
#include "record/filter.h"
#include "record/spelling.h"

enum { USUAL_TOKENS = 256, GENERATED_TOKENS = 32 };

static char *task_name, *model_name, *demos_path, *demos_column, *template_name, *verbalizer_path, *fill_column,
    **fill_texts;
static PromptLimits limits = {
    .window = UNSET, .answer_tokens = UNSET, .example_tokens = USUAL_TOKENS, .reserve = UNSET};

static const GOptionEntry options[] = {
    OPTION_TEXT("task", &task_name, "TASK", "The task: a name or a file"),
    OPTION_TEXT("model", &model_name, "MODEL", "The model whose tokens and window the prompts must fit"),
    OPTION_TEXT("demos", &demos_path, "STREAM", "Labelled examples to put before every target"),
    OPTION_TEXT("demos-column", &demos_column, "NAME", "Give each target the examples whose ids it lists here"),
    OPTION_TEXT("template", &template_name, "NAME",
                "A template of the task, or a pattern with {answer} (default)"),
    OPTION_TEXT("verbalizer", &verbalizer_path, "STREAM", "Label words in place of the task's"),
    OPTION_TEXTS("fill", &fill_texts, "TEXT", "Read no input, and put TEXT in every slot; may be repeated"),
    OPTION_TEXT("fill-column", &fill_column, "NAME", "Put this column in every slot"),
    OPTION_INT("window", &limits.window, "N", "The most tokens, with the answer (the model's window)"),
    OPTION_INT("answer-tokens", &limits.answer_tokens, "N", "Room for the answer (the longest word; or 32)"),
    OPTION_INT("example-tokens", &limits.example_tokens, "N", "Cut each example to N tokens (256)"),
    OPTION_INT("reserve", &limits.reserve, "N", "Tokens kept for the target (the template's; or 256)"),
    {0},
};

typedef struct {
    const Task *task;
    const Prompter *prompter;
    const Examples *examples;
    Prefix shared;
    int *columns, ids_column, options_column; /* the last two may be -1 */
    int targets_cut, own_cut, own_dropped;
} Job;

static int longest_word(const Tokenizer *tokenizer, const char *const *words, int least) {
    for (; *words; words++) {
        g_autoptr(GArray) ids = tokenizer_encode_word(tokenizer, *words);
        least = MAX(least, (int)ids->len);
    }
    return least;
}

static bool add_prompt(Row *row, void *data, GError **error) {
    Job *job = data;
    g_auto(Prefix) own = {0};
    if (!fill_texts && !fill_column && !slots_check(job->prompter, job->columns, row, error))
        return false;
    if (job->ids_column >= 0 && !examples_prefix_of(job->examples, row, job->ids_column, &own, error))
        return false;
    const Prefix *prefix = own.text ? &own : &job->shared;
    int answer_tokens =
        job->options_column < 0
            ? limits.answer_tokens
            : longest_word(job->prompter->tokenizer, row_texts(row, job->options_column), limits.answer_tokens);
    Filling target = slots_fill(job->prompter, job->task, job->columns, row);
    g_auto(Prompt) prompt = {0};
    bool fits = prompter_build(job->prompter, prefix, target, answer_tokens, &prompt);
    slots_clear(job->prompter, &target);
    if (!fits)
        return fail_row(error, row,
                        "what may not be cut does not fit in %d tokens; shorten it, or raise --reserve",
                        limits.window);
    g_atomic_int_add(&job->targets_cut, prompt.was_cut);
    g_atomic_int_add(&job->own_cut, own.cut);
    g_atomic_int_add(&job->own_dropped, own.dropped);
    row_add_text(row, prompt.before);
    row_add_int(row, prefix->used);
    if (limits.masked)
        row_add_text(row, prompt.after);
    return true;
}

#define ADDED "prompt", "shots_used", limits.masked ? "after" : NULL

static bool prompt_fill_texts(const Call *call, Job *job, GError **error) {
    g_autoptr(Writer) writer = writer_start(call, NULL, COLUMNS("text", ADDED), error);
    g_autoptr(Row) row = row_new();
    g_autofree int *columns = job->columns = g_new0(int, names_count(job->prompter->template->slots));
    row->file = "--fill";
    for (char **text = fill_texts; writer && *text; text++) {
        if (!g_utf8_validate(*text, -1, NULL))
            return fail_usage(error, "--fill takes UTF-8 text");
        row_clear(row);
        row->line++;
        row_add_text(row, *text);
        if (!add_prompt(row, job, error) || !writer_write(writer, row, error))
            return false;
    }
    return writer && writer_finish(writer, error);
}

static bool prompt_stream(const Call *call, Job *job, GError **error) {
    g_autoptr(Reader) reader = reader_open(call->operands, error);
    g_autofree int *columns = job->columns =
        reader ? slots_bind(job->prompter, reader, fill_column, error) : NULL;
    if (!columns || (demos_column && !reader_column(reader, demos_column, &job->ids_column, error)))
        return false;
    if (job->task->kind == KIND_OPTIONS)
        job->options_column = header_find(reader_header(reader), "options");
    return filter_rows(call, reader, COLUMNS(ADDED), add_prompt, job, error);
}

static bool write_prompts(const Call *call, const Task *task, const Prompter *prompter,
                          const Examples *examples, GError **error) {
    g_auto(Prefix) shared =
        examples && !demos_column ? examples_prefix(examples) : prompter_prefix(prompter, NULL, 0, false);
    if (shared.cut || shared.dropped)
        note("%d examples are used, of which %d were cut; %d were dropped to leave the target %d tokens",
             shared.used, shared.cut, shared.dropped, limits.reserve);
    Job job = {task, prompter, examples, shared, .ids_column = -1, .options_column = -1};
    if (!(fill_texts ? prompt_fill_texts : prompt_stream)(call, &job, error))
        return false;
    if (job.own_cut || job.own_dropped)
        note("over all targets, %d examples were cut, and %d were dropped to leave the target %d tokens",
             job.own_cut, job.own_dropped, limits.reserve);
    if (job.targets_cut)
        note("%d targets were cut to fit in %d tokens", job.targets_cut, limits.window);
    return true;
}

/* A template's own reserve was chosen for a window that may be larger than this one. */
static bool settle_reserve(const Task *task, GError **error) {
    g_autofree char *section = prompter_section(template_name),
                    *text = task_text(task, section, "reserve", NULL);
    int32_t tokens = MIN(USUAL_TOKENS, limits.window / 4);
    if (text && (!unspell_int(text, &tokens) || tokens < 0))
        return fail(error, "%s: 'reserve' in [%s] must be a number of tokens", task->path, section);
    if (limits.reserve == UNSET)
        limits.reserve = MIN(tokens, limits.window / 4 * 3);
    return option_within("--reserve", limits.reserve, 0, limits.window, error);
}

static bool settle_limits(const char *folder, const Task *task, const Verbalizer *verbalizer,
                          const Tokenizer *tokenizer, GError **error) {
    Description description;
    if (!description_read(folder, &description, error))
        return false;
    limits.masked = description.masked;
    if (limits.masked && task_is_extractive(task))
        return fail(error, "%s is a masked model, which cannot write the answers of an extractive task",
                    folder);
    if (limits.window == UNSET)
        limits.window = description.window;
    if (limits.answer_tokens == UNSET)
        limits.answer_tokens = task_is_extractive(task) ? GENERATED_TOKENS : 1;
    if (!option_within("--window", limits.window, 1, description.window, error) ||
        !option_within("--answer-tokens", limits.answer_tokens, 1, description.window, error))
        return false;
    if (verbalizer)
        limits.answer_tokens = longest_word(tokenizer, names_all(verbalizer->words), limits.answer_tokens);
    return settle_reserve(task, error) &&
           option_within("--example-tokens", limits.example_tokens, 1, G_MAXINT, error);
}

static bool run(const Call *call, GError **error) {
    if (fill_texts && (fill_column || demos_column || call->operands[0]))
        return fail_usage(error, "--fill reads no input");
    if (demos_column && !demos_path)
        return fail_usage(error, "--demos-column needs --demos");
    g_autoptr(Task) task = task_open(task_name, error);
    g_autoptr(Verbalizer) verbalizer = task && (task->kind == KIND_CLASSES || verbalizer_path)
                                           ? verbalizer_open(task, verbalizer_path, error)
                                           : NULL;
    g_autofree char *folder = !task || *error ? NULL : hub_find_model(model_name, error);
    g_autoptr(Tokenizer) tokenizer = folder ? tokenizer_open(folder, error) : NULL;
    g_autoptr(Prompter) prompter = tokenizer && settle_limits(folder, task, verbalizer, tokenizer, error)
                                       ? prompter_new(task, template_name, tokenizer, limits, error)
                                       : NULL;
    g_autoptr(Examples) examples =
        prompter && demos_path ? examples_read(demos_path, prompter, task, verbalizer, demos_column, error)
                               : NULL;
    return prompter && !*error && write_prompts(call, task, prompter, examples, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"prompt-build",
                              "[STREAM...]",
                              "Add each row's prompt: the examples, then the row, in the task's template.",
                              WRITES_STREAM | TAKES_LINE_BUFFERED | TAKES_THREADS,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
