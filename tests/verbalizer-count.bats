#!/usr/bin/env bats
load common
load model

@test "the likeliest words are counted, and go to the class that favours them on average" {
    {
        tsv 'label|vocabulary'
        token_row World ' the:-1' ' a:-2' ' of:-9' && token_row World ' the:-1' ' a:-2'
        token_row Sports ' a:-1.5' ' of:-3' && token_row Business .:-1 ' a:-8'
    } >in
    verbalizer-count --task agnews --model "$TINY_MODEL" --top 2 in >out
    equal "$(cat out)" "$(tsv 'class|word|frequency' 'Sports|a|4' 'World|the|2' 'Sports|of|1')"
}

@test "scores of another model, and a task without classes, are refused" {
    tsv 'label|vocabulary' 'World|-1 -2' >in
    refuses 1 "in:2: 'vocabulary' is shorter" verbalizer-count --task agnews --model "$TINY_MODEL" in
    refuses 1 'has no classes' verbalizer-count --task squad --model "$TINY_MODEL" in
}
