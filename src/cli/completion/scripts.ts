/**
 * Each script hands the words so far to `proviso completion SHELL --`, and offers the lines that come back.
 * With none it offers files. The lines are never expanded or run.
 */
export const scripts = {
  bash: `_proviso() {
  local line
  COMPREPLY=()
  while IFS= read -r line; do
    COMPREPLY+=("$(printf %q "$line")")
  done < <(proviso completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2> /dev/null)
}
complete -o default -F _proviso proviso`,

  zsh: `_proviso() {
  local -a found
  found=(\${(f)"$(proviso completion zsh -- "\${(@)words[2,CURRENT]}" 2> /dev/null)"})
  if (( $#found )); then compadd -- $found; else _files; fi
}
compdef _proviso proviso`,

  fish: `function __proviso_words
  set -l typed (commandline -opc)
  set -l last (commandline -ct)
  proviso completion fish -- $typed[2..] "$last" 2> /dev/null
end
complete -c proviso -f -n __proviso_has_words -a '$__proviso_found'
function __proviso_has_words
  set -g __proviso_found (__proviso_words)
  set -q __proviso_found[1]
end`,
} as const;

export type Shell = keyof typeof scripts;
