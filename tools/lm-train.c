#include "method/lessons.h"
#include "model/hub.h"
#include "model/language_model.h"
#include "model/train/save.h"

enum { UNSET = G_MININT, MOST_STEPS = 100000000, MOST_BATCH = 1 << 20 };

static char *model_name, *objective, *task_name, *column_list, *valid_path, *keep, *schedule, *betas,
    *checkpoint;
static int steps = UNSET, epochs = UNSET, batch = UNSET, valid_every = UNSET, most_tokens = UNSET;
static double rate = UNSET, warmup = 0.1, decay = 0.01, clip = 1, dropout = UNSET, checkpoint_seconds = 600;
static gboolean recompute;

static const GOptionEntry options[] = {
    OPTION_MODEL(&model_name),
    OPTION_TEXT("objective", &objective, "NAME",
                "tokens, classes, choices or spans (the task's, or else by the columns)"),
    OPTION_TEXT("task", &task_name, "TASK", "Train a head for this task's kind, classes and columns"),
    OPTION_TEXT("columns", &column_list, "A,B",
                "The texts that a head reads (text; question,context for spans)"),
    OPTION_INT("max-tokens", &most_tokens, "N", "Cut what a head reads to N tokens (512; 384 for spans)"),
    OPTION_INT("steps", &steps, "N", "Updates to make"),
    OPTION_INT("epochs", &epochs, "N", "Or passes over the rows (1; 3 for a head)"),
    OPTION_INT("batch", &batch, "N", "Rows in a step (4; 16 for a head)"),
    OPTION_REAL("rate", &rate, "R", "AdamW's highest learning rate (1e-5; 3e-5 for a head)"),
    OPTION_TEXT("schedule", &schedule, "NAME", "How it falls: linear, cosine or constant (linear)"),
    OPTION_REAL("warmup", &warmup, "SHARE", "The share of the steps in which it rises (0.1)"),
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

static bool read_betas(Recipe *recipe, GError **error) {
    g_auto(GStrv) parts = g_strsplit(betas ?: "0.9,0.999", ",", -1);
    float *decays[] = {&recipe->first_decay, &recipe->second_decay};
    bool sound = g_strv_length(parts) == 2;
    for (int i = 0; sound && i < 2; i++) {
        char *end;
        *decays[i] = (float)g_ascii_strtod(parts[i], &end);
        sound = end > parts[i] && !*end && *decays[i] >= 0 && *decays[i] < 1;
    }
    return sound || fail_usage(error, "--betas takes two numbers from 0 to below 1, such as 0.9,0.98");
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
    return read_betas(recipe, error) && unset_or_within("--steps", steps, 1, MOST_STEPS, error) &&
           unset_or_within("--epochs", epochs, 1, MOST_STEPS, error) &&
           unset_or_within("--batch", batch, 1, MOST_BATCH, error) &&
           unset_or_within("--valid-every", valid_every, 1, MOST_STEPS, error) &&
           unset_or_within("--max-tokens", most_tokens, 1, G_MAXINT, error) &&
           unset_or_within("--rate", rate, 0, 1e30, error) &&
           unset_or_within("--dropout", dropout, 0, 0.9, error) &&
           option_within("--warmup", warmup, 0, 1, error) && option_within("--decay", decay, 0, 1e3, error) &&
           option_within("--clip", clip, 0, 1e30, error) &&
           option_within("--checkpoint-every", checkpoint_seconds, 0, 1e9, error);
}

static double given_or(double value, double otherwise) {
    return value == UNSET ? otherwise : value;
}

static bool complete_recipe(Plan *plan, const Description *description, GError **error) {
    Recipe *recipe = &plan->recipe;
    bool of_words = plan->tuning->use == HEAD_WORDS;
    recipe->batch = (int)given_or(batch, of_words ? 4 : 16);
    int epoch_steps = (corpus_count(plan->train) + recipe->batch - 1) / recipe->batch;
    double all_steps = given_or(steps, given_or(epochs, of_words ? 1 : 3) * epoch_steps);
    if (!option_within("the number of steps", all_steps, 1, MOST_STEPS, error))
        return false;
    recipe->steps = (int)all_steps;
    recipe->warmup_steps = (int)(warmup * all_steps + 1e-9);
    recipe->valid_every = (int)given_or(valid_every, epoch_steps);
    recipe->rate = (float)given_or(rate, of_words ? 1e-5 : 3e-5);
    recipe->dropout =
        dropout == UNSET ? description->dropout : (Dropouts){(float)dropout, (float)dropout, (float)dropout};
    return true;
}

static bool has_column(const Reader *reader, const char *name) {
    return header_find(reader_header(reader), name) >= 0;
}

static HeadUse evident_use(const Task *task, const Reader *reader) {
    if (task)
        return task->kind == KIND_CLASSES   ? HEAD_CLASSES
               : task->kind == KIND_OPTIONS ? HEAD_CHOICES
                                            : HEAD_SPANS;
    return has_column(reader, "targets") || !has_column(reader, "label") ? HEAD_WORDS
           : has_column(reader, "options")                               ? HEAD_CHOICES
           : has_column(reader, "answer_span")                           ? HEAD_SPANS
                                                                         : HEAD_CLASSES;
}

static Tuning *choose_tuning(const Task *task, const Reader *reader, GError **error) {
    int chosen = option_choice("--objective", objective, OBJECTIVES, error);
    g_autoptr(Tuning) tuning =
        tuning_new(objective && chosen >= 0 ? HEAD_WORDS + (HeadUse)chosen : evident_use(task, reader));
    if (chosen >= 0 && task && tuning->use != evident_use(task, reader))
        fail_usage(error, "--objective %s does not suit the kind of the task", objective);
    else if (chosen >= 0 && tuning->use == HEAD_WORDS && (column_list || most_tokens != UNSET))
        fail_usage(error, "--columns and --max-tokens are for classes, choices and spans");
    else if (chosen >= 0)
        tuning->columns = column_list ? option_list("--columns", column_list, error)
                          : task      ? task_list(task, "task", "linked")
                                      : NULL;
    if (tuning->columns && !*tuning->columns)
        g_clear_pointer(&tuning->columns, g_strfreev);
    for (int i = 0; task && i < names_count(task->classes); i++)
        names_add(tuning->classes, names_get(task->classes, i));
    tuning->most_tokens = (int)given_or(most_tokens, 0);
    return *error ? NULL : g_steal_pointer(&tuning);
}

static bool read_and_train(Plan *plan, Syllabus *syllabus, Reader *reader, GError **error) {
    g_autoptr(Corpus) train = lessons_read(syllabus, reader, error);
    if (!train)
        return false;
    if (plan->tuning->use == HEAD_CLASSES && names_count(plan->tuning->classes) < 2)
        return fail(error, "%s: 'label' has one class, so there is nothing to learn", reader_name(reader));
    syllabus->adds_classes = false;
    g_autoptr(Reader) valid_reader = valid_path ? reader_open_file(valid_path, error) : NULL;
    g_autoptr(Corpus) valid = valid_reader ? lessons_read(syllabus, valid_reader, error) : NULL;
    g_autoptr(Tuning) before = *error ? NULL : tuning_read(plan->folder, error);
    if (!before)
        return false;
    plan->train = train;
    plan->valid = valid;
    plan->fresh_head = !tuning_has_same_head(before, plan->tuning);
    return complete_recipe(plan, syllabus->description, error) && train_model(plan, error);
}

static bool prepare(const Call *call, Plan *plan, GError **error) {
    Description description;
    g_autoptr(Task) task = task_name ? task_open(task_name, error) : NULL;
    g_autoptr(Tokenizer) tokenizer = !*error && description_read(plan->folder, &description, error)
                                         ? language_model_tokenizer(plan->folder, &description, error)
                                         : NULL;
    g_autoptr(Reader) reader = tokenizer ? reader_open(call->operands, error) : NULL;
    g_autoptr(Tuning) tuning = reader ? choose_tuning(task, reader, error) : NULL;
    if (!tuning || (tuning->use != HEAD_WORDS && !reading_settle(tuning, &description, tokenizer, error)))
        return false;
    g_autoptr(Names) groups = names_new();
    g_autofree char *beside = g_path_get_dirname(plan->output);
    plan->tuning = tuning;
    plan->groups = groups;
    return read_and_train(plan, &(Syllabus){tuning, &description, tokenizer, task, true, groups, beside},
                          reader, error);
}

static bool lies_in(const char *path, const char *folder) {
    g_autofree char *inner = g_canonicalize_filename(path, NULL),
                    *outer = g_canonicalize_filename(folder, NULL);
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
    static const Tool tool = {"lm-train",
                              "[STREAM...]",
                              "Train a model on weighted tokens, or with a head for classes, choices or spans.",
                              TAKES_OUTPUT | TAKES_SEED | TAKES_THREADS | TAKES_DEVICE | TAKES_PRECISION,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
