/* Jansson, with this project's errors and cleanup. */
#pragma once

#include <jansson.h>

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Reads a file that holds one object. */
json_t *json_read_object(const char *path, GError **error);

/* The same with every number as a real, for a file whose integers may not fit 64 bits. */
json_t *json_read_object_of_reals(const char *path, GError **error);

/* The same for a file in a folder. One that is not there is an empty object. */
json_t *json_read_optional(const char *folder, const char *name, GError **error);

/* The string under `key`, or `otherwise`. */
const char *json_text(const json_t *object, const char *key, const char *otherwise);

/* A value as compact JSON. NULL is null. */
char *json_spell(const json_t *value);

/* The same, but a string is itself and null is empty. */
char *json_as_text(const json_t *value);

/* Appends valid UTF-8 as a JSON string. */
void json_append_string(GString *out, const char *text);

/* The value under keys that are joined by dots, or NULL. */
const json_t *json_at(const json_t *object, const char *path);

/* A setting that this program follows only when it is absent, null, or one of the `accepted` JSON values. */
typedef struct {
    const char *path; /* keys joined by dots */
    const char *accepted;
} FixedSetting;

/* Refuses by name any other value. `settings` ends with a NULL path. */
bool json_check_fixed(const json_t *object, const FixedSetting *settings, const char *file, GError **error);
