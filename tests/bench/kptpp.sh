#!/usr/bin/env bash
# One whole run of KPT++ on AG News, 10-shot: PGR, PDR, tuning and the test. It is timed from the rows and the word
# list to the predictions, with the models' loading. The peer is one PyTorch process, less its imports.
#
#   MODEL        (FacebookAI/roberta-base)
#   JUDGE        (MODEL with an untrained head, which costs the same)
#   VERBALIZER   a file for verbalizer-import (WordNet's expansion of the names)
#   TRAIN, TEST  files in AG News's layout (made from fixtures/news)
#   ROWS         test rows (2000)
#   THRESHOLDS   (1,1.2,1.5)
#   PRECISION    (bf16)
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"

model=$(lm-fetch "${MODEL:-FacebookAI/roberta-base}")
judge=${JUDGE:-$work/judge} thresholds=${THRESHOLDS:-1,1.2,1.5} precision=${PRECISION:-bf16}
template='{text} This topic is about {answer}.'
[[ ${JUDGE:-} ]] || printf 'text\tlabel\na\tacceptable\nb\tunacceptable\n' |
    lm-train --model "$model" --steps 1 --rate 0 -o "$judge" &>/dev/null
if [[ ${VERBALIZER:-} ]]; then
    verbalizer-import --task agnews "$VERBALIZER"
else
    verbalizer-expand --task agnews "$here/../../pipelines/tasks/agnews.names.tsv"
fi 2>/dev/null | rec-cat --columns class,word >"$work/words.tsv"

prompts() {
    prompt-build --task agnews --template "$template" --model "$model" --window 128 2>/dev/null |
        rec-cat --columns label,prompt,after
}
news_texts "${TEST:-}" "${ROWS:-2000}" | prompts >"$work/test.tsv"
news_texts "${TRAIN:-}" 200 | prompts >"$work/support.tsv"
news_texts "${TRAIN:-}" 400 | prompts | rec-sample --per-class 20 |
    rec-sample --per-class 10 --rest "$work/valid.tsv" -o "$work/train.tsv"
cd "$work"

whole_run() {
    set -e -o pipefail
    lm-infer --model "$1" --precision "$4" --verbalizer words.tsv --binary support.tsv -o scores.bin
    pgr-filter --judge "$2" --precision "$4" --template "$5" words.tsv |
        pdr-filter --support scores.bin --keep-all -o refined.tsv
    lm-train --model "$1" --precision "$4" --objective verbalizer --verbalizer refined.tsv --thresholds "$3" \
        --valid valid.tsv --keep best train.tsv -o tuned
    lm-infer --model tuned --precision "$4" --verbalizer tuned/verbalizer.tsv --binary test.tsv |
        label-predict --verbalizer tuned/verbalizer.tsv | rec-cat --columns label,prediction -o ours.tsv
}
export -f whole_run

ours=$(measure bash -c 'whole_run "$@"' _ "$model" "$judge" "$thresholds" "$precision" "$template")
ours+=" $(tail -n +2 tuned/losses.tsv | cut -f4 | uniq | wc -l)"
ours+=" $(awk 'NR > 1 { right += $1 == $2 } END { print 100 * right / (NR - 1) }' FS='\t' ours.tsv)"
theirs=$(measure "$python" "$here/kptpp_peer.py" "$model" "$judge" "$thresholds" "$precision" theirs)
echo '        seconds  peak MB  trials  accuracy'
awk '{ printf "kict    %7.1f %8.0f %7d %9.1f\nPyTorch %7.1f %8.0f %7d %9.1f\nratio   %7.2f\n",
    $1, $2, $3, $4, $7, $6, $8, $9, $7 / $1 }' <<<"$ours $theirs $(<theirs)"
