/* The two objectives of KICT's pre-training that need no triple (section 3.1). `mentions` are Spans of `text`,
 * in its order. */
#pragma once

#include "record/span.h"

/* Masked entity prediction: adds the cells "masks" and "shown". */
void mep_add(Row *row, const char *text, const GArray *mentions, bool intact, uint64_t key);

/* Entity description generation: adds the cells "prompt" and "answer". */
void edg_add(Row *row, const char *text, const GArray *mentions);
