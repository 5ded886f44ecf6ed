/* MetaICL's training instance (Min et al. 2022): a labelled row as the target, after as many other rows of its
 * task as fill the window. */
#pragma once

#include "method/examples.h"

typedef struct {
    char *prompt;
    const char *answer; /* belongs to the examples */
    int shots;
} Episode;

/* `key` draws the examples. False if the target does not fit by itself. */
bool episode_build(const Examples *examples, guint target, uint64_t key, Episode *episode);
