#!/usr/bin/env bats
load common

imported() {
    verbalizer-import --task imdb "$@" | awk -F'\t' 'NR > 1 { print substr($1, 1, 1) ":" $2 }' | paste -sd,
}

@test "a line for each class, in the task's order, however it was saved" {
    printf '\xef\xbb\xbfbad,\xc2\xa0awful, awful,can'\''t,\r\ngood,one hundred\r\n\r\n\r\npoor\r\nrich' >words.txt
    equal "$(imported words.txt 2>notes)" "n:bad,n:awful,n:can't,p:good,p:one hundred"
    grep -q 'left out 1 repeats' notes
    equal "$(imported --choice 2 words.txt)" 'n:poor,p:rich'
}

@test "JSON is keyed by the classes, in any order" {
    echo '{"Positive": ["good", "gr\u00e8at"], "neg": "bad"}' >one.json
    equal "$(imported one.json)" 'n:bad,p:good,p:grèat'
    echo "[{}, $(cat one.json)]" >two.json
    equal "$(imported --choice 2 two.json)" 'n:bad,p:good,p:grèat'
}

@test "a word of two classes goes, except where it is the name" {
    printf '%s\n' bad,odd,good,poor good,odd,bad >words.txt
    equal "$(imported words.txt --dropped dropped)" 'n:bad,n:poor,p:good'
    equal "$(cells word <dropped)" 'odd good odd bad'
}

@test "streams and the task's words are merged, with their weights and sources" {
    printf '%s\n' 'Word;Class;Weight' 'poor;negative;2' 'rich;positive;' >own.csv
    verbalizer-import --task imdb --task-words own.csv >out
    equal "$(sed 1d out)" "$(tsv 'negative|bad|0|task' 'negative|poor|2|own.csv' 'positive|good|0|task' 'positive|rich|0|own.csv')"
    equal "$(imported <(cat out))" 'n:bad,n:poor,p:good,p:rich'
}

@test "a list that does not fit the task is refused" {
    while IFS='|' read -r message text; do
        printf '%b' "$text" >words.txt
        refuses 1 "$message" verbalizer-import --task imdb words.txt
    done <<'END'
words.txt:1: 3 lines start here, and the task has 2 classes|a\nb\nc
words.txt:2: words need commas|a\nb;c
holds 0 verbalizers|
'a' is the first word of two classes|a,b\na,c
has no class 'neutral'|{"neutral": ["a"]}
the class 'positive' has no word|{"negative": ["a"]}
'negative' needs a list of words|{"negative": [1]}
words.txt:2: is not JSON|{"negative":\n['a']}
END
}
