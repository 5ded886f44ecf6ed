#!/usr/bin/env bash
# Labels a user's file. It writes a pipeline of the other tools, and then runs or shows it.
# shellcheck disable=SC2016 # the pipeline's own variables are expanded when it runs
set -euo pipefail
PATH=$(dirname "$(realpath -- "$0")"):$PATH

usage() {
    cat <<'END'
Usage:
  kict-classify --examples labelled.csv texts.csv
  kict-classify --labels billing,delivery,refund texts.csv
  kict-classify partly-labelled.csv
  kict-classify --load FOLDER [texts.csv]

Write a file's rows with a prediction, a confidence, and the probability of each class.

Options:
  --examples=FILE       Labelled rows to learn from
  --labels=A,B          Or only the names of the classes
  --text=A,B            The columns that make the text (found if there is no doubt)
  --label=NAME          The column of the examples' labels (likewise)
  -o, --output=PATH     Write a .csv, .tsv or .jsonl file, whole or not at all
  --to=NAME             csv, tsv or jsonl, whatever the file's name (tsv)
  --min-confidence=P    Leave the prediction empty below this
  --replace             Replace the predictions that the file already has
  --fast                Use a smaller model
  --tune                Tune a masked model with KPT++
  --judge=MODEL         With --tune: the judge of its label words' grammar
  --template=PATTERN    With --tune: its template ('{text} This is about {answer}.')
  --model=MODEL         Another model: a hub name or a folder
  --save=FOLDER         Keep the classifier
  --load=FOLDER         Apply one that was kept; on a pipe, line by line
  --show                Print the pipeline, and run nothing
  --encoding=NAME       The files' encoding, such as windows-1252 (UTF-8)
  --examples-encoding=NAME  That of the examples, if it differs
  --format=NAME, --separator=CHAR, --quotes=yes|no, --skip=N, --columns=A,B, --header
                        The layout of the file to label, as for rec-import
  --seed=N, --threads=N, --device=NAME, --precision=NAME
  -h, --help            Show this help
  --version             Show the version
END
}

say() {
    printf 'kict-classify: %s\n' "$1" >&2
}

die() {
    say "$1"
    exit "${2:-1}"
}

read_options() {
    local name
    while (($#)); do
        [[ ! $1 =~ ^--(fast|tune|show|replace|header)= ]] || die "${1%%=*} takes no value" 2
        [[ $1 != --*=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
        [[ $1 != -o ]] || set -- --output "${@:2}"
        name=${1#--}
        case $1 in
        -h | --help) usage && exit ;;
        --version) echo 'kict-classify (kict) @VERSION@' && exit ;;
        --fast | --tune | --show | --replace | --header) given[$name]='' ;;
        --examples | --labels | --text | --label | --output | --to | --min-confidence | --judge | --template | --model | \
            --save | --load | --encoding | --examples-encoding | --format | --separator | --quotes | --skip | --columns | \
            --seed | --threads | --device | --precision)
            [[ ${2:-} ]] || die "$1 needs a value; see kict-classify --help" 2
            given[$name]=$2 && shift
            ;;
        --) files+=("${@:2}") && break ;;
        -?*) die "unknown option $1; see kict-classify --help" 2 ;;
        *) files+=("$1") ;;
        esac
        shift
    done
}

has() {
    [[ -v given[$1] ]]
}

# excludes OPTION OTHER...
excludes() {
    for other in "${@:2}"; do
        ! has "$1" || ! has "$other" || die "--$1 excludes --$other; see kict-classify --help" 2
    done
}

check_options() {
    ((${#files[@]} < 2)) || die 'name one file to label, and the examples with --examples' 2
    if ((${#files[@]} == 0)) && [[ -c /dev/stdin ]] && ! has load; then # nothing is piped in
        [[ -v given[save] && -v given[examples] ]] || die 'name a file to label; see kict-classify --help' 2
        files=("${given[examples]}")
    fi
    [[ ! ${given[output]:-} -ef ${given[examples]:-} ]] || die '-o would overwrite the examples; name another file' 2
    excludes load examples labels label fast tune model save
    excludes fast tune model
    excludes tune labels
    has tune || ! { has judge || has template; } || die '--judge and --template are for --tune' 2
    [[ ${given[model]:-}${given[template]:-} != *$'\n'* ]] || die '--model and --template take one line' 2
}

# The settings that a kept classifier needs beside its numbers.
choose_settings() {
    settings=([format]=1 [kind]=fitted [model]=intfloat/e5-base-v2)
    ! has fast || settings[model]=intfloat/e5-small-v2
    ! has tune || settings+=([kind]=tuned [model]=FacebookAI/roberta-base [template]=${given[template]:-'{text} This is about {answer}.'})
    ! has model || settings[model]=${given[model]}
    [[ ! -d ${settings[model]} ]] || settings[model]=$(realpath -- "${settings[model]}")
    # These models were trained with a prefix on every text.
    [[ ! ${settings[model],,} =~ (^|[/-])e5-(small|base|large) ]] || settings[prefix]='query: '
}

read_settings() {
    local file=${given[load]}/settings line
    [[ -f $file ]] || die "${given[load]}: is not a folder that --save made"
    while IFS= read -r line; do
        [[ $line =~ ^([a-z]+)=(.*)$ ]] || die "$file: is damaged; save the classifier again"
        settings[${BASH_REMATCH[1]}]=${BASH_REMATCH[2]}
    done <"$file"
    [[ ${settings[format]:-} == 1 && ${settings[kind]:-} =~ ^(fitted|tuned)$ && ${settings[model]:-} ]] ||
        die "$file: is damaged, or from a later kict"
}

# Each word, quoted for the shell, after a space.
quoted() {
    for word; do
        [[ $word =~ ^[[:alnum:]/.,:=_+-]+$ ]] && printf ' %s' "$word" || printf ' %s' "${word@Q}"
    done
}

# Those of these options that were given.
passed() {
    for name; do
        ! has "$name" || quoted "--$name" ${given[$name]:+"${given[$name]}"}
    done
}

write_model() {
    echo "model=\$(lm-fetch${settings[revision]:+$(quoted --revision "${settings[revision]}")}$(quoted "${settings[model]}"))"
}

# Except on a live pipe, it keeps a journal, so that no text is embedded twice.
write_embedder() {
    write_model
    echo "embed=(lm-embed --model \"\$model\"${settings[prefix]:+$(quoted --prefix "${settings[prefix]}")}" \
        "--max-tokens 128 --split --opening --binary${live:- --journal \"\$work/journal\"}$compute)"
}

write_fitting() {
    write_embedder
    echo "\"\${embed[@]}\" \"\$work/evidence.tsv\" | label-fit$(passed threads) --binary -o \"\$kept/classifier.bin\""
}

# KPT++, with half of the examples to train on, and the other half to choose the epoch and the threshold. The
# paper's batch would leave so few rows only five steps.
write_tuning() {
    write_model
    cat <<END
prompts=(prompt-build --task "\$kept/task.ini"$(quoted --template "${settings[template]}") --model "\$model")
printf '[task]\\nkind = options\\n' >"\$kept/task.ini"
having() { awk -F'\\t' -v role="\$1" 'NR == 1 || \$1 ~ role' "\$work/evidence.tsv"; }
having name | cut -f2,3 | sed '1s/.*/class\\tword/' >"\$work/names.tsv"
verbalizer-expand "\$work/names.tsv" -o "\$work/words.tsv" ||
    { echo 'kict-classify: tuning with the names alone' >&2 && cp "\$work/names.tsv" "\$work/words.tsv"; }
END
    ! has judge || echo "pgr-filter --judge \"\$(lm-fetch$(quoted "${given[judge]}"))\"$(quoted --template "${settings[template]}")$compute \"\$work/words.tsv\" -o \"\$work/words.tsv\""
    cat <<END
having '^(example|unlabelled)' | rec-sample -n 200$(passed seed) 2>/dev/null | "\${prompts[@]}" |
    lm-infer --model "\$model" --verbalizer "\$work/words.tsv"$compute --binary -o "\$work/support.bin"
pdr-filter --support "\$work/support.bin" --keep-all "\$work/words.tsv" -o "\$work/refined.tsv"
examples=\$(having example | wc -l) classes=\$(having name | wc -l)
((examples >= 2 * classes - 1)) || { echo 'kict-classify: --tune needs two examples for each class' >&2 && exit 1; }
having example | "\${prompts[@]}" | rec-sample -n \$((examples / 2)) --balanced$(passed seed) --rest "\$work/valid.tsv" -o "\$work/train.tsv"
lm-train --model "\$model" --objective verbalizer --verbalizer "\$work/refined.tsv" --thresholds 1,1.2,1.5 --keep best \\
    --batch 5 --valid "\$work/valid.tsv"$(passed seed)$compute "\$work/train.tsv" -o "\$kept/model" >/dev/null
END
}

# A model from the hub is pinned, since a later revision would give other vectors.
write_settings() {
    local lines=() revision=' "revision=${model##*/}"'
    for name in format kind model prefix template; do
        [[ ! -v settings[$name] ]] || lines+=("$name=${settings[$name]}")
    done
    [[ ! -d ${settings[model]} ]] || revision=''
    printf 'printf%s >"$kept/settings"\n' "$(quoted '%s\n' "${lines[@]}")$revision"
}

# The rows come from $read on a live pipe, and otherwise from their file.
write_labelling() {
    local start='' rows=' "$work/rows.tsv"'
    [[ ! $live ]] || start="$read$live |"$'\n    ' rows=''
    if [[ ${settings[kind]} == fitted ]]; then
        ! has load || write_embedder
        echo "$start\"\${embed[@]}\"$rows | label-apply --classifier \"\$kept/classifier.bin\"$live$(passed threads) --binary |"
    else
        echo "${start}prompt-build --task \"\$kept/task.ini\"$(quoted --template "${settings[template]:-}") --model \"\$kept/model\"$live$rows |"
        echo "    lm-infer --model \"\$kept/model\" --verbalizer \"\$kept/model/verbalizer.tsv\"$live$compute --binary |"
        echo "    label-predict --verbalizer \"\$kept/model/verbalizer.tsv\"$live --binary |"
    fi
    echo "    sheet-write$live$(passed to min-confidence output)"
}

write_pipeline() {
    local read file compute live=''
    ! is_live || live=' --line-buffered'
    read="sheet-read$(passed examples labels text label replace encoding examples-encoding format separator quotes skip columns header seed)"
    file=${files[0]:--}
    file=$(quoted "$([[ $file == -?* ]] && echo ./)$file")
    compute=$(passed threads device precision)
    if ! has load; then
        echo 'kept=$work/classifier && mkdir -p "$kept"'
        echo "$read$file --chosen \"\$kept/columns.tsv\" --evidence \"\$work/evidence.tsv\" -o \"\$work/rows.tsv\""
        if has tune; then write_tuning; else write_fitting; fi
        write_settings
    else
        echo "kept=$(quoted "$(realpath -- "${given[load]}")" | cut -c2-)"
        read+=' --like "$kept/columns.tsv"'
        is_live || echo "$read$file -o \"\$work/rows.tsv\""
    fi
    write_labelling
}

is_live() {
    has load && [[ ${files[0]:--} == - && ! -f /dev/stdin ]]
}

# Only a classifier, with nothing added to it, may be replaced.
check_saving() {
    [[ -w $(dirname -- "$1") ]] || die "$1: cannot be made, as its folder is missing or not writable"
    [[ ! $1 -ef . ]] || die '--save takes a folder other than this one' 2
    [[ ! -e $1 || (-d $1 && -z $(ls -A -- "$1")) ]] ||
        [[ -f $1/settings && -f $1/columns.tsv && -z $(find "$1/" -mindepth 1 -maxdepth 1 -regextype egrep \
            ! -regex '.*/(settings|columns.tsv|classifier.bin|task.ini|model)') ]] ||
        die "$1: holds something other than a classifier; name a new folder"
}

# What would go wrong only at the end of a long run.
check_destinations() {
    local output=${given[output]:-/dev/stdout} options=()
    [[ ! -d $output && (-w $output || -w $(dirname -- "$output")) ]] || die "$output: cannot be written; check its folder"
    for name in to min-confidence; do
        ! has $name || options+=("--$name=${given[$name]}")
    done
    mkdir -p "$work/trial"
    printf 'text\tprediction\tp:\n' | sheet-write "${options[@]}" -o "$work/trial/${output##*/}"
    ! has save || check_saving "$destination"
    ! has save || [[ $(realpath -m -- "$output") != "$destination"/* ]] || die '-o must lie outside the folder of --save' 2
}

save() {
    check_saving "$destination"
    draft=$(mktemp -d "$destination.XXXXXX")
    mv "$work/classifier" "$draft/new"
    [[ ! -e $destination ]] || mv -T "$destination" "$draft/old"
    mv -T "$draft/new" "$destination"
    rm -rf "$draft"
}

# The same command in the same place gets the same folder, and so the journal of a run that was stopped.
open_work() {
    local runs=${XDG_CACHE_HOME:-${HOME:-}/.cache}/kict/unfinished
    work=$runs/$(printf '%s\0' "$PWD" "$@" | sha256sum | cut -c1-16)
    if ! is_live && (umask 077 && mkdir -p "$work" 2>/dev/null) && exec 9<"$work" && flock -n 9 && touch -c "$work"; then
        find "$runs" -mindepth 1 -maxdepth 1 -mtime +7 -exec flock -n {} rm -rf {} ';'
        [[ ! -s $work/journal ]] || say 'resuming the run that was stopped'
        resumable=true
    else
        is_live || [[ ! -d $work ]] || say 'the same command is running already, so this run cannot be resumed'
        work=$(mktemp -d)
    fi
}

close_work() {
    local status=$? children=()
    read -ra children 2>/dev/null <"/proc/$$/task/$$/children" || true
    ((${#children[@]} == 0)) || kill "${children[@]}" 2>/dev/null || true
    # 141: the reader has seen enough.
    if $resumable && [[ $status != 141 && -s $work/journal ]]; then
        find "$work" -mindepth 1 -maxdepth 1 ! -name journal -exec rm -rf {} +
    else
        rm -rf "$work"
    fi
}

declare -A given=() settings=()
files=() resumable=false
read_options "$@"
check_options
if has load; then read_settings; else choose_settings; fi
pipeline=$(write_pipeline)
if has show; then
    printf '%s\n' '#!/usr/bin/env bash' 'set -euo pipefail' 'work=kict-work && mkdir -p "$work"' "$pipeline"
    ! has save || echo "cp -rT \"\$kept\" --$(quoted "${given[save]}")"
    exit
fi
destination=$(realpath -m -- "${given[save]:-.}")
open_work "$@"
trap close_work EXIT
check_destinations
[[ ${settings[kind]} == tuned && -v given[load] ]] || say "the model is ${settings[model]}"
eval "$pipeline"
! has save || save
resumable=false
