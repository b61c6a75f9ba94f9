package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"evaldb/db"
)

type completionCmd struct {
	Shell string  `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
	Line  *string `hidden:"" help:"Print the choices for the last word of this command line."`
	Word  string  `hidden:"" help:"The part of that word which bash will replace."`
}

func (*completionCmd) Help() string {
	return `It completes commands and flags, and the names of runs, metrics, datasets and queries in the database.

Examples:
  echo 'source <(evaldb completion bash)' >> ~/.bashrc
  echo 'source <(evaldb completion zsh)' >> ~/.zshrc
  evaldb completion fish > ~/.config/fish/completions/evaldb.fish`
}

// The scripts ask the program itself, so they never go stale. Without an answer they complete a path.
const (
	bashScript = `_evaldb() {
  local choice
  COMPREPLY=()
  while IFS= read -r choice; do
    # Outside quotes, bash inserts a choice as it is.
    [[ ${COMP_LINE:0:COMP_POINT} == *[\'\"]"$2" ]] || printf -v choice %q "$choice"
    COMPREPLY+=("${choice//\\,/,}")
  done < <(evaldb completion bash --line="${COMP_LINE:0:COMP_POINT}" --word="$2" 2>/dev/null)
  [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace
  return 0
}
complete -o default -F _evaldb evaldb
`
	zshScript = `#compdef evaldb
_evaldb() {
  local -a choices
  choices=(${(f)"$(evaldb completion zsh --line="${words[1,CURRENT]}" 2>/dev/null)"})
  if (( $#choices )); then
    compadd -- ${choices:#*=}
    compadd -S '' -- ${(M)choices:#*=}
  else
    compset -P '--*='
    _files
  fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
if [[ $funcstack[1] == _evaldb ]]; then _evaldb; else compdef _evaldb evaldb; fi
`
	fishScript = `function __evaldb
  set -l line (commandline -cp | string collect)
  set -l choices (evaldb completion fish --line="$line" 2>/dev/null)
  if set -q choices[1]
    printf '%s\n' $choices
  else
    __fish_complete_path (commandline -ct)
  end
end
complete -c evaldb -f -a '(__evaldb)'
`
)

// completionPatience bounds what a Tab waits for, such as a writer that holds the file.
const completionPatience = time.Second

func (c *completionCmd) Run(a *app) error {
	if c.Line == nil {
		_, err := io.WriteString(a.out.To, map[string]string{"bash": bashScript, "zsh": zshScript, "fish": fishScript}[c.Shell])
		return err
	}
	ctx, cancel := context.WithTimeout(a.ctx, completionPatience)
	defer cancel()
	words := shellWords(*c.Line)
	line := readCommandLine(newParser(&cli{}, commands()).Model, words[min(1, len(words)-1):len(words)-1])
	typed := words[len(words)-1]
	line.open = func() *db.DB {
		path := cmp.Or(line.database, a.path)
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
			path = home + path[1:]
		}
		d, _ := a.keep(db.Open(ctx, path, db.ReadOnly, db.Options{}))
		return d
	}
	// bash also breaks words at = and :, and replaces only the last part.
	kept := 0
	for _, replaced := range []string{shellWords(c.Word)[0], c.Word} {
		if c.Shell == "bash" && strings.HasSuffix(typed, replaced) {
			kept = len(typed) - len(replaced)
		}
	}
	for _, choice := range line.complete(typed) {
		if _, err := fmt.Fprintln(a.out.To, choice[kept:]); err != nil {
			return err
		}
	}
	return nil
}

// shellWords splits an unfinished command line, expanding nothing. The last word may be empty.
func shellWords(line string) []string {
	words := []string{""}
	var quote rune
	escaped, started := false, false
	for _, r := range line {
		switch {
		case escaped:
			words[len(words)-1] += string(r)
			escaped = false
		case r == '\\' && quote != '\'':
			escaped = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case quote == 0 && (r == ' ' || r == '\t' || r == '\n'):
			if started {
				words = append(words, "")
			}
			started = false
			continue
		default:
			words[len(words)-1] += string(r)
		}
		started = true
	}
	return words
}
