#!/usr/bin/env bats
load common

episodes() {
    metaicl-build --model "$TINY_MODEL" "$@"
}

@test "every row is a target once, after all the others and never itself" {
    tsv 'text|label' 'one|negative' 'two|positive' 'three|positive' | episodes --task sst2 >out
    equal "$(cells shots_used <out)" '2 2 2'
    equal "$(sed -n 's/.*Review: \([a-z]*\)\\nSentiment:\t\([A-Za-z]*\).*/\1=\2/p' out | sort | paste -sd' ')" \
        'one=Negative three=Positive two=Positive'
    equal "$(grep -oE 'one|two|three' out | sort | uniq -c | awk '{ print $1 }' | uniq)" 3
}

@test "a prompt with its answer fills the window, and only that answer has loss" {
    rec-import --task agnews "$FIXTURES/news/train.csv" >train
    episodes --task agnews -n 5 --length 300 train >out
    episodes --task agnews -n 5 --length 300 train | cmp - out
    lm-pack --model "$TINY_MODEL" --length 300 out >packed
    near "$(rec-cat --columns tokens packed | awk 'NR > 1 { print NF }')" '285 285 285 285 285' 15
    equal "$(lm-show --model "$TINY_MODEL" packed | grep -cE '^[^⟦]*Answer:⟦ [A-Za-z]+⟧$')" 5
}

@test "a cut context keeps the target's answer" {
    filler=$(seq 300 | paste -sd' ')
    tsv 'question|context|label' "Who?|$filler Ada wrote it $filler|Ada" | episodes --task squad --length 120 >out
    [[ $(cells prompt,answer <out) == 'Read the question'*' Ada wrote'*$'Answer:\tAda' ]]
}

@test "targets that cannot fit are counted, and rows without labels are refused" {
    tsv 'text|label' 'one|negative' | episodes --task sst2 --length 3 >out 2>errors
    equal "$(cells answer <out)" ''
    grep -q '1 prompts were left out' errors
    tsv 'text|label' 'one|' >in
    refuses 1 'in:2: ' episodes --task sst2 in
    refuses 1 'has no rows' episodes --task sst2 < <(tsv 'text|label')
}
