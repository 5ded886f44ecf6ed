#!/usr/bin/env bats
load common

write_streams() {
    tsv 'id|label|text' '1|a|same' '2|a|one' '3|b|two' '4|c|both' '5||open' >rows
    tsv 'id|prediction' '1|b' '2|a' '3|a' '4|a' '5|a' >first
    tsv 'id|prediction' '1|b' '2|b' '3|b' '4|b' '5|b' >second
}

@test "the rows on which two methods differ say which is right" {
    write_streams
    label-compare --first first --second second rows 2>notes | rec-cat --schema disagreements >out
    equal "$(sed 1d out)" "$(tsv '2|a|one|a|b|first' '3|b|two|a|b|second' '4|c|both|a|b|neither' '5||open|a|b|')"
    grep -q '4 of 5 rows differ; the first is right on 1, and the second on 1' notes
}

@test "predictions for other rows are refused" {
    write_streams
    sed 3d first >skipping
    sed '$d' first >short
    refuses 1 "skipping:3: 'id' differs" label-compare --first skipping --second second rows
    refuses 1 'short: ends before' label-compare --first first --second short rows
    refuses 1 "first:6: 'id' differs" label-compare --first first --second second short
}
