#include "method/fit/collector.h"

#include "method/sample.h"

/* This bounds the fit's memory, and the wait for the first result. */
enum { MOST_UNLABELLED = 4000 };

typedef struct {
    Names *texts, *spellings;
    GArray *uses; /* of each spelling */
} Class;

struct Collector {
    Names *labels;
    GArray *classes;
    Sampler *unlabelled;
};

static void class_clear(void *data) {
    Class *class = data;
    names_free(class->texts);
    names_free(class->spellings);
    g_array_unref(class->uses);
}

Collector *collector_new(uint64_t seed) {
    Collector collector = {names_new(), g_array_new(false, false, sizeof(Class)),
                           sampler_new(seed, MOST_UNLABELLED)};
    g_array_set_clear_func(collector.classes, class_clear);
    return g_memdup2(&collector, sizeof collector);
}

void collector_free(Collector *collector) {
    names_free(collector->labels);
    g_array_unref(collector->classes);
    sampler_free(collector->unlabelled);
    g_free(collector);
}

int collector_class_count(const Collector *collector) {
    return (int)collector->classes->len;
}

static Class *use_label(Collector *collector, const char *label) {
    /* pandas writes whole numbers so once their column has a gap. */
    bool is_padded = g_str_has_suffix(label, ".0") && g_ascii_isdigit(*label);
    g_autofree char *key = g_strndup(label, strlen(label) - (is_padded ? strlen(".0") : 0));
    int number = names_add_loosely(collector->labels, key);
    if (number == collector_class_count(collector))
        g_array_append_vals(collector->classes,
                            &(Class){names_new(), names_new(), g_array_new(false, true, sizeof(int))}, 1);
    Class *class = &g_array_index(collector->classes, Class, number);
    int spelling = names_add(class->spellings, label);
    g_array_index(g_array_set_size(class->uses, names_count(class->spellings)), int, spelling)++;
    return class;
}

bool collector_add_class(Collector *collector, const char *label) {
    int before = collector_class_count(collector);
    use_label(collector, label);
    return collector_class_count(collector) > before;
}

void collector_add_example(Collector *collector, const char *label, const char *text) {
    names_add(use_label(collector, label)->texts, text);
}

void collector_add_unlabelled(Collector *collector, const char *text) {
    Row *row = row_new();
    row_add_text(row, text);
    g_autoptr(Row) unwanted = sampler_offer(collector->unlabelled, row, "all", 0);
}

static const char *commonest_spelling(const Class *class) {
    int best = 0;
    for (int i = 1; i < names_count(class->spellings); i++)
        if (g_array_index(class->uses, int, i) > g_array_index(class->uses, int, best))
            best = i;
    return names_get(class->spellings, best);
}

/* "card_arrival" and "CardArrival" read as "card arrival". */
static char *in_plain_words(const char *name) {
    g_autoptr(GRegex) joint = g_regex_new("[_\\s]+|(?<=\\p{Ll})(?=\\p{Lu})", 0, 0, NULL);
    g_autofree char *spaced = g_regex_replace_literal(joint, name, -1, 0, " ", 0, NULL);
    return g_strstrip(g_utf8_strdown(spaced, -1));
}

static int compare_classes(const void *a, const void *b) {
    return strverscmp(commonest_spelling(a), commonest_spelling(b));
}

static bool write_class(Writer *writer, const Class *class, GError **error) {
    const char *label = commonest_spelling(class);
    g_autofree char *plain = in_plain_words(label);
    bool sound = writer_write_texts(writer, COLUMNS("name", label, *plain ? plain : label), error);
    for (const char *const *text = names_all(class->texts); sound && *text; text++)
        sound = writer_write_texts(writer, COLUMNS("example", label, *text), error);
    return sound;
}

static void report_classes(const Collector *collector) {
    g_autoptr(Names) items = names_new();
    int examples = 0;
    for (guint i = 0; i < collector->classes->len; i++) {
        const Class *class = &g_array_index(collector->classes, Class, i);
        g_autofree char *item =
            g_strdup_printf("%.40s (%d)", commonest_spelling(class), names_count(class->texts));
        names_add(items, item);
        examples += names_count(class->texts);
    }
    g_autofree char *listing = names_listing(items);
    note("%d examples of %u classes: %s", examples, collector->classes->len, listing);
}

Writer *collector_write(Collector *collector, const char *path, GError **error) {
    if (names_count(
            g_array_index(collector->classes, Class, 0).texts)) { /* or they keep the order that was given */
        g_array_sort(collector->classes, compare_classes);
        report_classes(collector);
    }
    g_autoptr(Writer) writer = writer_open(path, FORMAT_TSV, NULL, COLUMNS("role", "label", "text"), error);
    for (guint i = 0; !*error && i < collector->classes->len; i++)
        write_class(writer, &g_array_index(collector->classes, Class, i), error);
    guint drawn;
    g_autoptr(GPtrArray) rows = sampler_finish(collector->unlabelled, MOST_UNLABELLED, ORDER_INPUT, &drawn);
    for (guint i = 0; !*error && i < drawn; i++)
        writer_write_texts(writer, COLUMNS("unlabelled", "", row_text(rows->pdata[i], 0)), error);
    return *error ? NULL : g_steal_pointer(&writer);
}
