#include "base/softmax.h"
#include "method/frame.h"
#include "method/prompt.h"
#include "method/sieve.h"
#include "model/classifier.h"
#include "model/hub.h"
#include "model/language_model.h"
#include "model/tuning.h"
#include "record/spelling.h"

static char *judge_name, *acceptable_name, *task_name, *template_name, *dropped_path;
static double margin = 0.5;

static const GOptionEntry options[] = {
    OPTION_TEXT("judge", &judge_name, "MODEL", "A classifier of acceptable sentences"),
    OPTION_TEXT("acceptable", &acceptable_name, "CLASS", "Its class for those (acceptable, or LABEL_1)"),
    OPTION_TEXT("task", &task_name, "TASK", "The task that has the template"),
    OPTION_TEXT("template", &template_name, "NAME",
                "A template of the task, or a pattern with {answer} (default)"),
    OPTION_REAL("margin", &margin, "M",
                "Drop a word whose log-probability is this far under its class's (0.5)"),
    OPTION_DROPPED(&dropped_path),
    {0},
};

static bool read_frame(const Task *task, Frame *frame, GError **error) {
    bool is_pattern = template_name && strchr(template_name, '{');
    if (!task && !is_pattern)
        return fail_usage(error, "give --task, or a --template with {answer} where the word goes");
    if (is_pattern &&
        !(g_utf8_validate(template_name, -1, NULL) && spelling_is_sound(template_name, strlen(template_name))))
        return fail_usage(error, "--template must be UTF-8, with only the escapes \\n, \\t and \\\\");
    g_autofree char *section = prompter_section(template_name),
                    *pattern = is_pattern ? unspell_text(g_strdup(template_name))
                                          : task_text(task, section, "example", NULL),
                    *cut = task ? task_text(task, section, "cut", NULL) : NULL;
    if (task && !pattern)
        return fail(error, "%s: has no [%s] with an 'example', and a pattern needs {answer}", task->path,
                    section);
    if (frame_of_pattern(pattern, cut, frame, error))
        return true;
    g_prefix_error(error, "template '%s': ", template_name ?: "default");
    return false;
}

/* A checkpoint that names no classes has CoLA's codes. */
static bool find_acceptable(const Tuning *tuning, int *class, GError **error) {
    if (tuning->use != HEAD_CLASSES || tuning->at_mask || !tuning->is_exclusive)
        return fail(error, "%s: is no classifier of sentences; train one with: make -C pipelines grammar-judge",
                    judge_name);
    *class = names_find_loosely(tuning->classes, acceptable_name ?: "acceptable");
    if (*class < 0 && !acceptable_name && names_count(tuning->classes) == 2)
        *class = names_find(tuning->classes, "LABEL_1");
    g_autofree char *classes = names_listing(tuning->classes);
    return *class >= 0 || fail(error, "%s: has no class '%s'; name one with --acceptable: %s", judge_name,
                               acceptable_name ?: "acceptable", classes);
}

/* The judge's logits for each word's sentence. */
static GArray *judge_words(const LanguageModel *lm, const Sieve *sieve, const Frame *frame, GError **error) {
    int words = (int)sieve->rows->len;
    g_autoptr(GPtrArray) drafts = g_ptr_array_new_with_free_func((GDestroyNotify)draft_free);
    g_autofree Sequence *sequences = g_new(Sequence, words);
    for (int word = 0; word < words; word++) {
        g_autofree char *sentence =
            g_strconcat(frame->before, names_get(sieve->verbalizer->words, word), frame->after, NULL);
        g_autoptr(GArray) ids = tokenizer_encode_input(lm->tokenizer, sentence);
        if (!language_model_check_prompt(&lm->model->description, sieve->rows->pdata[word], (int)ids->len, 0,
                                         error))
            return NULL;
        if (word == 0)
            note("judging sentences such as: %s", sentence);
        Draft *draft = draft_new();
        g_ptr_array_add(drafts, draft);
        draft_add_text(draft, as_tokens(ids), G_MAXINT);
        draft_ask(draft, lm->model->description.masked ? 0 : (int)ids->len - 1);
        sequences[word] = draft_sequence(draft, 0);
    }
    g_autoptr(Classifier) classifier = classifier_new(lm->model);
    g_auto(Progress) progress = progress_start("words", words);
    return classifier_run(classifier, sequences, words, &progress, words, error);
}

static double log_share(const GArray *logits, int word, int classes, int class) {
    const float *own = &g_array_index(logits, float, word *classes);
    g_autofree double *shares = g_new(double, classes);
    double log_sum;
    for (int i = 0; i < classes; i++)
        shares[i] = own[i];
    softmax(shares, classes, &log_sum);
    return own[class] - log_sum;
}

static bool sift(Sieve *sieve, const GArray *logits, int classes, int acceptable, GError **error) {
    for (int word = 0; word < (int)sieve->rows->len; word++) {
        Row *row = sieve->rows->pdata[word];
        double own = log_share(logits, word, classes, acceptable),
               score = own - log_share(logits, sieve_name_of(sieve, word), classes, acceptable);
        if (!isfinite(score))
            return fail_row(error, row, DAMAGED_MODEL);
        row_add_float(row, (float)exp(own));
        row_add_float(row, (float)score);
        if (score < -margin)
            sieve_drop(sieve, word, "grammar");
    }
    return true;
}

static bool run(const Call *call, GError **error) {
    if (!option_required("--judge", judge_name, error) || !option_within("--margin", margin, 0, 1e30, error))
        return false;
    g_autoptr(Task) task = task_name ? task_open(task_name, error) : NULL;
    g_auto(Frame) frame = {0};
    g_autofree char *folder =
        !*error && read_frame(task, &frame, error) ? hub_find_model(judge_name, error) : NULL;
    g_autoptr(Tuning) tuning = folder ? tuning_read(folder, error) : NULL;
    int acceptable = 0;
    g_autoptr(Sieve) sieve =
        tuning && find_acceptable(tuning, &acceptable, error) ? sieve_open(call, task, error) : NULL;
    g_autoptr(LanguageModel) lm =
        sieve ? language_model_open(folder, tuning_head(tuning, false), call, error) : NULL;
    g_autoptr(GArray) logits = lm ? judge_words(lm, sieve, &frame, error) : NULL;
    return logits && sift(sieve, logits, names_count(tuning->classes), acceptable, error) &&
           write_sifted(call, dropped_path, sieve->reader, COLUMNS("acceptability", "pgr"), sieve->rows,
                        sieve->reasons, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {
        "pgr-filter", "[VERBALIZER]", "Drop the label words that break a template's grammar.",
        RUNS_MODEL,   options,        run};
    return tool_main(&tool, argc, argv);
}
