#!/usr/bin/env bats
# Files of version 1 must always open, and large ones are checked as they are read. The streams are in rec-cat.bats.
load common

TRIPLES=$FIXTURES/kb/triples.tsv

@test "an index of version 1 gives its senses, triples, in-links and questions" {
    kb=$FIXTURES/formats/index-v1.kb
    equal "$(kb-query --kb "$kb" mercury 'new york' | tail -n +2)" \
        "$(tsv 'mercury|metal-mercury|mercury|0.6|0.5' 'mercury|planet-mercury|Mercury (planet)|0.4|0.5' \
            'new york|new-york|New York|1|0.9')"
    mapfile -t ids < <(tail -n +2 "$TRIPLES" | cut -f1 | sort -u)
    equal "$(kb-query --kb "$kb" --triples "${ids[@]}" | sort)" "$(sort "$TRIPLES")"
    tsv text 'Mercury is a planet.' | entity-link --kb "$kb" >linked.tsv
    equal "$(cells entities <linked.tsv)" 'planet-mercury planet'
    [[ $(kpt-build --kb "$kb" --objective kqa linked.tsv | cells question) == *' an example of?' ]]
}

@test "vectors of version 1 still know their graph" {
    conve-eval --vectors "$FIXTURES/formats/vectors-v1.vec" --known "$TRIPLES" "$TRIPLES" >ranking.tsv
    equal "$(cells mrr <ranking.tsv) $(cells triples <ranking.tsv)" '1 10'
}

@test "a checkpoint of version 1 resumes" {
    cp "$FIXTURES/formats/checkpoint-v1" checkpoint
    run -0 conve-train "$TRIPLES" --width 9 --epochs 400 --rate 0.03 --negatives 4 --precision f32 --threads 1 \
        --valid "$TRIPLES" --checkpoint checkpoint -o entities.vec
    [[ $output == *'resuming after step 43 of 400'* ]]
    near "$(conve-eval --vectors entities.vec --known "$TRIPLES" "$TRIPLES" | cells mrr)" 1 0.1
}

@test "a training checkpoint of version 1 resumes" {
    cp -rL "$FIXTURES/formats/training-v1" model.checkpoint
    rec-import "$FIXTURES/training/classes.jsonl" >rows.tsv
    run -0 lm-train --model "$FIXTURES/families/opt-350m" --steps 400 --rate 0.003 --precision f32 --valid rows.tsv \
        --valid-every 10 --keep best rows.tsv -o model
    [[ $output == *'resuming after step '* ]]
    equal "$(lm-predict --model model rows.tsv | cells prediction)" "$(cells label <rows.tsv)"
}

# damage FILE OFFSET
damage() {
    printf 'oops' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "large vectors open at once, and damage is found where it is read" {
    # At this width the projection alone has over 128 MB.
    conve-train "$TRIPLES" --width 784 --epochs 0 -o large.vec
    tsv entities venus zinc >rows.tsv
    ker-score --vectors large.vec --targets rows.tsv rows.tsv -o before.tsv
    damage large.vec 50000000
    ker-score --vectors large.vec --targets rows.tsv rows.tsv | cmp - before.tsv
    refuses 1 'large.vec: is cut, damaged' conve-eval --vectors large.vec --known "$TRIPLES" "$TRIPLES"
    damage large.vec 10000
    refuses 1 'large.vec: is cut, damaged' ker-score --vectors large.vec --targets rows.tsv rows.tsv
    refuses 1 'large.vec: is cut, damaged' conve-export --vectors large.vec
}

@test "a large index opens at once, and damage is found where it is read" {
    cp -r "$FIXTURES/kb" tables
    awk 'BEGIN { for (name = "x"; length(name) < 2 ^ 19; name = name name) continue
        for (i = 0; i < 260; i++) print "long" i "\t" i "." name }' >>tables/entities.tsv
    tsv 'long|long7|1|1' >>tables/aliases.tsv
    kb-index tables -o large.kb
    kb-query --kb large.kb long -o whole.tsv
    damage large.kb $(($(grep -abo -m1 -P 'long7\x00' large.kb | cut -d: -f1) + 2 ** 18))
    equal "$(tsv text Venus | entity-link --kb large.kb | cells entities)" venus
    refuses 1 'large.kb: is cut, damaged' kb-query --kb large.kb long
    refuses 1 'large.kb: is cut, damaged' entity-link --kb large.kb < <(tsv text long)
}

@test "a classifier of version 1 gives what it gave" {
    ln -s "$FIXTURES/families/bert" bert
    XDG_CACHE_HOME=$PWD kict-classify --load "$FIXTURES/formats/classifier-v1" --precision f32 "$FIXTURES/tickets/new.csv" >out.tsv
    near "$(cells p:refund <out.tsv)" "$(cells p:refund <"$FIXTURES/formats/classifier-v1.tsv")" 1e-3
}
