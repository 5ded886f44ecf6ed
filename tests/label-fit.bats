#!/usr/bin/env bats
# With label-apply.
load common

EVIDENCE=$FIXTURES/fit/evidence.tsv

# Fits standard input, and prints the first class's probability in each unlabelled row.
fitted() {
    label-fit -o classifier.tsv
    grep -v '^name\|^example' "$EVIDENCE" | label-apply --classifier classifier.tsv | cells p:owl
}

expected() {
    cells "$1" <"$FIXTURES/fit/expected.tsv"
}

@test "the probabilities are NumPy's, with examples, names or both" {
    near "$(fitted <"$EVIDENCE")" "$(expected all)" 1e-3
    near "$(grep -v ^example "$EVIDENCE" | fitted)" "$(expected no_examples)" 1e-3
    near "$(grep -v ^name "$EVIDENCE" | fitted)" "$(expected no_names)" 1e-3
    rec-cat --schema classifier classifier.tsv >/dev/null
}

@test "names that differ only in digits or single letters are not used" {
    for names in '0 1 2' 'A B C' 'LABEL_0 LABEL_1 LABEL_2'; do
        near "$(awk -v names="text $names" 'BEGIN { split(names, name) } { print $0 "\t" name[NR] }' "$EVIDENCE" | fitted)" \
            "$(expected no_names)" 1e-3
    done
    tsv 'role|label|vector' 'name|0|1 0' 'name|1|0 1' | refuses 1 'their names no meaning' label-fit
}

@test "it estimates the accuracy, and says when the examples are too few" {
    { tsv 'label|vector' && seq -f $'a\t9 1 %g' 10 && seq -f $'b\t1 9 %g' 10; } >examples.tsv
    equal "$(label-fit examples.tsv 2>&1 >/dev/null)" \
        'label-fit: the accuracy is about 100% (84% to 100%): 20 of 20 examples were right when held out'
    [[ $(sed -n '1,3p; 12,13p' examples.tsv | label-fit 2>&1) == *'too few'*'4 of 4'*'51% to 100%'* ]]
    [[ $(sed -n '1,2p; 12p' examples.tsv | label-fit 2>&1) == *'too few'*'two of a class'* ]]
}

@test "--centres takes the nearest mean, by cosine" {
    tsv 'label|vector' 'a|1 0' 'a|0 5' 'B|-1 0' 'b |-1 0' '|-9 9' | label-fit --centres -o classifier.tsv
    near "$(cells vector_weights <classifier.tsv)" '70.711 70.711 -100 0' 1e-3
    equal "$(tsv vector '-1 3' '-1 2' | label-apply --classifier classifier.tsv | cells prediction)" 'a B'
}

@test "vectors that are all alike give equal probabilities" {
    tsv 'label|vector' 'a|1 1' 'b|1 1' 'a|1 1' 'b|1 1' '|1 1' | label-fit -o classifier.tsv
    near "$(tsv vector '1 1' '0 0' | label-apply --classifier classifier.tsv | cells p:a)" '0.5 0.5' 0.01
}

@test "evidence or a classifier that cannot serve is refused" {
    tsv 'label|vector' 'a|1 0' '|0 1' | refuses 1 'fewer than two classes' label-fit
    tsv 'label|vector' 'a|1 0' 'b|0 1 2' | refuses 1 ":3: 'vector' has 3 numbers where 2" label-fit
    tsv 'label|vector' 'a|1 0' 'b|nan 1' | refuses 1 ':3:' label-fit
    tsv 'role|label|vector' 'name|a|1 0' 'name|b|0 1' 'example|a|1 0' | refuses 1 "'b' has no example" label-fit
    { tsv 'label|vector' && seq -f $'%g\t1' 1001; } | refuses 1 ':1002: more classes than the limit' label-fit
    label-fit "$EVIDENCE" -o classifier.tsv
    tsv vector '1 2' | refuses 1 "no column 'opening'" label-apply --classifier classifier.tsv
    tsv 'vector|opening' '1|1' | refuses 1 'with one model' label-apply --classifier classifier.tsv
    refuses 1 "no column 'class'" label-apply --classifier "$EVIDENCE" "$EVIDENCE"
    refuses 2 '--classifier is required' label-apply
}
