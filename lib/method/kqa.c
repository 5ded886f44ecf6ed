#include "method/kqa.h"

#include "base/random.h"
#include "record/reader.h"

bool kqa_draw(Index *index, const char *const *entities, uint64_t key, Join *join) {
    guint count = g_strv_length((char **)entities);
    g_autofree uint64_t *keys = g_new(uint64_t, count);
    g_autoptr(GHashTable) first_mentions = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = count; i-- > 0;) {
        keys[i] = id_key(entities[i]);
        g_hash_table_add(first_mentions, &keys[i]);
    }
    uint64_t found = 0;
    for (guint head = 0; head < count; head++) {
        uint32_t entity;
        size_t fact_count = 0;
        if (g_hash_table_lookup(first_mentions, &keys[head]) != &keys[head] ||
            !index_find_entity(index, keys[head], &entity))
            continue;
        const Fact *facts = index_facts(index, entity, &fact_count);
        for (size_t i = 0; i < fact_count; i++) {
            const uint64_t *tail = g_hash_table_lookup(first_mentions, &facts[i].tail);
            if (!tail || tail == &keys[head])
                continue;
            found++;
            if (random_below(key, found, found) == 0)
                *join = (Join){(int)head, (int)(tail - keys), facts[i].relation};
        }
    }
    return found;
}

GHashTable *kqa_read_questions(const char *path, GError **error) {
    g_autoptr(GHashTable) questions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(Reader) reader = reader_open_edited(path, error);
    g_autoptr(Row) row = row_new();
    int id, question;
    if (!reader || !reader_column(reader, "id", &id, error) ||
        !reader_column(reader, "question", &question, error))
        return NULL;
    while (!*error && reader_next(reader, row, error)) {
        const char *text = row_stripped(row, question);
        if (*text && !strstr(text, "{head}"))
            fail_row(error, row, "the question has no {head}");
        else if (!g_hash_table_insert(questions, g_strdup(row_stripped(row, id)), g_strdup(text)))
            fail_row(error, row, "the relation '%.40s' is listed twice; keep one", row_text(row, id));
    }
    return *error ? NULL : g_steal_pointer(&questions);
}

char *kqa_question(Label relation, Span head) {
    g_autofree char *name = g_strndup(head.text + head.start, head.end - head.start);
    if (!*relation.question)
        return g_strdup_printf("%s\nQuestion: What is the %s of %s?", head.text, relation.name, name);
    g_auto(GStrv) parts = g_strsplit(relation.question, "{head}", -1);
    g_autofree char *question = g_strjoinv(name, parts);
    return g_strdup_printf("%s\nQuestion: %s", head.text, question);
}

char *kqa_prompt(const char *question) {
    return g_strconcat(question, "\nAnswer:", NULL);
}
