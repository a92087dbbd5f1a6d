/**
 * Each script hands the words up to the cursor to `sharpclaw complete`, and falls back on file names if that fails.
 * So a saved script holds no list of flags, and stays right after an update.
 */
export const SCRIPTS: Record<string, string> = {
  bash: `_sharpclaw() {
  local lines line
  COMPREPLY=()
  lines=$(sharpclaw complete bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null) || return 0
  compopt +o default 2>/dev/null
  while IFS=$'\\t' read -r line _; do
    if [[ $line ]]; then COMPREPLY+=("$line"); fi
  done <<<"$lines"
}
complete -o default -F _sharpclaw sharpclaw
`,
  zsh: `#compdef sharpclaw
_sharpclaw() {
  local lines
  local -a candidates
  if lines=$(sharpclaw complete zsh -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null); then
    candidates=(\${(f)\${lines//$'\\t'/:}})
    _describe sharpclaw candidates
  else
    compset -P '--*='
    _files
  fi
}
if [[ $funcstack[1] == _sharpclaw ]]; then _sharpclaw "$@"; else compdef _sharpclaw sharpclaw; fi
`,
  fish: `function __sharpclaw_complete
    set -l current (commandline -ct)
    set -l flag (string match -r -- '^--[^=]*=' "$current")
    sharpclaw complete fish -- (commandline -opc)[2..] "$current" 2>/dev/null
    or printf '%s\\n' "$flag"(__fish_complete_path (string replace -- "$flag" '' "$current"))
end
complete -c sharpclaw -f -a '(__sharpclaw_complete)'
`,
};
