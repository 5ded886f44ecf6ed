#!/usr/bin/env bats
# The pipelines' corpora and trained models.
load common
load pipeline

small() {
    pipeline STEPS=2 BATCH=2 HELD_OUT=1 RATE=0.01 QUESTIONS=3 "$@"
}

# The text of the sequences in these files of the corpora.
read_out() {
    for name; do lm-show --model "$TINY_MODEL" 'my runs'/corpora/"$name"-* | rec-cat --columns shown; done
}

list_files() {
    { tsv 'task|train|test' && for task; do
        rows=("$FIXTURES/tasks/$task".*)
        tsv "$task|${rows[0]}|${rows[0]}"
    done; } >files.tsv
}

# The tasks that the last run would make MetaICL's examples of.
meta_tasks() {
    sed -nE 's,.* -o (.*)/episodes-train-.*,\1,p' log | sort | paste -sd' '
}

@test "every corpus is the budget in nearly full sequences, and none holds a held-out sentence" {
    cp -r "$FIXTURES/kb" kb
    chmod -R u+w kb
    { tsv 'id|text' && seq -f $'zinc\tZinc is the metal of n%gx.' 2000; } >kb/sentences.tsv
    small kpt-corpus lm-corpus selfsup-corpus kpt-no-edg-corpus KB=kb STEPS=6
    for file in 'my runs'/corpora/*-train-*; do
        rec-cat --columns objective,tokens "$file" | awk 'NR > 1 && NF > 980 { print $1 }' | uniq -c
    done | awk '{ print $2 "=" $1 }' | sort >full
    equal "$(paste -sd' ' full)" 'edg=4 kqa=4 kqa=6 last-phrase=3 lm=12 masked-words=3 mep=4 mep=6 next-sentence=3 shuffled=3'
    for split in train held-out; do
        read_out {mep,edg,kqa,lm,next-sentence,masked-words,last-phrase,shuffled}-$split | grep -oE 'n[0-9]+x' | sort -u >$split
    done
    equal "$(wc -l <held-out) $(comm -12 train held-out)" '40 '
}

@test "MEP=intact hides no entity" {
    small kpt-corpus MEP=intact
    [[ $(read_out mep-train) == *'walled⟦ city⟧'* ]]
}

@test "one trained model serves the methods of every task and seed, and changes their scores" {
    small kpt-model
    grep -q 'The model kpt will be trained for 2 steps of 2 sequences' log
    grep -q '>kpt: kqa<' 'my runs/kpt-losses.svg'
    small agnews-1shot METHODS='icl kpt kpt+ker kpt+kpc kict' SEEDS='1 2'
    equal "$(grep -c -e ^lm-train -e 'will be trained' log) $(grep -c -- '-o .*/scores-' log)" '0 6'
    grep -q '^lm-infer .*--model models/kpt-.* | kpc-prior' log
    grep -qx "$(tsv 'STEPS|2')" 'my runs/agnews-1shot/settings.tsv'
    run -1 cmp 'my runs'/agnews/*uniform-seed1/predictions-{icl,kpt}-*
    list_files squad
    small squad-2shot METHODS=kpt FILES=files.tsv TRAIN= TEST= LIMIT=1
    equal "$(grep -c ^lm-train log) $(grep -c '^lm-generate --model models/kpt-' log)" '0 1'
    small kpt-model RATE=0.02
    equal "$(made)" kpt
}

@test "the baselines train, and the report shows their losses" {
    list_files mrpc cb
    small agnews-1shot METHODS='lm selfsup metaicl' FILES=files.tsv
    equal "$(cells method <'my runs/agnews-1shot/results.tsv')" 'majority lm selfsup metaicl'
    small lm-model HELD_OUT=0
    pipeline report
    equal "$(sed -n 's,^<h2 id="\(.*\)">.*,\1,p' 'my runs/report.html' | paste -sd' ')" \
        'agnews-1shot lm-model metaicl-model selfsup-model'
    equal "$(grep -c '<img' 'my runs/report.html') $(grep -c '<td>last-phrase</td>' 'my runs/report.html')" '3 1'
}

@test "MetaICL leaves out the task and its relatives, so relatives share a model" {
    list_files sst2 trec qnli cb squad quoref
    for task in agnews sst2; do
        small -n metaicl-model ON=$task FILES=files.tsv
        grep ^lm-train log >$task
    done
    cmp agnews sst2
    equal "$(meta_tasks)" 'cb qnli quoref squad'
    small -n metaicl-model ON=squad FILES=files.tsv
    equal "$(meta_tasks)" 'cb sst2 trec'
    small -n metaicl-model ON=cb META_TASKS='cb rte trec'
    equal "$(meta_tasks)" trec
    refuses 2 'No task is left' small metaicl-model ON=cb META_TASKS=rte
    refuses 2 'Name that with ON=TASK' small metaicl-model
    refuses 2 'The relatives of the task mine are not known' small metaicl-model ON=mine
}

@test "Table 4 is a study, and the other tables train only when asked" {
    small study-objectives ON=agnews
    equal "$(cells method <'my runs/study-objectives/table.tsv')" 'majority icl lm kpt kpt-no-mep kpt-no-edg kpt-no-kqa'
    equal "$(grep -c ^lm-train log)" 5
    small study-table3 ON=agnews TRAINED=yes
    equal "$(cells method <'my runs/study-table3/table.tsv')" 'majority icl kpt+ker * kpt+kpc ker+kpc * kict *'
    small study-table3 ON=agnews
    equal "$(cells method <'my runs/study-table3/table.tsv')" 'majority icl ker+kpc *'
}

@test "wrong settings of a training are named before anything runs" {
    refuses 2 'STEPS takes a whole number from 1' small kpt-model STEPS=1e3
    refuses 2 'BATCH takes a whole number from 1' small agnews-1shot METHODS=lm BATCH=0
    refuses 2 'MEP takes hidden or intact' small kpt-corpus MEP=yes
    refuses 2 "There is no corpus 'best'" small best-model
    refuses 2 'TRAINED takes yes or no' small kict-tables ON=agnews TRAINED=1
    equal "$(ls 'my runs')" ''
}

@test "Wikipedia's corpus pairs the sentences of one article, and asks Wikidata's questions" {
    tsv 'Q1|London' 'Q2|England' >wikidata5m_entity.txt
    tsv 'Q1|P17|Q2' >wikidata5m_train.txt
    small kpt-corpus selfsup-corpus KB=wikipedia DUMP="$FIXTURES/wiki/dump.xml" TRIPLES='wikidata5m*' HELD_OUT=0
    grep -q -- 'next-sentence --document id' log
    [[ $(read_out kqa-train) == *'Which country is London in?\nAnswer:⟦ England⟧'* ]]
}

@test "the reference row trains an encoder for each seed, on any kind of task" {
    full() { pipeline "$@" METHODS=full-finetune FULL_MODEL="$FIXTURES/families/roberta" FULL_TRAIN='--steps 2 --max-tokens 64'; }
    full agnews-8shot SEEDS='1 2' FULL_ROWS=10
    equal "$(grep -c '^lm-train .* --seed [12] .*train-sample' log)" 2
    equal "$(cells runs <'my runs/agnews-8shot/results.tsv')" '1 2'
    grep -q $'^FULL_ROWS\t10$' 'my runs/agnews-8shot/settings.tsv'
    full agnews-4shot SEEDS='1 2' FULL_ROWS=10
    run -1 grep '^lm-train' log
    for task in commonsenseqa squad mnli; do
        rows=("$FIXTURES/tasks/$task".*)
        full $task-1shot TRAIN="${rows[0]}" TEST="${rows[0]}"
        equal "$(cells method <"my runs/$task-1shot/results.tsv")" 'majority full-finetune'
    done
}
