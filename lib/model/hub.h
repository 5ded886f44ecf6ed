/* Finds a model on this machine. Nothing here touches the network. */
#pragma once

#include "text/tokenizer.h"

/* The folder of `model`: itself, or the snapshot of that hub name in the Hugging Face cache. */
char *hub_find_model(const char *model, GError **error);

/* The tokenizer alone of such a model. */
Tokenizer *hub_open_tokenizer(const char *model, GError **error);
