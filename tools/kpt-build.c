#include <inttypes.h>

#include "base/random.h"
#include "method/kpt.h"
#include "method/kqa.h"
#include "method/lesson.h"
#include "record/writer.h"

typedef enum { MEP, EDG, KQA } Kind;

static char *index_path, *objective_name, *questions_path;
static gboolean intact;

static const GOptionEntry options[] = {
    OPTION_TEXT("objective", &objective_name, "NAME", "mep, edg or kqa"),
    OPTION_FLAG("intact", &intact, "For mep: put the loss on the entities, but do not hide them"),
    OPTION_TEXT("kb", &index_path, "INDEX", "For kqa: the index, from kb-index"),
    OPTION_TEXT("questions", &questions_path, "TABLE", "For kqa: questions for the relations that have none"),
    {0},
};

typedef struct {
    Kind objective;
    Index *index;
    GHashTable *questions; /* may be NULL */
    int text, entities, spans;
} Job;

/* These two are false if the row gives no example, and on an error. */
static bool add_question(const Job *job, Row *row, uint64_t key, GError **error) {
    const char *const *entities = row_texts(row, job->entities);
    Join join;
    g_autoptr(GArray) spans =
        kqa_draw(job->index, entities, key, &join) ? spans_read(row, job->spans, entities, error) : NULL;
    if (!spans)
        return false;
    Label relation = index_relation_label(job->index, join.relation);
    if (!*relation.question && job->questions && g_hash_table_contains(job->questions, relation.id))
        relation.question = g_hash_table_lookup(job->questions, relation.id);
    Span tail = g_array_index(spans, Span, join.tail);
    g_autofree char *question = kqa_question(relation, g_array_index(spans, Span, join.head));
    g_autofree char *prompt = kqa_prompt(question);
    g_autofree char *answer = g_strndup(tail.text + tail.start, tail.end - tail.start);
    for (const char *const *text =
             COLUMNS(entities[join.head], relation.id, entities[join.tail], question, prompt, answer);
         *text; text++)
        row_add_text(row, *text);
    return true;
}

static bool add_from_mentions(const Job *job, Row *row, uint64_t key, GError **error) {
    g_autoptr(GArray) mentions = lesson_spans(row, job->spans, row_texts(row, job->entities), job->text, error);
    if (!mentions || mentions->len == 0)
        return false;
    if (job->objective == MEP)
        mep_add(row, row_text(row, job->text), mentions, intact, key);
    else
        edg_add(row, row_text(row, job->text), mentions);
    return true;
}

static bool write_examples(const Call *call, Job job, Reader *reader, GError **error) {
    const char *const *added[] = {[MEP] = COLUMNS("masks", "shown"),
                                  [EDG] = COLUMNS("prompt", "answer"),
                                  [KQA] = COLUMNS("head", "relation", "tail", "question", "prompt", "answer")};
    bool asks = job.objective == KQA;
    if (!reader_column(reader, "entities", &job.entities, error) ||
        !reader_column(reader, "spans", &job.spans, error) ||
        (!asks && !reader_column(reader, "text", &job.text, error)))
        return false;
    g_autoptr(Writer) writer = writer_start(call, reader, added[job.objective], error);
    g_autoptr(Row) row = row_new();
    int64_t rows = 0, examples = 0;
    for (; !*error && reader_next(reader, row, error); rows++)
        if ((asks ? add_question : add_from_mentions)(&job, row, random_bits(call->seed, rows), error))
            examples += writer_write(writer, row, error);
    if (*error || (asks && !index_check(job.index, error)))
        return false;
    if (examples < rows)
        note("%" PRId64 " of %" PRId64 " sentences gave no %s", rows - examples, rows,
             asks ? "question: no triple joins two of their entities" : "example: they have no entity");
    return writer_finish(writer, error);
}

static bool run(const Call *call, GError **error) {
    int objective = option_required("--objective", objective_name, error)
                        ? option_choice("--objective", objective_name, COLUMNS("mep", "edg", "kqa"), error)
                        : -1;
    if (objective < 0 || (objective == KQA && !option_required("--kb", index_path, error)))
        return false;
    if ((intact && objective != MEP) || (questions_path && objective != KQA))
        return fail_usage(error, "--intact is only for mep, and --questions only for kqa");
    g_autoptr(Index) index = objective == KQA ? index_open(index_path, error) : NULL;
    g_autoptr(GHashTable) questions =
        index && questions_path ? kqa_read_questions(questions_path, error) : NULL;
    g_autoptr(Reader) reader = *error ? NULL : reader_open(call->operands, error);
    Job job = {.objective = objective, .index = index, .questions = questions};
    return reader && write_examples(call, job, reader, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"kpt-build",
                              "[STREAM...]",
                              "Turn linked sentences into the examples of KICT's pre-training.",
                              WRITES_STREAM | TAKES_SEED,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
