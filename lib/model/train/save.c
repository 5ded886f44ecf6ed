#include "model/train/save.h"

#include "base/folder.h"
#include "model/stored.h"

#define KIND "training"
#define STATE "training.kict"
#define LOSSES "losses.tsv"
#define VERBALIZER "verbalizer.tsv"
#define AFRESH "remove the folder to start afresh"
enum { VERSION = 1 };

/* What a model has beside its weights and its config.json. */
#define COPIED                                                                                                 \
    "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "vocab.json",   \
        "merges.txt", "vocab.txt", "tokenizer.model", "generation_config.json", "chat_template.jinja"

static const char *const OWN_FILES[] = {LOSSES, "model.safetensors", "config.json", STATE, VERBALIZER, COPIED,
                                        NULL};

static bool check_replaceable(const char *path, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    g_autofree char *losses = g_build_filename(path, LOSSES, NULL),
                    *weights = g_build_filename(path, "model.safetensors", NULL);
    bool trained = g_file_test(losses, G_FILE_TEST_EXISTS) && g_file_test(weights, G_FILE_TEST_EXISTS);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (!trained || !g_strv_contains(OWN_FILES, name))
            return fail(error, "%s: holds '%s', which lm-train did not write; name another folder", path, name);
    return folder;
}

bool trained_folder_check(const char *path, GError **error) {
    g_autoptr(Folder) writable = check_replaceable(path, error) ? folder_start(path, error) : NULL;
    return writable;
}

static bool copy_settings(const char *from, const char *to, GError **error) {
    for (const char *const *name = COLUMNS(COPIED); *name; name++) {
        g_autofree char *source = g_build_filename(from, *name, NULL),
                        *copy = g_build_filename(to, *name, NULL), *bytes = NULL;
        gsize size;
        if (g_file_test(source, G_FILE_TEST_EXISTS) &&
            !(g_file_get_contents(source, &bytes, &size, error) && output_save(copy, bytes, size, error)))
            return false;
    }
    return true;
}

static bool save_losses(const Run *run, const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, LOSSES, NULL);
    g_autoptr(Writer) writer = history_open(path, error);
    return writer && history_write(writer, run->history, 0, run->plan->groups, error) &&
           writer_finish(writer, error);
}

static bool save_verbalizer(const Learner *learner, const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, VERBALIZER, NULL);
    g_autofree float *weights = tensor_downloaded(learner->model->device, learner->word_weights);
    return label_words_save(&(WordUsage){learner->shape.words, learner->trial, weights, NULL}, path, error);
}

/* The tensors of the state, with their names. */
static GArray *list_tensors(const Learner *learner) {
    GArray *arrays = g_array_new(false, false, sizeof(StoredArray));
    for (guint block = 0; block < learner->block_count; block++) {
        BlockState state = learner->blocks[block];
        const Tensor tensors[] = {state.first_moment, state.second_moment, state.best};
        for (size_t i = 0; i < G_N_ELEMENTS(tensors) && tensors[i].data; i++) {
            g_autofree char *name = g_strdup_printf("%s.%u", COLUMNS("first", "second", "best")[i], block);
            StoredArray array = stored_tensor(g_intern_string(name), learner->model->device, tensors[i]);
            g_array_append_val(arrays, array);
        }
    }
    if (learner->word_weights.data) {
        StoredArray array = stored_tensor("word_weights", learner->model->device, learner->word_weights);
        g_array_append_val(arrays, array);
    }
    return arrays;
}

#define DOUBLES_IN(type) ((int64_t)(sizeof(type) / sizeof(double)))

static bool save_state(const Run *run, const char *folder, GError **error) {
    const uint64_t digests[] = {run->fingerprint, parameters_digest(run->learner->model->parameters)};
    const StoredArray numbers[] = {
        {.array = {"digests", "U64", 1, 2, digests}},
        {.array = {"standing", "F64", 1, DOUBLES_IN(Standing), &run->standing}},
        {.array = {"history", "F64", run->history->len, DOUBLES_IN(Entry), run->history->data}}};
    g_autoptr(GArray) arrays = g_array_prepend_vals(list_tensors(run->learner), numbers, G_N_ELEMENTS(numbers));
    g_autofree char *path = g_build_filename(folder, STATE, NULL);
    return stored_save(path, KIND, VERSION, (const StoredArray *)arrays->data, arrays->len, error);
}

static bool save(const Run *run, const char *path, bool with_state, GError **error) {
    const Plan *plan = run->plan;
    const Model *model = run->learner->model;
    g_autoptr(Folder) folder = folder_start(path, error);
    bool whole = folder && parameters_save(model->parameters, folder->draft, error) &&
                 tuning_save(plan->tuning, &model->description, plan->folder, folder->draft, error) &&
                 copy_settings(plan->folder, folder->draft, error) && save_losses(run, folder->draft, error) &&
                 (!run->learner->word_weights.data || save_verbalizer(run->learner, folder->draft, error)) &&
                 (!with_state || save_state(run, folder->draft, error));
    if (whole && !(check_replaceable(path, error) && folder_commit(folder, error)))
        folder_rescue(folder, error);
    return !*error;
}

bool trained_model_save(const Run *run, GError **error) {
    return save(run, run->plan->output, false, error);
}

bool checkpoint_save(const Run *run, GError **error) {
    return save(run, run->plan->checkpoint, true, error);
}

static bool load_numbers(Run *run, const Stored *file, const uint64_t **digests, GError **error) {
    Array hashes = {"digests", "U64", 1, 2, NULL},
          standing = {"standing", "F64", 1, DOUBLES_IN(Standing), NULL};
    Array history = {"history", "F64", ANY_SIZE, DOUBLES_IN(Entry), NULL};
    if (!stored_find(file, &hashes, error) || !stored_find(file, &standing, error) ||
        !stored_find(file, &history, error))
        return false;
    *digests = hashes.data;
    if (**digests != run->fingerprint)
        return fail(error, "%s: is the checkpoint of another model, other rows or other settings; " AFRESH,
                    run->plan->checkpoint);
    run->standing = *(const Standing *)standing.data;
    bool sound = run->standing.steps >= 1 && run->standing.steps < plan_steps(run->plan);
    for (const Entry *entry = history.data, *end = entry + history.rows; entry < end; entry++)
        sound &= entry->group >= 0 && entry->group < names_count(run->plan->groups);
    g_array_append_vals(run->history, history.data, history.rows);
    return sound || stored_fail_damaged(file, error);
}

bool checkpoint_resume(Run *run, GError **error) {
    const char *folder = run->plan->checkpoint;
    const Parameters *parameters = run->learner->model->parameters;
    g_autofree char *weights = g_build_filename(folder, "model.safetensors", NULL),
                    *path = g_build_filename(folder, STATE, NULL);
    if (!g_file_test(weights, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(Stored) file = stored_open(path, KIND, VERSION, AFRESH, error);
    const uint64_t *digests;
    if (!file || !load_numbers(run, file, &digests, error) || !parameters_restore(parameters, folder, error))
        return false;
    if (parameters_digest(parameters) != digests[1])
        return fail(error, "%s: has changed since it was saved; " AFRESH, weights);
    g_autoptr(GArray) arrays = list_tensors(run->learner);
    for (guint i = 0; i < arrays->len; i++) {
        Array array = g_array_index(arrays, StoredArray, i).array;
        if (!stored_load(file, array.name, parameters->device,
                         (Tensor){(void *)array.data, (int)array.rows, (int)array.columns, DTYPE_F32}, error))
            return false;
    }
    return true;
}

bool checkpoint_discard(const char *path, GError **error) {
    return check_replaceable(path, error) && folder_remove(path, error);
}
