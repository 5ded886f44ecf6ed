#!/usr/bin/env bats
load common

# Of 4 a, 3 are right and 1 is taken for b. Of 3 b, 1 is right and 2 are taken for a. The one c is taken for a.
write_run() {
    tsv 'label|prediction' 'a|a' 'a|a' 'a|a' 'a|b' 'b|b' 'b|a' 'b|a' 'c|a' >run.tsv
}

@test "accuracy, F1 and the figures of each class" {
    write_run
    label-eval run.tsv >out.tsv
    equal "$(head -n 7 out.tsv | cells metric)" 'accuracy macro_f1 precision:a recall:a f1:a support:a'
    near "$(cells mean <out.tsv)" '50 33.3333  50 75 60 4  50 33.3333 40 3  0 0 0 1' 1e-4
}

@test "the confusion matrix is summed over the runs" {
    write_run
    equal "$(label-eval --confusion run.tsv run.tsv)" \
        "$(tsv 'label|predicted:a|predicted:b|predicted:c' 'a|6|2|0' 'b|4|2|0' 'c|2|0|0')"
}

@test "runs give a mean, a sample deviation and the fewest shots" {
    tsv 'label|prediction|shots_used' '1|World|8' '2|Sports|8' >1.tsv
    tsv 'label|prediction|shots_used' '1|World|7' '2|World|8' >2.tsv
    tsv 'label|prediction|shots_used' '1|Sports|8' '2|World|8' >3.tsv
    equal "$(label-eval --task agnews --metric task --method icl 1.tsv 2.tsv 3.tsv)" \
        "$(tsv 'method|metric|mean|std|runs|rows|shots_used' 'icl|accuracy|50|50|3|2|7')"
}

@test "macro F1 leaves out a class that never occurs" {
    equal "$(tsv 'label|prediction' 'World|World' | label-eval --task agnews --metric macro_f1 | cells mean)" 100
}

@test "letter case and outer spaces make no other class" {
    equal "$(tsv 'label|prediction' 'Good |good' 'BAD|bad' | label-eval --metric accuracy | cells mean)" 100
}

@test "labels and predictions with no class in common bring a warning" {
    tsv 'label|prediction' '1|World' | label-eval 2>notes >/dev/null
    grep -q 'share no class' notes
}

@test "what cannot be scored is refused" {
    write_run
    refuses 1 "run.tsv:2: the task has no class 'a'" label-eval --task agnews run.tsv
    refuses 1 ":2: 'label' is empty" label-eval <(tsv 'label|prediction' '|a')
    refuses 1 "no column 'prediction'" label-eval <<<label
    refuses 1 'no rows to score' label-eval <(head -n 1 run.tsv)
    refuses 1 'another number of rows' label-eval run.tsv <(head -n 3 run.tsv)
    refuses 2 "no metric 'auc'" label-eval --metric auc run.tsv
    refuses 2 '--task is required' label-eval --metric task run.tsv
}

# Each line of standard input is ANSWERS|PREDICTION|EXACT F1.
answers_score() {
    while IFS='|' read -r answers prediction expected; do
        near "$(tsv 'answers|prediction' "$answers|$prediction" | label-eval --task "$1" | cells mean)" "$expected" 1e-3
    done
}

@test "one span is scored against the best alternative, as SQuAD's script does" {
    answers_score squad <<'END'
Ben The\sMill|a  MILL.|100 100
old\sold\smill|old mill|0 80
mill-pond|mill pond|0 0
theme Éa|me É|0 0
x–the–y|x– –y|100 100
mill||0 0
the|a|100 0
END
}

@test "several spans are matched part for part, as Quoref's script does" {
    answers_score quoref <<'END'
Ada Ben|ben; Ada|100 100
Ada Ben|Ada|0 50
Ada Ben|Ada and Ben|0 25
Ada\sKing Ada|Ada; King|0 83
mill-pond|mill pond|100 100
1,850|1850.0|100 100
3\sboats|4 boats|0 0
old\sold\smill|old mill|0 100
Ada||0 0
END
}

@test "options are compared by their text, and answers need something to compare with" {
    equal "$(tsv 'label|prediction' 'lake|lake' 'lake|Lake' | label-eval --task quartz | tail -n +2 | cut -f1,2)" "$(tsv 'accuracy|50')"
    refuses 1 ":2: 'answers' is empty" label-eval --task squad <(tsv 'answers|prediction' '|a')
    refuses 1 'over the limit of 256 parts' label-eval --task quoref <(tsv 'answers|prediction' "a|$(seq -s';' 300)")
    refuses 2 '--confusion needs a task with classes' label-eval --task squad --confusion
}

@test "Matthews' correlation is written on request" {
    tsv 'label|prediction' 'a|a' 'a|a' 'a|a' 'a|b' 'b|b' 'b|b' 'b|a' 'b|a' 'b|a' >rows
    near "$(label-eval --metric matthews rows | cells mean)" "$(awk 'BEGIN { print 100 * (3 * 2 - 1 * 3) / sqrt(4 * 5 * 6 * 3) }')" 1e-3
    equal "$(tsv 'label|prediction' 'a|a' 'b|a' | label-eval --metric matthews | cells mean)" 0
    equal "$(label-eval rows | grep -c matthews)" 0
}
