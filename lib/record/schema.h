/* The columns and types of each kind of stream, compiled from schemas/. */
#pragma once

#include "base/names.h"

/* The numbers are stored in binary streams. Ints and floats have 32 bits. */
typedef enum { TYPE_TEXT, TYPE_TEXTS, TYPE_INT, TYPE_INTS, TYPE_FLOAT, TYPE_FLOATS, TYPE_COUNT } Type;

static inline bool type_is_numeric(Type type) {
    return type >= TYPE_INT;
}

static inline bool type_is_float(Type type) {
    return type >= TYPE_FLOAT;
}

static inline bool type_is_list(Type type) {
    return type % 2;
}

typedef struct {
    const char *stream, *name; /* a name such as "logp:WORD" stands for every name that starts "logp:" */
    Type type;
    bool required, common;
} SchemaColumn;

/* Ends with a NULL stream. */
extern const SchemaColumn schema_columns[];

bool schema_matches(const SchemaColumn *column, const char *name);

/* A name has one type in all streams. An unknown name is text. */
Type schema_type(const char *name);

/* The same for a column that a user may have made. A common word, such as "weights", has its type only among
 * the other required columns of its stream. */
Type schema_type_among(const char *name, const Names *columns);
