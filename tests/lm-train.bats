#!/usr/bin/env bats
load common
load model
load train

@test "twenty steps of every family and objective have PyTorch's losses" {
    while IFS=$'\t' read -r family objective losses; do
        echo "$family $objective"
        options=(--steps 20 --batch 100 --rate 3e-3 --dropout 0 --precision f32)
        [[ $objective != classes ]] || options+=(--columns 'text,context')
        near "$(train "$family" "$objective" "${options[@]}" | cells loss)" "$losses" 2e-4
    done < <(tail -n +2 "$FIXTURES/training/expected.tsv")
    equal "$(wc -l <"$FIXTURES/training/expected.tsv")" 37
}

@test "a model that was not changed is saved with the scores that it had" {
    for family in "${CAUSAL[@]}" "${MASKED[@]}"; do
        train "$family" tokens --rate 0 --steps 1
        score() { lm-infer --model "$1" --words 'the,very good' --precision f32 "$FAMILIES/rows.tsv" | cells 'logp:the'; }
        near "$(score out)" "$(score "$FAMILIES/$family")" 1e-5
    done
}

@test "the saved model has the last loss, and the folder holds the log" {
    rows tokens >rows.tsv
    train llama tokens --steps 5 --rate 0.01 --valid rows.tsv --precision f32 >log.tsv
    cmp log.tsv out/losses.tsv
    equal "$(echo out/* .[!.]*)" 'out/config.json out/losses.tsv out/model.safetensors out/tokenizer.json .[!.]*'
    lm-train --model out --steps 1 --valid rows.tsv --precision f32 rows.tsv -o again >again.tsv
    near "$(head -2 again.tsv | cells loss)" "$(tail -1 log.tsv | cut -f5)" 1e-6
}

@test "each objective has its own loss, and held-out rows are measured at the start, the end and between" {
    rows tokens | awk '{ print $0 "\t" (NR == 1 ? "objective" : NR % 2 ? "odd" : "even") }' >rows.tsv
    lm-train --model "$FAMILIES/gpt2" --steps 5 --valid rows.tsv --valid-every 3 rows.tsv -o out | of_split valid >log.tsv
    equal "$(cells step <log.tsv)" '0 0 3 3 5 5'
    equal "$(cells objective <log.tsv)" 'even odd even odd even odd'
    equal "$(cells tokens_seen <log.tsv)" '0 0 504 504 840 840'
}

@test "the rate warms up, then follows its schedule" {
    rates() { train gpt2 tokens --steps 6 --warmup 0.4 --rate 0.001 --schedule "$1" | cells rate; }
    near "$(rates linear)" '0 0.0005 0.001 0.00075 0.0005 0.00025' 1e-9
    near "$(rates cosine)" '0 0.0005 0.001 0.000853553 0.0005 0.000146447' 1e-9
    near "$(rates constant)" '0 0.0005 0.001 0.001 0.001 0.001' 1e-9
}

@test "an epoch sees each row once, in an order of its own" {
    train gpt2 tokens --epochs 3 --batch 1 --rate 0 --dropout 0 | cut -f5 | tail -n +2 | xargs -n4 >epochs
    equal "$(sort -u epochs | wc -l)" 3
    equal "$(xargs -n1 <epochs | sort | uniq -c | awk '{ print $1 }' | xargs)" '3 3 3 3'
    equal "$(train gpt2 tokens --epochs 2 --batch 3 | cells step)" '1 2 3 4'
}

@test "a step of many batches has the gradient of one" {
    rows tokens >once.tsv
    rec-cat once.tsv once.tsv once.tsv once.tsv once.tsv once.tsv once.tsv once.tsv once.tsv >often.tsv
    curve() { lm-train --model "$FAMILIES/qwen3" --steps 5 --batch 99 --rate 0.01 --precision f32 "$1" -o out | cells loss; }
    near "$(curve often.tsv)" "$(curve once.tsv)" 1e-4
}

@test "the same seed gives the same bytes, with activations kept or computed twice" {
    for family in gpt2 mpnet; do
        train $family tokens --steps 4 --rate 0.01
        rm -rf first && mv out first
        run -0 train $family tokens --steps 4 --rate 0.01 --recompute
        [[ $output == *'GB of memory, with activations computed twice'* ]]
        diff -r first out
        train $family tokens --steps 4 --rate 0.01 --seed 1
        run -1 cmp -s first/model.safetensors out/model.safetensors
    done
}

@test "dropout is the model's own unless it is given" {
    first() { train "$@" --steps 1 | cells loss; }
    equal "$(first bert tokens)" "$(first bert tokens --dropout 0.1)"
    equal "$(first llama tokens)" "$(first llama tokens --dropout 0)"
    [[ $(first bert tokens) != "$(first bert tokens --dropout 0)" ]]
}

LONG=(--model "$ROOT/fixtures/families/bert" --steps 300 --batch 2 --rate 0.003 --valid rows.tsv --keep best rows.tsv)

# Leaves out.checkpoint, wherever the kill finds the run.
kill_midway() {
    rows classes >rows.tsv
    mkfifo log
    lm-train "${LONG[@]}" --checkpoint-every 0 -o out >log 3>&- &
    { head -n 20 >/dev/null && kill -KILL $!; } <log
    wait $! || true
    [[ ! -e out ]]
}

@test "a killed run resumes to the bytes of an unbroken one" {
    kill_midway
    lm-predict --model out.checkpoint rows.tsv
    lm-train "${LONG[@]}" -o out >resumed.tsv 2>notes
    grep -q 'resuming after step' notes
    lm-train "${LONG[@]}" -o whole | cmp - resumed.tsv
    diff -r whole out
    equal "$(find . -name '*out.*')" ''
}

@test "a checkpoint of another run, or a damaged one, is refused and kept" {
    kill_midway
    refuses 1 'is the checkpoint of another model, other rows or other settings' lm-train "${LONG[@]}" --seed 1 -o out
    printf oops | dd of=out.checkpoint/model.safetensors bs=1 seek=20000 conv=notrunc status=none
    refuses 1 'model.safetensors: has changed since it was saved' lm-train "${LONG[@]}" -o out
    truncate -s -9 out.checkpoint/training.kict
    refuses 1 'training.kict: is cut, damaged' lm-train "${LONG[@]}" -o out
    [[ -d out.checkpoint && ! -e out ]]
}

@test "a loss that is not finite stops the run, and the last good model stays" {
    wild=(--rate 1e4 --decay 1 --schedule constant --warmup 0 --steps 50 --checkpoint-every 0)
    refuses 1 'lower --rate. The last good model is in' train gpt2 tokens "${wild[@]}"
    [[ ! -e out ]]
    lm-infer --model out.checkpoint --words the "$FAMILIES/rows.tsv"
    rm -r out.checkpoint
    refuses 1 'the loss is not finite after step 1' train gpt2 tokens --rate 1e30 --steps 1
    damaged qwen3
    refuses 1 'not finite before any update' lm-train --model model -o out <(rows tokens)
    [[ ! -e out ]]
}

@test "the best model on the held-out rows is kept" {
    rows classes >rows.tsv
    sed 's/sport$/x/; s/money$/sport/; s/x$/money/' rows.tsv >contrary.tsv
    train roberta classes --steps 60 --rate 0.01 --valid contrary.tsv --valid-every 5 --keep best --precision f32 | of_split valid >log.tsv
    best=$(tail -n +3 log.tsv | sort -k6,6gr -k5,5g | sed -n 1p)
    [[ $(cut -f1 <<<"$best") != 60 ]]
    kept=$(lm-train --model out --steps 1 --valid contrary.tsv --precision f32 rows.tsv -o again | sed -n 2p)
    near "$(cut -f5,6 <<<"$kept")" "$(cut -f5,6 <<<"$best")" 1e-5
}

@test "a folder with other files is never replaced" {
    mkdir out
    train gpt2 tokens
    train gpt2 tokens -o out/
    echo mine >out/notes.txt
    refuses 1 "holds 'notes.txt', which lm-train did not write" train gpt2 tokens
    cp -rL "$FAMILIES/gpt2" published
    refuses 1 'which lm-train did not write' train gpt2 tokens -o published
    refuses 1 'which lm-train did not write' train gpt2 tokens -o new --checkpoint published
    refuses 1 'Not a directory' train gpt2 tokens -o out/notes.txt
    refuses 1 'No such file' train gpt2 tokens -o absent/out
    refuses 2 'apart from -o' train gpt2 tokens -o new --checkpoint new/state
    ln -s . link
    refuses 2 'apart from -o' train gpt2 tokens -o new --checkpoint link/new
    diff -r "$FAMILIES/gpt2" published
    equal "$(cat out/notes.txt)" mine
}

@test "a full disk leaves the earlier model whole" {
    train gpt2 tokens
    cp -r out before
    limited() (ulimit -f 20 && train gpt2 tokens --seed 1)
    refuses 1 'File too large' limited
    diff -r before out
    equal "$(ls -A)" $'before\nout'
}

@test "the objective follows from the task or the columns" {
    architecture() {
        lm-train --model "$FAMILIES/bert" --steps 1 -o out "$@" >/dev/null && grep -o '"Bert[A-Za-z]*"' out/config.json
    }
    equal "$(rows tokens | architecture)" '"BertForMaskedLM"'
    equal "$(rows classes | architecture)" '"BertForSequenceClassification"'
    equal "$(rows choices | architecture)" '"BertForMultipleChoice"'
    equal "$(rows spans | architecture)" '"BertForQuestionAnswering"'
    equal "$(rows spans | architecture --task squad)" '"BertForQuestionAnswering"'
    refuses 2 'does not suit the kind of the task' train bert classes --task squad
}

@test "classes are sorted, and a head that has them all is kept whatever their order" {
    tsv 'text|label' 'a|10' 'b|9' 'c|0' | lm-train --model "$FAMILIES/bert" -o numbers
    equal "$(tsv text a | lm-predict --model numbers | head -1)" "$(tsv 'text|prediction|p:0|p:9|p:10')"
    rows classes >rows.tsv
    lm-train --model "$FAMILIES/bert" --columns text,context --steps 100 --rate 0.01 rows.tsv -o first
    { head -1 rows.tsv && tail -n +2 rows.tsv | tac | sed '/money/d; s/sport$/SPORT/'; } >others.tsv
    lm-train --model first --steps 1 --valid others.tsv others.tsv -o second | of_split valid >log.tsv
    equal "$(cells accuracy <log.tsv)" '100 100'
    cmp first/config.json second/config.json
    run -0 lm-train --model numbers rows.tsv -o third
    [[ $output == *'a new one takes its place'* ]]
}

@test "a model with one token type reads pairs, and GPT-2 an empty text" {
    altered_family roberta config.json 's/"model_type": "roberta"/"model_type": "bert"/'
    sed -i 's/"roberta\.\([^"]*\)":/"bert.\1"   :/g' model/model.safetensors
    rows choices | lm-train --model model -o out
    tsv 'text|label' '|a' 'b|c' | lm-train --model "$TINY_MODEL" -o out
    tsv 'id|text' '1|' | lm-predict --model out
}

@test "a finished model that cannot take its place is saved beside it" {
    mkdir out
    mkfifo late
    { rows tokens >rows.tsv && exec 4>late && touch out/mine && cat rows.tsv >&4; } 3>&- &
    refuses 1 'saved as ' lm-train --model "$FAMILIES/gpt2" -o out late
    equal "$(ls out)" mine
    lm-infer --model out.?????? --words the "$FAMILIES/rows.tsv"
}

@test "a checkpoint outlives a kill between the two renames of its replacement" {
    kill_midway
    mkdir -p .out.checkpoint.kict-draft/new
    rm -rf .out.checkpoint.kict-draft/old
    mv out.checkpoint .out.checkpoint.kict-draft/old
    run -0 lm-train "${LONG[@]}" -o out
    [[ $output == *'resuming after step'* ]]
}

@test "bad rows are refused with their line" {
    bad() { refuses 1 "$1" lm-train --model "$FAMILIES/gpt2" -o out < <(tsv "${@:2}"); }
    header='tokens|targets|weights'
    bad ':3: has 2 tokens, 1 targets and 2 weights' "$header" '1|2|1' '1 2|3|1 1'
    bad ":2: 'tokens' holds 300" "$header" '300|2|1'
    bad ":2: 'targets' holds -1" "$header" '3|-1|1'
    bad ":2: 'weights' holds -1" "$header" '3|1|-1'
    bad ":2: has 261 tokens, and the model's window only 260" "$header" "$(repeated 3 "$(repeated 260 '1 ')1|" | sed 's/|$//')"
    bad 'has no row with a weighted token' "$header" '3|1|0' '||'
    bad 'has no row with a weighted token' "$header"
    bad ":2: the label 'c' is not among the row's options" 'text|options|label' 'q|a b|c'
    bad "'label' has one class" 'text|label' 'a|Yes' 'b|yes '
    bad 'make them with lm-pack' text hello
    refuses 1 ':2: was packed with another tokenizer' lm-train --model "$FAMILIES/bert" -o out \
        < <(tsv text 'The team won.' | lm-pack --model "$FAMILIES/gpt2")
    tsv 'text|label' 'a|other' >valid.tsv
    refuses 1 "valid.tsv:2: the label 'other' is not among those of the training rows" train bert classes --valid valid.tsv
    [[ ! -e out ]]
}

@test "rows that are left out or cut are counted" {
    run -0 lm-train --model "$FAMILIES/gpt2" -o out < <(tsv 'tokens|targets|weights' '1 2|-100 3|0 1' '1|1|0')
    [[ $output == *'1 rows without a weighted token were left out'* ]]
    run -0 lm-train --model "$FAMILIES/bert" --max-tokens 20 -o out < <(tsv 'text|label' 'a|x' 'b|' "$(repeated 30 ' the')|y")
    [[ $output == *'1 rows without a label were left out'*'1 rows were cut to 20 tokens'* ]]
}

@test "a wrong call is refused" {
    refuses 2 '-o is required' lm-train --model "$FAMILIES/gpt2"
    refuses 2 'not both' train gpt2 tokens --steps 1 --epochs 1
    refuses 2 'need --valid' train gpt2 tokens --keep best
    refuses 2 '--betas takes two numbers' train gpt2 tokens --betas 0.9,1
    refuses 2 '--batch must be from 1' train gpt2 tokens --batch 0
    refuses 2 'int16 cannot train' train gpt2 tokens --precision int16
    refuses 2 '--max-tokens must be from' train bert classes --max-tokens 261
    refuses 2 'spans need two --columns' train bert spans --columns context
}

@test "a model too large for the memory is refused before it is read" {
    altered_family llama config.json 's/"intermediate_size": 40/"intermediate_size": 16000000/; s/"num_hidden_layers": 2/"num_hidden_layers": 1000/'
    refuses 1 'GB is free' lm-train --model model -o out <(rows tokens)
}
