#!/usr/bin/env bats
load common
load model
load train

LEARN=(--steps 150 --rate 0.01 --dropout 0)

@test "a trained head gives back the classes, choices and spans that it has learnt" {
    for family in gpt2 llama bert roberta; do
        for objective in classes choices spans; do
            train $family $objective "${LEARN[@]}" >/dev/null
            equal "$(rows $objective | lm-predict --model out | cells prediction)" "$(rows $objective | cells label)"
        done
    done
}

@test "its probabilities are those of the training's loss, for pairs too" {
    rows classes >rows.tsv
    for family in opt-350m bert mpnet; do
        loss=$(train $family classes --columns text,context --steps 20 --rate 0.003 --precision f32 --valid rows.tsv | tail -1 | cut -f5)
        lm-predict --model out --precision f32 rows.tsv | rec-cat --columns label,p:sport,p:money,p:science >shares.tsv
        near "$(awk 'NR > 1 { sum -= log($($1 == "sport" ? 2 : $1 == "money" ? 3 : 4)) } END { print sum / 6 }' shares.tsv)" "$loss" 1e-5
    done
}

@test "a row's shares do not depend on the rows around it" {
    train qwen2 choices --steps 5 --rate 0.01
    long=$(repeated 200 ' the')
    shares() { tsv 'text|options' "$@" | lm-predict --model out --precision f32 | cells option_shares; }
    near "$(shares 'Who?|a b c' "$long|a b c d e f g h" 'When?|x y')" \
        "$(shares 'Who?|a b c') $(shares "$long|a b c d e f g h") $(shares 'When?|x y')" 1e-5
}

@test "an answer is learnt and found far into a long context, where answer_span says" {
    filler=$(repeated 60 'é the ')
    size=$(printf %s "$filler" | wc -c)
    tsv 'question|context|label|answer_span' "Who?|team lost. ${filler}a team won|team|context:$((size + 13)):$((size + 17))" \
        "When?|${filler}on Sunday. $filler|Sunday|" >rows.tsv
    for family in gpt2 bert; do
        lm-train --model "$FAMILIES/$family" --max-tokens 48 "${LEARN[@]}" rows.tsv -o out >/dev/null
        equal "$(lm-predict --model out rows.tsv | cells prediction)" 'team Sunday'
        equal "$(sed 's/team lost/xxxx lost/' rows.tsv | lm-predict --model out | cells prediction)" 'team Sunday'
    done
    equal "$(tsv 'question|context' 'Who?|' | lm-predict --model out | tail -1)" $'Who?\t\t'
}

@test "the classes are the task's, and label-eval reads the predictions" {
    rec-import --task agnews "$FIXTURES/news/test.csv" >rows.tsv
    lm-train --model "$FAMILIES/roberta" --task agnews --steps 1 --max-tokens 30 rows.tsv -o out
    lm-predict --model out rows.tsv >predicted.tsv 2>notes
    equal "$(head -1 predicted.tsv | grep -o 'p:.*' | xargs)" "$(lm-infer --model "$TINY_MODEL" --task agnews < <(tsv prompt a) |
        label-predict --task agnews | head -1 | grep -oP '\tp:.*' | xargs)"
    grep -q 'rows were cut to 30 tokens' notes
    equal "$(label-eval --task agnews --metric accuracy predicted.tsv | cells rows)" $(($(wc -l <rows.tsv) - 1))
}

@test "a classifier that says nothing of kict reads the text, and numbers its classes" {
    tsv 'body|label' 'a|x' 'b|y' | lm-train --model "$FAMILIES/bert" --columns body -o out
    refuses 1 "'body'" lm-predict --model out <(tsv text a)
    tsv text a | lm-predict --model out --columns text
    sed -i 's/"kict"/"other"/; s/"id2label"/"unused"/' out/config.json
    equal "$(tsv text a | lm-predict --model out | head -1)" "$(tsv 'text|prediction|p:LABEL_0|p:LABEL_1')"
}

@test "a model without such a head, and rows that it cannot read, are refused" {
    refuses 1 'has no head for classes, choices or spans' lm-predict --model "$FAMILIES/bert" <(tsv text a)
    train bert choices
    refuses 1 ":2: 'options' must have from 1 to 64 items" lm-predict --model out <(tsv 'text|options' 'a|')
    train bert classes
    refuses 1 'needs a head that predicts words' lm-infer --model out --words a <(tsv prompt a)
    sed -i 's/"kict"/"problem_type": "multi_label_classification", &/' out/config.json
    refuses 1 'scores each label by itself' lm-predict --model out <(tsv text a)
}
