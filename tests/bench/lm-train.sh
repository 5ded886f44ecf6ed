#!/usr/bin/env bash
# Training on weighted tokens beside PyTorch with autocast, fused AdamW and the head on the weighted positions only.
# Both rates leave out loading, the first step and saving. The memory is each whole process's peak.
#
#   MODEL         (openai-community/gpt2)
#   SEQUENCES     a stream from lm-pack (random tokens, LENGTH in a row, of which the share WEIGHTED has weight)
#   LENGTH, WEIGHTED  (1024, 0.35, which is KPT's share)
#   STEPS, BATCH  (4, 4)
#   DROPOUTS      (0 0.1); with dropout, PyTorch cannot use its fused attention
#   PRECISION     (bf16)
#   PEER_ROWS     how many rows the peer takes at once (1)
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"

model=$(lm-fetch "${MODEL:-openai-community/gpt2}")
steps=${STEPS:-4} batch=${BATCH:-4} precision=${PRECISION:-bf16}
if [[ ${SEQUENCES:-} ]]; then
    rec-sample -n $((steps * batch)) "$SEQUENCES"
else
    awk -v rows=$((steps * batch)) -v size="${LENGTH:-1024}" -v share="${WEIGHTED:-0.35}" 'BEGIN {
        print "tokens\ttargets\tweights"
        for (srand(1); rows--;)
            for (column = 1; column <= 3; column++)
                for (i = 1; i <= size; i++)
                    printf "%d%s", (column < 3 ? rand() * 30000 : rand() < share), (i < size ? " " : column < 3 ? "\t" : "\n")
    }'
fi >"$work/rows.tsv"

# Reads "step, tokens seen" as they come, and prints the tokens a second after the first step.
pace() {
    while read -r step tokens _; do
        echo "$EPOCHREALTIME $step $tokens"
    done | awk '$2 == 1 { start = $1; first = $3 } END { print ($3 - first) / ($1 - start) }'
}

# timed COMMAND...: prints its tokens a second and its peak memory in MB.
timed() {
    env time --format '%M' --output "$work/usage" "$@" 2>"$work/log" | LC_ALL=C pace || { cat "$work/log" >&2 && return 1; }
    awk '{ print $1 * 1024 / 1e6 }' "$work/usage"
}

echo 'dropout  tokens/s  peer tokens/s  ratio  peak MB  peer MB'
for dropout in ${DROPOUTS:-0 0.1}; do
    options=(--model "$model" --steps "$steps" --batch "$batch" --dropout "$dropout" --precision "$precision")
    ours=$(timed lm-train "${options[@]}" "$work/rows.tsv" -o "$work/model")
    theirs=$(timed "$python" "$here/lm_train_peer.py" "${options[@]}" --rows "${PEER_ROWS:-1}" "$work/rows.tsv")
    xargs <<<"$dropout $ours $theirs" | awk '{ printf "%-7s %9.0f %14.0f %6.2f %8.0f %8.0f\n", $1, $2, $4, $2 / $4, $3, $5 }'
done
