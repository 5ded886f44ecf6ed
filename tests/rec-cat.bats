#!/usr/bin/env bats
load common

write_rows() {
    tsv 'id|text|tokens|logp:a' '1|x\ty\\|1 2|-0.5' '2|日本||-1e-30' >rows.tsv
}

@test "streams in both encodings are joined" {
    write_rows
    rec-cat --binary rows.tsv -o rows.bin
    equal "$(rec-cat rows.bin)" "$(cat rows.tsv)"
    equal "$(gzip -c rows.bin | rec-cat rows.tsv - rows.bin | cells id)" '1 2 1 2 1 2'
    refuses 1 'its columns differ' rec-cat rows.tsv <(echo id)
}

@test "a binary stream of version 1 opens whole, and is written the same" {
    rec-cat "$FIXTURES/formats/stream-v1.bin" | cmp - "$FIXTURES/formats/stream-v1.tsv"
    rec-cat --binary "$FIXTURES/formats/stream-v1.bin" | cmp - "$FIXTURES/formats/stream-v1.bin"
}

@test "a binary stream of a later version asks for an upgrade" {
    refuses 1 'version 2, and this kict reads version 1' rec-cat <(printf '\x89KICT\r\n\x1a\2\0\0\0')
}

@test "columns are chosen, ordered and dropped" {
    write_rows
    equal "$(rec-cat --columns tokens,ID rows.tsv)" "$(tsv 'tokens|id' '1 2|1' '|2')"
    equal "$(rec-cat --drop text,tokens,logp:a rows.tsv)" "$(tsv id 1 2)"
    refuses 1 "rows.tsv:1: no column 'label' among: id, text" rec-cat --columns label rows.tsv
    refuses 2 'leaves no column' rec-cat --drop id <<<id
    refuses 2 '--to takes one of' rec-cat --to xml /dev/null
}

@test "--schema checks columns and cells" {
    equal "$(tsv 'word|logp' 'a|-1' | rec-cat --schema prior | cells logp)" -1
    refuses 1 "no column 'logp'" rec-cat --schema prior <<<word
    refuses 1 ":2: column 'LOGP' holds 'low' where a number" rec-cat --schema prior <(tsv 'word|LOGP' 'a|low')
    refuses 2 "no schema 'owls'" rec-cat --schema owls <<<word
}

@test "text that does not fit a binary column's type names that column" {
    refuses 1 ":2: column 'count' holds 'many'" rec-cat --binary --columns count "$FIXTURES/formats/stream-v1.bin" \
        <(head -n 1 "$FIXTURES/formats/stream-v1.tsv" && tsv 'a|b|many|1|1|1')
}

@test "JSON Lines has numbers and lists, and is escaped once" {
    write_rows
    equal "$(rec-cat --to jsonl rows.tsv)" '{"id":"1","text":"x\ty\\","tokens":[1,2],"logp:a":-0.5}
{"id":"2","text":"日本","tokens":[],"logp:a":-1e-30}'
    equal "$(tsv 'text|logp' '"Q" & A, 1 < 2|-inf' | rec-cat --to jsonl)" '{"text":"\"Q\" & A, 1 < 2","logp":"-inf"}'
}

@test "CSV comes back through rec-import" {
    tsv 'id|text' '1|"Q" & A, 1 < 2' '2|a\nb;c' '3| lead' '4|' >rows.tsv
    rec-cat --to csv rows.tsv | rec-import | cmp - rows.tsv
}

@test "CSV holds no cell that a spreadsheet would run" {
    tsv '=h' '=1+1' '+a' '-2+3' '@SUM(A1)' '\t=1' '-1.5' 'a=b' >rows.tsv
    equal "$(rec-cat --to csv rows.tsv | paste -sd' ')" "'=h '=1+1 '+a '-2+3 '@SUM(A1) \"'"$'\t'"=1\" -1.5 a=b"
}

@test "a table is aligned by screen width, and shows no control character" {
    equal "$(tsv 'a|b' '日本語|x' $'\e[1m|y' | rec-cat --to table)" 'a       b
日本語  x
�[1m    y'
}

@test "a stream that an editor saved is still read" {
    equal "$(printf '\xef\xbb\xbfa\tb\t\r\n\r\nx\t\t\r\n  \r\n' | rec-cat)" "$(tsv 'a|b' 'x|')"
}

@test "what is no stream is refused, with its line" {
    refuses 1 'input:2: 1 cells under a header of 2' rec-cat <<<$'a\tb\nx'
    refuses 1 'input:2: a backslash starts no escape' rec-cat <<<$'a\nC:\\dir'
    refuses 1 'input:2: not UTF-8' rec-cat <<<$'a\n\xff'
    refuses 1 ':2: not UTF-8 text (it holds a NUL' rec-cat <(printf 'a\nx\0y\n')
}

@test "a column with a common name is text unless it stands among those of its stream" {
    equal "$(tsv 'targets|rate' 'Ann Lee|7' | rec-cat --to jsonl)" '{"targets":"Ann Lee","rate":"7"}'
    equal "$(tsv 'tokens|targets|weights' '1|2|0.5' | rec-cat --to jsonl)" '{"tokens":[1],"targets":[2],"weights":[0.5]}'
}
