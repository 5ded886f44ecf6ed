#!/usr/bin/env bash
# Runs the pipelines from any folder, with their stages in ./runs.
set -euo pipefail
pipelines=$(dirname "$(realpath -- "$0")")/../share/kict/pipelines

case ${1:---help} in
-h | --help)
    printf 'Usage:\n  kict-run [-jN] TARGET [VARIABLE=VALUE...]\n\n'
    exec sed -n '2,/^$/s/^# \?//p' "$pipelines/Makefile"
    ;;
--version) exec echo 'kict-run (kict) @VERSION@' ;;
--*) echo "kict-run: unknown option $1; see kict-run --help" >&2 && exit 2 ;;
esac
exec make --no-print-directory -C "$pipelines" RUNS=runs "$@"
