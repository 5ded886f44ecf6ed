#include "model/tuning.h"

#include "base/json.h"
#include "base/output.h"

/* How the names of the classes of `transformers` end. */
static const char *const ARCHITECTURES[] = {[HEAD_CLASSES] = "ForSequenceClassification",
                                            [HEAD_CHOICES] = "ForMultipleChoice",
                                            [HEAD_SPANS] = "ForQuestionAnswering"};

static const char SINGLE_LABEL[] = "single_label_classification";

Tuning *tuning_new(HeadUse use) {
    return g_memdup2(&(Tuning){.use = use, .classes = names_new()}, sizeof(Tuning));
}

void tuning_free(Tuning *tuning) {
    names_free(tuning->classes);
    g_strfreev(tuning->columns);
    g_free(tuning);
}

/* Without names, `transformers` has two classes, and numbers them. */
static bool read_classes(const json_t *config, Names *classes) {
    const json_t *names = json_object_get(config, "id2label");
    for (size_t i = 0; i < (json_object_size(names) ?: 2); i++) {
        g_autofree char *number = g_strdup_printf("%zu", i), *numbered = g_strconcat("LABEL_", number, NULL);
        const char *name = json_text(names, number, json_object_size(names) ? "" : numbered);
        if (!*name || names_add(classes, name) != (int)i)
            return false;
    }
    return true;
}

static void read_own_settings(const json_t *own, Tuning *tuning) {
    const json_t *columns = json_object_get(own, "columns");
    size_t count = json_array_size(columns);
    tuning->columns = count ? g_new0(char *, count + 1) : NULL;
    for (size_t i = 0; i < count; i++)
        tuning->columns[i] = g_strdup(json_string_value(json_array_get(columns, i)) ?: "");
    json_int_t most_tokens = json_integer_value(json_object_get(own, "max_tokens"));
    tuning->most_tokens = (int)CLAMP(most_tokens, 0, G_MAXINT);
}

Tuning *tuning_read(const char *folder, GError **error) {
    g_autofree char *file = g_build_filename(folder, "config.json", NULL);
    g_autoptr(json_t) config = json_read_object(file, error);
    if (!config)
        return NULL;
    const char *architecture =
        json_string_value(json_array_get(json_object_get(config, "architectures"), 0)) ?: "";
    g_autoptr(Tuning) tuning = tuning_new(HEAD_WORDS);
    for (HeadUse use = HEAD_CLASSES; use <= HEAD_SPANS; use++)
        if (g_str_has_suffix(architecture, ARCHITECTURES[use]))
            tuning->use = use;
    const char *own_head = json_text(json_object_get(config, "kict"), "head", "");
    if (tuning->use == HEAD_CLASSES && g_str_equal(own_head, "choices"))
        tuning->use = HEAD_CHOICES;
    tuning->at_mask = tuning->use == HEAD_WORDS && g_str_equal(own_head, "soft");
    if (tuning->at_mask)
        tuning->use = HEAD_SOFT;
    if ((tuning->use == HEAD_CLASSES || tuning->at_mask) && !read_classes(config, tuning->classes)) {
        fail(error, "%s: id2label must give each class, from 0 on, a name of its own", file);
        return NULL;
    }
    tuning->is_exclusive = tuning->use != HEAD_CLASSES ||
                           (names_count(tuning->classes) > 1 &&
                            g_str_equal(json_text(config, "problem_type", SINGLE_LABEL), SINGLE_LABEL));
    read_own_settings(json_object_get(config, "kict"), tuning);
    return g_steal_pointer(&tuning);
}

static void write_classes(json_t *config, const char *const *classes) {
    json_t *names = json_object(), *numbers = json_object();
    for (int i = 0; classes[i]; i++) {
        g_autofree char *number = g_strdup_printf("%d", i);
        json_object_set_new(names, number, json_string(classes[i]));
        json_object_set_new(numbers, classes[i], json_integer(i));
    }
    json_object_set_new(config, "id2label", names);
    json_object_set_new(config, "label2id", numbers);
}

/* `transformers` has no causal model for choices, so that is saved as a classifier with one score. */
static void write_head(json_t *config, const Tuning *tuning, const Description *d) {
    bool as_classifier = tuning->use == HEAD_CHOICES && !d->masked;
    const char *ending = tuning->use == HEAD_WORDS || tuning->at_mask
                             ? d->words_architecture
                             : ARCHITECTURES[as_classifier ? HEAD_CLASSES : tuning->use];
    json_object_set_new(config, "architectures", json_pack("[s+]", d->architecture, ending));
    for (const char *const *key = (const char *const[]){"id2label", "label2id", "num_labels", "_num_labels",
                                                        "problem_type", "kict", NULL};
         *key; key++)
        json_object_del(config, *key);
    if (tuning->use == HEAD_WORDS)
        return;
    if (names_count(tuning->classes) || as_classifier)
        write_classes(config,
                      as_classifier ? (const char *const[]){"choice", NULL} : names_all(tuning->classes));
    if (tuning->at_mask) {
        json_object_set_new(config, "kict", json_pack("{ss}", "head", "soft"));
        return;
    }
    json_t *columns = json_array();
    for (char **column = tuning->columns; *column; column++)
        json_array_append_new(columns, json_string(*column));
    json_object_set_new(config, "kict",
                        json_pack("{ss* so si}", "head", as_classifier ? "choices" : NULL, "columns", columns,
                                  "max_tokens", tuning->most_tokens));
}

bool tuning_save(const Tuning *tuning, const Description *description, const char *from, const char *to,
                 GError **error) {
    g_autofree char *source = g_build_filename(from, "config.json", NULL),
                    *path = g_build_filename(to, "config.json", NULL);
    g_autoptr(json_t) config = json_read_object(source, error);
    if (!config)
        return false;
    write_head(config, tuning, description);
    json_object_del(config, "_name_or_path");
    json_object_set_new(config, "dtype", json_string("float32"));
    json_object_set_new(config, "torch_dtype", json_string("float32"));
    g_autofree char *json = json_dumps(config, JSON_INDENT(2) | JSON_SORT_KEYS | JSON_REAL_PRECISION(15)),
                    *text = g_strconcat(json, "\n", NULL);
    return output_save(path, text, strlen(text), error);
}

bool tuning_has_same_head(const Tuning *a, const Tuning *b) {
    return a->use == b->use && g_strv_equal(names_all(a->classes), names_all(b->classes));
}
