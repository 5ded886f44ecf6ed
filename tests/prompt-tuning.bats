#!/usr/bin/env bats
# lm-train's objectives at a mask.
load common
load model
load train

OWN=$FIXTURES/prompt-tuning

# tune FAMILY OBJECTIVE CLASSES [OPTION...]: trains into ./out, and prints the losses.
tune() {
    lm-train --model "$FAMILIES/$1" --objective "$2" --verbalizer "$OWN/words-$3.tsv" --rate 0.003 --precision f32 \
        -o out "${@:4}" "$OWN/rows-$3.tsv"
}

# The mean cross-entropy of the predictions on standard input.
entropy() {
    awk -F'\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        { sum -= log($at["p:" $at["label"]]) } END { print sum / (NR - 1) }'
}

@test "the losses and the words' weights are PyTorch's, with two classes and with fourteen" {
    while IFS=$'\t' read -r family objective classes losses weights; do
        echo "$family $objective $classes"
        near "$(tune "$family" "$objective" "$classes" --steps 10 --dropout 0 --word-rate 0.06 | cells loss)" "$losses" 2e-4
        # Where a weight's gradient is near 0, Adam magnifies the rounding of f32.
        [[ $objective == soft ]] || near "$(cells weight <out/verbalizer.tsv)" "$weights" 1e-3
    done < <(tail -n +2 "$OWN/expected.tsv")
    equal "$(wc -l <"$OWN/expected.tsv")" 9
}

@test "the saved model and verbalizer give the last loss through lm-infer and label-predict" {
    for option in --precision=f32 --first-token; do
        loss=$(tune roberta verbalizer 14 --valid "$OWN/rows-14.tsv" $option | tail -1 | cut -f5)
        near "$(lm-infer --model out --verbalizer out/verbalizer.tsv --precision f32 "$OWN/rows-14.tsv" |
            label-predict --verbalizer out/verbalizer.tsv | entropy)" "$loss" 1e-4
    done
}

@test "a soft head gives the last loss through lm-predict, and its folder is still a masked model" {
    loss=$(tune bert soft 14 --valid "$OWN/rows-14.tsv" | tail -1 | cut -f5)
    near "$(lm-predict --model out --precision f32 "$OWN/rows-14.tsv" | entropy)" "$loss" 1e-4
    lm-infer --model out --words the "$OWN/rows-2.tsv"
}

@test "a soft head starts from each class's first word alone" {
    start() { tune roberta soft 2 --steps 1 --dropout 0 --verbalizer "$1" | cells loss; }
    cut -f1,2 "$OWN/words-2.tsv" >all.tsv
    awk '!seen[$1]++' all.tsv >first.tsv
    equal "$(start all.tsv)" "$(start first.tsv)"
}

@test "words with the same tokens get a warning" {
    tsv 'class|word' 'c0|very good' 'c1|very bad' >words.tsv
    run -0 tune bert verbalizer 2 --verbalizer words.tsv --first-token
    [[ $output == *'will tie'* ]]
}

@test "bf16 follows f32" {
    near "$(tune roberta verbalizer 14 --precision bf16 | cells loss)" "$(tune roberta verbalizer 14 | cells loss)" 0.02
}

CHOOSE=(--valid "$OWN/rows-2.tsv" --keep best)

@test "each threshold trains from the same start, and the best of all is saved with its words" {
    tune bert verbalizer 2 "${CHOOSE[@]}" --thresholds 1.5,0.5,1.2,1 >all.tsv
    equal "$(cut -f4 all.tsv | uniq | xargs)" 'objective pdr>=1.5 pdr>=0.5 pdr>=1'
    mv out chosen
    best=$(of_split valid <all.tsv | tail -n +3 | sort -k6,6gr -k5,5g | sed -n 1p | cut -f4)
    for threshold in 1.5 0.5 1; do
        awk -F'\t' -v least=$threshold 'NR == 1 || !seen[$1]++ || $4 >= least' "$OWN/words-2.tsv" >kept.tsv
        tune bert verbalizer 2 "${CHOOSE[@]}" --verbalizer kept.tsv >alone.tsv
        near "$(of_split train <alone.tsv | cells loss)" "$(grep -P "\ttrain\tpdr>=$threshold\t" all.tsv | cut -f5 | xargs)" 1e-5
        if [[ $best == "pdr>=$threshold" ]]; then
            equal "$(cells word <chosen/verbalizer.tsv)" "$(cells word <kept.tsv)"
            near "$(cells weight <chosen/verbalizer.tsv)" "$(cells weight <out/verbalizer.tsv)" 1e-5
            checked=yes
        fi
    done
    [[ $checked ]]
}

@test "a run that is stopped in a later trial resumes to the bytes of an unbroken one" {
    long=(bert verbalizer 2 "${CHOOSE[@]}" --thresholds '0.5,1,1.5' --epochs 40)
    { tune "${long[@]}" --checkpoint-every 0 || true; } | sed -n '/^50\t/q'
    [[ ! -e out ]]
    run -0 tune "${long[@]}"
    [[ $output == *'resuming after step '* ]]
    tune "${long[@]}" -o whole
    diff -r whole out
}

@test "a task gives the classes and their words" {
    tsv 'prompt|label' 'A|1' 'B|sports' | lm-train --model "$FAMILIES/roberta" --objective verbalizer --task agnews -o out
    equal "$(cells word <out/verbalizer.tsv)" 'World Sports Business Technology'
}

@test "what cannot be tuned is refused" {
    refuses 1 'this model has none' tune gpt2 verbalizer 2
    refuses 1 "the label 'c2' is not among the verbalizer's classes" tune bert verbalizer 14 --verbalizer "$OWN/words-2.tsv"
    cut -f1,2 "$OWN/words-2.tsv" >plain.tsv
    refuses 1 "has no 'pdr'" tune bert verbalizer 2 "${CHOOSE[@]}" --verbalizer plain.tsv --thresholds 1
    refuses 2 '--thresholds takes up to 20 numbers' tune bert verbalizer 2 "${CHOOSE[@]}" --thresholds 1,x
    refuses 2 'needs --verbalizer, --valid and --keep best' tune bert verbalizer 2 --thresholds 1
    refuses 2 'has no meaning' tune bert soft 2 "${CHOOSE[@]}" --thresholds 1
    refuses 2 'are for --objective verbalizer or soft' tune bert classes 2
    refuses 2 'needs --task or --verbalizer' lm-train --model "$FAMILIES/bert" --objective soft "$OWN/rows-2.tsv" -o out
    refuses 1 ':2: the prompt has' lm-train --model "$FAMILIES/bert" --objective soft --task agnews -o out \
        < <(tsv 'prompt|label' "$(repeated 300 ' the')|1")
}
