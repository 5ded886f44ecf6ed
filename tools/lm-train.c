#include <math.h>

#include "base/folder.h"
#include "method/objective.h"
#include "method/syllabus.h"
#include "model/hub.h"
#include "model/language_model.h"
#include "model/train/save.h"

enum { MOST_STEPS = 100000000, MOST_BATCH = 1 << 20, MOST_THRESHOLDS = 20 };

static char *model_name, *objective_name, *task_name, *column_list, *verbalizer_path, *threshold_list;
static char *valid_path, *keep, *schedule, *betas, *checkpoint;
static int steps = UNSET, epochs = UNSET, batch = UNSET, valid_every = UNSET, most_tokens = UNSET;
static double rate = UNSET, word_rate = UNSET, warmup = UNSET, dropout = UNSET;
static double decay = 0.01, clip = 1, checkpoint_seconds = 600;
static gboolean first_token, recompute;

static const GOptionEntry options[] = {
    OPTION_MODEL(&model_name),
    OPTION_TEXT("objective", &objective_name, "NAME",
                "tokens, classes, choices, spans, verbalizer or soft (by the task or the columns)"),
    OPTION_TEXT("task", &task_name, "TASK",
                "Take the kind of head, the classes, columns and words from this task"),
    OPTION_TEXT("columns", &column_list, "A,B",
                "The texts that a head reads (text; question,context for spans)"),
    OPTION_INT("max-tokens", &most_tokens, "N", "Cut what a head reads to N tokens (512; 384 for spans)"),
    OPTION_TEXT("verbalizer", &verbalizer_path, "STREAM", "The label words to tune at a mask"),
    OPTION_FLAG("first-token", &first_token, "Score only the first token of each word"),
    OPTION_TEXT("thresholds", &threshold_list, "A,B",
                "Try the words whose 'pdr' reaches each, and keep the best"),
    OPTION_INT("steps", &steps, "N", "Updates to make"),
    OPTION_INT("epochs", &epochs, "N", "Or passes over the rows (1; 3 for a head; 5 at a mask)"),
    OPTION_INT("batch", &batch, "N", "Rows in a step (4; 16 for a head; 30 at a mask)"),
    OPTION_REAL("rate", &rate, "R", "AdamW's highest learning rate (3e-5; 1e-5 for tokens)"),
    OPTION_REAL("word-rate", &word_rate, "R", "That of the words' weights (0.06), or of a soft head (3e-4)"),
    OPTION_TEXT("schedule", &schedule, "NAME", "How they fall: linear, cosine or constant (linear)"),
    OPTION_REAL("warmup", &warmup, "SHARE", "The share of the steps in which they rise (0.1; 0 at a mask)"),
    OPTION_TEXT("betas", &betas, "B1,B2", "The decay of Adam's moments (0.9,0.999)"),
    OPTION_REAL("decay", &decay, "D", "Weight decay, but not of biases and norms (0.01)"),
    OPTION_REAL("clip", &clip, "LENGTH", "The longest gradient; 0 for no limit (1)"),
    OPTION_REAL("dropout", &dropout, "SHARE", "The share dropped at every place (the model's own)"),
    OPTION_TEXT("valid", &valid_path, "STREAM", "Also measure the loss on these rows"),
    OPTION_INT("valid-every", &valid_every, "STEPS", "Steps between those measures (an epoch's)"),
    OPTION_TEXT("keep", &keep, "WHICH", "Save the last model, or the best on those rows (last)"),
    OPTION_FLAG("recompute", &recompute, "Compute activations twice, even if memory is enough to keep them"),
    OPTION_TEXT("checkpoint", &checkpoint, "FOLDER",
                "Save the run here now and then, and resume from it (OUTPUT.checkpoint)"),
    OPTION_REAL("checkpoint-every", &checkpoint_seconds, "SECONDS", "Time between checkpoints (600)"),
    {0},
};

static bool unset_or_within(const char *option, double value, double least, double most, GError **error) {
    return value == UNSET || option_within(option, value, least, most, error);
}

static bool read_number(const char *text, float *number) {
    char *end;
    *number = (float)g_ascii_strtod(text, &end);
    return end > text && !*end && isfinite(*number);
}

static bool read_decay(const char *text, float *number) {
    return read_number(text, number) && *number >= 0 && *number < 1;
}

static bool read_betas(Recipe *recipe, GError **error) {
    g_auto(GStrv) parts = g_strsplit(betas ?: "0.9,0.999", ",", -1);
    return (g_strv_length(parts) == 2 && read_decay(parts[0], &recipe->first_decay) &&
            read_decay(parts[1], &recipe->second_decay)) ||
           fail_usage(error, "--betas takes two numbers from 0 to below 1, such as 0.9,0.98");
}

/* The part of the recipe that needs neither the model nor the rows. */
static bool read_options(const Call *call, Recipe *recipe, GError **error) {
    int falls = option_choice("--schedule", schedule, COLUMNS("linear", "cosine", "constant"), error);
    int keeps_best = falls < 0 ? -1 : option_choice("--keep", keep, COLUMNS("last", "best"), error);
    *recipe = (Recipe){.seed = call->seed,
                       .schedule = falls,
                       .weight_decay = (float)decay,
                       .clip = (float)clip,
                       .keeps_best = keeps_best};
    if (keeps_best < 0 || !option_required("-o", call->output, error))
        return false;
    if (!*call->output || g_str_equal(call->output, "-") || (checkpoint && !*checkpoint))
        return fail_usage(error, "-o and --checkpoint take the name of a folder");
    if (steps != UNSET && epochs != UNSET)
        return fail_usage(error, "give --steps or --epochs, not both");
    if (!valid_path && (keeps_best || valid_every != UNSET))
        return fail_usage(error, "--keep best and --valid-every need --valid");
    if (threshold_list && !(keeps_best && verbalizer_path))
        return fail_usage(error, "--thresholds needs --verbalizer, --valid and --keep best");
    return read_betas(recipe, error) && unset_or_within("--steps", steps, 1, MOST_STEPS, error) &&
           unset_or_within("--epochs", epochs, 1, MOST_STEPS, error) &&
           unset_or_within("--batch", batch, 1, MOST_BATCH, error) &&
           unset_or_within("--valid-every", valid_every, 1, MOST_STEPS, error) &&
           unset_or_within("--max-tokens", most_tokens, 1, G_MAXINT, error) &&
           unset_or_within("--rate", rate, 0, 1e30, error) &&
           unset_or_within("--dropout", dropout, 0, 0.9, error) &&
           unset_or_within("--word-rate", word_rate, 0, 1e30, error) &&
           unset_or_within("--warmup", warmup, 0, 1, error) && option_within("--decay", decay, 0, 1e3, error) &&
           option_within("--clip", clip, 0, 1e30, error) &&
           option_within("--checkpoint-every", checkpoint_seconds, 0, 1e9, error);
}

static bool complete_recipe(Plan *plan, const Objective *usual, const Description *description,
                            GError **error) {
    Recipe *recipe = &plan->recipe;
    recipe->batch = (int)given_or(batch, usual->batch);
    int epoch_steps = (corpus_count(plan->train) + recipe->batch - 1) / recipe->batch;
    double all_steps = given_or(steps, given_or(epochs, usual->epochs) * epoch_steps);
    if (!option_within("the number of steps", all_steps, 1, MOST_STEPS, error))
        return false;
    recipe->steps = (int)all_steps;
    recipe->warmup_steps = (int)(given_or(warmup, usual->warmup) * all_steps + 1e-9);
    recipe->valid_every = (int)given_or(valid_every, epoch_steps);
    recipe->rate = (float)given_or(rate, usual->rate);
    recipe->word_rate = (float)given_or(word_rate, usual->word_rate);
    recipe->dropout =
        dropout == UNSET ? description->dropout : (Dropouts){(float)dropout, (float)dropout, (float)dropout};
    return true;
}

static bool check_suited(const Objective *objective, GError **error) {
    if (!objective->at_mask && (verbalizer_path || threshold_list || first_token || word_rate != UNSET))
        return fail_usage(
            error,
            "--verbalizer, --thresholds, --first-token and --word-rate are for --objective verbalizer or soft");
    if (objective->use == HEAD_WORDS && (column_list || most_tokens != UNSET))
        return fail_usage(error, "--columns and --max-tokens are for classes, choices and spans");
    if (objective->use == HEAD_SOFT && threshold_list)
        return fail_usage(error,
                          "--objective soft takes one word of each class, so --thresholds has no meaning");
    return !objective->at_mask || task_name || verbalizer_path ||
           fail_usage(error, "--objective %s needs --task or --verbalizer", objective->name);
}

static Tuning *choose_tuning(const Objective *objective, const Syllabus *syllabus, const Names *classes,
                             GError **error) {
    const Task *task = syllabus->task;
    g_autoptr(Tuning) tuning = tuning_new(objective->use);
    tuning->at_mask = objective->at_mask;
    tuning->columns = column_list                ? option_list("--columns", column_list, error)
                      : task && !tuning->at_mask ? task_list(task, "task", "linked")
                                                 : NULL;
    if (tuning->columns && !*tuning->columns)
        g_clear_pointer(&tuning->columns, g_strfreev);
    for (int i = 0; classes && i < names_count(classes); i++)
        names_add(tuning->classes, names_get(classes, i));
    bool goes_on = syllabus->before->use == tuning->use && !tuning->at_mask;
    if (goes_on && !tuning->columns && !task)
        tuning->columns = g_strdupv(syllabus->before->columns);
    tuning->most_tokens = (int)given_or(most_tokens, goes_on ? syllabus->before->most_tokens : 0);
    return *error ? NULL : g_steal_pointer(&tuning);
}

/* Each threshold that keeps other words than those before it is a trial, with a group in the log. */
static bool add_trials(LabelWords *words, const Verbalizer *verbalizer, Names *groups, GError **error) {
    if (!threshold_list)
        return label_words_add_trial(words, -INFINITY);
    for (int i = 0; i < names_count(verbalizer->words); i++)
        if (isinf(verbalizer_word(verbalizer, i).pdr) && label_words_get(words, i).score < 0)
            return fail(error,
                        "%s: the word '%s' has no 'pdr', which --thresholds needs; add it with pdr-filter",
                        verbalizer_path, label_words_get(words, i).text);
    g_auto(GStrv) thresholds = option_list("--thresholds", threshold_list, error);
    for (int i = 0; thresholds && thresholds[i]; i++) {
        float threshold;
        if (i == MOST_THRESHOLDS || !read_number(thresholds[i], &threshold))
            return fail_usage(error, "--thresholds takes up to %d numbers", MOST_THRESHOLDS);
        g_autofree char *group = g_strconcat("pdr>=", thresholds[i], NULL);
        if (label_words_add_trial(words, threshold))
            names_add(groups, group);
    }
    return thresholds;
}

static bool read_and_train(Plan *plan, const Objective *objective, Syllabus *syllabus, Reader *reader,
                           GError **error) {
    g_autoptr(Corpus) train = syllabus_read(syllabus, reader, error);
    if (!train)
        return false;

    syllabus->adds_classes = false;
    g_autoptr(Reader) valid_reader = valid_path ? reader_open_file(valid_path, error) : NULL;
    g_autoptr(Corpus) valid = valid_reader ? syllabus_read(syllabus, valid_reader, error) : NULL;
    if (*error)
        return false;
    if (objective->use == HEAD_CLASSES)
        syllabus_order_classes(syllabus, train, valid);
    if (names_count(plan->tuning->classes) == 1)
        return fail(error, "%s: 'label' has one class, so there is nothing to learn", reader_name(reader));
    plan->train = train;
    plan->valid = valid;
    plan->fresh_head = !tuning_has_same_head(syllabus->before, plan->tuning);
    if (plan->fresh_head && syllabus->before->use != HEAD_WORDS)
        note("%s: its head is for other answers, so a new one takes its place", model_name);
    return complete_recipe(plan, objective, syllabus->description, error) && train_model(plan, error);
}

static bool prepare_head(Plan *plan, const Objective *objective, Syllabus syllabus, Reader *reader,
                         GError **error) {
    const Task *task = syllabus.task;
    g_autoptr(Verbalizer) verbalizer =
        objective->at_mask ? verbalizer_open(task, verbalizer_path, error) : NULL;
    g_autoptr(LabelWords) words =
        verbalizer ? objective_label_words(verbalizer, syllabus.tokenizer, first_token, error) : NULL;
    g_autoptr(Names) groups = names_new();
    if (*error || (words && !add_trials(words, verbalizer, groups, error)))
        return false;
    g_autoptr(Tuning) tuning = choose_tuning(objective, &syllabus,
                                             verbalizer ? verbalizer->classes
                                             : task     ? task->classes
                                                        : NULL,
                                             error);
    if (!tuning || ((tuning->use != HEAD_WORDS || words) &&
                    !reading_settle(tuning, syllabus.description, syllabus.tokenizer, error)))
        return false;
    plan->tuning = syllabus.tuning = tuning;
    plan->groups = syllabus.groups = groups;
    plan->words = words;
    syllabus.adds_classes = !words;
    syllabus.group = names_count(groups) ? names_get(groups, 0) : objective->name;
    return read_and_train(plan, objective, &syllabus, reader, error);
}

static bool prepare(const Call *call, Plan *plan, GError **error) {
    Description description;
    g_autoptr(Task) task = task_name ? task_open(task_name, error) : NULL;
    g_autoptr(Tokenizer) tokenizer = !*error && description_read(plan->folder, &description, error)
                                         ? language_model_tokenizer(plan->folder, &description, error)
                                         : NULL;
    g_autoptr(Tuning) before = tokenizer ? tuning_read(plan->folder, error) : NULL;
    g_autoptr(Reader) reader = before ? reader_open(call->operands, error) : NULL;
    const Objective *objective = reader ? objective_choose(objective_name, task, reader, error) : NULL;
    g_autofree char *beside = g_path_get_dirname(plan->output);
    Syllabus syllabus = {
        .before = before, .description = &description, .tokenizer = tokenizer, .task = task, .folder = beside};
    return objective && check_suited(objective, error) &&
           prepare_head(plan, objective, syllabus, reader, error);
}

static bool lies_in(const char *path, const char *folder) {
    g_autofree char *inner = folder_resolve(path), *outer = folder_resolve(folder);
    return g_str_has_prefix(inner, outer) && strchr("/", inner[strlen(outer)]);
}

static bool run(const Call *call, GError **error) {
    Plan plan = {.recomputes = recompute, .checkpoint_seconds = checkpoint_seconds};
    plan.device = read_options(call, &plan.recipe, error) ? device_open(call->device, error) : NULL;
    if (!plan.device || !device_training_precision(plan.device, call->precision, &plan.recipe.precision, error))
        return false;
    g_autofree char *output = g_canonicalize_filename(call->output, NULL),
                    *beside = g_strconcat(output, ".checkpoint", NULL);
    g_autofree char *folder = hub_find_model(model_name, error);
    plan.folder = folder;
    plan.output = output;
    plan.checkpoint = checkpoint ?: beside;
    if (folder && (lies_in(plan.checkpoint, output) || lies_in(output, plan.checkpoint) ||
                   lies_in(folder, plan.checkpoint)))
        return fail_usage(error, "--checkpoint must be a folder apart from -o and --model");
    return folder && trained_folder_check(output, error) && trained_folder_check(plan.checkpoint, error) &&
           prepare(call, &plan, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {
        "lm-train",
        "[STREAM...]",
        "Train a model on weighted tokens, with a head for a task, or through label words.",
        TAKES_OUTPUT | TAKES_SEED | TAKES_THREADS | TAKES_DEVICE | TAKES_PRECISION,
        options,
        run};
    return tool_main(&tool, argc, argv);
}
