#include "model/hub.h"

#include "base/tool.h"

static const char *setting(const char *name) {
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static char *cache_folder(void) {
    if (setting("HF_HUB_CACHE"))
        return g_strdup(setting("HF_HUB_CACHE"));
    return setting("HF_HOME") ? g_build_filename(setting("HF_HOME"), "hub", NULL)
                              : g_build_filename(g_get_user_cache_dir(), "huggingface/hub", NULL);
}

char *hub_find_model(const char *model, GError **error) {
    if (!option_required("--model", model, error))
        return NULL;
    if (g_file_test(model, G_FILE_TEST_IS_DIR))
        return g_strdup(model);
    g_autoptr(GString) name = g_string_new(model);
    g_string_replace(name, "/", "--", 0);
    g_string_prepend(name, "models--");
    g_autofree char *cache = cache_folder(), *commit = NULL;
    g_autofree char *reference = g_build_filename(cache, name->str, "refs/main", NULL);
    if (g_file_get_contents(reference, &commit, NULL, NULL))
        return g_build_filename(cache, name->str, "snapshots", g_strstrip(commit), NULL);
    fail(error, "%s: is neither a folder nor a downloaded model; fetch it with lm-fetch", model);
    return NULL;
}

Tokenizer *hub_open_tokenizer(const char *model, GError **error) {
    g_autofree char *folder = hub_find_model(model, error);
    return folder ? tokenizer_open(folder, error) : NULL;
}
