# Functions of the sh that works beside a remote shell. Those that need /proc
# print nothing where there is none.

umask 077
folder=$(mktemp -d "${TMPDIR:-/tmp}/troupe-XXXXXXXXXXXX") || exit
trap 'rm -rf "$folder"' EXIT
trap exit HUP PIPE TERM

# The shell is this process's sibling that has a terminal.
find_shell() {
  [ -z "$shell" ] || return 0
  for stat in /proc/[0-9]*/stat; do
    read -r line <"$stat" || continue
    set -- ${line##*) }
    [ "$2" != "$PPID" ] || [ "$5" = 0 ] || shell=${line%% *}
  done
  [ -n "$shell" ]
}

find_foreground() {
  find_shell && read -r line <"/proc/$shell/stat" || return
  set -- ${line##*) }
  foreground=$6
  [ "$foreground" -gt 1 ]
}

# Prints the foreground's status, its arguments and its terminal's modes.
describe_foreground() {
  find_foreground || return
  read -r line <"/proc/$foreground/stat" || line=gone
  printf '%s\n' "$line"
  case $line in *sh\)*) ;; *) return ;; esac
  tr '\0\n' '\t ' <"/proc/$foreground/cmdline"
  echo
  [ -c "/proc/$foreground/fd/0" ] && stty -a <"/proc/$foreground/fd/0"
}

discard_input() {
  find_shell || return
  while [ "$(dd if="/proc/$shell/fd/0" iflag=nonblock count=1 | wc -c)" -gt 0 ]; do
    cat "/proc/$shell/fd/0" >/dev/null &
    sleep 0.3 || sleep 1
    kill $!
    wait $!
  done
}

shell=
