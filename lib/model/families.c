#include "model/families.h"

#define SETTING(kind, key, field)                                                                              \
    { key, SETTING_##kind, offsetof(Description, field) }
#define SETTINGS(...) ((const Setting[]){__VA_ARGS__, {0}})
#define FIXED(...) ((const FixedSetting[]){__VA_ARGS__, {0}})

/* The keys that all but GPT-2 have. */
static const Setting COMMON[] = {
    SETTING(SIZE, "num_hidden_layers", layers),       SETTING(SIZE, "hidden_size", width),
    SETTING(SIZE, "num_attention_heads", heads),      SETTING(SIZE, "vocab_size", vocabulary),
    SETTING(SIZE, "max_position_embeddings", window), {0},
};

#define BASE_SIZE .layers = 12, .width = 768, .heads = 12, .tied_head = true
#define ALL_BIASES .query_key_value_bias = true, .attention_out_bias = true, .feed_bias = true

#define DECODER_HEAD_PARTS                                                                                     \
    [PART_HEAD] = "lm_head", [PART_CLASSES] = "score", [PART_CHOICES] = "score", [PART_SPANS] = "qa_outputs"

static const TensorNames GPT2_NAMES = {
    .body = "transformer.",
    .layer = "h.",
    .inputs_first = true,
    .parts = {DECODER_HEAD_PARTS, [PART_TOKENS] = "wte", [PART_POSITIONS] = "wpe", [PART_FINAL_NORM] = "ln_f",
              [PART_ATTENTION_NORM] = "ln_1", [PART_QUERY_KEY_VALUE] = "attn.c_attn",
              [PART_ATTENTION_OUT] = "attn.c_proj", [PART_FEED_NORM] = "ln_2", [PART_EXPAND] = "mlp.c_fc",
              [PART_CONTRACT] = "mlp.c_proj"},
};

static const TensorNames OPT_NAMES = {
    .body = "model.",
    .layer = "decoder.layers.",
    .parts = {DECODER_HEAD_PARTS, [PART_TOKENS] = "decoder.embed_tokens",
              [PART_POSITIONS] = "decoder.embed_positions", [PART_FINAL_NORM] = "decoder.final_layer_norm",
              [PART_PROJECT_IN] = "decoder.project_in", [PART_PROJECT_OUT] = "decoder.project_out",
              [PART_ATTENTION_NORM] = "self_attn_layer_norm", [PART_QUERY] = "self_attn.q_proj",
              [PART_KEY] = "self_attn.k_proj", [PART_VALUE] = "self_attn.v_proj",
              [PART_ATTENTION_OUT] = "self_attn.out_proj", [PART_FEED_NORM] = "final_layer_norm",
              [PART_EXPAND] = "fc1", [PART_CONTRACT] = "fc2"},
};

/* Encoders. */

#define ENCODER                                                                                                \
    BASE_SIZE, ALL_BIASES, .masked = true, .window = 512, .inner_width = 3072, .norm_epsilon = 1e-12f,         \
                           .activation = ACTIVATION_GELU, .head_activation = ACTIVATION_GELU,                  \
                           .dropout = {0.1f, 0.1f, 0.1f}, .words_architecture = "ForMaskedLM"

static const Setting ENCODER_SETTINGS[] = {
    SETTING(SIZE, "intermediate_size", inner_width),
    SETTING(REAL, "layer_norm_eps", norm_epsilon),
    SETTING(ACTIVATION, "hidden_act", activation),
    SETTING(SHARE, "hidden_dropout_prob", dropout.embedding),
    SETTING(SHARE, "hidden_dropout_prob", dropout.residual),
    SETTING(SHARE, "attention_probs_dropout_prob", dropout.attention),
    {0},
};

static const FixedSetting ENCODER_FIXED[] = {
    {"position_embedding_type", "[\"absolute\"]"},
    {"is_decoder", "[false]"},
    {"relative_attention_num_buckets", "[32]"},
    {0},
};

#define ENCODER_PARTS                                                                                          \
    [PART_TOKENS] = "embeddings.word_embeddings", [PART_POSITIONS] = "embeddings.position_embeddings",         \
    [PART_EMBEDDING_NORM] = "embeddings.LayerNorm", [PART_FEED_NORM] = "output.LayerNorm",                     \
    [PART_EXPAND] = "intermediate.dense", [PART_CONTRACT] = "output.dense", [PART_POOLER] = "pooler.dense",    \
    [PART_CHOICES] = "classifier", [PART_SOFT] = "soft_verbalizer", [PART_SPANS] = "qa_outputs"
#define BERT_BODY_PARTS                                                                                        \
    ENCODER_PARTS, [PART_TOKEN_TYPES] = "embeddings.token_type_embeddings",                                    \
                   [PART_ATTENTION_NORM] = "attention.output.LayerNorm",                                       \
                   [PART_QUERY] = "attention.self.query", [PART_KEY] = "attention.self.key",                   \
                   [PART_VALUE] = "attention.self.value", [PART_ATTENTION_OUT] = "attention.output.dense"
#define ROBERTA_HEAD_PARTS                                                                                     \
    [PART_HEAD] = "lm_head.decoder", [PART_HEAD_BIAS] = "lm_head", [PART_HEAD_TRANSFORM] = "lm_head.dense",    \
    [PART_HEAD_NORM] = "lm_head.layer_norm", [PART_CLASS_TRANSFORM] = "classifier.dense",                      \
    [PART_CLASSES] = "classifier.out_proj"

static const TensorNames BERT_NAMES = {
    .body = "bert.",
    .layer = "encoder.layer.",
    .parts = {BERT_BODY_PARTS, [PART_HEAD] = "cls.predictions.decoder", [PART_HEAD_BIAS] = "cls.predictions",
              [PART_HEAD_TRANSFORM] = "cls.predictions.transform.dense",
              [PART_HEAD_NORM] = "cls.predictions.transform.LayerNorm", [PART_CLASSES] = "classifier"},
};

static const TensorNames ROBERTA_NAMES = {
    .body = "roberta.",
    .layer = "encoder.layer.",
    .parts = {BERT_BODY_PARTS, ROBERTA_HEAD_PARTS},
};

static const TensorNames MPNET_NAMES = {
    .body = "mpnet.",
    .layer = "encoder.layer.",
    .parts = {ENCODER_PARTS, ROBERTA_HEAD_PARTS, [PART_DISTANCE_BIAS] = "encoder.relative_attention_bias",
              [PART_ATTENTION_NORM] = "attention.LayerNorm", [PART_QUERY] = "attention.attn.q",
              [PART_KEY] = "attention.attn.k", [PART_VALUE] = "attention.attn.v",
              [PART_ATTENTION_OUT] = "attention.attn.o"},
};

/* Llama and its relatives. */

#define LLAMA                                                                                                  \
    .layers = 32, .width = 4096, .heads = 32, .norm_epsilon = 1e-6f, .rms_norm = true, .norm_first = true,     \
    .activation = ACTIVATION_SILU, .rotary.base = 10000, .words_architecture = "ForCausalLM"
#define QWEN LLAMA, .window = 32768, .inner_width = 22016, .vocabulary = 151936, .key_heads = 32

/* Before its version 5, `transformers` called the object rope_scaling. */
#define ROTARY_SETTINGS(object)                                                                                \
    SETTING(REAL, object ".rope_theta", rotary.base), SETTING(REAL, object ".factor", rotary.slowing),         \
        SETTING(REAL, object ".low_freq_factor", rotary.few_turns),                                            \
        SETTING(REAL, object ".high_freq_factor", rotary.many_turns),                                          \
        SETTING(REAL, object ".original_max_position_embeddings", rotary.trained_window)

static const Setting LLAMA_SETTINGS[] = {
    SETTING(SIZE, "intermediate_size", inner_width),
    SETTING(SIZE, "num_key_value_heads", key_heads),
    SETTING(SIZE, "head_dim", head_width),
    SETTING(REAL, "rms_norm_eps", norm_epsilon),
    SETTING(ACTIVATION, "hidden_act", activation),
    SETTING(SHARE, "attention_dropout", dropout.attention),
    SETTING(REAL, "rope_theta", rotary.base),
    ROTARY_SETTINGS("rope_parameters"),
    ROTARY_SETTINGS("rope_scaling"),
    {0},
};

#define ATTENTION_BIAS                                                                                         \
    SETTING(FLAG, "attention_bias", query_key_value_bias), SETTING(FLAG, "attention_bias", attention_out_bias)
#define ROTARY_TYPES "[\"default\", \"llama3\"]"

static const FixedSetting LLAMA_FIXED[] = {
    {"rope_parameters.rope_type", ROTARY_TYPES},
    {"rope_parameters.type", ROTARY_TYPES},
    {"rope_parameters.partial_rotary_factor", "[1, 1.0]"},
    {"rope_scaling.rope_type", ROTARY_TYPES},
    {"rope_scaling.type", ROTARY_TYPES},
    {"partial_rotary_factor", "[1, 1.0]"},
    {"rope_interleaved", "[false]"},
    {"use_sliding_window", "[false]"},
    {"is_causal", "[true]"},
    {0},
};

#define LLAMA_PARTS                                                                                            \
    DECODER_HEAD_PARTS,                                                                                        \
        [PART_TOKENS] = "embed_tokens", [PART_FINAL_NORM] = "norm", [PART_ATTENTION_NORM] = "input_layernorm", \
        [PART_QUERY] = "self_attn.q_proj", [PART_KEY] = "self_attn.k_proj", [PART_VALUE] = "self_attn.v_proj", \
        [PART_ATTENTION_OUT] = "self_attn.o_proj", [PART_FEED_NORM] = "post_attention_layernorm",              \
        [PART_GATE] = "mlp.gate_proj", [PART_EXPAND] = "mlp.up_proj", [PART_CONTRACT] = "mlp.down_proj"

static const TensorNames LLAMA_NAMES = {
    .body = "model.", .spans_body = "transformer.", .layer = "layers.", .parts = {LLAMA_PARTS}};

static const TensorNames QWEN3_NAMES = {
    .body = "model.",
    .spans_body = "transformer.",
    .layer = "layers.",
    .parts = {LLAMA_PARTS, [PART_QUERY_NORM] = "self_attn.q_norm", [PART_KEY_NORM] = "self_attn.k_norm"},
};

const Family FAMILIES[] = {
    {
        .model_type = "gpt2",
        .usual = {BASE_SIZE, ALL_BIASES, .window = 1024, .vocabulary = 50257, .norm_epsilon = 1e-5f,
                  .norm_first = true, .activation = ACTIVATION_GELU_TANH, .dropout = {0.1f, 0.1f, 0.1f},
                  .architecture = "GPT2", .words_architecture = "LMHeadModel", .names = &GPT2_NAMES},
        .settings = {SETTINGS(
            SETTING(SIZE, "n_layer", layers), SETTING(SIZE, "n_embd", width), SETTING(SIZE, "n_head", heads),
            SETTING(SIZE, "n_inner", inner_width), SETTING(SIZE, "vocab_size", vocabulary),
            SETTING(SIZE, "n_positions", window), SETTING(REAL, "layer_norm_epsilon", norm_epsilon),
            SETTING(SHARE, "embd_pdrop", dropout.embedding), SETTING(SHARE, "attn_pdrop", dropout.attention),
            SETTING(SHARE, "resid_pdrop", dropout.residual),
            SETTING(ACTIVATION, "activation_function", activation))},
        .fixed = FIXED({"scale_attn_weights", "[true]"}, {"scale_attn_by_inverse_layer_idx", "[false]"}),
    },
    {
        .model_type = "opt",
        .usual = {BASE_SIZE, ALL_BIASES, .window = 2048, .inner_width = 3072, .vocabulary = 50272,
                  .position_offset = 2, .norm_epsilon = 1e-5f, .norm_first = true,
                  .activation = ACTIVATION_RELU, .dropout.residual = 0.1f, .architecture = "OPT",
                  .words_architecture = "ForCausalLM", .names = &OPT_NAMES},
        .settings = {COMMON, SETTINGS(SETTING(SIZE, "ffn_dim", inner_width),
                                      SETTING(SIZE, "word_embed_proj_dim", embedding_width),
                                      SETTING(FLAG, "do_layer_norm_before", norm_first),
                                      SETTING(SHARE, "dropout", dropout.residual),
                                      SETTING(SHARE, "attention_dropout", dropout.attention),
                                      SETTING(ACTIVATION, "activation_function", activation))},
        .fixed = FIXED({"enable_bias", "[true]"}, {"layer_norm_elementwise_affine", "[true]"},
                       {"_remove_final_layer_norm", "[false]"}),
    },
    {
        .model_type = "bert",
        .usual = {ENCODER, .vocabulary = 30522, .token_types = 2, .pair_separators = 1, .typed_pairs = true,
                  .architecture = "Bert", .names = &BERT_NAMES},
        .settings = {COMMON, ENCODER_SETTINGS,
                     SETTINGS(SETTING(SIZE, "type_vocab_size", token_types),
                              SETTING(ACTIVATION, "hidden_act", head_activation))},
        .fixed = ENCODER_FIXED,
    },
    {
        .model_type = "roberta",
        .usual = {ENCODER, .vocabulary = 50265, .token_types = 2, .position_offset = 2, .pair_separators = 2,
                  .architecture = "Roberta", .names = &ROBERTA_NAMES},
        .settings = {COMMON, ENCODER_SETTINGS,
                     SETTINGS(SETTING(SIZE, "type_vocab_size", token_types),
                              SETTING(PADDING, "pad_token_id", position_offset))},
        .fixed = ENCODER_FIXED,
    },
    {
        .model_type = "mpnet",
        .usual = {ENCODER, .vocabulary = 30527, .distance_buckets = 32, .position_offset = 2,
                  .pair_separators = 2, .architecture = "MPNet", .names = &MPNET_NAMES},
        .settings = {COMMON, ENCODER_SETTINGS},
        .fixed = ENCODER_FIXED,
    },
    {
        .model_type = "llama",
        .usual = {LLAMA, .window = 2048, .inner_width = 11008, .vocabulary = 32000, .architecture = "Llama",
                  .names = &LLAMA_NAMES},
        .settings = {COMMON, LLAMA_SETTINGS, SETTINGS(ATTENTION_BIAS, SETTING(FLAG, "mlp_bias", feed_bias))},
        .fixed = LLAMA_FIXED,
    },
    {
        .model_type = "qwen2",
        .usual = {QWEN, .query_key_value_bias = true, .architecture = "Qwen2", .names = &LLAMA_NAMES},
        .settings = {COMMON, LLAMA_SETTINGS},
        .fixed = LLAMA_FIXED,
    },
    {
        .model_type = "qwen3",
        .usual = {QWEN, .head_width = 128, .architecture = "Qwen3", .names = &QWEN3_NAMES},
        .settings = {COMMON, LLAMA_SETTINGS, SETTINGS(ATTENTION_BIAS)},
        .fixed = LLAMA_FIXED,
    },
    {0},
};
