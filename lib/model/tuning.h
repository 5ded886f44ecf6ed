/* What a model's head answers, and how it reads a row. config.json keeps both. */
#pragma once

#include "base/names.h"
#include "model/model.h"

typedef struct {
    HeadUse use;
    bool at_mask;      /* it reads a prompt, and answers at the mask */
    Names *classes;    /* empty for the other heads */
    char **columns;    /* the texts of a row that it reads; NULL if that is not known */
    int most_tokens;   /* of each text that it reads; 0 if that is not known */
    bool is_exclusive; /* as read: it picks one answer, and does not score each by itself */
} Tuning;

Tuning *tuning_new(HeadUse use);
void tuning_free(Tuning *tuning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tuning, tuning_free)

/* A model that has no other head counts as one of words. */
Tuning *tuning_read(const char *folder, GError **error);

/* Writes the config.json of the folder `from`, with this head, into the folder `to`. */
bool tuning_save(const Tuning *tuning, const Description *description, const char *from, const char *to,
                 GError **error);

static inline HeadShape tuning_head(const Tuning *tuning, bool fresh) {
    return (HeadShape){tuning->use, names_count(tuning->classes), fresh};
}

bool tuning_has_same_head(const Tuning *a, const Tuning *b);
