#!/usr/bin/env bats
load common
load model

OWN=$FIXTURES/verbalizers

judged() {
    cut -f1,2 "$OWN/judged.tsv" | pgr-filter --judge "$OWN/judge" --precision f32 "$@"
}

# sentence OPTION...: what the judge reads for the first word.
sentence() {
    judged "$@" 2>&1 >/dev/null | sed -n 's/.*such as: //p'
}

@test "the scores are PyTorch's, against each class's first word" {
    number=1
    for template in 'It was {answer} . {text}' 'In this sentence, it is a {answer}.' '[ Topic : {answer} ] {text}'; do
        near "$(judged --template "$template" --margin 99 | cells pgr)" "$(cells sentence$number <"$OWN/judged.tsv")" 1e-4
        number=$((number + 1))
    done
}

@test "words beyond the margin go, with their scores and the reason" {
    judged --template 'It was {answer}.' --margin 0.1 --dropped dropped >kept
    equal "$(cells word <kept)" "$(awk -F'\t' 'NR == 1 || $3 >= -0.1' "$OWN/judged.tsv" | cells word)"
    awk -F'\t' 'NR == 1 || $3 < -0.1' "$OWN/judged.tsv" >expected
    near "$(cells pgr <dropped)" "$(cells sentence1 <expected)" 1e-4
    equal "$(cells reason <dropped | tr ' ' '\n' | sort -u)" grammar
}

@test "the input leaves the template, and a title becomes a pronoun" {
    equal "$(sentence --task sst2 --template recommended)" 'All in all, it was bad.'
    equal "$(sentence --template 'A {answer} news : {text} More')" 'A bad news:'
    sed 's/^classes.*/classes = negative;positive/; /^words/d; /^codes/d' "$ROOT/pipelines/tasks/dbpedia.ini" >t.ini
    template-import --task t.ini "$ROOT/pipelines/tasks/dbpedia.cloze.txt" -o all.ini
    equal "$(sentence --task all.ini --template 1)" 'It is a bad.'
    equal "$(sentence --task all.ini --template 3)" 'The type of it is bad.'
}

@test "a judge from lm-train, masked or causal, gives the probabilities of lm-predict" {
    for family in bert gpt2; do
        rec-import --task cola "$FIXTURES/tasks/cola.tsv" | lm-train --model "$FAMILIES/$family" --task cola --rate 0.01 -o $family >losses
        tsv 'class|word' 'a|bad' 'b|good' | pgr-filter --judge $family --template 'It was {answer}.' --precision f32 >out
        near "$(cells acceptability <out)" \
            "$(tsv text 'It was bad.' 'It was good.' | lm-predict --model $family --precision f32 | cells p:acceptable)" 1e-5
    done
}

@test "a judge or a template that cannot serve is refused" {
    refuses 1 'is no classifier of sentences' judged --template 'It was {answer}.' --judge "$FAMILIES/roberta"
    refuses 1 "has no class 'fine'; name one with --acceptable: LABEL_0, LABEL_1" judged --template '{answer}' --acceptable fine
    refuses 2 'with {answer} where the word goes' judged --template 'It was [MASK].'
    refuses 1 'exactly one {answer}' judged --template '{text}'
    refuses 1 'standard input:2:' judged --template "$(repeated 300 ' x') {answer}"
}
