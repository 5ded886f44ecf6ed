#!/usr/bin/env bats
load common

TEXT='Grey owls hunt (at night) for mice in Zürich, they say.'

# many OBJECTIVE: the input and the answer of 300 examples of one text.
many() {
    { echo text && seq 300 | sed "s/.*/$TEXT/"; } | selfsup-build --objective "$1" |
        rec-cat --columns prompt,answer | sed -n 's/^Input: \(.*\)\\nOutput:\t/\1\t/p'
}

@test "rows pair up in twos, within a document if one is named" {
    tsv 'id|text' 'a|1' 'a|2' 'a|3' 'b|4' 'b|5' >in
    equal "$(selfsup-build --objective next-sentence in | cells prompt,answer)" \
        "$(tsv 'Input: 1\nOutput:|2 Input: 3\nOutput:|4')"
    equal "$(selfsup-build --objective next-sentence --document id in 2>errors | cells answer)" 2
    grep -q '3 of 5 sentences are unfit' errors
}

@test "the masked words, put back in their order, give the text" {
    many masked-words >out
    equal "$(awk -F'\t' '{ n = split($2, words, " "); for (i = 1; i <= n; i++) sub(/___/, words[i], $1); print $1 }' out | uniq -c)" \
        "    300 $TEXT"
    equal "$(cut -f2 out | awk '{ print NF }' | sort -u | paste -sd' ')" '1 2 3'
}

@test "the last phrase starts at the last function word, if that is in the second half" {
    equal "$(many last-phrase | uniq)" "$(tsv 'Grey owls hunt (at night) for mice ?|in Zürich, they say.')"
    equal "$(tsv text 'Of the grey owls few hunt well.' 'In it.' '' | selfsup-build --objective last-phrase | cells answer)" ''
}

@test "half of the texts are shuffled, and keep their words" {
    many shuffled >out
    near "$(grep -c 'Shuffled$' out)" 150 30
    equal "$(grep -F "$TEXT" out | cut -f2 | uniq) $(grep -vF "$TEXT" out | cut -f2 | uniq)" 'Original Shuffled'
    equal "$(cut -f1 out | tr -d '(),.' | tr ' ' '\n' | sort | uniq -c | awk '{ print $1 }' | uniq)" 300
    many shuffled | cmp - out
}

@test "a wrong call is refused" {
    refuses 2 'takes one of next-sentence' selfsup-build --objective other
    refuses 2 '--document is only for next-sentence' selfsup-build --objective shuffled --document id
    refuses 1 "'text'" selfsup-build --objective shuffled <<<title
}
