# Completion for kict's programs. It is loaded under each one's name, and takes the options from --help.
_kict() {
    [[ $2 == -* ]] || return 0
    mapfile -t COMPREPLY < <(compgen -W "$("$1" --help | grep -oE -- '--[a-z][a-z-]*' | sort -u)" -- "$2")
}
complete -o default -F _kict "${BASH_SOURCE[0]##*/}"
