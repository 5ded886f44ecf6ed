#!/usr/bin/env bats
load common
load pipeline

@test "every method gets a row, methods with the same examples share a pass, and a second run does nothing" {
    pipeline agnews-2shot SEEDS='1 2'
    results='my runs/agnews-2shot/results.tsv'
    equal "$(head -n 1 "$results")" "$(tsv 'method|metric|mean|std|runs|rows|shots_used')"
    equal "$(cells method <"$results")" 'majority icl cbu ker kpc ker+kpc kpc-ctx batch proto recommended'
    equal "$(cut -f5- "$results" | uniq | tail -n +2)" "$(tsv '1|6|0' '2|6|2')"
    equal "$(grep -c -- '-o .*/scores-' log)" 6
    equal "$(sed -n 's/ \* .*accuracy.*//p' log | paste -sd' ')" 'ker ker+kpc batch proto'
    grep -qx "$(tsv 'ALPHA|0.3')" 'my runs/agnews-2shot/settings.tsv'
    find 'my runs' -printf '%p %T@\n' >before
    pipeline agnews-2shot SEEDS='1 2'
    find 'my runs' -printf '%p %T@\n' | cmp - before
}

@test "the pipeline's predictions are those of the tools by hand, and of its own commands.sh" {
    pipeline agnews-2shot METHODS=icl LIMIT=
    rec-import --task agnews "$FIXTURES/news/train.csv" | rec-sample -n 2 --seed 1 >demos
    rec-import --task agnews "$FIXTURES/news/test.csv" | prompt-build --task agnews --model "$TINY_MODEL" --demos demos |
        lm-infer --task agnews --model "$TINY_MODEL" | label-predict --task agnews | rec-cat --drop prompt >by-hand
    cd 'my runs'
    cmp ../by-hand agnews/*/predictions-icl-*
    rm agnews/*/*-??????????.tsv
    bash agnews-2shot/commands.sh
    cmp ../by-hand agnews/*/predictions-icl-*
}

@test "a changed variable or a deleted file reruns only what depends on it" {
    pipeline agnews-2shot METHODS='cbu ker'
    pipeline agnews-2shot METHODS='cbu ker' ALPHA=0.9
    equal "$(made)" 'demos ker predictions-ker prompts relevance results scores'
    rm 'my runs'/agnews/*/prior-content-free-*
    pipeline agnews-2shot METHODS='cbu ker'
    equal "$(made)" 'cbu predictions-cbu prior-content-free results'
    grep -qx "$(tsv 'ALPHA|0.3')" 'my runs/agnews-2shot/settings.tsv'
}

@test "draws that pick the same examples share a pass, unless the model's settings differ" {
    pipeline agnews-0shot METHODS=icl SEEDS='1 2'
    equal "$(grep -c ^lm-infer log) $(grep -c '^rec-cat twins/' log)" '1 1'
    cmp 'my runs'/agnews/*seed[12]/scores-*
    pipeline agnews-0shot METHODS=icl PRECISION=int16 VERBALIZER="$ROOT/pipelines/tasks/agnews.words.tsv"
    equal "$(grep -c ^lm-infer log)" 1
    rm 'my runs'/agnews/*/scores-*
    pipeline agnews-0shot METHODS=icl
    equal "$(grep -c ^lm-infer log)" 1
}

@test "validation triples in CONVE are an input like any other" {
    head -n 3 "$FIXTURES/kb/triples.tsv" >valid.tsv
    pipeline agnews-1shot METHODS=ker CONVE='--width 9 --epochs 1 --valid valid.tsv'
    sed -i 2d valid.tsv
    pipeline agnews-1shot METHODS=ker CONVE='--width 9 --epochs 1 --valid valid.tsv'
    equal "$(grep -c ^conve-train log)" 1
}

@test "an input is known by its contents, and found from where make was called" {
    cp "$FIXTURES/news/test.csv" "it's \$mine.csv"
    pipeline agnews-0shot METHODS= LIMIT= TEST="it's \$mine.csv"
    touch ./*.csv
    pipeline agnews-0shot METHODS= LIMIT= TEST="it's \$mine.csv"
    equal "$(made)" ''
    sed -i 1d ./*.csv
    touch -d 2001-01-01 ./*.csv
    pipeline agnews-0shot METHODS= LIMIT= TEST="it's \$mine.csv"
    equal "$(made)" 'majority predictions-majority results test'
    equal "$(cells rows <'my runs/agnews-0shot/results.tsv')" 43
}

@test "a template and a verbalizer reach the prompts as they were typed" {
    tsv 'class|word' 'World|Earth' 'Sports|Games' 'Business|Money' 'Sci/Tech|Science' >words.tsv
    template="It's #1, \$(shell touch x) 100%: {text}\\nTopic: {answer}"
    pipeline agnews-1shot METHODS=icl TEMPLATE="$template" VERBALIZER=words.tsv
    rec-cat --columns prompt 'my runs'/agnews/*/prompts-* >prompts
    equal "$(grep -c "^It's #1, \$(shell touch x) 100%: .*Topic: [EGMS].*Topic:$" prompts)" 6
    equal "$(find . "$ROOT/pipelines" -name x)" ''
}

@test "a label that the task does not know fails the pipeline, and leaves no file of that stage" {
    { cat "$FIXTURES/news/test.csv" && echo '"7","Title","Text"'; } >test.csv
    refuses 2 'test.csv:45:' pipeline agnews-2shot TEST=test.csv
    equal "$(find 'my runs' -name 'test*' -o -name 'results*')" ''
}

@test "wrong settings are named before anything runs" {
    refuses 2 "no method 'best'" pipeline agnews-2shot METHODS=best
    refuses 2 'SEEDS takes distinct whole numbers' pipeline agnews-2shot SEEDS=1,2
    refuses 2 'TRAIN: there is no file or folder absent.csv' pipeline agnews-2shot TRAIN=absent.csv
    refuses 2 'DUMP has a meaning only with KB=wikipedia' pipeline agnews-2shot DUMP=pages.xml
    refuses 2 'the task no-such' pipeline no-such-2shot
    equal "$(ls 'my runs')" ''
}

@test "data is downloaded and checked, and a failure says what to do instead" {
    mkdir tasks
    cp "$FIXTURES/news/test.csv" served.csv
    sed "s,^test = .*,test = file://$PWD/served.csv,; s/^test_sha256 = .*/test_sha256 = $(sha256sum <served.csv | cut -c-64)/" \
        "$ROOT/pipelines/tasks/agnews.ini" >tasks/my-news.ini
    pipeline my-news-0shot TASKS=tasks TEST= METHODS=
    cmp served.csv 'my runs'/downloads/*
    rm 'my runs'/downloads/*
    echo '"1","Other","data"' >>served.csv
    refuses 2 'does not have the SHA-256' pipeline my-news-0shot TASKS=tasks TEST= METHODS=
    rm served.csv
    refuses 2 'TRAIN=path/to/train.csv TEST=' pipeline my-news-0shot TASKS=tasks TEST= METHODS=
    refuses 2 'make demo' pipeline my-news-0shot TASKS=tasks TEST= METHODS=
    equal "$(ls 'my runs/downloads')" ''
}

@test "KB=wikipedia builds its knowledge from local dumps and any graph" {
    mkdir dumps
    bzip2 <"$FIXTURES/wiki/dump.xml" >dumps/a.xml.bz2
    sed '$d; s/Geneva/Lausanne/g' "$FIXTURES/wiki/dump.xml" >dumps/b.xml
    cp "$FIXTURES/graph/names.tsv" 'my names.tsv'
    settings=(agnews-2shot METHODS=ker+kpc KB=wikipedia DUMP='dumps/*' TRIPLES="$FIXTURES/graph/triples.tsv"
        NAMES='my names.tsv' RELATION_NAMES="$FIXTURES/graph/relations.tsv")
    refuses 2 'b.xml' pipeline "${settings[@]}"
    grep -q '^lbzip2 -dc .*/a.xml.bz2 | wikidump' log
    { cat dumps/b.xml && printf '%300000s' ''; } | bzip2 >dumps/c.xml.bz2
    truncate -s -5 dumps/c.xml.bz2
    pipeline "${settings[@]}" WIKIDUMP=--accept-cut
    equal "$(cut -f1 'my runs'/kb/wikipedia/tables-*/entities.tsv | grep -cxE 'Geneva|Lausanne|e1')" 3
    grep -q 'What is the country of London?' 'my runs'/kb/wikipedia/questions-*.tsv
    equal "$(cells method <'my runs/agnews-2shot/results.tsv')" 'majority ker+kpc'
    refuses 2 'DUMP: there is no file or folder' pipeline "${settings[@]}" DUMP='dumps/*.gz'
}

@test "KB=wikipedia says how much it will download before it starts, and continues a cut download" {
    mkdir -p mirror/simplewiki/latest
    dump=mirror/simplewiki/latest/simplewiki-latest-pages-articles-multistream.xml.bz2
    bzip2 <"$FIXTURES/wiki/dump.xml" >"$dump"
    { tsv 'Q1|London' 'Q2|England' && seq 30000 | sed 's/^/X\tname /'; } >wikidata5m_entity.txt
    tsv 'Q1|P17|Q2' >wikidata5m_train.txt
    tar cf mirror/graph.tar wikidata5m_*
    settings=(agnews-2shot METHODS=kpc KB=wikipedia WIKI=simplewiki WIKIMEDIA="file://$PWD/mirror"
        WIKIDATA5M="file://$PWD/mirror/graph.tar")
    (ulimit -f 200 && refuses 2 'DUMP=pages.xml.bz2 TRIPLES=' pipeline "${settings[@]}")
    equal "$(grep -m 1 -E -- ' -o |in all' log)" '      0.4 MB  in all will now be downloaded'
    part=('my runs'/downloads/graph-*.part-*)
    printf Y | dd of="${part[0]}" bs=1 seek=100000 conv=notrunc
    pipeline "${settings[@]}"
    equal "$(cmp -l mirror/graph.tar 'my runs'/downloads/graph-* | wc -l)" 1
    pipeline "${settings[@]}"
    equal "$(grep -c download log)" 0
}

# on_task TASK K [VARIABLE=VALUE...]: the same few rows serve for training and test.
on_task() {
    local rows=("$FIXTURES/tasks/$1".*)
    pipeline "$1-$2shot" TRAIN="${rows[0]}" TEST="${rows[0]}" LIMIT= QUESTIONS=3 "${@:3}"
}

@test "every classification task runs, with fewer examples than classes, and a pair is linked on both columns" {
    for task in sst2 trec mrpc qnli rte cb mnli; do
        on_task $task 1 METHODS=recommended
        equal "$(cells shots_used <"my runs/$task-1shot/results.tsv")" '0 1'
    done
    grep -q 'The text of 4 test rows is also among the training rows' log
    grep -q -- "--verbalizer .*/sst2.words.tsv'\? .*--template recommended" 'my runs/sst2-1shot/commands.sh'
    sentence=$(rec-cat --columns text "$FIXTURES/kb/sentences.tsv" | sed -n 2p)
    tsv 'premise|hypothesis|label' "$sentence|$sentence|0" >pair.tsv
    on_task mnli 1 METHODS=ker TEST=pair.tsv
    [[ $(cells spans <'my runs'/mnli/test-linked-*) == premise:*hypothesis:* ]]
}

@test "the question tasks run every method that has a meaning for them, and refuse the others by name" {
    for task in quartz quoref; do
        on_task $task 1
        equal "$(cells method <"my runs/$task-1shot/results.tsv")" 'majority icl cbu ker kpc ker+kpc kpc-ctx batch recommended'
    done
    on_task commonsenseqa 1 METHODS=icl
    near "$(cells mean <'my runs/commonsenseqa-1shot/results.tsv' | cut -d' ' -f1)" 66.6667 1e-4
    on_task squad 1 METHODS=recommended METRIC=
    equal "$(cells metric <'my runs/squad-1shot/results.tsv')" 'exact_match f1 exact_match f1'
    refuses 2 "The method 'proto' clusters the scores of classes" on_task squad 1 METHODS=proto
    refuses 2 'VERBALIZER has no meaning' on_task quartz 1 VERBALIZER="$ROOT/pipelines/tasks/sst2.words.tsv"
}

@test "kate shows each target its nearest example last, in one run for all seeds" {
    on_task cb 2 METHODS=kate ENCODER="$TINY_MODEL" SEEDS='1 2'
    equal "$(cut -f1,5,7 'my runs/cb-2shot/results.tsv' | tail -n 1)" "$(tsv 'kate|1|2')"
    [[ $(rec-cat --columns prompt 'my runs'/cb/*/prompts-* | sed -n 3p) == *'Answer: False\n\nThe mill is closed.\n'*'Answer:' ]]
}

@test "an archive that holds both kinds of rows is downloaded once" {
    mkdir tasks SST-2
    head -n 3 "$FIXTURES/tasks/sst2.tsv" >SST-2/train.tsv
    sed 2d "$FIXTURES/tasks/sst2.tsv" >SST-2/dev.tsv
    python3 -m zipfile -c all.zip SST-2
    sed -E "s,^(train|test) = .*,\1 = file://$PWD/all.zip,; /_sha256/d" "$ROOT/pipelines/tasks/sst2.ini" >tasks/own.ini
    pipeline own-0shot TASKS=tasks TRAIN= TEST= LIMIT= METHODS=
    equal "$(grep -c ^download.sh log)" 1
    equal "$(cells rows <'my runs/own-0shot/results.tsv')" 3
}

@test "a verbalizer serves every method, and a masked model too" {
    tsv 'class|word' 'negative|bad' 'negative|poor' 'positive|good' >words.tsv
    on_task sst2 1 VERBALIZER=words.tsv METHODS='cbu kpc kpc-ctx batch proto kate recommended' \
        MODEL="$FIXTURES/families/roberta" ENCODER="$FIXTURES/families/bert"
    for file in 'my runs'/sst2/*/predictions-*; do
        [[ $(head -n 1 "$file") == *after*logp:bad*logp:poor*logp:good*prediction* ]]
    done
}

@test "with no examples, kate is plain prompting" {
    on_task cb 0 METHODS='icl kate'
    cmp 'my runs'/cb/*/predictions-{icl,kate}-*
}

@test "Wikidata5M's files are known by their names, also behind a wildcard" {
    mkdir graph
    tsv 'Q1|London|the Smoke' 'Q2|England|Albion' >graph/wikidata5m_entity.txt
    tsv 'Q1|P17|Q2' >graph/wikidata5m_train.txt
    pipeline agnews-1shot METHODS=ker KB=wikipedia DUMP="$FIXTURES/wiki/dump.xml" TRIPLES='graph/*'
    equal "$(cells head <'my runs'/kb/wikipedia/tables-*/triples.tsv)" Q1
}

@test "an encoder whose pooling was edited makes new vectors" {
    cp -rL "$FIXTURES/families/mpnet" encoder
    on_task cb 1 METHODS=kate ENCODER=encoder
    echo >>encoder/1_Pooling/config.json
    on_task cb 1 METHODS=kate ENCODER=encoder
    equal "$(grep -c ^lm-embed log)" 2
}

@test "make -n shows the stages and makes none, and make -j gives the results of a plain run" {
    pipeline -n agnews-2shot METHODS=icl
    equal "$(made) $(ls 'my runs')" \
        'demos icl majority predictions-icl predictions-majority prompts results scores test test-sample train '
    pipeline agnews-2shot METHODS='cbu ker+kpc' SEEDS='1 2'
    pipeline -j4 agnews-2shot METHODS='cbu ker+kpc' SEEDS='1 2' RUNS=parallel
    diff -r 'my runs/agnews' parallel/agnews
}
