#include "method/fit/fit.h"

#include "base/softmax.h"

enum { FOLDS = 8, ROUNDS = 2, PRIOR_STEPS = 3, NEVER_HELD_OUT = -1 };

/* What is learned with guessed labels gets up to this share of the rule, and half of that with so many
 * unlabelled rows for each class. */
static const double GUESSED_SHARE = 0.6, HALF_SHARE_ROWS = 4;

/* Guesses are sharpened, so that doubtful rows do not blur the classes; and no class is ever quite empty. */
static const double SHARPNESS = 3, LEAST_SHARE = 1e-4;

static const double CENTRE_SHARPNESS = 100;

static int view_of(Teacher teacher) {
    return teacher == BY_OPENING ? VIEW_OPENING : VIEW_VECTOR;
}

static int view_count(const Evidence *evidence) {
    return evidence->points[VIEW_OPENING] ? VIEWS : 1;
}

static bool has_teacher(const Evidence *evidence, Teacher teacher) {
    return teacher == BY_NAME ? evidence->names : evidence->points[view_of(teacher)];
}

static int *first_rows(int count) {
    int *numbers = g_new(int, count);
    for (int i = 0; i < count; i++)
        numbers[i] = i;
    return numbers;
}

/* A row for each of these points, in which an example belongs wholly to its class, and any other to none. */
static Matrix *known_shares(const Evidence *evidence, const int *rows, int count) {
    Matrix *shares = matrix_new(count, names_count(evidence->classes));
    for (int i = 0; i < count; i++)
        if (rows[i] < evidence->examples)
            matrix_row(shares, i)[evidence->labels[rows[i]]] = 1;
    return shares;
}

static Discriminant learn(const Evidence *evidence, Teacher teacher, const int *rows, const Matrix *shares) {
    g_autoptr(Matrix) points = matrix_select(evidence->points[view_of(teacher)], rows, shares->rows);
    return teacher == BY_NAME ? discriminant_of_names(evidence->names, points, shares->rows ? shares : NULL)
                              : discriminant_of_points(points, shares);
}

/* Each fold takes from every class alike. A class's only example cannot be spared. */
static int *assign_folds(const Evidence *evidence) {
    g_autofree int *seen = g_new0(int, names_count(evidence->classes));
    int *folds = g_new(int, evidence->examples);
    for (int i = 0; i < evidence->examples; i++)
        folds[i] = seen[evidence->labels[i]]++ % FOLDS;
    for (int i = 0; i < evidence->examples; i++)
        folds[i] = seen[evidence->labels[i]] > 1 ? folds[i] : NEVER_HELD_OUT;
    return folds;
}

static void hold_out_fold(const Evidence *evidence, const int *folds, int fold, HeldOut *held_out) {
    g_autofree int *kept = g_new(int, evidence->examples), *held = g_new(int, evidence->examples);
    int kept_count = 0, held_count = 0;
    for (int i = 0; i < evidence->examples; i++)
        *(folds[i] == fold ? &held[held_count++] : &kept[kept_count++]) = i;
    g_autoptr(Matrix) shares = known_shares(evidence, kept, kept_count);
    for (Teacher teacher = 0; held_count && teacher < TEACHERS; teacher++) {
        if (!held_out->scores[teacher])
            continue;
        g_auto(Discriminant) learned = learn(evidence, teacher, kept, shares);
        g_autoptr(Matrix) points = matrix_select(evidence->points[view_of(teacher)], held, held_count);
        g_autoptr(Matrix) scores = discriminant_scores(&learned, points);
        vector_add(matrix_row(held_out->scores[teacher], held_out->count), scores->values, 1,
                   held_count * scores->columns);
    }
    for (int i = 0; i < held_count; i++)
        held_out->classes[held_out->count++] = evidence->labels[held[i]];
}

static Verdict judge_teachers(const Evidence *evidence) {
    g_auto(HeldOut) held_out = {.classes = g_new(int, evidence->examples)};
    for (Teacher teacher = 0; teacher < TEACHERS; teacher++)
        if (has_teacher(evidence, teacher))
            held_out.scores[teacher] = matrix_new(evidence->examples, names_count(evidence->classes));
    g_autofree int *folds = assign_folds(evidence);
    for (int fold = 0; fold < FOLDS; fold++)
        hold_out_fold(evidence, folds, fold, &held_out);
    Blend blend = blend_choose(&held_out);
    return (Verdict){held_out.count, blend_count_right(&held_out, blend), blend};
}

static Rule *empty_rule(const Evidence *evidence) {
    Rule *rule = rule_new(evidence->classes);
    for (int view = 0; view < view_count(evidence); view++)
        rule->views[view] = discriminant_new(names_count(evidence->classes), evidence->points[view]->columns);
    return rule;
}

/* From the first points, as many as `shares` has rows. With none, only the names can teach. */
static Rule *learn_blended(const Evidence *evidence, Blend blend, const Matrix *shares) {
    Rule *rule = empty_rule(evidence);
    g_autofree int *rows = first_rows(shares->rows);
    for (Teacher teacher = shares->rows ? 0 : BY_NAME; teacher < TEACHERS; teacher++)
        if (has_teacher(evidence, teacher)) {
            g_auto(Discriminant) learned = learn(evidence, teacher, rows, shares);
            discriminant_add(&rule->views[view_of(teacher)], &learned, blend.weights[teacher]);
        }
    return rule;
}

static void add_rule(Rule *sum, const Rule *added, double factor) {
    for (int view = 0; view < VIEWS && sum->views[view].weights; view++)
        discriminant_add(&sum->views[view], &added->views[view], factor);
}

/* The shares of all points: known for the examples, and guessed by the rule for the others. */
static Matrix *guess_shares(const Evidence *evidence, const Rule *rule, double sharpness) {
    int count = evidence->points[VIEW_VECTOR]->rows, classes = names_count(evidence->classes);
    g_autoptr(Matrix) scores = matrix_new(count, classes);
    for (int view = 0; view < view_count(evidence); view++) {
        g_autoptr(Matrix) own = discriminant_scores(&rule->views[view], evidence->points[view]);
        matrix_add(scores, own, sharpness);
    }
    g_autofree int *rows = first_rows(count);
    Matrix *shares = known_shares(evidence, rows, count);
    g_autofree double *guess = g_new(double, classes);
    for (int row = evidence->examples; row < count; row++) {
        for (int class = 0; class < classes; class ++)
            guess[class] = matrix_row(scores, row)[class];
        softmax(guess, classes, &(double){0});
        for (int class = 0; class < classes; class ++)
            matrix_row(shares, row)[class] = (float)(guess[class] + LEAST_SHARE);
    }
    return shares;
}

/* Favours the classes that are common among the points. An error of the rule looks just like that, so the
 * estimate is taken only halfway from equal sizes. */
static void add_prior(const Evidence *evidence, Rule *rule) {
    float *biases = rule->views[VIEW_VECTOR].biases->values;
    int classes = names_count(evidence->classes);
    g_autofree float *own = g_memdup2(biases, classes * sizeof *biases);
    for (int step = 0; step < PRIOR_STEPS && evidence->points[VIEW_VECTOR]->rows; step++) {
        g_autoptr(Matrix) shares = guess_shares(evidence, rule, 1);
        g_autoptr(Matrix) sizes = matrix_centre(shares);
        for (int class = 0; class < classes; class ++)
            biases[class] = own[class] + logf(sizes->values[class] + 1.F / classes + 2.F / shares->rows);
    }
}

/* Returns the factor by which it scaled the points of a view, so that they lie about 1 from their centre. */
static double standardise(Evidence *evidence, int view) {
    Matrix *points = evidence->points[view];
    const Matrix *names = view == VIEW_VECTOR ? evidence->names : NULL;
    g_autoptr(Matrix) all = matrix_new(points->rows + (names ? names->rows : 0), points->columns);
    for (int row = 0; row < points->rows; row++)
        vector_add(matrix_row(all, row), matrix_row(points, row), 1, all->columns);
    if (names)
        vector_add(matrix_row(all, points->rows), names->values, 1, names->rows * names->columns);
    g_free(matrix_centre(all));
    double factor = 1 / MAX(matrix_typical_length(all), 1e-3);
    matrix_scale(points, factor);
    return factor;
}

/* Learning from its own guesses makes a rule too sure of itself: most so with few examples, and few classes. */
static double caution(const Evidence *evidence) {
    double classes = names_count(evidence->classes), each = evidence->examples / classes;
    return 0.9 * (each + 1) / (each + 2) * pow(log(classes) / log(4), 0.3);
}

static Rule *adapt_to_unlabelled(const Evidence *evidence, Blend blend, const Rule *first) {
    double unlabelled = evidence->points[VIEW_VECTOR]->rows - evidence->examples;
    double share = GUESSED_SHARE * unlabelled / (unlabelled + HALF_SHARE_ROWS * names_count(evidence->classes));
    Rule *rule = empty_rule(evidence);
    add_rule(rule, first, 1);
    add_prior(evidence, rule);
    for (int round = 0; unlabelled && round < ROUNDS; round++) {
        g_autoptr(Matrix) shares = guess_shares(evidence, rule, SHARPNESS);
        g_autoptr(Rule) guessed = learn_blended(evidence, blend, shares);
        rule_free(rule);
        rule = empty_rule(evidence);
        add_rule(rule, first, 1 - share);
        add_rule(rule, guessed, share);
        add_prior(evidence, rule);
    }
    return rule;
}

Rule *fit_rule(Evidence *evidence, Verdict *verdict) {
    double factors[VIEWS] = {0};
    for (int view = 0; view < view_count(evidence); view++)
        factors[view] = standardise(evidence, view);
    *verdict = judge_teachers(evidence);
    g_autofree int *examples = first_rows(evidence->examples);
    g_autoptr(Matrix) shares = known_shares(evidence, examples, evidence->examples);
    g_autoptr(Rule) first = learn_blended(evidence, verdict->blend, shares);
    Rule *rule = adapt_to_unlabelled(evidence, verdict->blend, first);
    for (int view = 0; view < view_count(evidence); view++) {
        matrix_scale(rule->views[view].weights, caution(evidence) * factors[view]);
        matrix_scale(rule->views[view].biases, caution(evidence));
    }
    return rule;
}

Rule *fit_centres(const Evidence *evidence) {
    const Matrix *points = evidence->points[VIEW_VECTOR];
    Rule *rule = rule_new(evidence->classes);
    Matrix *centres =
        (rule->views[VIEW_VECTOR] = discriminant_new(names_count(rule->classes), points->columns)).weights;
    for (int i = 0; i < evidence->examples; i++)
        vector_add(matrix_row(centres, evidence->labels[i]), matrix_row(points, i), 1, points->columns);
    if (evidence->examples == 0)
        matrix_add(centres, evidence->names, 1);
    for (int class = 0; class < centres->rows; class ++)
        view_scale_to_unit(matrix_row(centres, class), points->columns);
    matrix_scale(centres, CENTRE_SHARPNESS);
    return rule;
}
