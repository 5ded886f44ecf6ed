#!/usr/bin/env bats
load common

OWN=$FIXTURES/verbalizers

# filtered CLASSES [OPTION...]
filtered() {
    pdr-filter --support "$OWN/support-$1.tsv" "${@:2}" "$OWN/words-$1.tsv"
}

# reference CLASSES CONDITION: the words whose NumPy scores meet it. The first CLASSES are names.
reference() {
    awk -F'\t' "NR > 1 { name = NR <= $1 + 1; cosine = \$3; alone = \$4; correlation = \$5; if ($2) print \$1 }" \
        "$OWN/scores-$1.tsv" | paste -sd' '
}

@test "the scores are NumPy's, with two classes and with fourteen" {
    for classes in 2 14; do
        scores=$OWN/scores-$classes.tsv
        filtered $classes --keep-all >out
        near "$(cells pdr <out)" "$(cells cosine <"$scores")" 1e-4
        near "$(cells deviation <out)" "$(cells deviation <"$scores")" 1e-5
        near "$(filtered $classes --keep-all --no-deviation | cells pdr)" "$(cells cosine_alone <"$scores")" 1e-4
        near "$(filtered $classes --keep-all --similarity correlation | cells pdr)" "$(cells correlation <"$scores")" 5e-3
    done
}

@test "the weighted words give NumPy's class probabilities" {
    for classes in 2 14; do
        label-predict --verbalizer "$OWN/words-$classes.tsv" --combine mean "$OWN/support-$classes.tsv" >out
        near "$(rec-cat --columns "$(seq -s, -f p:c%g 0 $((classes - 1)))" out | sed 1d)" "$(sed 1d "$OWN/classes-$classes.tsv")" 1e-5
    done
}

@test "words under the threshold go, with their scores and reasons, but no class's name does" {
    filtered 14 --threshold 1.5 --dropped dropped >kept 2>notes
    equal "$(cells word <kept)" "$(reference 14 'name || cosine >= 1.5')"
    equal "$(rec-cat --schema dropped dropped | cells word)" "$(reference 14 '!name && cosine < 1.5')"
    equal "$(head -n 1 dropped)" "$(tsv 'class|word|weight|pdr|deviation|reason')"
    grep -q "dropped $(($(wc -l <dropped) - 1)) of 42 words (.*%): distribution" notes
    equal "$(filtered 2 --threshold 1e9 | cells word)" 'w0 w1'
    equal "$(filtered 2 --no-deviation | cells word)" "$(reference 2 'name || alone >= 1')"
}

@test "a word that runs against its class goes at any threshold" {
    filtered 14 --similarity correlation --threshold 0 --dropped dropped >kept
    equal "$(cells word <dropped)" "$(reference 14 'correlation < 0')"
    equal "$(cells reason <dropped | tr ' ' '\n' | sort -u)" negative
}

@test "a quantile takes the lowest share of each class" {
    better=$(awk -F'\t' 'NR > 15 { word[NR - 16] = $1; score[NR - 16] = $3 }
        END { for (i = 0; i < 28; i++) if (score[i] > score[(i + 14) % 28]) print word[i] }' "$OWN/scores-14.tsv" | paste -sd' ')
    equal "$(filtered 14 --quantile 0.5 | sed 2,15d | cells word)" "$better"
}

@test "words that are rare in the prior go first" {
    { tsv 'word|logp|quantile' 'w0|-9|0.1' 'w1|-9|0.9' 'w2|-9|0.49' && seq -f $'w%g\t-9\t0.5' 3 15; } >prior
    filtered 2 --prior prior --threshold 0 --dropped dropped >kept
    equal "$(rec-cat --columns word,quantile,reason dropped | sed 1d)" "$(tsv 'w2|0.49|frequency')"
    equal "$(filtered 2 --prior prior --threshold 0 --frequency 0.6 | cells word)" 'w0 w1'
    refuses 1 "has no column 'quantile'" filtered 2 --prior <(cut -f1,2 prior)
}

@test "constant and tiny probabilities give finite scores" {
    tsv 'logp:a|logp:b|logp:c|logp:d' '-1|-2000|-3|-900' '-2000|-1|-3|-3000' >support
    tsv 'class|word' 'x|a' 'y|b' 'x|c' 'x|d' >words
    equal "$(pdr-filter --support support --no-deviation --keep-all words | cells pdr)" '1e+30 1e+30 1 1e+30'
    equal "$(pdr-filter --support support --similarity correlation words | cells word)" 'a b d'
}

@test "what cannot be scored is refused, and leaves no file" {
    refuses 1 "no column 'logp:w16'" pdr-filter --support "$OWN/support-2.tsv" "$OWN/words-14.tsv" -o out --dropped dropped
    refuses 1 'two or more rows' pdr-filter --support <(head -n 2 "$OWN/support-2.tsv") "$OWN/words-2.tsv"
    refuses 1 'has one class' pdr-filter --support "$OWN/support-2.tsv" <(head -n 2 "$OWN/words-2.tsv")
    refuses 2 'give one of' filtered 2 --threshold 1 --quantile 0.5
    refuses 2 'a file of its own' filtered 2 -o out --dropped ./out
    equal "$(ls)" ''
}
