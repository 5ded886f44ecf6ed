#!/usr/bin/env bash
# keep.sh WORK FILE... -o FOLDER: moves these files of WORK into FOLDER, which appears whole, and removes the rest.
set -euo pipefail
work=$1 folder=${*: -1}

mkdir -p "$work/kept"
for file in "${@:2:$#-3}"; do
    mv -- "$work/$file" "$work/kept"
done
rm -rf -- "$folder"
mv -T -- "$work/kept" "$folder"
rm -rf -- "$work"
