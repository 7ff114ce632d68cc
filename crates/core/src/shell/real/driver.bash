# What the requests call. $__gt is the shell's folder. This must run on Bash 3.2, under any option that a script sets.
# Every call is made where `set -e` is ignored. A backslash keeps aliases out of text that is parsed later.

readonly __gt_bash=$BASH
__gt_options=
BASH_ARGV0=bash
shopt -s expand_aliases

# The trap leaves the innermost function or file, and has the next command of each outer one do the same.
readonly __gt_leave='if [[ ${BASH_SOURCE[*]} == *"$__gt/script"* ]]; then \builtin return 143; fi'
readonly __gt_stop='{ if [[ ${BASH_SOURCE[*]} == *"$__gt/script"* ]]; then
  ! \__gt_halt; \builtin trap -- "$__gt_leave" DEBUG; \builtin return 143
fi; } 2>/dev/null'

# A compound command opens its files before the DEBUG trap runs, so noclobber keeps those from being emptied.
__gt_halt() {
  __gt_mend
  __gt_options=${__gt_options:-:$-}
  builtin set +ex -TC
}

__gt_resume() {
  builtin trap - DEBUG
  [[ $__gt_options == *T* ]] || builtin set +T
  [[ $__gt_options == *C* ]] || builtin set +C
  [[ $__gt_options != *e* ]] || builtin set -e
  [[ $__gt_options != *x* ]] || builtin set -x
  __gt_options=
}

# Takes back the builtins that the driver needs.
__gt_mend() {
  __gt_sound=
  builtin enable . echo exit printf return set shopt trap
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
  "$__gt_bash" -O extglob -n "$__gt/script" || "$__gt_bash" -O extglob -n "$__gt/script" 2>"$__gt/stderr"
}

__gt_end() {
  __gt_mend
  [[ ! ${__gt_options-} ]] || __gt_resume
  builtin trap -- "$__gt_stop" VTALRM
  [[ -p $__gt/status ]] && builtin echo "$1" >"$__gt/status" || builtin exit "$1"
}

readonly -f __gt_halt __gt_resume __gt_mend __gt_reclaim __gt_begin __gt_parses __gt_check __gt_end
