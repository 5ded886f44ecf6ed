#include "record/schema.h"

const SchemaColumn schema_columns[] = {
#include "schemas.inc"
    {0},
};

bool schema_matches(const SchemaColumn *column, const char *name) {
    const char *colon = strchr(column->name, ':');
    return colon ? strncmp(column->name, name, (size_t)(colon - column->name) + 1) == 0
                 : g_str_equal(column->name, name);
}

Type schema_type(const char *name) {
    for (const SchemaColumn *column = schema_columns; column->stream; column++)
        if (schema_matches(column, name))
            return column->type;
    return TYPE_TEXT;
}

static bool has_required(const char *stream, const Names *columns) {
    bool all = true;
    for (const SchemaColumn *column = schema_columns; column->stream; column++)
        all &=
            !column->required || !g_str_equal(column->stream, stream) || names_find(columns, column->name) >= 0;
    return all;
}

Type schema_type_among(const char *name, const Names *columns) {
    for (const SchemaColumn *column = schema_columns; column->stream; column++)
        if (schema_matches(column, name) && (!column->common || has_required(column->stream, columns)))
            return column->type;
    return TYPE_TEXT;
}
