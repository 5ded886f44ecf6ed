#!/usr/bin/env bats
load common
load pipeline

# Each task's files, by a path from the table's folder.
list_files() {
    mkdir 'my data'
    cp "$FIXTURES/tasks/"{sst2.tsv,commonsenseqa.jsonl} 'my data'
    printf '%s\r\n' Task,Train,Test sst2,sst2.tsv,sst2.tsv commonsenseqa,commonsenseqa.jsonl,commonsenseqa.jsonl >'my data/files.csv'
}

@test "a study ends in a table of its runs and a figure, and a second run does nothing" {
    pipeline study-destruction ON=agnews
    study='my runs/study-destruction'
    equal "$(cells setting <"$study/table.tsv")" \
        '- origin shuffle-non-entity shuffle-entity remove-entity shuffle-label remove-label no-demonstration'
    IFS=$'\t' read -r _ _ _ _ mean _ _ _ _ run < <(grep -P '\tremove-label\ticl' "$study/results.tsv")
    equal "$(cells mean <"my runs/$run/results.tsv" | cut -d' ' -f2)" "$mean"
    grep -q 'prompt-ablate --setting remove-label' "my runs/$run/commands.sh"
    grep -q '>shuffle-entity<' "$study/figure.svg"
    pipeline study-destruction ON=agnews
    equal "$(made)" ''
}

@test "a relevance band holds KER's draw to that fifth of the candidates" {
    pipeline agnews-12shot METHODS=ker BAND=5
    cd 'my runs/agnews'
    highest=$(rec-cat --columns relevance relevance-??????????.tsv | tail -n +2 | sort -g | tail -n 12)
    equal "$(rec-cat --columns relevance ./*/demos-* | tail -n +2 | sort -g)" "$highest"
}

@test "the paper's tables take each task's files from FILES, and the report holds all that has run" {
    list_files
    pipeline kict-tables ON='sst2 commonsenseqa' FILES='my data/files.csv' TRAIN= TEST= METHODS=ker TEMPLATE='<b>{text}</b>{answer}'
    equal "$(head -qn 1 'my runs'/study-table[123]/table.tsv | tr '\t\n' '|;')" \
        'method|sst2 accuracy;method|commonsenseqa accuracy;method|sst2 accuracy|commonsenseqa accuracy|mean;'
    pipeline agnews-0shot METHODS=
    pipeline report
    page='my runs/report.html'
    equal "$(sed -n 's,^<h2 id="\(.*\)">.*,\1,p' "$page" | paste -sd' ')" 'study-table1 study-table2 study-table3 agnews-0shot'
    equal "$(grep -c 'src="data:image/svg+xml;base64,' "$page") $(grep -c -e '<b>' -e http "$page")" '3 0'
    grep -q '<td>&lt;b&gt;{text}' "$page"
    grep -q '<td>ker \*</td>' "$page"
}

@test "the projector gets a vector and a label for the same rows" {
    tsv 'Class Index|Title|Description' '1|York|A city.' '2|Nothing|Here.' '4|Venus|A planet.' >train.tsv
    pipeline agnews-projector ENCODER="$TINY_MODEL" TRAIN=train.tsv
    rm 'my runs/agnews-projector/entities-metadata.tsv'
    pipeline agnews-projector ENCODER="$TINY_MODEL" TRAIN=train.tsv
    cd 'my runs/agnews-projector'
    equal "$(cells label <entities-metadata.tsv) $(awk -F'\t' '{ print NF }' entities-vectors.tsv | paste -sd' ')" 'World Sci/Tech 16 16'
    equal "$(wc -l <encoder-vectors.tsv) $(wc -l <encoder-metadata.tsv)" '3 4'
}

@test "a study that cannot run says why" {
    refuses 2 "There is no study 'best'" pipeline study-best
    refuses 2 'Name it with ON=TASK' pipeline study-alpha
    refuses 2 'FILES cannot be read' pipeline study-alpha TRAIN= TEST= FILES=absent.tsv
    refuses 2 'Name it with ON=TASK' pipeline kict-tables ON='sst2 quartz'
    refuses 2 "no task 'sqaud'" pipeline kict-tables ON='sst2 sqaud'
    refuses 2 'METRIC cannot be empty' pipeline study-alpha ON=agnews METRIC=
    refuses 2 'nothing has run' pipeline report
}

@test "FILES may have spaces around its cells and leave one empty, TEST overrules it, and no task is listed twice" {
    head -n 3 "$FIXTURES/tasks/sst2.tsv" >'a\b.tsv'
    tsv 'task|train|test' ' SST2 || a\b.tsv ' >files.tsv
    settings=(sst2-0shot METHODS= FILES=files.tsv TRAIN="$FIXTURES/tasks/sst2.tsv")
    pipeline "${settings[@]}" TEST=
    equal "$(cells rows <'my runs/sst2-0shot/results.tsv')" 2
    pipeline "${settings[@]}" TEST="$FIXTURES/tasks/sst2.tsv"
    equal "$(cells rows <'my runs/sst2-0shot/results.tsv')" 4
    equal "$("$ROOT/pipelines/files-of.sh" files.tsv sst2 TRAIN)" ''
    tsv 'sst2|other|files' >>files.tsv
    refuses 2 'sst2 is listed twice' pipeline "${settings[@]}" TEST=
}

@test "a masked model's tables go without the tasks whose answers it cannot write" {
    list_files
    pipeline kict-tables ON='sst2 squad' FILES='my data/files.csv' TRAIN= TEST= METHODS=icl \
        MODEL="$FIXTURES/families/roberta" 2>notes
    grep -q 'A masked model cannot answer squad' notes
    equal "$(head -qn 1 'my runs'/study-table*/table.tsv | tr '\t\n' '|;')" 'method|sst2 accuracy;method|sst2 accuracy;'
}

@test "a band of words is refused if a class has no predicted word" {
    tsv 'text|label' 'Same.|negative' 'Same.|positive' >rows.tsv
    refuses 2 'WORD_BAND has no label word for positive' pipeline sst2-1shot METHODS=icl WORD_BAND=1 TRAIN=rows.tsv TEST=rows.tsv
}
