#include "base/input.h"
#include "method/gathering.h"
#include "method/openprompt.h"
#include "method/sieve.h"

enum { MOST_LIST_BYTES = 16 << 20 };

static char *task_name, *dropped_path;
static int choice = 1;
static gboolean task_words;

static const GOptionEntry options[] = {
    OPTION_TEXT("task", &task_name, "TASK", "The classes, in the order of a file's lines"),
    OPTION_INT("choice", &choice, "N", "Which of a file's verbalizers, from 1 (1)"),
    OPTION_FLAG("task-words", &task_words, "Put the task's own words first"),
    OPTION_DROPPED(&dropped_path),
    {0},
};

typedef struct {
    Gathering *gathering;
    const char *source;
    int repeats;
} Job;

static void add_weighted(Job *job, int class, const char *word, float weight) {
    job->repeats += !gathering_add(job->gathering, class, word, weight, job->source);
}

static void add_word(int class, const char *word, void *job) {
    add_weighted(job, class, word, 0);
}

/* Without a path, the task's words. */
static bool add_stream(Job *job, const Task *task, const char *path, GError **error) {
    g_autoptr(Verbalizer) verbalizer = verbalizer_open(task, path, error);
    for (int word = 0; verbalizer && word < names_count(verbalizer->words); word++)
        add_weighted(job, verbalizer_word(verbalizer, word).class, names_get(verbalizer->words, word),
                     verbalizer_word(verbalizer, word).weight);
    return verbalizer;
}

static GString *read_text(const char *path, GError **error) {
    g_autoptr(Input) input = input_open(path, NULL, error);
    g_autoptr(GString) text = g_string_new(NULL);
    for (Bytes line; !*error && input_line(input, &line, error);)
        if (g_string_append_c(g_string_append(text, line.data), '\n')->len > MOST_LIST_BYTES)
            fail(error, "%s: is over the limit of 16 MiB for a verbalizer", path);
    return *error ? NULL : g_steal_pointer(&text);
}

/* OpenPrompt tells its files by their names too. A spreadsheet gives a stream such a name, but also a header.
 */
static bool add_file(Job *job, const Task *task, const char *path, GError **error) {
    g_autofree char *shown = g_filename_display_basename(path);
    job->source = shown;
    if (!g_regex_match_simple("\\.(txt|csv|jsonl?)(\\.(gz|bz2|xz|zst))?$", shown, G_REGEX_CASELESS, 0))
        return add_stream(job, task, path, error);
    g_autoptr(GString) text = read_text(path, error);
    if (text && g_regex_match_simple("\\A\\s*(sep=.\\n)?[\" ]*(class|word)[\" ]*[,;\\t][\" ]*(class|word)\\b",
                                     text->str, G_REGEX_CASELESS, 0))
        return add_stream(job, task, path, error);
    return text && openprompt_words(text->str, path, task, choice, add_word, job, error);
}

static bool run(const Call *call, GError **error) {
    if (!call->operands[0])
        return fail_usage(error, "name the files to import");
    g_autoptr(Task) task =
        option_within("--choice", choice, 1, G_MAXINT, error) ? task_open(task_name, error) : NULL;
    if (!task)
        return false;
    g_autoptr(Gathering) gathering = gathering_new(task->classes);
    Job job = {gathering, "task", 0};
    if (task_words)
        add_stream(&job, task, NULL, error);
    for (char **path = call->operands; !*error && *path; path++)
        add_file(&job, task, *path, error);
    if (!*error && job.repeats)
        note("left out %d repeats of a word in its class", job.repeats);
    return !*error && gathering_write(gathering, call, "weight", dropped_path, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {
        "verbalizer-import", "FILE...", "Merge OpenPrompt's word lists into a verbalizer.",
        WRITES_STREAM,       options,   run};
    return tool_main(&tool, argc, argv);
}
