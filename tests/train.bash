# Loaded by the tests that train a tiny model.

# rows OBJECTIVE: the fixture's rows as a stream.
rows() {
    rec-import "$FIXTURES/training/$1.jsonl"
}

# train FAMILY OBJECTIVE [OPTION...]: trains on those rows into ./out, and prints the losses.
train() {
    rows "$2" | lm-train --model "$FAMILIES/$1" --objective "$2" -o out "${@:3}"
}

# of_split SPLIT: the header and that split's rows of the losses on standard input.
of_split() {
    awk -F'\t' -v name="$1" 'NR == 1 || $3 == name'
}
