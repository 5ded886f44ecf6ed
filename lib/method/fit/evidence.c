#include "method/fit/evidence.h"

#include "record/sheet/sheet.h"

typedef enum { ROLE_EXAMPLE, ROLE_UNLABELLED, ROLE_NAME, ROLES } Role;

typedef struct {
    int label, role, text, views[VIEWS]; /* columns; only the first view's is never -1 */
    int widths[VIEWS];
    GArray *vectors[ROLES][VIEWS], *classes[ROLES];
    Names *wordings; /* the letters of each name */
} Gathered;

static void gathered_clear(Gathered *gathered) {
    for (Role role = 0; role < ROLES; role++) {
        g_array_unref(gathered->classes[role]);
        for (int view = 0; view < VIEWS; view++)
            g_array_unref(gathered->vectors[role][view]);
    }
    names_free(gathered->wordings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gathered, gathered_clear)

static Gathered gathered_for(const Header *header) {
    Gathered gathered = {header_find(header, "label"), header_find(header, "role"), header_find(header, "text"),
                         .wordings = names_new()};
    for (int view = 0; view < VIEWS; view++)
        gathered.views[view] = header_find(header, VIEW_COLUMNS[view]);
    for (Role role = 0; role < ROLES; role++) {
        gathered.classes[role] = g_array_new(false, false, sizeof(int));
        for (int view = 0; view < VIEWS; view++)
            gathered.vectors[role][view] = g_array_new(false, false, sizeof(float));
    }
    return gathered;
}

/* Names such as "0", "B" or "class 2" differ in nothing that a model could use, and so get one wording. */
static void add_wording(Names *wordings, const char *name) {
    g_autoptr(GRegex) mute = g_regex_new("\\P{L}|(?<!\\p{L})[A-Za-z](?!\\p{L})", 0, 0, NULL);
    g_autofree char *letters = g_regex_replace_literal(mute, name, -1, 0, "", 0, NULL);
    names_add_loosely(wordings, letters);
}

static bool gather_row(Gathered *gathered, Names *classes, Row *row, GError **error) {
    const char *label = row_stripped(row, gathered->label);
    Role role = !*label                                                       ? ROLE_UNLABELLED
                : g_str_equal(row_optional_text(row, gathered->role), "name") ? ROLE_NAME
                                                                              : ROLE_EXAMPLE;
    int class = *label ? names_add_loosely(classes, label) : -1;
    if (class == MOST_CLASSES)
        return fail_row(error, row, "more classes than the limit of %d", MOST_CLASSES);
    g_array_append_val(gathered->classes[role], class);
    if (role == ROLE_NAME)
        add_wording(gathered->wordings, gathered->text < 0 ? label : row_text(row, gathered->text));
    for (int view = 0; view < VIEWS && gathered->views[view] >= 0; view++) {
        float *vector = view_read(row, gathered->views[view], &gathered->widths[view], error);
        if (!vector)
            return false;
        view_scale_to_unit(vector, gathered->widths[view]);
        g_array_append_vals(gathered->vectors[role][view], vector, gathered->widths[view]);
    }
    return true;
}

/* Every class has a row of this role, or none has. */
static bool check_even(const Gathered *gathered, Role role, const Names *classes, const Reader *reader,
                       GError **error) {
    const GArray *rows = gathered->classes[role];
    g_autofree bool *has = g_new0(bool, names_count(classes));
    for (guint i = 0; i < rows->len; i++)
        has[g_array_index(rows, int, i)] = true;
    for (int class = 0; rows->len && class < names_count(classes); class ++)
        if (!has[class])
            return fail(error, "%s: the class '%s' has no %s, while others have; add one", reader_name(reader),
                        names_get(classes, class), role == ROLE_NAME ? "name" : "example");
    return true;
}

/* A class with several names has their mean direction. */
static Matrix *names_of(const Gathered *gathered, int classes) {
    int width = gathered->widths[VIEW_VECTOR];
    Matrix *names = matrix_new(classes, width);
    for (guint i = 0; i < gathered->classes[ROLE_NAME]->len; i++)
        vector_add(matrix_row(names, g_array_index(gathered->classes[ROLE_NAME], int, i)),
                   &g_array_index(gathered->vectors[ROLE_NAME][VIEW_VECTOR], float, (size_t)i *width), 1,
                   width);
    for (int class = 0; class < classes; class ++)
        view_scale_to_unit(matrix_row(names, class), width);
    return names;
}

static void arrange(Evidence *evidence, const Gathered *gathered) {
    const GArray *labels = gathered->classes[ROLE_EXAMPLE];
    evidence->examples = (int)labels->len;
    evidence->labels = g_memdup2(labels->data, labels->len * sizeof(int));
    if (names_count(gathered->wordings) > 1)
        evidence->names = names_of(gathered, names_count(evidence->classes));
    /* An opening says nothing without examples. */
    for (int view = 0; view < (labels->len ? VIEWS : 1) && gathered->views[view] >= 0; view++) {
        const GArray *unlabelled = gathered->vectors[ROLE_UNLABELLED][view];
        GArray *all =
            g_array_append_vals(gathered->vectors[ROLE_EXAMPLE][view], unlabelled->data, unlabelled->len);
        evidence->points[view] = matrix_of((int)(labels->len + gathered->classes[ROLE_UNLABELLED]->len),
                                           gathered->widths[view], (const float *)all->data);
    }
}

Evidence *evidence_read(Reader *reader, GError **error) {
    if (!reader_column(reader, "label", &(int){0}, error) || !reader_column(reader, "vector", &(int){0}, error))
        return NULL;
    g_autoptr(Evidence) evidence = g_new0(Evidence, 1);
    evidence->classes = names_new();
    g_auto(Gathered) gathered = gathered_for(reader_header(reader));
    g_autoptr(Row) row = row_new();
    while (reader_next(reader, row, error) && gather_row(&gathered, evidence->classes, row, error))
        continue;
    if (*error || !check_even(&gathered, ROLE_EXAMPLE, evidence->classes, reader, error) ||
        !check_even(&gathered, ROLE_NAME, evidence->classes, reader, error))
        return NULL;
    if (names_count(evidence->classes) < 2)
        fail(error, "%s: has fewer than two classes, so there is nothing to learn", reader_name(reader));
    else if (!gathered.classes[ROLE_EXAMPLE]->len && names_count(gathered.wordings) < 2)
        fail(error, "the classes have no examples, and their names no meaning; name them with words");
    else
        arrange(evidence, &gathered);
    return *error ? NULL : g_steal_pointer(&evidence);
}

void evidence_free(Evidence *evidence) {
    names_free(evidence->classes);
    for (int view = 0; view < VIEWS; view++)
        g_free(evidence->points[view]);
    g_free(evidence->labels);
    g_free(evidence->names);
    g_free(evidence);
}
