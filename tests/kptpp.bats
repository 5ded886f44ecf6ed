#!/usr/bin/env bats
# The pipelines of KPT++, on a tiny model.
load common
load pipeline

OWN=$FIXTURES/verbalizers

tuning() {
    pipeline MODEL="$FIXTURES/families/roberta" JUDGE="$OWN/judge" VERBALIZER="$OWN/agnews.txt" TEMPLATES=1 SUPPORT=8 \
        TUNE='--epochs 1' "$@"
}

# runs PATTERN: how many of the last run's commands hold it.
runs() {
    grep -c -e "$1" log || true
}

@test "every method has a cell for each template and seed, which keeps no model, and a second run does nothing" {
    tuning agnews-2shot-kptpp TEMPLATES='2 4' SEEDS='1 2' METHODS='finetune prompt kptpp'
    run='my runs/agnews-2shot-kptpp'
    equal "$(cells method <"$run/results.tsv"), $(cells runs <"$run/results.tsv")" 'majority finetune prompt kptpp, 1 2 4 4'
    equal "$(runs pgr-filter) $(runs --vocabulary)" '2 4'
    equal "$(find 'my runs' -name '*.safetensors' -o -name '*-work-*')" ''
    equal "$(ls 'my runs'/agnews/template-4/2shot-seed2/kptpp-*)" $'losses.tsv\npredictions.tsv\nverbalizer.tsv'
    cat 'my runs'/agnews/2shot-seed1/shots-*/{train,valid}.tsv | cut -f1,2 | grep -v ^id >shots
    equal "$(sort -u shots | cut -f2 | sort | uniq -c | awk '{ print $1 }' | paste -sd' ')" '4 4 4 4'
    tuning agnews-2shot-kptpp TEMPLATES='2 4' SEEDS='1 2' METHODS='finetune prompt kptpp'
    equal "$(made)" ''
}

@test "the run lists what each filter dropped and where two methods differ, and its commands repeat it" {
    tuning agnews-1shot-kptpp MARGIN=0 THRESHOLDS=1e9,1 LIMIT=20 COMPARE='auto kptpp'
    cd 'my runs'
    equal "$(cells method <agnews-1shot-kptpp/results.tsv)" 'majority finetune prompt auto soft kpt-verbalizer kptpp'
    by_grammar=$(sed 1d agnews/template-1/words-pgr-*/dropped.tsv | wc -l)
    kept=$(sed 1d agnews/template-1/1shot-seed1/kptpp-*/verbalizer.tsv | wc -l)
    near "$(sed -n 's/^kptpp\t//p' agnews-1shot-kptpp/filters.tsv)" \
        "$(awk -v g="$by_grammar" -v k="$kept" 'BEGIN { print 19, 100 * g / 19, 0, 100 * (19 - g - k) / 19, k }')" 0.06
    equal "$(cells id <agnews-1shot-kptpp/disagreements.tsv)" \
        "$(paste agnews/template-1/1shot-seed1/{auto,kptpp}-*/predictions.tsv | awk -F'\t' '$3 != $6 { print $1 }' | paste -sd' ')"
    mkdir ../again
    find agnews -type d -not -name '*-??????????' -exec mkdir -p ../again/{} \;
    (cd ../again && PATH=$ROOT/pipelines:$PATH bash '../my runs/agnews-1shot-kptpp/commands.sh')
    diff -r agnews/template-1 ../again/agnews/template-1
}

@test "without shots, all methods share one pass over the test rows, and more shots reuse the filters' passes" {
    all='prompt kpt-verbalizer kptpp kptpp-no-pgr kptpp-no-pdr kptpp-no-both'
    tuning agnews-0shot-kptpp METHODS="soft $all" SEEDS='1 2' 2>notes
    grep -q 'goes without soft' notes
    equal "$(cells runs <'my runs/agnews-0shot-kptpp/results.tsv')" '1 1 2 2 2 2 2'
    equal "$(runs 'lm-infer .*test-prompts') $(runs --vocabulary) $(runs pgr-filter) $(runs lm-train)" '1 2 1 0'
    tuning agnews-1shot-kptpp METHODS='kptpp kptpp-no-pdr'
    equal "$(runs --vocabulary) $(runs pgr-filter) $(runs "--thresholds '1,1.2,1.5'")" '0 0 1'
}

@test "Yahoo runs on four templates, with words from WordNet and a judge that is trained once" {
    cola=$FIXTURES/tasks/cola.tsv yahoo=$FIXTURES/tasks/yahoo.csv
    pipeline grammar-judge JUDGE_MODEL="$FIXTURES/families/bert" TRAIN="$cola" TEST="$cola"
    grep -qP '^judge +matthews' log
    tuning yahoo-1shot-kptpp TRAIN="$yahoo" TEST="$yahoo" JUDGE= VERBALIZER= TEMPLATES= EXPAND='-n 3' METHODS='kptpp kptpp-wordnet'
    equal "$(cells runs <'my runs/yahoo-1shot-kptpp/results.tsv') $(runs lm-train) $(runs "judge $(readlink 'my runs/grammar-judge')")" '1 4 4 4 4'
    grep -qP '^Health\t\w+\t.*\twordnet$' 'my runs'/yahoo/words-expanded-*/words.tsv
}

@test "a judge that is missing is trained on the rows that FILES lists" {
    tsv 'task|train|test' "cola|$FIXTURES/tasks/cola.tsv|" >files.tsv
    tuning agnews-0shot-kptpp METHODS=kptpp-no-pdr JUDGE= JUDGE_MODEL="$FIXTURES/families/bert" FILES=files.tsv
    equal "$(runs 'lm-train .*cola/train')" 1
}

@test "the studies take OpenPrompt's files as they lie, vary the shots or the model, and reach the report" {
    mkdir -p scripts/agnews_topics
    cp "$OWN/agnews.txt" scripts/agnews_topics/knowledgeable_verbalizer.txt
    settings=(ON=agnews VERBALIZER=scripts TEMPLATE_FILE="$OWN/templates.txt")
    tuning study-kptpp-shots "${settings[@]}" SHOTS='0 1' METHODS='soft kptpp'
    equal "$(cut -f1,2 'my runs/study-kptpp-shots/table.tsv' | sed 1,2d)" "$(tsv '0|kptpp' '1|soft' '1|kptpp')"
    ln -s "$FIXTURES/families" families
    tuning study-kptpp-models "${settings[@]}" MODELS='families/bert families/roberta' METHODS=prompt
    equal "$(grep -oP "lm-train --model .*?/\K\w+(?='? --objective)" log | paste -sd' ')" 'bert roberta'
    tuning agnews-0shot-kptpp "${settings[@]}" METHODS=kptpp
    pipeline report
    grep -q '<h2 id="agnews-0shot-kptpp">' 'my runs/report.html'
    grep -q '<th>grammar %</th>' 'my runs/report.html'
}

@test "a run that cannot work says why" {
    refuses 2 "There is no method 'icl'" tuning agnews-1shot-kptpp METHODS=icl
    refuses 2 'has no classes' tuning squad-1shot-kptpp
    refuses 2 'COMPARE takes two' tuning agnews-1shot-kptpp METHODS=prompt COMPARE='prompt soft'
    refuses 2 'holds no agnews/knowledgeable_verbalizer' tuning agnews-1shot-kptpp VERBALIZER="$OWN"
    refuses 2 'unless the model is masked' tuning agnews-0shot-kptpp METHODS=prompt MODEL="$TINY_MODEL"
    echo '1,,A firm.' >rows.csv
    refuses 2 "'title' is empty" tuning dbpedia-0shot-kptpp METHODS=prompt TRAIN=rows.csv TEST=rows.csv
}
