#!/usr/bin/env bats
load common

setup_file() {
    export KB=$BATS_FILE_TMPDIR/kb
    kb-index "$FIXTURES/kb" -o "$KB"
}

questions() {
    entity-link --kb "$KB" | kpt-build --kb "$KB" --objective kqa "$@"
}

@test "a question asks for the tail of a triple, in the sentence's own words" {
    tsv text 'Quicksilver is a METAL.' | questions >out
    equal "$(cells prompt <out)" 'Quicksilver is a METAL.\nQuestion: What is Quicksilver an example of?\nAnswer:'
    equal "$(cells head,relation,tail,answer <out)" "$(tsv 'metal-mercury|is|metal|METAL')"
}

@test "a relation with no question of its own gets one from its name" {
    equal "$(tsv text 'Venus circles the Sun.' | questions | cells question)" \
        'Venus circles the Sun.\nQuestion: What is the star of Venus?'
}

@test "sentences that no triple joins are counted" {
    questions <"$FIXTURES/kb/sentences.tsv" >out 2>errors
    equal "$(cells id <out)" 'venus zinc york zurich'
    grep -q '1 of 5 sentences gave no question' errors
}

@test "the seed decides among a sentence's triples, each as often, however often an entity is named" {
    { echo text && yes 'The planet Venus, a planet, a planet by the Sun.' | head -n 600; } >in || true
    questions --seed 1 <in >one
    questions --seed 1 <in | cmp - one
    run -1 cmp <(questions --seed 2 <in) one
    near "$(grep -c orbits one)" 300 45
}

@test "rows that are not linked, or whose spans do not fit, are refused" {
    refuses 1 "'entities'" kpt-build --kb "$KB" --objective kqa "$FIXTURES/kb/sentences.tsv"
    tsv 'text|entities|spans' 'Venus|venus sun|text:0:5 text:6:9' >in
    refuses 1 "in:2: the span 'text:6:9'" kpt-build --kb "$KB" --objective kqa in
    tsv 'text|entities|spans' 'Venus|venus sun|text:0:5' >in
    refuses 1 'in:2: the row must have one span for each' kpt-build --kb "$KB" --objective kqa in
    refuses 1 'in:2: the row must have one span for each' kpt-build --objective mep in
    tsv 'text|title|entities|spans' 'Venus|Sun|sun|title:0:3' >in
    refuses 1 "in:2: a span lies outside the column 'text'" kpt-build --objective edg in
    refuses 2 'takes one of mep, edg, kqa' kpt-build --kb "$KB" --objective other in
    refuses 2 '--kb is required' kpt-build --objective kqa in
    refuses 2 '--intact is only for mep' kpt-build --objective edg --intact in
}

@test "a table gives questions to the relations that have none" {
    printf '%s\r\n' id,question 'orbits,What does {head} circle?' 'is,Not {head}?' >table.csv
    equal "$(tsv text 'Venus, Sun.' 'Zinc, metal.' | questions --questions table.csv | cells question)" \
        'Venus, Sun.\nQuestion: What does Venus circle? Zinc, metal.\nQuestion: What is Zinc an example of?'
    tsv text 'Venus, Sun.' | questions --questions "$ROOT/pipelines/wikidata-questions.tsv" | grep -q 'the star of'
    echo 'is,Again {head}?' >>table.csv
    refuses 1 "table.csv:4: the relation 'is' is listed twice" questions --questions table.csv <<<text
    tsv 'id|question' 'orbits|What is it?' >table.tsv
    refuses 1 'table.tsv:2: the question has no {head}' questions --questions table.tsv <<<text
}

@test "each entity is blanked or made random, half the time each, or left intact" {
    { echo text && yes 'Venus circles the Sun.' | head -n 800; } >in || true
    entity-link --kb "$KB" in >linked
    kpt-build --objective mep linked >out
    near "$(rec-cat --columns masks out | tail -n +2 | sort | uniq -c | awk '{ print $1 }')" '200 200 200 200' 40
    equal "$(grep -m 1 'blank random' out | cut -f1,7)" "$(tsv 'Venus circles the Sun.|⟦_ → Venus⟧ circles the ⟦? → Sun⟧.')"
    equal "$(kpt-build --objective mep --intact linked | cut -f6,7 | tail -n +2 | uniq)" \
        "$(tsv 'intact intact|⟦Venus⟧ circles the ⟦Sun⟧.')"
}

@test "a description is asked for from the sentence's mentions, each once" {
    tsv text 'Quicksilver is a Metal, a metal in Zürich.' 'Nothing here.' | entity-link --kb "$KB" |
        kpt-build --objective edg >out 2>errors
    equal "$(cells prompt,answer <out)" \
        "$(tsv 'Entities: Quicksilver, Metal, Zürich.\nText:|Quicksilver is a Metal, a metal in Zürich.')"
    grep -q '1 of 2 sentences gave no example' errors
}
