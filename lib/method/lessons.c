#include "method/lessons.h"

#include "record/span.h"
#include "record/writer.h"

enum { MOST_GROUPS = 1000, MOST_CLASSES = 10000 };

/* Their sum over a step must stay a normal float. */
static const float LEAST_WEIGHT = 1e-20f, MOST_WEIGHT = 1e20f;

typedef struct {
    const Syllabus *syllabus;
    Corpus *corpus;
    int group, left_out;
    /* For a head of words. */
    int tokens_column, targets_column, weights_column, objective_column;
    /* For the others. */
    Reading *reading;
    int label_column, span_column;
} Job;

static int own_group(const Syllabus *syllabus) {
    return names_add(syllabus->groups, syllabus->group);
}

static bool check_token(const Job *job, const Row *row, const char *column, int32_t token, GError **error) {
    int vocabulary = job->syllabus->description->vocabulary;
    return (token >= 0 && token < vocabulary) ||
           fail_row(error, row,
                    "'%s' holds %d, and the model's tokens go from 0 to %d; pack the rows for this model",
                    column, token, vocabulary - 1);
}

static bool add_tokens(Job *job, Row *row, GError **error) {
    const Syllabus *syllabus = job->syllabus;
    size_t count, target_count, weight_count;
    const int32_t *tokens = row_numbers(row, job->tokens_column, TYPE_INTS, &count, error);
    const int32_t *targets =
        tokens ? row_numbers(row, job->targets_column, TYPE_INTS, &target_count, error) : NULL;
    const float *weights = targets ? row_floats(row, job->weights_column, &weight_count, error) : NULL;
    if (!weights)
        return false;
    if (target_count != count || weight_count != count)
        return fail_row(error, row, "has %zu tokens, %zu targets and %zu weights; they must be as many", count,
                        target_count, weight_count);
    if (count > (size_t)syllabus->description->window)
        return fail_row(error, row,
                        "has %zu tokens, and the model's window only %d; pack the rows for this model", count,
                        syllabus->description->window);
    g_autoptr(Draft) draft = draft_new();
    for (size_t i = 0; i < count; i++) {
        if (!check_token(job, row, "tokens", tokens[i], error))
            return false;
        if (weights[i] == 0)
            continue;
        if (!(weights[i] >= LEAST_WEIGHT && weights[i] <= MOST_WEIGHT))
            return fail_row(error, row, "'weights' holds %g; a weight is 0, or from %g to %g", weights[i],
                            LEAST_WEIGHT, MOST_WEIGHT);
        if (!check_token(job, row, "targets", targets[i], error))
            return false;
        draft_ask(draft, (int)i);
        draft_add_target(draft, targets[i], weights[i]);
    }
    const char *objective = row_optional_text(row, job->objective_column);
    int group = *objective ? names_add(syllabus->groups, objective) : own_group(syllabus);
    if (group >= MOST_GROUPS)
        return fail_row(error, row, "'objective' has more than %d names", MOST_GROUPS);
    draft_add_text(draft, (Tokens){tokens, (int)count}, G_MAXINT);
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
    return reader_column(reader, "tokens", &job->tokens_column, error) &&
           reader_column(reader, "targets", &job->targets_column, error) &&
           reader_column(reader, "weights", &job->weights_column, error);
}

Corpus *lessons_read(const Syllabus *syllabus, Reader *reader, GError **error) {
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
