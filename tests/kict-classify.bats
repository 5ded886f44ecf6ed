#!/usr/bin/env bats
load common
export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache

ENCODER=$FIXTURES/families/bert EXAMPLES=$FIXTURES/tickets/labelled.csv ROWS=$FIXTURES/tickets/new.csv

classify() {
    kict-classify --model "$ENCODER" --precision f32 "$@"
}

# converse COMMAND...: writes it each line of standard input, and waits for the answer before the next.
converse() {
    local line answer
    mkfifo questions answers
    "$@" <questions >answers 3>&- &
    exec 7>questions 8<answers
    while IFS= read -r line; do
        printf '%s\n' "$line" >&7
        IFS= read -r -t 60 answer <&8
        printf '%s\n' "$answer"
    done
    exec 7>&-
    cat <&8
    wait $!
    rm questions answers
}

@test "it learns from examples, and gives the rows back in order" {
    { echo words,kind && for n in 1 2 3 4; do echo "the the the $n,often" && echo "a b a b a $n,seldom"; done; } >examples.csv
    printf '%s\n' no,words '9,a b a b a' '8,' '7,the the the' >'my rows.csv'
    classify --examples examples.csv 'my rows.csv' >out.tsv 2>notes
    equal "$(cut -f1-3 out.tsv)" "$(tsv 'no|words|prediction' '9|a b a b a|seldom' '8||' '7|the the the|often')"
    equal "$(head -n 1 out.tsv | cut -f4-)" "$(tsv 'confidence|p:often|p:seldom')"
    grep -q "the model is $ENCODER" notes
    equal "$(ls "$XDG_CACHE_HOME/kict/unfinished")" ''
}

@test "one file that is partly labelled gives what two files do" {
    { cat "$EXAMPLES" && rec-import "$ROWS" | rec-cat --columns message --to csv | sed '1d; s/$/,/'; } >partly.csv
    near "$(classify partly.csv | sed 2,25d | cells p:refund)" "$(classify --examples "$EXAMPLES" "$ROWS" | cells p:refund)" 1e-3
}

@test "names alone label one row, or one far longer than the window" {
    equal "$(echo 'where is it' | classify --labels card_arrival,top_up | head -n 1)" \
        "$(tsv 'text|prediction|confidence|p:card_arrival|p:top_up')"
    long=$(seq -s ' ' 900)
    printf '%s\n' "$long" "$long but it never came" >long.txt
    read -r first second < <(classify --labels billing,delivery long.txt | cells p:billing)
    [[ $first && $first != "$second" ]]
}

@test "files from spreadsheets give the clean files' result" {
    classify --examples "$EXAMPLES" "$ROWS" -o clean.csv
    as_saved() {
        printf '\xef\xbb\xbfExport of tickets;\r\n;\r\n'
        rec-import "$1" | rec-cat --drop id | sed 's/"/""/g; s/\t/";"/; s/.*/"&"\r/; 5s/$/\n;\r/'
    }
    as_saved "$EXAMPLES" | sed '4s/billing/Billing/; 5s/delivery/delivery /' >examples.csv
    as_saved "$ROWS" >rows.csv
    classify --examples examples.csv rows.csv --to csv | cmp - clean.csv
    iconv -f UTF-8 -t UTF-16 "$ROWS" >wide.csv
    refuses 1 --encoding classify --examples "$EXAMPLES" wide.csv
    classify --examples "$EXAMPLES" wide.csv --encoding UTF-16 --examples-encoding UTF-8 --to csv | cmp - clean.csv
    printf 'PK\3\4\24\0' >book.xlsx
    refuses 1 'export the sheet as CSV' classify --examples "$EXAMPLES" book.xlsx
}

@test "--show prints a pipeline that gives the same bytes, and users' words stay text in it" {
    cp "$ROWS" "\$(touch x) it's.csv"
    call=(--labels "\`touch y\`,b;c" "\$(touch x) it's.csv")
    classify --show "${call[@]}" >pipeline
    [[ ! -e kict-work ]]
    bash pipeline | cmp - <(classify "${call[@]}")
    [[ ! -e x && ! -e y ]]
    kict-classify --load kict-work/classifier --precision f32 "$ROWS" | cmp - <(bash pipeline)
}

@test "a kept classifier gives each row what the saving run did, alone or on a pipe" {
    classify --examples "$EXAMPLES" "$ROWS" --save 'my classifier' >saved.tsv
    load=(kict-classify --load 'my classifier' --precision f32)
    near "$("${load[@]}" "$ROWS" | cells p:refund)" "$(cells p:refund <saved.tsv)" 1e-4
    near "$(converse "${load[@]}" <"$ROWS" | cells p:refund)" "$(cells p:refund <saved.tsv)" 1e-4
    last=$(tail -n 1 saved.tsv)
    near "$(cut -f2 <<<"$last" | converse "${load[@]}" | cells p:refund)" "${last##*$'\t'}" 1e-4
    printf '{"message": "%s", "n": %d}\n' 'late box' 1 'no refund' 2 | converse "${load[@]}" --to jsonl >out
    equal "$(cut -d, -f2 out | paste -sd' ')" '"n":1 "n":2'
}

@test "--save replaces only a classifier, and --load refuses a damaged one" {
    mkdir notes && echo mine >notes/settings
    refuses 1 'holds something other' classify --labels a1,bb "$ROWS" --save notes
    classify --labels cats,dogs "$ROWS" --save kept >/dev/null
    classify --labels owls,elks "$ROWS" --save kept/ >/dev/null
    equal "$(cells class <kept/classifier.bin) $(echo kept*)" 'owls elks kept'
    truncate -s -9 kept/classifier.bin
    refuses 1 'cut or damaged' kict-classify --load kept "$ROWS" -o out.csv
    [[ ! -e out.csv ]]
    refuses 1 'is damaged' kict-classify --load notes "$ROWS"
}

@test "a run that fails keeps its vectors, and the next resumes to the same bytes" {
    classify --examples "$EXAMPLES" "$ROWS" >unbroken.tsv
    run -1 bash -c '"$@" >/dev/full' _ kict-classify --model "$ENCODER" --precision f32 --examples "$EXAMPLES" "$ROWS"
    equal "$(find "$XDG_CACHE_HOME" -type f -printf '%f %m')" 'journal 600'
    classify --examples "$EXAMPLES" "$ROWS" 2>notes | cmp - unbroken.tsv
    grep -q resuming notes
    equal "$(find "$XDG_CACHE_HOME" -type f)" ''
}

@test "--tune runs KPT++, and its model can be kept" {
    kict-classify --tune --model "$FIXTURES/families/roberta" --judge "$FIXTURES/verbalizers/judge" --precision f32 \
        --examples "$EXAMPLES" "$ROWS" --save kept >saved.tsv 2>notes
    grep -q '^pgr-filter' notes
    (($(wc -l <kept/model/verbalizer.tsv) > 10))
    near "$(converse kict-classify --load kept --precision f32 <"$ROWS" | cells p:refund)" "$(cells p:refund <saved.tsv)" 1e-4
    head -n 4 "$EXAMPLES" >few.csv
    refuses 1 'two examples for each class' kict-classify --tune --model "$FIXTURES/families/roberta" --examples few.csv "$ROWS"
}

@test "a wrong call is refused before any work" {
    refuses 2 '--load excludes --fast' kict-classify --load x --fast
    refuses 2 '--tune excludes --labels' kict-classify --tune --labels a,b "$ROWS"
    cp "$EXAMPLES" mine.csv
    refuses 2 'would overwrite the examples' kict-classify --examples mine.csv "$ROWS" -o ./mine.csv
    refuses 2 'name one file' kict-classify a.csv b.csv
    refuses 2 '--text needs a value' kict-classify --text
    refuses 2 'cannot write a .xlsx' kict-classify --labels a,b "$ROWS" -o out.xlsx
    refuses 1 'cannot be written' kict-classify --labels a,b "$ROWS" -o absent/out.csv
}
