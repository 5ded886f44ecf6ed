# The percentage of a method's label words that each filter dropped, over all its runs. Before each file, `part`
# says what it holds: the words that were listed, dropped or kept. A dropped word's last cell is the reason.
BEGIN { FS = OFS = "\t" }
FNR == 1 { runs += part == "listed"; next }
{ words[part == "dropped" ? $NF : part]++ }

function share(count) {
    return sprintf("%.1f", 100 * count / words["listed"])
}

END {
    # The training drops words too, by its threshold.
    rest = words["listed"] - words["kept"] - words["grammar"] - words["frequency"]
    print "method", "words", "grammar %", "frequency %", "distribution %", "kept"
    print method, words["listed"] / runs, share(words["grammar"]), share(words["frequency"]), share(rest),
        sprintf("%.0f", words["kept"] / runs)
}
