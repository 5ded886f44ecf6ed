/* A set of strings, numbered from 0 in the order they were added. */
#pragma once

#include "base/error.h"

typedef struct Names Names;

Names *names_new(void);
void names_free(Names *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Names, names_free)

/* The number of `name`, which is added if it is new. */
int names_add(Names *names, const char *name);

/* The number of `name`, or -1. */
int names_find(const Names *names, const char *name);

/* The same, but a name that differs only in letter case, outer spaces or Unicode form will do, if it is the
 * only one. */
int names_find_loosely(const Names *names, const char *name);

/* names_add, for a set in which such names are one. The first spelling is kept, without its outer spaces. */
int names_add_loosely(Names *names, const char *name);

int names_count(const Names *names);
const char *names_get(const Names *names, int number);

/* NULL-terminated; valid until the next addition. */
const char *const *names_all(const Names *names);

/* "a, b, c", shortened to suit a message. */
char *names_listing(const Names *names);

/* Cuts off the white space at the end, and returns where the text starts. It takes no-break spaces too, which
 * come with text that is copied from a page. */
char *strip_spaces(char *text);
