#include "method/syllabus.h"

#include "method/weighted.h"
#include "record/span.h"
#include "record/writer.h"

enum { MOST_GROUPS = 1000, MOST_CLASSES = 10000 };

typedef struct {
    const Syllabus *syllabus;
    Corpus *corpus;
    int group, left_out;
    /* For a head of words. */
    WeightedColumns lists;
    int objective_column;
    /* For the others. */
    Reading *reading;
    int label_column, span_column;
} Job;

static int own_group(const Syllabus *syllabus) {
    return names_add(syllabus->groups, syllabus->group);
}

static bool add_tokens(Job *job, Row *row, GError **error) {
    const Syllabus *syllabus = job->syllabus;
    Weighted lists;
    g_autoptr(Draft) draft = draft_new();
    if (!weighted_read(&job->lists, row, &lists, error) ||
        !weighted_draft(lists, syllabus->description, row, draft, error))
        return false;
    const char *objective = row_optional_text(row, job->objective_column);
    int group = *objective ? names_add(syllabus->groups, objective) : own_group(syllabus);
    if (group >= MOST_GROUPS)
        return fail_row(error, row, "'objective' has more than %d names", MOST_GROUPS);
    if (draft->answers->len)
        corpus_add(job->corpus, draft_sequence(draft, group));
    else
        job->left_out++;
    return true;
}

static bool find_class(const Job *job, Row *row, const char *label, int *class, GError **error) {
    const Syllabus *syllabus = job->syllabus;
    Names *classes = syllabus->tuning->classes;
    if (syllabus->task)
        return task_read_class(syllabus->task, row, job->label_column, class, error);
    *class = syllabus->adds_classes ? names_add_loosely(classes, label) : names_find_loosely(classes, label);
    if (*class >= MOST_CLASSES)
        return fail_row(error, row, "'label' has more than %d classes", MOST_CLASSES);
    return *class >= 0 ||
           fail_row(error, row, "the label '%s' is not among %s", label,
                    syllabus->tuning->at_mask ? "the verbalizer's classes" : "those of the training rows");
}

static bool find_choice(const Job *job, Row *row, const char *label, int *choice, GError **error) {
    const char *const *options = row_texts(row, job->reading->options_column);
    for (*choice = 0; options[*choice]; ++*choice) {
        g_autofree char *option = g_strstrip(g_strdup(options[*choice]));
        if (g_str_equal(option, label))
            return true;
    }
    return fail_row(error, row, "the label '%s' is not among the row's options", label);
}

/* The last token that starts before a byte of the text. */
static int token_before(const Tokenizer *tokenizer, const char *text, int tokens, size_t byte) {
    int low = 0, high = tokens;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(tokenizer_prefix_size(tokenizer, text, middle) < byte ? &low : &high) = middle;
    }
    return low;
}

/* Where 'answer_span' says, or else where the label first stands. Without either, the span is empty. */
static bool find_span(const Job *job, Row *row, const char *label, Span *span, GError **error) {
    const char *context = reading_context(job->reading, row), *found = strstr(context, label);
    *span = found ? (Span){context, found - context, found - context + strlen(label), 0} : (Span){0};
    if (!*row_optional_text(row, job->span_column))
        return true;
    g_autoptr(GArray) spans = spans_read(row, job->span_column, COLUMNS(label), error);
    if (spans && g_str_equal(g_array_index(spans, Span, 0).text, context))
        *span = g_array_index(spans, Span, 0);
    return spans;
}

/* A stretch without the whole answer points at its first token. */
static void add_stretches(Job *job, const GArray *views, Span span) {
    View last = g_array_index(views, View, views->len - 1);
    int tokens = last.first_token + last.token_count;
    int start = token_before(job->syllabus->tokenizer, span.text, tokens, span.start + 1);
    int end = token_before(job->syllabus->tokenizer, span.text, tokens, span.end);
    for (guint i = 0; i < views->len; i++) {
        View view = g_array_index(views, View, i);
        bool holds = start >= view.first_token && end < view.first_token + view.token_count;
        draft_add_target(view.draft, holds ? view.first_row + start - view.first_token : 0, 0.5f);
        draft_add_target(view.draft, holds ? view.first_row + end - view.first_token : 0, 0.5f);
        corpus_add(job->corpus, draft_sequence(view.draft, job->group));
    }
}

static bool add_labelled(Job *job, Row *row, GError **error) {
    HeadUse use = job->syllabus->tuning->use;
    const char *label = row_stripped(row, job->label_column);
    Span span = {0};
    if (*label && use == HEAD_SPANS && !find_span(job, row, label, &span, error))
        return false;
    if (!*label || (use == HEAD_SPANS && span.start == span.end)) {
        job->left_out++;
        return true;
    }
    g_autoptr(GArray) views = reading_views(job->reading, row, error);
    if (!views)
        return false;
    if (use == HEAD_SPANS) {
        add_stretches(job, views, span);
        return true;
    }
    int target;
    if (!(use == HEAD_CHOICES ? find_choice : find_class)(job, row, label, &target, error))
        return false;
    Draft *draft = g_array_index(views, View, 0).draft;
    draft_add_target(draft, target, 1);
    corpus_add(job->corpus, draft_sequence(draft, job->group));
    return true;
}

static bool find_columns(Job *job, const Reader *reader, GError **error) {
    job->objective_column = header_find(reader_header(reader), "objective");
    job->span_column = header_find(reader_header(reader), "answer_span");
    if (job->reading)
        return reader_column(reader, "label", &job->label_column, error);
    return weighted_columns(reader, job->syllabus->tokenizer, &job->lists, error);
}

Corpus *syllabus_read(const Syllabus *syllabus, Reader *reader, GError **error) {
    HeadUse use = syllabus->tuning->use;
    g_autoptr(Corpus) corpus = corpus_new(syllabus->folder);
    g_autoptr(Reading) reading =
        use == HEAD_WORDS && !syllabus->tuning->at_mask
            ? NULL
            : reading_new(syllabus->tuning, syllabus->description, syllabus->tokenizer, reader, error);
    Job job = {
        .syllabus = syllabus, .corpus = corpus, .reading = reading, .group = reading ? own_group(syllabus) : 0};
    g_autoptr(Row) row = row_new();
    bool sound = !*error && find_columns(&job, reader, error);
    while (sound && reader_next(reader, row, error))
        sound = (reading ? add_labelled : add_tokens)(&job, row, error);
    if (*error)
        return NULL;
    const char *lack = !reading            ? "weighted token"
                       : use == HEAD_SPANS ? "label that stands in its context"
                                           : "label";
    if (corpus_count(corpus) == 0) {
        fail(error, "%s: has no row with a %s", reader_name(reader), lack);
        return NULL;
    }
    if (job.left_out)
        note("%s: %d rows without a %s were left out", reader_name(reader), job.left_out, lack);
    if (reading)
        reading_report(reading);
    return corpus_close(corpus, error) ? g_steal_pointer(&corpus) : NULL;
}

static int compare_names(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static bool has_all(const Names *these, const Names *wanted) {
    bool all = true;
    for (int i = 0; i < names_count(wanted); i++)
        all &= names_find_loosely(these, names_get(wanted, i)) >= 0;
    return all;
}

void syllabus_order_classes(const Syllabus *syllabus, Corpus *train, Corpus *valid) {
    const Tuning *before = syllabus->before;
    g_autoptr(Names) found = g_steal_pointer(&syllabus->tuning->classes);
    bool keeps = before->use == HEAD_CLASSES && has_all(before->classes, found) &&
                 (!syllabus->task || has_all(found, before->classes));
    g_auto(GStrv) ordered = g_strdupv((char **)names_all(keeps ? before->classes : found));
    if (!keeps && !syllabus->task)
        qsort(ordered, g_strv_length(ordered), sizeof *ordered, compare_names);
    Names *classes = syllabus->tuning->classes = names_new();
    for (char **name = ordered; *name; name++)
        names_add(classes, *name);
    g_autofree int32_t *numbers = g_new(int32_t, names_count(found));
    for (int i = 0; i < names_count(found); i++)
        numbers[i] = names_find_loosely(classes, names_get(found, i));
    corpus_renumber(train, numbers, names_count(found));
    if (valid)
        corpus_renumber(valid, numbers, names_count(found));
}
