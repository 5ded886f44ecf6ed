/* A device that only adds up the tensors that it is asked for. Building something on it gives that thing's
 * size, with no second formula to keep in step. It can allocate, fill, upload and release, and nothing else. */
#pragma once

#include "compute/device.h"

/* Sets the count to 0. */
const Device *meter_start(void);
size_t meter_bytes(void);
