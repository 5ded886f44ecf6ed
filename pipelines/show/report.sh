#!/usr/bin/env bash
# Gathers the latest run of each target into report.html, which needs no other file. It works inside RUNS.
set -euo pipefail
shopt -s nullglob
here=$(dirname "$(realpath "$0")")

escape() {
    sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g; s/"/\&quot;/g'
}

table() {
    echo '<table>'
    escape | sed -e '1{s,\t,</th><th>,g; s,.*,<tr><th>&</th></tr>,; b}' -e 's,\t,</td><td>,g; s,.*,<tr><td>&</td></tr>,'
    echo '</table>'
}

# The settings that are given, and the same in all of these runs.
shared_settings() {
    echo '<details><summary>Settings</summary>'
    awk -F'\t' -v runs=$# '$2 != "" && ++seen[$0] == runs' "${@/%//settings.tsv}" | table
    echo '</details>'
}

heading() {
    local name
    name=$(escape <<<"$1")
    echo "<h2 id=\"$name\">$name</h2>"
}

# figure NAME: the SVG on standard input, in base64.
figure() {
    echo "<img alt=\"$(escape <<<"$1")\" src=\"data:image/svg+xml;base64,$(cat)\">"
}

show_model() {
    heading "$1"
    awk -f "$here/held-out.awk" "$1/losses.tsv" | table
    gnuplot -c "$here/losses.gp" "$1/losses.tsv" "${1%-model}" | base64 -w0 | figure "$1: losses"
}

show_run() {
    heading "$1"
    awk -f "$here/round.awk" "$1/results.tsv" | table
    [[ ! -f $1/filters.tsv ]] || table <"$1/filters.tsv"
    shared_settings "./$1"
}

show_study() {
    local runs
    heading "$1"
    mapfile -t runs < <(rec-cat --columns run "$1/results.tsv" | tail -n +2 | sort -u)
    awk -F'\t' 'NR > 1 { runs = $7 > runs ? $7 : runs; most = $8 > most ? $8 : most }
        END { printf "<p>Runs: %d. Test rows for each task: up to %d.</p>\n", runs, most }' "$1/results.tsv"
    table <"$1/table.tsv"
    for file in "$1"/*.svg; do
        base64 -w0 "$file" | figure "$file"
    done
    shared_settings "${runs[@]}"
}

targets=()
for link in study-table* *shot *shot-kptpp study-* *-model; do
    [[ ! -f $link/results.tsv && ! -f $link/losses.tsv || " ${targets[*]} " == *" $link "* ]] || targets+=("$link")
done
((${#targets[@]})) || { echo "report.sh: nothing has run in $PWD; make a target such as agnews-8shot first" >&2 && exit 1; }

trap 'rm -f report.html.part' EXIT
{
    cat "$here/report.html"
    escape < <(printf '%s\n' "${targets[@]}") | sed 's,.*,<a href="#&">&</a>,; 1s,^,<nav>,; $s,$,</nav>,'
    for target in "${targets[@]}"; do
        case $target in
        *shot | *shot-kptpp) show_run "$target" ;;
        *-model) show_model "$target" ;;
        *) show_study "$target" ;;
        esac
    done
} >report.html.part
mv report.html.part report.html
echo "The report is $PWD/report.html"
