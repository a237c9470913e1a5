# Bash completion for roomd's programs. Commands and options are read from --help.
# shellcheck shell=bash

_roomd_complete() {
    local program=$1 word=$2 command=() choices
    if [[ ${program##*/} == roomctl ]] && ((COMP_CWORD == 1)); then
        choices=$("$program" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')
    elif [[ $word == -* ]]; then
        [[ ${program##*/} != roomctl ]] || command=("${COMP_WORDS[1]}")
        choices=$("$program" "${command[@]}" --help 2>/dev/null |
            sed -En 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p')
    else
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _roomd_complete roomctl roomd roomd-ros2
