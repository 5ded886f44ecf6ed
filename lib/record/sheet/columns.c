#include "record/sheet/columns.h"

#include "record/writer.h"

/* A cell of prose has so many words on average. Among so few examples, no class need come twice. */
enum { PROSE_WORDS = 3, FEW_EXAMPLES = 12 };

/* The text has so many times the words of any other column. */
static const double CLEAR_LEAD = 2.5;

bool is_result_column(const Header *header, int column) {
    int prediction = names_find(header->names, "prediction");
    const char *name = header_name(header, column);
    return prediction >= 0 &&
           (column == prediction ||
            (column > prediction && (g_str_equal(name, "confidence") || g_str_has_prefix(name, "p:"))));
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

static Candidate candidate_of(const Sheet *sheet, const Sheet *rows, const char *name) {
    return (Candidate){sheet, rows, name, sheet->tallies[names_find(sheet_header(sheet)->names, name)]};
}

/* The columns among `names` that pass. */
static Names *passing(const Names *names, Test *test, const Sheet *sheet, const Sheet *rows) {
    Names *passed = names_new();
    for (const char *const *name = names_all(names); *name; name++)
        if (test(candidate_of(sheet, rows, *name)))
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
        if (i != column && !is_result_column(sheet_header(sheet), i) &&
            !(others && names_find(others, name) >= 0))
            names_add(names, name);
    }
    return names;
}

static bool has_words(Candidate c) {
    return c.tally.words > 0;
}

static bool is_mostly_filled(Candidate c) {
    return 2 * c.tally.filled > c.sheet->rows;
}

static bool is_prose(Candidate c) {
    return is_mostly_filled(c) && c.tally.words >= PROSE_WORDS * (double)c.tally.filled;
}

static bool seldom_repeats(Candidate c) {
    int distinct = names_count(c.tally.values);
    return distinct > MOST_CLASSES || 2 * distinct > c.tally.filled;
}

static bool names_no_sender(Candidate c) {
    return !g_regex_match_simple("^(from|customer|client|author|user|sender)([ _]?name)?$", c.name,
                                 G_REGEX_CASELESS, 0);
}

/* Keeps the columns of prose, unless there is just one and another comes near it. */
static void prefer_clear_leader(Names **names, const Sheet *sheet) {
    g_autoptr(Names) prose = passing(*names, is_prose, sheet, NULL);
    bool leads = names_count(prose) == 1;
    for (const char *const *name = names_all(*names); leads && *name; name++)
        leads = names_find(prose, *name) >= 0 || CLEAR_LEAD * candidate_of(sheet, NULL, *name).tally.words <=
                                                     candidate_of(sheet, NULL, names_get(prose, 0)).tally.words;
    if (leads || names_count(prose) > 1)
        prefer(names, is_prose, sheet, NULL);
}

/* Whether the one candidate that is left may be taken. In place of a column that was expected, it must be
 * prose. */
static bool is_plausible(const Sheet *sheet, const char *name, bool replaces_expected) {
    bool is_alone = header_width(sheet_header(sheet)) == 1;
    if (!sheet->tallies)
        return is_alone || !replaces_expected;
    Candidate c = candidate_of(sheet, NULL, name);
    return c.tally.filled == 0 || (replaces_expected && !is_alone ? is_prose(c) : has_words(c));
}

Names *columns_find_text(const Sheet *sheet, int label, const char *expected, GError **error) {
    g_autoptr(Names) names = all_but(sheet, label, NULL);
    int named = names_find_loosely(names, "text");
    if (named >= 0)
        return columns_named(sheet, COLUMNS(names_get(names, named)), error);
    if (sheet->tallies) {
        prefer(&names, has_words, sheet, NULL);
        prefer(&names, names_no_sender, sheet, NULL);
        prefer(&names, seldom_repeats, sheet, NULL);
        prefer_clear_leader(&names, sheet);
    }
    if (names_count(names) == 1 && is_plausible(sheet, names_get(names, 0), expected))
        return g_steal_pointer(&names);
    g_autofree char *listing = names_listing(names_count(names) > 1 ? names : sheet_header(sheet)->names);
    if (names_count(names) > 1)
        fail(error, "%s: the text may be in any of these columns: %s; name one or several with --text",
             sheet->name, listing);
    else
        fail(error, "%s: has no column '%s', and none that looks like it among: %s; name one with --text",
             sheet->name, expected ?: "text", listing);
    return NULL;
}

static bool repeats(Candidate c) {
    return names_count(c.tally.values) < c.tally.filled;
}

/* Of a column in which no placeholder means itself. */
static bool has_gaps(Candidate c) {
    return c.tally.filled - c.tally.placeholders < c.sheet->rows;
}

static bool is_named_label(Candidate c) {
    return g_ascii_strcasecmp(c.name, "label") == 0;
}

/* Numbers that never repeat are more likely ids or dates. */
static bool may_be_label(Candidate c) {
    int distinct = names_count(c.tally.values);
    return is_named_label(c) ||
           (distinct >= 2 && distinct <= MOST_CLASSES && (repeats(c) || has_words(c) || has_gaps(c)) &&
            (c.sheet != c.rows || has_gaps(c)));
}

static bool looks_like_classes(Candidate c) {
    return repeats(c) ||
           (c.tally.filled <= FEW_EXAMPLES && c.tally.words < PROSE_WORDS * (double)c.tally.filled);
}

/* In a file that is to be labelled, a column that is nearly full may have come with it. */
static bool has_usual_name(Candidate c) {
    return g_regex_match_simple("^(labels|class|category|intent|sentiment|topic)$", c.name, G_REGEX_CASELESS,
                                0) &&
           (c.sheet != c.rows || !is_mostly_filled(c));
}

static bool is_wanted(Candidate c) {
    int column = header_find(sheet_header(c.rows), c.name);
    return column < 0 || (c.rows->tallies && c.rows->tallies[column].filled == 0);
}

bool columns_find_label(const Sheet *examples, const Names *text, const Sheet *rows, int *label,
                        GError **error) {
    const Names *all = sheet_header(examples)->names;
    *label = names_find_loosely(all, "label");
    if (*label >= 0 && (examples != rows || has_gaps(candidate_of(examples, rows, names_get(all, *label)))))
        return true;
    g_autoptr(Names) others = all_but(examples, -1, text);
    g_autoptr(Names) names = passing(others, may_be_label, examples, rows);
    prefer(&names, looks_like_classes, examples, rows);
    prefer(&names, names_no_sender, examples, rows);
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
    *label = names_find(all, names_get(names, 0));
    return true;
}
