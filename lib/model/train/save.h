/* A run on the disk. The model is a Hugging Face folder with its losses; a checkpoint is the same with the
 * optimiser's state. Each appears whole or not at all. */
#pragma once

#include "model/train/run.h"

/* Refuses a path that cannot be written, or that holds anything but an earlier run's files. */
bool trained_folder_check(const char *path, GError **error);

bool trained_model_save(const Run *run, GError **error);
bool checkpoint_save(const Run *run, GError **error);

/* Does nothing if there is none. */
bool checkpoint_resume(Run *run, GError **error);
bool checkpoint_discard(const char *path, GError **error);
