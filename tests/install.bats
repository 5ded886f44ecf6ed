#!/usr/bin/env bats
load common
export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache

# The programs are built already, and are taken as they are.
in_root() {
    env -u MAKEFLAGS -u MAKELEVEL make --silent -C "$ROOT" --old-file=all BUILD="$(realpath --relative-to="$ROOT" "$BUILD")" "$@"
}

# works PREFIX: with nothing but that prefix and the system on the PATH.
works() {
    mkdir 'my work' && cd 'my work' || return
    local only=(env -u MAKEFLAGS -u MAKELEVEL -u BUILD PATH="$1/bin:/usr/bin:/bin")
    "${only[@]}" kict-classify --model "$FIXTURES/families/bert" --examples "$1/share/kict/examples/"{labelled,new}.csv -o out.csv
    equal "$(wc -l <out.csv)" 13
    "${only[@]}" kict-run agnews-2shot MODEL="$TINY_MODEL" TRAIN="$FIXTURES/news/train.csv" TEST="$FIXTURES/news/test.csv" \
        SEEDS=1 LIMIT=4 METHODS='icl recommended' >log
    equal "$(cells method <runs/agnews-2shot/results.tsv)" 'majority icl recommended'
    run -1 grep -F "$ROOT/pipelines" runs/agnews-2shot/commands.sh
    cd ..
}

@test "an installed tree runs from any folder, even when moved, and uninstall leaves no file" {
    in_root install DESTDIR="$PWD/stage" PREFIX='/my tools'
    mv 'stage/my tools' .
    find 'my tools' >before
    works "$PWD/my tools"
    find 'my tools' | cmp - before
    [[ -f 'my tools/share/man/man1/kict-classify.1' && -f 'my tools/share/man/man5/kict-streams.5' ]]
    equal "$(bash -c 'source "$1" && _kict kict-classify --min && echo "${COMPREPLY[@]}" && complete -p' _ \
        'my tools/share/bash-completion/completions/kict-classify')" $'--min-confidence\ncomplete -o default -F _kict kict-classify'
    in_root uninstall PREFIX="$PWD/my tools"
    equal "$(find 'my tools' ! -type d)" ''
}

@test "the Debian package names its libraries, and its files run" {
    in_root deb >/dev/null
    package=("$BUILD"/kict_"$(rec-cat --version | cut -d' ' -f3)"_*.deb)
    [[ $(dpkg-deb --field "${package[0]}" Depends) == *libdnnl*curl* ]]
    dpkg-deb --extract "${package[0]}" unpacked
    works "$PWD/unpacked/usr"
}
