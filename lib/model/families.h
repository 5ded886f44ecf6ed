/* The model families: where config.json has each setting, and what the checkpoint calls each part. */
#pragma once

#include "base/json.h"
#include "model/description.h"

typedef enum {
    SETTING_SIZE,
    SETTING_REAL,
    SETTING_SHARE,
    SETTING_FLAG,
    SETTING_ACTIVATION,
    SETTING_PADDING, /* an id; positions are counted from the row after it */
} SettingKind;

/* A key of config.json that changes a field of the description, unless it is absent or null. */
typedef struct {
    const char *key;
    SettingKind kind;
    size_t field;
} Setting;

typedef struct {
    const char *model_type;
    Description usual; /* what `transformers` takes for absent keys; a size of 0 follows from the others */
    const Setting *settings[4]; /* lists, and a NULL */
    const FixedSetting *fixed;
} Family;

/* Each list ends with a NULL name. */
extern const Family FAMILIES[];
