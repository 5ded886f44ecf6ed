#!/usr/bin/env bash
# kict-classify --fast on a long file. Each row is so many news texts as make about 150 tokens.
#
#   TEXTS   a file in AG News's layout (made from fixtures/news)
#   ROWS    (5000)
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"

cd "$work"
news_texts "${TEXTS:-}" 5000 | rec-cat --columns label,text >news.tsv
rec-sample --per-class 8 news.tsv | rec-cat --to csv -o examples.csv
awk -F'\t' -v count="${ROWS:-5000}" 'NR > 1 { texts[size++] = $2 }
    END {
        print "text"
        for (state = 1; count--;) {
            for (text = ""; length(text) < 600; text = text " " texts[state % size]) state = state * 48271 % 2147483647
            print text
        }
    }' news.tsv >rows.tsv
tokens=$(lm-tokenize --model "$(lm-fetch intfloat/e5-small-v2)" rows.tsv | awk -F'\t' 'NR > 1 { sum += split($2, _, " ") } END { print sum / (NR - 1) }')
rec-cat --to csv rows.tsv -o rows.csv
measure kict-classify --fast --examples examples.csv rows.csv |
    awk -v rows="${ROWS:-5000}" -v tokens="$tokens" '{ printf "%d rows of %.0f tokens: %.1f s, %d MB\n", rows, tokens, $1, $2 }'
