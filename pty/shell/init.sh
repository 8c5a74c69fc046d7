# The hooks of bash, zsh and POSIX shells. __troupe names the staged command,
# and __troupe_osc is the start of a marker.

__troupe_mark() { \printf '\033]%s;%s\007' "$__troupe_osc" "$1" >/dev/tty; }

# Emptying the staged file keeps it from running twice, and its secrets off the disk.
__troupe_begin() {
  __troupe_status=$?
  : >|"$__troupe"
  __troupe_id=$1
  \printf %s "$2"
  __troupe_enter "$3"
  __troupe_mark "S;$1"
  return "$__troupe_status"
}

# Options that would end the shell or trace these hooks wait for the next command.
__troupe_end() {
  __troupe_status=${1:-$?}
  [ -n "$__troupe_id" ] || return 0
  __troupe_options=
  case $- in *e*) __troupe_options='set -e; ' ;; esac
  case $- in *x*) __troupe_options="${__troupe_options}set -x; " ;; esac
  set +ex
  __troupe_mark "E;$__troupe_id;$__troupe_status"
  __troupe_id=
}

# Under `set -e` a failure ends the command, as Ctrl+C would, and not the shell.
__troupe_failed() {
  case $-,$__troupe_id,${BASH_SUBSHELL:-${ZSH_SUBSHELL:-0}} in *e*,?*,0)
    __troupe_end "$1"
    \kill -INT $$
    ;;
  esac
}

# A command may have changed the prompt, or the hooks that mark it.
__troupe_rearm() {
  __troupe_hook
  __troupe_prompt
  [ -t 2 ] || __troupe_mark "P;$__troupe_dialect"
  return "$__troupe_status"
}

__troupe_prompt() {
  case ${PS1-} in *"$__troupe_after"*) ;; *) PS1=$__troupe_before${PS1-}$__troupe_after ;; esac
}

__troupe_id= __troupe_status=0 __troupe_options=${__troupe_options-}

# A prompt's markers are valid only once expanded, so printing $PS1 does nothing.
# Each shell has its own __troupe_hook, which keeps __troupe_prompt last before a
# prompt, and __troupe_enter, which deals with history and notices of ended jobs.
# tmux tells nobody how a pane's shell exited, so bash leaves word in the staged file.
if [ -n "${ZSH_VERSION-}" ]; then
  __troupe_dialect=zsh
  __troupe_before=
  __troupe_after=$'%{\e]'$__troupe_osc$';P;%(?.zsh.zsh)\a%}'
  eval '
    __troupe_hook() {
      precmd_functions=(${${precmd_functions-}:#__troupe_prompt} __troupe_prompt)
      [[ -z ${__troupe_notify-} ]] || { __troupe_notify=; setopt notify }
    }
    __troupe_enter() {
      [[ -z $1 ]] || print -rs -- $1
      [[ ! -o notify ]] || { __troupe_notify=notify; unsetopt notify }
    }
    __troupe_export() { local __troupe_last=$?; export "$@"; return __troupe_last }
    __troupe_history() { [[ $1 != " . "*troupe* ]] }
    zshaddhistory_functions=(${${zshaddhistory_functions-}:#__troupe_history} __troupe_history)
    typeset +x PS1
    (( $+functions[TRAPZERR] )) || trap "{ __troupe_failed \$?; } 2>/dev/null" ZERR'
elif [ -n "${BASH_VERSION-}" ]; then
  __troupe_dialect=bash
  ! shopt -oq posix || __troupe_dialect=posix
  __troupe_before='\[\e]'$__troupe_osc';B;${__troupe:+$?}\a\]'
  __troupe_after='\[\e]'$__troupe_osc';P;${__troupe_dialect-}\a\]'
  eval '
    __troupe_hook() {
      local hook="\${__troupe:+__troupe_prompt}" last=0
      [[ -z ${PROMPT_COMMAND[1]+set} ]] || last=$((${#PROMPT_COMMAND[@]} - 1))
      [[ ${PROMPT_COMMAND[last]-} == *"$hook" ]] || PROMPT_COMMAND[last]+="
$hook"
    }
    __troupe_enter() {
      [[ -z $1 ]] || history -s -- "$1"
      [[ -z ${!:-} ]] || ! jobs -p %+ >/dev/null 2>&1 || { __troupe_mark J; jobs >/dev/tty; }
    }
    [[ ${HISTIGNORE-} == *__troupe* ]] || HISTIGNORE=${HISTIGNORE:+$HISTIGNORE:}" . *__troupe*"
    [[ $(history 1) != *" . "*troupe* ]] || history -d -1 2>/dev/null || :
    __troupe_exit() { \printf "# %s" "$1" >|"$__troupe"; }
    [[ -z ${TMUX-} || -n $(trap -p EXIT) ]] || trap "{ __troupe_exit \$?; } 2>/dev/null" EXIT
    [[ -n $(trap -p ERR) ]] || { trap "{ __troupe_failed \$?; } 2>/dev/null" ERR; set -E; }'
else
  __troupe_dialect=posix
  __troupe_before=$(\printf '\033]%s;B;${__troupe:+$?}\007' "$__troupe_osc")
  __troupe_after=$(\printf '\033]%s;P;${__troupe_dialect-}\007' "$__troupe_osc")
  __troupe_hook() { :; }
  __troupe_enter() { :; }
fi

__troupe_mark A
__troupe_rearm
