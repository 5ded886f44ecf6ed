#include "model/language_model.h"

#include <sys/stat.h>

#include "base/random.h"
#include "model/hub.h"

Tokenizer *language_model_tokenizer(const char *folder, const Description *description, GError **error) {
    g_autoptr(Tokenizer) tokenizer = tokenizer_open(folder, error);
    if (!tokenizer || tokenizer_size(tokenizer) <= description->vocabulary)
        return g_steal_pointer(&tokenizer);
    fail(error, "%s: the tokenizer has %d tokens, and the model only %d", folder, tokenizer_size(tokenizer),
         description->vocabulary);
    return NULL;
}

LanguageModel *language_model_open(const char *name, HeadShape head, const Call *call, GError **error) {
    const Device *device = device_open(call->device, error);
    Precision precision;
    if (!device || !device_precision(device, call->precision, &precision, error))
        return NULL;
    g_autoptr(LanguageModel) lm = g_new0(LanguageModel, 1);
    lm->folder = hub_find_model(name, error);
    lm->model = lm->folder ? model_load(lm->folder, head, device, precision, error) : NULL;
    lm->tokenizer = lm->model ? language_model_tokenizer(lm->folder, &lm->model->description, error) : NULL;
    return lm->tokenizer ? g_steal_pointer(&lm) : NULL;
}

void language_model_free(LanguageModel *lm) {
    g_clear_pointer(&lm->tokenizer, tokenizer_free);
    g_clear_pointer(&lm->model, model_free);
    g_free(lm->folder);
    g_free(lm);
}

char *language_model_identity(const LanguageModel *lm) {
    g_autoptr(GDir) folder = g_dir_open(lm->folder, 0, NULL);
    uint64_t files = 0;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(lm->folder, name, NULL);
        struct stat status;
        if (stat(path, &status) == 0)
            files += random_bits(random_bits(status.st_ino, status.st_size),
                                 random_bits(status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
    }
    return g_strdup_printf(KICT_VERSION " %s %d %" G_GUINT64_FORMAT, lm->model->device->name,
                           lm->model->precision, files);
}

bool language_model_check_prompt(const Description *description, const Row *row, int tokens, int reserved,
                                 GError **error) {
    int window = description->window;
    if (tokens == 0)
        return fail_row(error, row, "the prompt is empty");
    return tokens <= window - reserved ||
           fail_row(error, row,
                    "the prompt has %d tokens, and the model's window of %d leaves it %d; shorten it, or let "
                    "prompt-build fit it",
                    tokens, window, MAX(window - reserved, 0));
}

static void ids_free(void *ids) {
    if (ids)
        g_array_unref(ids);
}

GPtrArray *id_lists_new(int count) {
    GPtrArray *lists = g_ptr_array_new_with_free_func(ids_free);
    g_ptr_array_set_size(lists, count);
    return lists;
}
