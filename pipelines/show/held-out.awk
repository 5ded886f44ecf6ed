# From lm-train's losses.tsv to each objective's held-out loss, before the training and after it.
BEGIN { FS = OFS = "\t" }
NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }

$at["split"] == "valid" {
    name = $at["objective"]
    if (!(name in before)) before[names[++count] = name] = $at["loss"]
    after[name] = $at["loss"]
    steps = $at["step"]
    tokens = $at["tokens_seen"]
}

END {
    if (count) print "objective", "held-out loss before", "after", "steps", "tokens"
    for (i = 1; i <= count; i++)
        print names[i], sprintf("%.3f", before[names[i]]), sprintf("%.3f", after[names[i]]), steps, tokens
}
