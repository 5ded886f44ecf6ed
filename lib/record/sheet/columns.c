#include "record/sheet/columns.h"

#include "record/writer.h"

/* A cell of prose has so many words on average. */
enum { PROSE_WORDS = 3 };

bool is_result_column(const char *name) {
    return g_str_equal(name, "prediction") || g_str_equal(name, "confidence") || g_str_has_prefix(name, "p:");
}

Names *columns_named(const Sheet *sheet, const char *const *names, GError **error) {
    g_autoptr(Names) found = names_new();
    const char *missing = NULL;
    for (; *names; names++) {
        int column = header_find(sheet_header(sheet), *names);
        if (column >= 0)
            names_add(found, header_name(sheet_header(sheet), column));
        else
            missing = *names;
    }
    if (missing && names_count(found))
        fail(error, "%s: has the text column '%s', but not '%s'; name its own with --text", sheet->name,
             names_get(found, 0), missing);
    return missing ? NULL : g_steal_pointer(&found);
}

Names *columns_listed(const Sheet *sheet, const char *list, GError **error) {
    if (header_find(sheet_header(sheet), list) >= 0)
        return columns_named(sheet, COLUMNS(list), error);
    g_auto(GStrv) names = option_list("--text", list, error);
    return names ? columns_named(sheet, (const char *const *)names, error) : NULL;
}

typedef struct {
    const Sheet *sheet, *rows;
    const char *name;
    ColumnTally tally;
} Candidate;

typedef bool Test(Candidate candidate);

/* The columns among `names` that pass. */
static Names *passing(const Names *names, Test *test, const Sheet *sheet, const Sheet *rows) {
    Names *passed = names_new();
    for (const char *const *name = names_all(names); *name; name++)
        if (test(
                (Candidate){sheet, rows, *name, sheet->tallies[names_find(sheet_header(sheet)->names, *name)]}))
            names_add(passed, *name);
    return passed;
}

/* Keeps those that pass, unless none does. */
static void prefer(Names **names, Test *test, const Sheet *sheet, const Sheet *rows) {
    g_autoptr(Names) passed = passing(*names, test, sheet, rows);
    if (names_count(passed)) {
        names_free(*names);
        *names = g_steal_pointer(&passed);
    }
}

static Names *all_but(const Sheet *sheet, int column, const Names *others) {
    Names *names = names_new();
    for (int i = 0; i < header_width(sheet_header(sheet)); i++) {
        const char *name = header_name(sheet_header(sheet), i);
        if (i != column && !is_result_column(name) && !(others && names_find(others, name) >= 0))
            names_add(names, name);
    }
    return names;
}

static bool has_words(Candidate c) {
    return c.tally.words > 0;
}

static bool is_prose(Candidate c) {
    return c.tally.words >= PROSE_WORDS * (double)c.tally.filled;
}

static bool seldom_repeats(Candidate c) {
    int distinct = names_count(c.tally.values);
    return distinct > MOST_CLASSES || 2 * distinct > c.tally.filled;
}

Names *columns_find_text(const Sheet *sheet, int label, GError **error) {
    g_autoptr(Names) names = all_but(sheet, label, NULL);
    int named = names_find_loosely(names, "text");
    if (named >= 0)
        return columns_named(sheet, COLUMNS(names_get(names, named)), error);
    if (sheet->tallies) {
        prefer(&names, has_words, sheet, NULL);
        prefer(&names, is_prose, sheet, NULL);
        prefer(&names, seldom_repeats, sheet, NULL);
    }
    if (names_count(names) == 1)
        return g_steal_pointer(&names);
    g_autofree char *listing = names_listing(names);
    if (*listing)
        fail(error, "%s: the text may be in any of these columns: %s; name one or several with --text",
             sheet->name, listing);
    else
        fail(error, "%s: has no column for the text", sheet->name);
    return NULL;
}

static bool repeats(Candidate c) {
    return names_count(c.tally.values) < c.tally.filled;
}

/* Of a column in which no placeholder means itself. */
static bool has_gaps(Candidate c) {
    return c.tally.filled - c.tally.placeholders < c.sheet->rows;
}

/* Numbers that never repeat are more likely ids or dates. */
static bool may_be_label(Candidate c) {
    int distinct = names_count(c.tally.values);
    return distinct >= 2 && distinct <= MOST_CLASSES && (repeats(c) || has_words(c) || has_gaps(c)) &&
           (c.sheet != c.rows || has_gaps(c));
}

static bool has_usual_name(Candidate c) {
    return g_regex_match_simple("^(labels?|class|category|intent|sentiment|topic)$", c.name, G_REGEX_CASELESS,
                                0);
}

static bool is_wanted(Candidate c) {
    int column = header_find(sheet_header(c.rows), c.name);
    return column < 0 || (c.rows->tallies && c.rows->tallies[column].filled == 0);
}

bool columns_find_label(const Sheet *examples, const Names *text, const Sheet *rows, int *label,
                        GError **error) {
    g_autoptr(Names) others = all_but(examples, -1, text);
    g_autoptr(Names) names = passing(others, may_be_label, examples, rows);
    prefer(&names, repeats, examples, rows);
    prefer(&names, is_wanted, examples, rows);
    prefer(&names, has_usual_name, examples, rows);
    g_autofree char *listing = names_listing(names);
    if (names_count(names) > 1)
        return fail(error, "%s: the label may be in any of these columns: %s; name one with --label",
                    examples->name, listing);
    if (names_count(names) == 0)
        return fail(
            error, "%s: no column looks like %s", examples->name,
            examples == rows
                ? "a label that is partly filled in; name one with --label, or give --examples or --labels"
                : "a label with two classes or more; name one with --label");
    *label = names_find(sheet_header(examples)->names, names_get(names, 0));
    return true;
}
