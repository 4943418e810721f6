# shellcheck shell=bash
# Commands and options come from the program's own help.
_agenttap() {
    local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null |
            sed -n 's/^  \(-., \)\?\(--[a-z-]\+\).*/\2/p')
    else
        case "$command $previous" in
        "allow allow") choices="add list remove" ;;
        "inventory --format") choices="text json csv" ;;
        "doctor --fail-on") choices="warning problem" ;;
        *" --format") choices="text json ocsf ecs cef" ;;
        *" --fail-on" | *" --min-severity") choices="info low medium high critical" ;;
        *" --stage") choices="contact session active lifecycle impact" ;;
        *" --as") choices="benign malicious inconclusive" ;;
        *" --case") choices="open isolated closed reopened" ;;
        *" --kind") choices="agent provider mcp-server editor chat container-runtime" ;;
        *" -i" | *" --interface") choices=$(ls /sys/class/net) ;;
        *" --user") choices=$(compgen -u) ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}
complete -o default -F _agenttap agenttap
