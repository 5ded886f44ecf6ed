#include <inttypes.h>

#include "base/progress.h"
#include "method/packer.h"
#include "method/weighted.h"
#include "model/hub.h"
#include "model/language_model.h"
#include "record/writer.h"

static char *model_name, *objective;
static int length, most = G_MAXINT;

static const GOptionEntry options[] = {
    OPTION_MODEL(&model_name),
    OPTION_TEXT("objective", &objective, "NAME", "The name under which lm-train logs these sequences' loss"),
    {"count", 'n', 0, G_OPTION_ARG_INT, &most, "Stop after N sequences", "N"},
    OPTION_INT("length", &length, "N", "The most tokens in a sequence (the model's window, up to 2048)"),
    {0},
};

static bool report(const Packer *packer, int sequences, int64_t tokens, GError **error) {
    if (packer->too_long)
        note("%" PRId64 " examples were left out: each is longer than %d tokens", packer->too_long, length);
    if (packer->without_loss)
        note("%" PRId64 " examples were left out: no token of theirs carries loss", packer->without_loss);
    if (sequences == 0)
        return fail(error, "%s: has no example to pack", reader_name(packer->reader));
    note("%d sequences%s, %.1f%% full, hold %" PRId64 " of the %" PRId64 " examples", sequences,
         sequences < most && most < G_MAXINT ? " (fewer than were asked for)" : "",
         100.0 * (double)tokens / sequences / length, packer->packed, packer->rows);
    return true;
}

static bool write_sequences(const Call *call, Packer *packer, GError **error) {
    const char *const *columns = COLUMNS("objective", "tokens", "targets", "weights", "packed_for");
    PackedFor tokenizer = packed_for(packer->tokenizer);
    g_autoptr(Writer) writer = writer_start(call, NULL, objective ? columns : columns + 1, error);
    g_autoptr(Row) row = row_new();
    g_auto(Progress) progress = progress_start("sequences", most < G_MAXINT ? most : 0);
    int sequences = 0;
    int64_t tokens = 0;
    for (; !*error && sequences < most && packer_next(packer, error); sequences++) {
        guint count = packer->tokens->len;
        row_clear(row);
        if (objective)
            row_add_text(row, objective);
        row_add_ints(row, (const int32_t *)packer->tokens->data, count);
        row_add_ints(row, (const int32_t *)packer->targets->data, count);
        row_add_floats(row, (const float *)packer->weights->data, count);
        row_add_text(row, tokenizer.text);
        writer_write(writer, row, error);
        tokens += count;
        progress_advance(&progress, 1);
    }
    progress_clear(&progress);
    return !*error && packer_drain(packer, error) && report(packer, sequences, tokens, error) &&
           writer_finish(writer, error);
}

static bool run(const Call *call, GError **error) {
    if (objective && !g_utf8_validate(objective, -1, NULL))
        return fail_usage(error, "--objective takes UTF-8 text");
    g_autofree char *folder =
        option_within("--count", most, 1, G_MAXINT, error) ? hub_find_model(model_name, error) : NULL;
    g_autoptr(Tokenizer) tokenizer =
        folder && packer_settle_length(folder, &length, error) ? tokenizer_open(folder, error) : NULL;
    g_autoptr(Reader) reader = tokenizer ? reader_open(call->operands, error) : NULL;
    g_autoptr(Packer) packer = reader ? packer_new(reader, tokenizer, length, call->seed, error) : NULL;
    return packer && write_sequences(call, packer, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"lm-pack",
                              "[STREAM...]",
                              "Pack examples into sequences of tokens, targets and weights for lm-train.",
                              WRITES_STREAM | TAKES_SEED,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
