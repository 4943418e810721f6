# shellcheck shell=bash
# Completes from the program's own help, so it knows every command and option.
_agenttap() {
    local program=$1 word=$2 previous=$3 choices
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
    elif [[ $previous == --format ]]; then
        choices="text json ocsf ecs cef"
    elif [[ $previous == --fail-on ]]; then
        choices="info low medium high critical"
    elif [[ $previous == -i || $previous == --interface ]]; then
        choices=$(ls /sys/class/net)
    elif [[ $previous == --user ]]; then
        choices=$(compgen -u)
    elif [[ $word == -* ]]; then
        choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n 's/^  \(-., \)\?\(--[a-z-]\+\).*/\2/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}
complete -o default -F _agenttap agenttap
