#!/usr/bin/env bats
load common
load model

# vectors MODEL OPTION...: those of rows.tsv, on one line.
vectors() {
    lm-embed --model "$1" --column prompt --precision f32 "${@:2}" "$FAMILIES/rows.tsv" | cells vector
}

@test "every family has the vectors of transformers, with each pooling" {
    for family in "${CAUSAL[@]}" "${MASKED[@]}"; do
        echo "$family"
        [[ " ${MASKED[*]} " == *" $family "* ]] && end=first || end=last
        near "$(vectors "$FAMILIES/$family" --pooling mean)" "$(expected "$family" mean)" 1e-4
        near "$(vectors "$FAMILIES/$family" --pooling "$end")" "$(expected "$family" end)" 1e-4
    done
    near "$(vectors "$FAMILIES/mpnet" --precision bf16)" "$(expected mpnet end)" 0.02
    near "$(vectors "$FAMILIES/mpnet" --precision int16)" "$(expected mpnet end)" 1e-3
}

@test "the default is the mean, or what a sentence-transformers folder says in either spelling" {
    near "$(vectors "$FAMILIES/bert")" "$(expected bert mean)" 1e-4
    near "$(vectors "$FAMILIES/mpnet")" "$(expected mpnet end)" 1e-4
    altered_family mpnet config.json ''
    echo '{"pooling_mode": "mean"}' >model/1_Pooling/config.json
    echo '{}' >model/sentence_bert_config.json
    echo '{"model_max_length": 150}' >model/tokenizer_config.json
    near "$(vectors model)" "$(expected mpnet mean)" 1e-4
}

@test "a long text is cut and counted, and keeps its last special token" {
    tsv text 'a b c d e' 'a b c' >in.tsv
    lm-embed --model "$FAMILIES/bert" --max-tokens 5 in.tsv >out.tsv 2>notes
    equal "$(cat notes)" 'lm-embed: 1 texts were cut to 5 tokens'
    near "$(sed -n 2p out.tsv | cut -f2)" "$(sed -n 3p out.tsv | cut -f2)" 1e-5
    tsv text "$(repeated 5000 ' a')" | lm-embed --model "$FAMILIES/roberta" 2>notes >/dev/null
    equal "$(cat notes)" 'lm-embed: 1 texts were cut to 258 tokens'
}

@test "rows stay in order over several chunks" {
    paste "$FAMILIES/rows.tsv" "$FAMILIES/bert/expected.tsv" | rec-cat --columns prompt,mean |
        awk 'NR == 1 { print; next } { row[n++] = $0 } END { for (i = 0; i < 1100; i++) print row[i * 7 % n] }' |
        lm-embed --model "$FAMILIES/bert" --column prompt --precision f32 --binary | rec-cat >out.tsv
    equal "$(wc -l <out.tsv)" 1101
    sed -n '1p; 1000,$p' out.tsv >last.tsv
    near "$(cells vector <last.tsv)" "$(cells mean <last.tsv)" 1e-4
}

@test "a model needs no head, and a stream no rows" {
    altered_family bert model.safetensors 's/cls.predictions/cls.xxxxxxxxxxx/g'
    near "$(vectors model)" "$(expected bert mean)" 1e-4
    equal "$(tsv text | lm-embed --model model)" "$(tsv 'text|vector')"
}

@test "a module or a setting that is not supported is refused by name" {
    while IFS='|' read -r file edit message; do
        altered_family mpnet "$file" "$edit"
        refuses 1 "$message" vectors model
    done <<'END'
modules.json|s/models.Normalize/models.Dense/|the module sentence_transformers.models.Dense is not supported
modules.json|s/^]//|is damaged
1_Pooling/config.json|s/^{/{"pooling_mode_max_tokens": true,/|pooling_mode_max_tokens = true is not supported
1_Pooling/config.json|s/false/true/|has 2 pooling modes
sentence_bert_config.json|s/false/true/|do_lower_case = true is not supported
END
    altered_family mpnet config.json ''
    echo '{"default_prompt_name": "query"}' >model/config_sentence_transformers.json
    refuses 1 'default_prompt_name = "query" is not supported' vectors model
}

@test "a damaged model, a text without tokens and a wrong call are refused" {
    damaged qwen3
    refuses 1 'not finite' vectors model
    tsv 'id|text' '1|' | refuses 1 ':2: the text is empty' lm-embed --model "$TINY_MODEL"
    tsv prompt x | refuses 1 "no column 'text'" lm-embed --model "$TINY_MODEL"
    refuses 2 'sees no other' lm-embed --model "$TINY_MODEL" --pooling first
    refuses 2 '--pooling takes one of' lm-embed --model "$TINY_MODEL" --pooling max
    refuses 2 --max-tokens lm-embed --model "$FAMILIES/bert" --max-tokens 2
    refuses 2 --max-tokens lm-embed --model "$FAMILIES/bert" --max-tokens 261
}

@test "--split gives the mean of a long text's pieces, each with the prefix" {
    embed=(lm-embed --model "$FAMILIES/bert" --precision f32)
    pieces=$(tsv text 'a b c d' 'a e f g' | "${embed[@]}" | tail -n +2 | cut -f2 |
        awk '{ for (i = 1; i <= NF; i++) sum[i] += $i / 2 } END { for (i = 1; i <= NF; i++) print sum[i] }' | paste -sd' ')
    near "$(tsv text 'b c d e f g' | "${embed[@]}" --prefix 'a ' --max-tokens 7 --split | cells vector)" "$pieces" 1e-4
}

@test "every family has the openings of transformers" {
    for family in "${CAUSAL[@]}" "${MASKED[@]}"; do
        echo "$family"
        near "$(lm-embed --model "$FAMILIES/$family" --column prompt --precision f32 --opening "$FAMILIES/rows.tsv" |
            cells opening)" "$(grep "^$family"$'\t' "$FAMILIES/openings.tsv" | cut -f2)" 1e-3
    done
}

@test "a journal gives back its vectors, but not those of other settings, and survives a cut" {
    embed=(lm-embed --model "$FAMILIES/bert" --column prompt --precision f32 --opening "$FAMILIES/rows.tsv")
    "${embed[@]}" --journal journal >first.tsv
    "${embed[@]}" | cmp - first.tsv
    cp journal whole
    "${embed[@]}" --journal journal | cmp - first.tsv
    cmp journal whole
    truncate -s -5 journal
    near "$("${embed[@]}" --journal journal | cells vector)" "$(cells vector <first.tsv)" 1e-5
    equal "$(wc -c <journal)" "$(wc -c <whole)"
    "${embed[@]}" --journal journal --prefix 'a ' | cmp - <("${embed[@]}" --prefix 'a ')
    refuses 1 'some other file' "${embed[@]}" --journal first.tsv
    "${embed[@]}" | cmp - first.tsv
}
