#!/usr/bin/env bats
load common

@test "targets with weight are marked, also the last, after what is read in their place" {
    read -r the of a < <(tsv text ' the of a' | lm-tokenize --model "$TINY_MODEL" | cells tokens)
    tsv 'tokens|targets|weights' "$the $of $a|$of $a $the|0 0 0" "$the $of $a|$of $a $the|1 0 1" "$the $of $a|$a 0 0|1 0 0" |
        lm-show --model "$TINY_MODEL" >out
    equal "$(cut -f4 out)" "$(tsv shown ' the of a' ' the⟦ of⟧ a⟦ the⟧' ' the⟦ of →  a⟧ a')"
}

@test "lists of different lengths are refused" {
    tsv 'tokens|targets|weights' '1 2|2|1 0' >in
    refuses 1 'in:2: ' lm-show --model "$TINY_MODEL" in
}
