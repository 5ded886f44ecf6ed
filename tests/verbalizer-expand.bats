#!/usr/bin/env bats
load common

OWN=$FIXTURES/verbalizers

# The words of a sentiment task, each with its class's initial and its source's.
expanded() {
    verbalizer-expand --task imdb "$@" | tee out | awk -F'\t' 'NR > 1 { print substr($1, 1, 1) ":" $2 ":" substr($4, 1, 1) }' | paste -sd' '
}

@test "WordNet gives each class hundreds of words, its name first and no opposite" {
    tsv 'class|word' 'no|bad' 'yes|good' 'play|Sports' 'state|politics' | verbalizer-expand | rec-cat --schema verbalizer >out
    equal "$(awk -F'\t' 'NR > 1 && !seen[$1]++ { print $2, $3, $4 }' out | paste -sd,)" \
        'bad 1 given,good 1 given,Sports 1 given,politics 1 given'
    equal "$(cut -f1 out | uniq -c | awk '$1 > 200' | wc -l)" 4
    for pair in no:terrible no:awful yes:excellent play:football play:coach state:senator state:Republican; do
        grep -qP "^${pair/:/\\t}\\t0\\.\\d+\\twordnet$" out
    done
    equal "$(cut -f2 out | sort | uniq -d)$(cut -f2 out | grep '[_ ]')" ''
}

@test "ConceptNet's weights add up, and opposites, phrases and other languages stay out" {
    equal "$(expanded --conceptnet <(gzip <"$OWN/assertions.csv") --dropped dropped)" \
        'n:bad:g n:awful:c n:poor:c p:good:g p:great:c p:fine:c'
    near "$(cells relevance <out)" '1 0.75 0.5 1 0.8 0.33333' 1e-5
    equal "$(rec-cat --columns word,reason dropped | sed 1d)" "$(tsv 'quality|shared' 'quality|shared')"
    equal "$(expanded --conceptnet "$OWN/assertions.csv" --threshold 0.6)" 'n:bad:g n:awful:c p:good:g p:great:c'
}

@test "vectors give cosines, as word2vec, GloVe and Numberbatch write them" {
    { sed 1d "$OWN/vectors.txt" && echo '. . . 1 0 0'; } | sed 's/$/ \r/' >glove.txt
    { sed '1!s,^,/c/en/,' "$OWN/vectors.txt" && echo '/c/fr/mauvais 1 0 0'; } | gzip >numberbatch.gz
    for file in "$OWN/vectors.txt" glove.txt numberbatch.gz; do
        equal "$(expanded --vectors "$file")" 'n:bad:g n:awful:v p:good:g p:great:v p:fine:v'
        near "$(cells relevance <out)" '1 0.8 1 0.92308 0.6' 1e-5
    done
}

@test "of several sources, each gives its best, and a word names the one that ranks it highest" {
    equal "$(expanded --vectors "$OWN/vectors.txt" --conceptnet "$OWN/assertions.csv" -n 2)" \
        'n:bad:g n:awful:v n:poor:c p:good:g p:great:v p:fine:v p:quality:c'
}

@test "a class that cannot grow, and a file of another kind, are refused" {
    refuses 1 "no word is related to 'World'" verbalizer-expand --task agnews --vectors "$OWN/vectors.txt"
    refuses 1 "vectors.txt:1: is not a line of ConceptNet" expanded --conceptnet "$OWN/vectors.txt"
    sed '3s/"weight"/"mass"/' "$OWN/assertions.csv" >bad.csv
    refuses 1 'bad.csv:3: is not a line' expanded --conceptnet bad.csv
    for line in 'word 1 2' 'word 1 2 x' 'word 1 nan 2' 'word 1 2 3,5'; do
        echo "$line" | cat "$OWN/vectors.txt" - >bad.txt
        refuses 1 'bad.txt:9: is not a word and then' expanded --vectors bad.txt
    done
    refuses 1 'read twice' expanded --vectors <(cat "$OWN/vectors.txt")
    refuses 1 'WordNet is needed' expanded --wordnet .
}
