#!/usr/bin/env bats
load common

pack() {
    lm-pack --model "${MODEL:-$TINY_MODEL}" "$@"
}

shown() {
    lm-show --model "${MODEL:-$TINY_MODEL}" | cells shown
}

tokens_of() {
    tsv text "$1" | lm-tokenize --model "${MODEL:-$TINY_MODEL}" | cells tokens
}

@test "each example has the same share of the loss, on the positions before its answer's tokens" {
    tsv 'prompt|answer' 'It is|the' 'One|of the a' | pack --objective qa >out
    read -ra ids < <(tokens_of 'It is the\n\nOne of the a')
    equal "$(cells objective,tokens <out)" "$(tsv "qa|${ids[*]}")"
    read -ra targets < <(cells targets <out)
    read -ra weights < <(cells weights <out)
    scored=()
    for i in "${!ids[@]}"; do
        [[ ${weights[i]} == 0 ]] || { equal "${targets[i]}" "${ids[i + 1]}" && scored+=("${weights[i]}"); }
    done
    near "${scored[*]}" '0.5 0.166667 0.166667 0.166667' 1e-6
    equal "$(shown <out)" 'It is⟦ the⟧\n\nOne⟦ of the a⟧'
    rec-cat --schema sequences out >/dev/null
}

@test "all tokens of plain text but the first weigh the same" {
    tsv text 'a' 'of the world' | pack >out
    equal "$(shown <out)" 'a⟦\n\nof the world⟧'
    equal "$(cells weights <out | tr ' ' '\n' | uniq | wc -l)" 2
}

@test "a span's tokens are replaced one for one, and the originals are the targets" {
    tsv 'text|spans|masks' 'In the world of a Zürich|text:3:6 text:13:15 text:18:25|blank random intact' >in
    pack in >out
    [[ $(shown <out) == 'In⟦'*'_ →  the⟧ world⟦'?*' →  of⟧ a⟦ Zürich⟧' ]]
    equal "$(cells tokens <out | wc -w)" "$(tokens_of 'In the world of a Zürich' | wc -w)"
    pack in | cmp - out
    run -1 cmp <(pack --seed 1 in) out
}

@test "every kind of tokenizer gives the ids of the joined text, and finds the answers" {
    for kind in llama2 llama3 metaspace qwen smollm2 opt-older; do
        MODEL=$kind
        cp -rL "$FIXTURES/tokenizers/$kind" "$kind"
        cp "$TINY_MODEL/config.json" "$kind"
        tsv 'prompt|answer' $'Cafe\xcc\x81 one=|東京 is' $'two=|e\xcc\x81 x' | pack >out
        [[ " $(cells tokens <out)" == *" $(tokens_of $'Cafe\xcc\x81 one= 東京 is\\n\\ntwo= e\xcc\x81 x')" ]]
        [[ $(shown <out) == *' one=⟦ '*' is⟧'*'two=⟦ '*' x⟧' ]] || equal "$(shown <out)" "$kind"
    done
}

@test "a model that starts its inputs with a token has it first, and so a loss on the text's first" {
    MODEL=$FIXTURES/families/opt
    equal "$(tsv text 'a b' | pack | shown)" '⟦a b⟧'
}

@test "markers in a text stay text" {
    printf '%s\n' $'prompt\tanswer' $'a<|endoftext|> ⟦b⟧ _\t[MASK]' | pack >out
    equal "$(shown <out)" 'a<|endoftext|> ⟦b⟧ _⟦ [MASK]⟧'
    [[ " $(cells tokens <out) " != *' 1420 '* ]]
}

@test "sequences are nearly full, and hold every example whole and once" {
    awk 'BEGIN { print "prompt\tanswer"; for (i = 0; i < 500; i++) { s = "a"; for (j = i * 7 % 40; j--;) s = s " the"; print s "\t" i } }' >in
    pack --length 100 in >out
    rec-cat --columns tokens out | awk 'NR > 1 && NF > 100 { exit 1 } NR > 1 && NR < 50 && NF < 92 { exit 1 }'
    equal "$(shown <out | grep -o '⟦ [0-9]*⟧' | tr -dc '0-9\n' | sort -n)" "$(seq 0 499)"
    pack --length 100 -n 3 in | cmp - <(head -n 4 out)
}

@test "examples that are too long or have no loss are counted, and a shortfall is named" {
    tsv 'prompt|answer' 'a|the' 'a|' 'a the the the the the|the' | pack --length 5 -n 2 >out 2>errors
    equal "$(shown <out)" 'a⟦ the⟧'
    equal "$(grep -c -e '1 examples were left out' -e 'fewer than were asked for' errors)" 3
    refuses 1 'has no example to pack' pack < <(tsv text a)
}

@test "bad input is refused, also after the last sequence that is wanted" {
    { echo text && seq 1000 && printf cut; } >in
    refuses 1 'in:1002: the last line has no line end' pack --length 8 -n 1 in -o out
    [[ ! -e out ]]
    refuses 1 "the mask 'gone' is none of" pack < <(tsv 'text|spans|masks' 'abc|text:0:1|gone')
    refuses 1 "the span 'text:0:9'" pack < <(tsv 'text|spans|masks' 'abc|text:0:9|blank')
    refuses 1 "'prompt'" pack < <(tsv 'text|answer' 'a|b')
    refuses 2 '--length must be from 2 to 1024' pack --length 1025 in
    MODEL=$FIXTURES/families/bert refuses 1 'is a masked model' pack in
}
