#include "model/description.h"

#include "base/names.h"
#include "model/families.h"

enum { MOST_SIZE = 1 << 24, MOST_LAYERS = 1024 };

static const Setting TIED_HEAD = {"tie_word_embeddings", SETTING_FLAG, offsetof(Description, tied_head)};

/* In any family. A model with code of its own may be anything. */
static const FixedSetting FIXED[] = {
    {"add_cross_attention", "[false]"},
    {"pruned_heads", "[{}]"},
    {"quantization_config", "[]"},
    {"auto_map", "[{}]"},
    {0},
};

static const struct {
    const char *name;
    Activation activation;
} ACTIVATIONS[] = {
    {"gelu", ACTIVATION_GELU}, {"gelu_new", ACTIVATION_GELU_TANH}, {"gelu_pytorch_tanh", ACTIVATION_GELU_TANH},
    {"relu", ACTIVATION_RELU}, {"silu", ACTIVATION_SILU},          {"swish", ACTIVATION_SILU},
};

static bool read_whole(const json_t *value, const char *key, int least, int most, int *whole, GError **error) {
    double number = json_is_number(value) ? json_number_value(value) : -1;
    if (number < least || number > most || number != (int)number)
        return fail(error, "%s must be a whole number from %d to %d", key, least, most);
    *whole = (int)number;
    return true;
}

static bool read_activation(const json_t *value, const char *key, Activation *activation, GError **error) {
    const char *name = json_is_string(value) ? json_string_value(value) : "what is not a name";
    for (size_t i = 0; i < G_N_ELEMENTS(ACTIVATIONS); i++)
        if (g_str_equal(name, ACTIVATIONS[i].name)) {
            *activation = ACTIVATIONS[i].activation;
            return true;
        }
    return fail(error, "%s = %s is not supported", key, name);
}

static bool read_setting(const json_t *config, const Setting *setting, Description *d, GError **error) {
    const json_t *value = json_at(config, setting->key);
    void *field = (char *)d + setting->field;
    if (!value || json_is_null(value))
        return true;
    switch (setting->kind) {
    case SETTING_SIZE:
        return read_whole(value, setting->key, 1, field == &d->layers ? MOST_LAYERS : MOST_SIZE, field, error);
    case SETTING_PADDING:
        return read_whole(value, setting->key, 0, MOST_SIZE, field, error) && ++*(int *)field;
    case SETTING_REAL:
        *(float *)field = (float)json_number_value(value);
        return json_number_value(value) > 0 || fail(error, "%s must be a positive number", setting->key);
    case SETTING_SHARE:
        *(float *)field = (float)json_number_value(value);
        return (*(float *)field >= 0 && *(float *)field <= 1) ||
               fail(error, "%s must be from 0 to 1", setting->key);
    case SETTING_FLAG:
        *(bool *)field = json_is_true(value);
        return json_is_boolean(value) || fail(error, "%s must be true or false", setting->key);
    default:
        return read_activation(value, setting->key, field, error);
    }
}

static const char *key_of(const Family *family, size_t field) {
    for (const Setting *const *list = family->settings; *list; list++)
        for (const Setting *setting = *list; setting->key; setting++)
            if (setting->field == field)
                return setting->key;
    return NULL;
}

#define KEY(field) key_of(family, offsetof(Description, field))

/* Fills in the sizes that follow from others, and checks that they all agree. */
static bool settle(const Family *family, Description *d, GError **error) {
    if (!d->head_width && d->width % d->heads)
        return fail(error, "%s must divide %s", KEY(heads), KEY(width));
    d->head_width = d->head_width ?: d->width / d->heads;
    d->key_heads = d->key_heads ?: d->heads;
    d->inner_width = d->inner_width ?: 4 * d->width;
    d->embedding_width = d->embedding_width ?: d->width;
    if (d->masked) /* an encoder's setting counts the rows that it skips */
        d->window -= d->position_offset;
    if (d->window < 1)
        return fail(error, "%s leaves no position for a token", KEY(window));
    if (d->heads % d->key_heads)
        return fail(error, "%s must divide %s", KEY(key_heads), KEY(heads));
    if (d->rotary.base && (d->head_width % 2 || d->head_width > MOST_SIZE / d->heads))
        return fail(error, "%s must be even, and at most %d", KEY(head_width), MOST_SIZE / d->heads);
    const Rotary *rotary = &d->rotary;
    if (rotary->slowing &&
        !(rotary->trained_window && rotary->few_turns && rotary->few_turns < rotary->many_turns))
        return fail(error, "a rotary factor is supported only with all the settings of rope_type = llama3");
    return true;
}

static bool describe(const Family *family, const json_t *config, Description *d, GError **error) {
    *d = family->usual;
    for (const Setting *const *list = family->settings; *list; list++)
        for (const Setting *setting = *list; setting->key; setting++)
            if (!read_setting(config, setting, d, error))
                return false;
    return read_setting(config, &TIED_HEAD, d, error) && settle(family, d, error);
}

bool description_read(const char *folder, Description *description, GError **error) {
    g_autofree char *file = g_build_filename(folder, "config.json", NULL);
    g_autoptr(json_t) config = json_read_object(file, error);
    if (!config)
        return false;
    const char *model_type = json_text(config, "model_type", "none");
    g_autoptr(Names) types = names_new();
    for (const Family *family = FAMILIES; family->model_type; family++)
        names_add(types, family->model_type);
    int found = names_find(types, model_type);
    if (found < 0) {
        g_autofree char *listing = names_listing(types);
        return fail(error, "%s: model_type = %s is not supported; use one of %s", file, model_type, listing);
    }
    if (!json_check_fixed(config, FIXED, file, error) ||
        !json_check_fixed(config, FAMILIES[found].fixed, file, error))
        return false;
    if (!describe(&FAMILIES[found], config, description, error))
        g_prefix_error(error, "%s: ", file);
    return !*error;
}
