# shellcheck shell=bash
# Bash completion for ecotone. `ecotone list --completion` prints it, and adds _ecotone_tables.

# Offers the lines of standard input that match. A mod's names are quoted and never expanded.
_ecotone_offer() {
    local name
    while IFS= read -r name; do
        if [[ $name == "$typed"* ]]; then
            printf -v name %q "$name"
            COMPREPLY+=("$kept$name")
        fi
    done
}

# It is given the line's --mod options but not its --plugins, since a tab must run no native code.
_ecotone_list() {
    "${COMP_WORDS[0]/#\~/$HOME}" list "$@" "${mods[@]}" 2>/dev/null | sed 's/  .*//'
}

# Prints what may stand for a word of the help, such as WORLD.
_ecotone_values() {
    case $1 in
    WORLD) _ecotone_list worlds ;;
    BIOME) _ecotone_list biomes ;;
    KIND) _ecotone_list kinds && printf '%s\n' kinds exports layers ;;
    NAME)
        if [[ $command != list ]]; then
            _ecotone_list stages
        elif [[ ${given[0]} == layers ]]; then
            _ecotone_list worlds
        else
            _ecotone_list "${given[0]}"
        fi
        ;;
    --export) _ecotone_list exports ;;
    --layers) _ecotone_list layers "${given[@]:0:1}" ;;
    [a-z]*'|'*) tr '|' '\n' <<<"$1" ;;
    esac
}

_ecotone() {
    local typed=${COMP_WORDS[COMP_CWORD]} kept='' command='' common='' option='' value='' word entry
    local -a mods=() given=() known=() slots=()
    local -A operands=() options=()
    _ecotone_tables
    COMPREPLY=()
    read -ra known <<<"$common"
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ $word == = ]]; then # bash splits --mod=DIR and KEY=VALUE in three
            value=${value:-VALUE}
        elif [[ $value ]]; then
            [[ $option == --mod ]] && mods+=(--mod "${word/#\~/$HOME}")
            option='' value=''
        elif [[ $word == -* ]]; then
            for entry in "${known[@]}"; do
                [[ $entry == "$word="?* ]] && option=$word value=${entry#*=}
            done
        elif [[ $command ]]; then
            given+=("$word")
        elif [[ $word && ${operands[$word]+known} ]]; then
            command=$word
            read -ra known <<<"$common ${options[$command]}"
            read -ra slots <<<"$(tr -d '[]' <<<"${operands[$command]%%--*}")"
        fi
    done
    [[ $typed == = ]] && typed=''
    if [[ $value == LIST ]]; then
        kept=${typed%"${typed##*,}"} typed=${typed##*,} value=$option
    elif [[ ! $value && $typed == -* ]]; then
        _ecotone_offer < <(printf '%s\n' "${known[@]%%=*}")
        return
    elif [[ ! $value && ! $command ]]; then
        _ecotone_offer < <(printf '%s\n' "${!operands[@]}")
        return
    fi
    value=${value:-${slots[${#given[@]}]-}}
    if [[ $value == DIR ]]; then
        compopt -o dirnames 2>/dev/null
    else
        _ecotone_offer < <(_ecotone_values "$value")
    fi
}

complete -F _ecotone ecotone
