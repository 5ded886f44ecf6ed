/* Exercises that a text poses by itself: KICT's baseline SelfSup, after Chen et al. (2022). */
#pragma once

#include "base/error.h"

typedef struct {
    char *input, *output;
} Exercise;

void exercise_clear(Exercise *exercise);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Exercise, exercise_clear)

/* False if the text is too short for it, or otherwise unfit. */
typedef bool ExerciseFunction(const char *text, uint64_t key, Exercise *exercise);

/* Some words are blanked, and asked for in their order. */
ExerciseFunction exercise_masked_words;

/* The end of the text is asked for, from its last English function word, which must lie in its second half. */
ExerciseFunction exercise_last_phrase;

/* Half of the texts have their words shuffled. Which it is, is asked for. */
ExerciseFunction exercise_shuffled;
