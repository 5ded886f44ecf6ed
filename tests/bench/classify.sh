#!/usr/bin/env bash
# kict-classify beside SetFit and plain class centres, on the same examples: accuracy, expected calibration error in
# ten bins, and the seconds of a whole run. kict is timed on a case's first seed; the others reuse its vectors.
#
#   FILES         a table with the columns task, train and test (AG News's layout in fixtures/news)
#   ON            tasks of it (all). TASK:fine takes the column `fine` as the label, TASK:skewed makes one class
#                 90% of the rows, and TASK:numbered renames the classes 0, 1, ...
#   METHODS       of default, fast, centres, tune and setfit (default fast centres setfit)
#   SHOTS, SEEDS  examples of each class (8); (12)
#   ROWS          the most test rows (2000)
#   SETFIT_STEPS  the most steps that SetFit trains for (its own default)
#   KEEP          a folder in which the runs are kept, so that a second call does only what is missing
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"

printf 'task\ttrain\ttest\nagnews\t%s\t%s\n' "$fixtures"/news/{train,test}.csv >"$work/files.tsv"
files=$(realpath "${FILES:-$work/files.tsv}") keep=$(realpath -m "${KEEP:-$work/keep}")
read -ra seeds <<<"${SEEDS:-12}"

# import TRAIN|TEST: the case's rows, as `label` and `text`.
import() {
    local TRAIN='' TEST='' member
    eval "$("$here/../../pipelines/files-of.sh" "$files" "$task" "$1")"
    member=$(sed -n "s/^${1,,}_member = //p" "$here/../../pipelines/tasks/$task.ini")
    rec-import --task "$task" ${member:+--member "$member"} "$TRAIN$TEST" 2>/dev/null |
        if [[ $variant == fine ]]; then
            rec-cat --columns label,fine,text | sed '1s/\tfine//; 2,$s/\t/_/'
        else
            rec-cat --columns label,text
        fi
}

draw_rows() {
    import TRAIN >train.tsv
    import TEST | rec-sample -n "${ROWS:-2000}" 2>/dev/null >test.tsv
    if [[ $variant == skewed ]]; then
        awk -F'\t' 'NR == FNR { if (FNR == 2) common = $1; room += $1 == common; next }
            FNR == 1 || $1 == common || ++others <= room / 9' test.tsv test.tsv | rec-cat -o test.tsv
    elif [[ $variant == numbered ]]; then
        awk -F'\t' -v OFS='\t' 'FNR > 1 { if (!($1 in code)) code[$1] = count++; $1 = code[$1] }
            { print >FILENAME ".new" }' train.tsv test.tsv
        mv train.tsv.new train.tsv && mv test.tsv.new test.tsv
    fi
    rec-cat --to csv test.tsv -o rows.csv
}

# run METHOD NAME: writes NAME.tsv, and if the run started from nothing, NAME.seconds.
run() {
    local options=(--examples examples.csv) journal=$keep/$task.journal
    ((shots)) || options=(--labels "$(tail -n +2 train.tsv | cut -f1 | sort -u | paste -sd,)")
    [[ $1 != fast && $1 != tune ]] || options+=("--$1")
    if [[ $1 == setfit ]]; then
        "$python" "$here/setfit_peer.py" examples.csv rows.csv "$work/found" 2>"$work/log" | tail -n 1 >"$2.seconds" ||
            { cat "$work/log" >&2 && return 1; }
    else
        # The pipeline that kict-classify would run, with a journal that outlasts it.
        kict-classify --show "${options[@]}" rows.csv -o "$work/found" |
            sed "s|\"\$work/journal\"|\"\$1\"|$([[ $1 != centres ]] || echo '; s/label-fit/& --centres/')" >pipeline
        [[ $1 != fast ]] || journal+=.fast
        [[ -e $journal && $1 != tune ]] && timing=/dev/null || timing=$2.seconds
        measure bash pipeline "$journal" | cut -d' ' -f1 >"$timing"
    fi
    rec-cat --columns label,prediction,confidence "$work/found" -o "$2.tsv"
}

# summary METHOD
summary() {
    local runs=("${seeds[@]/#/$1-$shots-}") error seconds
    error=$(awk -F'\t' 'FNR > 1 { gap[FILENAME, int($3 * 9.999)] += $3 - ($1 == $2); rows++ }
        END { for (bin in gap) sum += gap[bin] < 0 ? -gap[bin] : gap[bin]; print sum / rows }' "${runs[@]/%/.tsv}")
    seconds=$(find . -name "$1-$shots-*.seconds" -exec cat {} + | awk '{ sum += $1 } END { if (NR) printf "%.0f", sum / NR }')
    label-eval --metric accuracy "${runs[@]/%/.tsv}" | awk -v name="$case" -v shots="$shots" -v method="$1" -v error="$error" \
        -v seconds="$seconds" 'NR > 1 { printf "%-16s %5d  %-8s %8.1f %4.1f %4d %5d %6.3f %7s\n", name, shots, method, $2, $3, $4, $5, error, seconds }'
}

echo 'case             shots  method   accuracy  std runs  rows    ECE seconds'
for case in ${ON:-$(rec-import --header "$files" | rec-cat --columns task | tail -n +2)}; do
    IFS=: read -r task variant <<<"$case"
    mkdir -p "$keep/$case" && cd "$keep/$case"
    [[ -e rows.csv ]] || draw_rows
    for shots in ${SHOTS:-8}; do
        for method in ${METHODS:-default fast centres setfit}; do
            [[ $shots != 0 || ! $method =~ setfit|tune ]] || continue
            for seed in "${seeds[@]}"; do
                rec-sample --per-class "$shots" --seed "$seed" train.tsv 2>/dev/null | rec-cat --to csv -o examples.csv
                [[ -e $method-$shots-$seed.tsv ]] || run "$method" "$method-$shots-$seed"
            done
            summary "$method"
        done
    done
done
