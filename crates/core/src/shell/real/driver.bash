# What the requests call. $__gt is the shell's folder. This must run on Bash 3.2, under any option that a script sets.
# Every call is made where `set -e` is ignored. A backslash keeps aliases out of text that is parsed later.

readonly __gt_bash=$BASH
__gt_options=
BASH_ARGV0=bash
shopt -s expand_aliases

# `set -x` traces every command, so only an expansion can move the trace away from the script's BASH_XTRACEFD in time.
# These are arithmetic, and give 0. The `x` in a name comes from `$-`, so nothing is moved while nothing is traced.
__gt_trace=0
readonly __gt_hide_trace_=0
readonly __gt_hide_trace_x='__gt_trace || (__gt_trace = BASH_XTRACEFD, BASH_XTRACEFD = 2), 0'
readonly __gt_show_trace='__gt_trace && (BASH_XTRACEFD = __gt_trace), __gt_trace = 0'

# Comes back from the shell's folder, if Bash had to start again there to get its name.
if [[ ${__gt_home-} ]]; then
  cd "$__gt_home" || exit
  if [[ $__gt_previous ]]; then OLDPWD=$__gt_previous; else unset OLDPWD && export OLDPWD; fi
  unset __gt_home __gt_previous
fi

# The trap leaves the innermost function or file, and has the next command of each outer one do the same.
readonly __gt_leave='if [[ ${BASH_SOURCE[*]} == *"$__gt/script"* ]]; then \builtin return 143; fi'
__gt_stop='{ if [[ ${BASH_SOURCE[*]} == *"$__gt/script"* ]]; then
  [[ $__gt_options ]] || \builtin trap -p DEBUG >|"$__gt/notes"
  ! \__gt_halt; \builtin trap -- "$__gt_leave" DEBUG; \builtin return 143
fi; } 2>/dev/null${BASH_XTRACEFD:+${__gt:0:__gt_hide_trace_${-//[!x]/}}}'

# Bash 3.2 runs a trap in the middle of `read`. After a `return` from there it runs every trap at once, and may crash.
# So the first stop only gives `read` the end of its input. BASH_COMMAND is noted in a redirection, as a command resets it.
if [[ $BASH_VERSINFO -lt 4 ]]; then
  readonly __gt_null=/dev/null
  __gt_stop='{ if [[ ! $__gt_options && " $__gt_doing " == *" read "* && ${BASH_SOURCE[*]} == *"$__gt/script"* ]]; then
    \builtin trap -p DEBUG >|"$__gt/notes"
    ! \__gt_halt; \exec </dev/null; \builtin trap -- "$__gt_leave" DEBUG
  else __gt_doing=; '$__gt_stop'; fi; } 2>"${__gt_null#"-${__gt_doing:=$BASH_COMMAND}"}"'
fi
readonly __gt_stop

# A compound command opens its files before the DEBUG trap runs, so noclobber keeps those from being emptied.
__gt_halt() {
  __gt_mend
  __gt_options=${__gt_options:-:$-}
  builtin set +ex -TC
}

__gt_resume() {
  builtin trap - DEBUG
  builtin . "$__gt/notes"
  [[ $__gt_options == *T* ]] || builtin set +T
  [[ $__gt_options == *C* ]] || builtin set +C
  [[ $__gt_options != *e* ]] || builtin set -e
  [[ $__gt_options != *x* ]] || builtin set -x
  __gt_options= __gt_doing=
}

# Takes back the builtins that the driver needs.
__gt_mend() {
  __gt_sound=
  builtin enable . echo exit printf read return set shopt trap
  builtin printf -v __gt_sound 1
  [[ $__gt_sound ]] || __gt_reclaim
}

__gt_reclaim() {
  # In POSIX mode, `unset` is found before a function of that name. Leaving the mode changes options.
  __gt_shopts=:${BASHOPTS-expand_aliases}:
  POSIXLY_CORRECT=1
  unset -f builtin
  unset POSIXLY_CORRECT
  [[ $__gt_shopts != *:expand_aliases:* ]] || builtin shopt -s expand_aliases
  [[ $__gt_shopts == *:inherit_errexit:* ]] || builtin shopt -u inherit_errexit
  builtin printf -v __gt_sound 1
  # Without its builtins the shell can say nothing more, and this ends it.
  [[ ${__gt_sound:?} ]]
}

# $1 says where the script may be parsed: `here`, `apart` in a subshell, or nothing if there is no need.
__gt_begin() {
  [[ ! ${1-} ]] || __gt_parses "$1" || __gt_check
}

# Under `set -e`, and in POSIX mode, a syntax error ends the shell that meets it.
__gt_parses() {
  if [[ $1 == apart || :$SHELLOPTS: == *:posix:* ]]; then
    (builtin . "$__gt/check")
  elif [[ $- == *e* ]]; then
    builtin set +e
    builtin . "$__gt/check"
    builtin set -e -- "$?"
    [[ $1 == 0 ]]
  else
    builtin . "$__gt/check"
  fi
}

# The quick parse also fails on a script that turns on extglob, or ends inside a here-document. This one decides.
__gt_check() {
  LANGUAGE=C "$__gt_bash" -O extglob -n "$__gt/script" 2>|"$__gt/notes" && __gt_only_warnings && builtin return 0
  ! "$__gt_bash" -O extglob -n "$__gt/script" 2>"$__gt/stderr"
  builtin return 2
}

# Older versions of Bash report some syntax errors only in words.
__gt_only_warnings() {
  while builtin read -r __gt_line; do
    [[ $__gt_line == *warning:* || $__gt_line != *"/script: "* ]] || builtin return 1
  done <"$__gt/notes"
}

# Gives the next script the `$?` that the last one left.
__gt_recall() {
  builtin return "$1"
}

# On macOS a program that polls never sees the end of a named pipe, so this passes stdin on through an unnamed one.
# The shell waits for the empty line, and does not open the pipe itself: on Bash 3.2, the exit of any child would make
# that fail. `cat` is left as an orphan, because `wait` would wait for a process substitution.
__gt_relay() {
  { builtin echo >&3; /bin/cat <&0 >&3 & } <"$__gt/stdin"
}

__gt_list_jobs() {
  builtin enable jobs
  { builtin jobs -lr; builtin jobs -ls; } >|"$__gt/notes"
}

__gt_end() {
  __gt_mend
  [[ ! ${__gt_options-} ]] || __gt_resume
  builtin trap -- "$__gt_stop" VTALRM
  [[ $- != *a* ]] || builtin export -n __gt_doing __gt_line __gt_options __gt_shopts __gt_sound __gt_trace
  [[ -p $__gt/status ]] && builtin echo "$1" >"$__gt/status" || builtin exit "$1"
}

readonly -f __gt_halt __gt_resume __gt_mend __gt_reclaim __gt_begin __gt_parses __gt_check
readonly -f __gt_only_warnings __gt_recall __gt_relay __gt_list_jobs __gt_end
