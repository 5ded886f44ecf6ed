/* From final states to logits. Always in f32: GPT-2's logits lie near -100, where 16 bits cannot tell two
 * labels apart. */
#pragma once

#include "model/model.h"

/* What the head's transform computes on its way. */
typedef struct {
    Tensor transformed, activated, features;
} HeadRoom;

/* What the head's table multiplies: the states themselves, if it has no transform. */
Tensor head_features(const Model *model, HeadRoom room, Tensor states);

void head_logits(const Model *model, Tensor logits, Tensor features);
