# Loaded by the tests that run the tiny model.

# altered FILE SED-SCRIPT: makes ./model, the tiny model with that one file edited.
altered() {
    mkdir -p model
    cp "$TINY_MODEL"/{config.json,tokenizer.json,model.safetensors} model
    LC_ALL=C sed -i "$2" "model/$1"
}

# repeated COUNT TEXT: " the" is one token of the tiny model, so this makes texts of a known length.
repeated() {
    awk -v count="$1" -v text="$2" 'BEGIN { while (count--) printf "%s", text }'
}

FAMILIES=$FIXTURES/families
CAUSAL=(gpt2 opt opt-350m llama qwen2 qwen3)
MASKED=(bert roberta mpnet)
export FAMILIES CAUSAL MASKED

# altered_family NAME FILE SED-SCRIPT: makes ./model, that family's tiny model with one file edited.
altered_family() {
    rm -rf model
    cp -rL "$FAMILIES/$1" model
    LC_ALL=C sed -i "$3" "model/$2"
}

# expected NAME COLUMN: what transformers computed with that family's tiny model on rows.tsv.
expected() {
    cells "$2" <"$FAMILIES/$1/expected.tsv"
}

# damaged NAME: makes ./model, whose last weights are not numbers.
damaged() {
    altered_family "$1" config.json ''
    local size
    size=$(stat -c%s model/model.safetensors)
    head -c 64 /dev/zero | tr '\0' '\377' |
        dd of=model/model.safetensors bs=1 seek=$((size - 64)) conv=notrunc status=none
}

# token_row LABEL WORD:SCORE...: a row in which every other token scores -20.
token_row() {
    printf '%s\t' "$1"
    for pair in "${@:2}"; do
        echo "$(tsv text "${pair%:*}" | lm-tokenize --model "$TINY_MODEL" | cells tokens) ${pair##*:}"
    done | awk 'NF != 2 { exit 1 } { score[$1] = $2 }
        END { for (i = 0; i < 2000; i++) printf "%s%s", i in score ? score[i] : -20, i < 1999 ? " " : "\n" }'
}
