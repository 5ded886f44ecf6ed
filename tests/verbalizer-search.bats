#!/usr/bin/env bats
load common
load model

rows() {
    tsv 'label|vocabulary'
    token_row negative ' the:-1' ' a:-3' ' of:-6'
    token_row negative ' the:-1' ' a:-4' ' of:-6'
    token_row positive ' the:-0.9' ' a:-7' ' of:-2'
}

@test "a class gets the word with the best balanced likelihood ratio, and not its likeliest" {
    rows | verbalizer-search --task imdb --model "$TINY_MODEL" >out
    equal "$(cells class <out) $(cells word <out)" 'negative positive a of'
    near "$(cells likelihood_ratio <out)" "$(awk 'function odds(x) { return x - log(1 - exp(x)) }
        BEGIN { print odds(-3) + odds(-4) - 2 * odds(-7), odds(-2) - odds(-6) }')" 1e-4
}

@test "only a class's likeliest words are candidates, and no word serves two" {
    equal "$(rows | verbalizer-search --task imdb --model "$TINY_MODEL" --candidates 3 -n 1 | cells word)" 'a of'
    refuses 1 'candidates are too few' verbalizer-search --task imdb --model "$TINY_MODEL" --candidates 2 -n 2 <(rows)
    refuses 1 "no row has the class 'positive'" verbalizer-search --task imdb --model "$TINY_MODEL" <(rows | sed '$d')
}
