#include <math.h>

#include "method/fit/fit.h"

static gboolean plain_centres;

static const GOptionEntry options[] = {
    OPTION_FLAG("centres", &plain_centres, "Take only the centre of each class's examples, as a baseline"),
    {0},
};

/* An interval wider than this says little. */
static const double WIDEST_INTERVAL = 0.3;

/* With Wilson's 95% interval. */
static void report(Verdict verdict) {
    if (verdict.tried == 0) {
        note("too few examples to tell the accuracy: that takes two of a class at the least");
        return;
    }
    double tried = verdict.tried, share = verdict.right / tried, z = 1.96, widening = 1 + z * z / tried;
    double middle = (share + z * z / (2 * tried)) / widening;
    double reach = z * sqrt(share * (1 - share) / tried + z * z / (4 * tried * tried)) / widening;
    double least = MAX(0, 100 * (middle - reach)), most = 100 * (middle + reach);
    if (2 * reach > WIDEST_INTERVAL)
        note("too few examples to tell the accuracy: %d of %d were right when held out, which allows %.0f%% to "
             "%.0f%%",
             verdict.right, verdict.tried, least, most);
    else
        note("the accuracy is about %.0f%% (%.0f%% to %.0f%%): %d of %d examples were right when held out",
             100 * share, least, most, verdict.right, verdict.tried);
}

static bool run(const Call *call, GError **error) {
    const Device *cpu = device_open("cpu", error);
    g_autoptr(Reader) reader = cpu ? reader_open(call->operands, error) : NULL;
    g_autoptr(Evidence) evidence = reader ? evidence_read(reader, error) : NULL;
    if (!evidence)
        return false;
    Verdict verdict = {0};
    g_autoptr(Rule) rule = plain_centres ? fit_centres(evidence) : fit_rule(evidence, &verdict);
    if (!cpu->check(error))
        return false;
    if (!plain_centres && evidence->examples == 0)
        note("without examples, the accuracy cannot be told");
    else if (!plain_centres)
        report(verdict);
    return rule_write(rule, call, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"label-fit",
                              "[STREAM...]",
                              "Fit a classifier to the vectors of examples, class names and unlabelled rows.",
                              WRITES_STREAM | TAKES_THREADS,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
