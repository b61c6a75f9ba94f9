package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"evaldb/internal/fault"
	credentials "evaldb/internal/secrets"
)

const (
	tailBytes = 4096
	tailLines = 15
	redacted  = "[secret]"
	// Shorter values occur in ordinary answers by chance, and hiding them would corrupt results.
	shortestSecretInAnswers = 8
)

// secrets are the values to hide, as they are and as JSON spells them, longest first.
type secrets []string

func (p *Program) readSecrets() (secrets, error) {
	var values secrets
	var faults []error
	for _, name := range p.spec.Secrets {
		value, ok := os.LookupEnv(name)
		if !ok {
			faults = append(faults, fault.New("secret %s is not set", name).
				WithHint("Set it in the environment that runs evaldb, or take it out of secrets"))
		} else if value = strings.TrimSpace(value); value != "" {
			quoted, _ := json.Marshal(value, lenient) // cannot fail for a string
			values = append(values, value, string(quoted[1:len(quoted)-1]))
		}
	}
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	return values, errors.Join(faults...)
}

func (s secrets) hide(text string, shortest int) string {
	var pairs []string
	for _, value := range s {
		if len(value) >= shortest && strings.Contains(text, value) {
			pairs = append(pairs, value, redacted)
		}
	}
	if pairs == nil {
		return text
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// trimCut removes the remains of a secret from the start of a text whose beginning was lost.
func (s secrets) trimCut(text string) string {
	longest := 0
	for _, value := range s {
		for n := len(value); n > longest; n-- {
			if strings.HasPrefix(text, value[len(value)-n:]) {
				longest = n
			}
		}
	}
	return text[longest:]
}

// A tail keeps the end of what is written to it.
type tail struct {
	kept []byte
	cut  bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.kept = append(t.kept, data...)
	if extra := len(t.kept) - tailBytes; extra > 0 {
		t.kept, t.cut = t.kept[:copy(t.kept, t.kept[extra:])], true
	}
	return len(data), nil
}

// printable makes a program's text safe to store and show: no secrets, no
// scratch paths and no terminal controls.
func (s *scratch) printable(text string) string {
	text = strings.ReplaceAll(credentials.FromText(s.secrets.hide(text, 1)), s.workDir+string(filepath.Separator), "")
	return strings.Map(func(r rune) rune {
		if r == '\r' {
			return '\n'
		}
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// excerpt quotes the start of a program's text.
func (s *scratch) excerpt(text string) string {
	return fmt.Sprintf("%.120q", s.printable(strings.TrimSpace(text)))
}

// A breach is something that a program did wrong.
type breach struct {
	what   string
	wayOut string // used unless the program's own words point to something undeclared
}

const declareAdvice = "It sees only what the backend declares: files under deps, and variables under env or secrets"

// explain turns a fault into an error that ends with what the program last printed.
func (s *scratch) explain(f breach, stderr *tail) error {
	text := string(stderr.kept)
	if stderr.cut {
		text = s.secrets.trimCut(text)
	}
	text = s.printable(text)
	message := fmt.Sprintf("%s %s\n  %s", s.excerpt(strings.Join(s.spec.Command, " ")), f.what, cmp.Or(s.undeclared(text), f.wayOut))
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
	if len(lines) > 0 {
		message += "\n  The end of its standard error:\n    " + strings.Join(lines[max(len(lines)-tailLines, 0):], "\n    ")
	}
	return errors.New(message)
}

// undeclared looks in a program's complaint for a project file or a variable
// that exists but was not passed on, and says how to declare it.
func (s *scratch) undeclared(complaint string) string {
	complaint = complaint[max(len(complaint)-tailBytes, 0):]
	for _, line := range slices.Backward(strings.Split(complaint, "\n")) {
		missing := func(phrases ...string) bool {
			return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(strings.ToLower(line), p) })
		}
		aboutFile := missing("no such file", "not found", "no module", "cannot find", "cannot open", "can't open", "not exist")
		aboutVariable := missing("keyerror", "not set", "unset", "unbound", "variable", "missing", "required", "undefined")
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'\"`:,()[]$", r) }) {
			for _, name := range []string{word, word + ".py"} {
				if aboutFile && !filepath.IsAbs(name) && exists(s.locate(name)) && !exists(filepath.Join(s.workDir, name)) {
					return fmt.Sprintf("%s is in the project but not declared. Add it to the backend: deps: [%[1]s]", name)
				}
			}
			_, passed := s.env[word]
			if _, set := os.LookupEnv(word); aboutVariable && set && !passed {
				return fmt.Sprintf("%s is set but not declared. Add it to the backend: env: {%[1]s: VALUE}, or secrets: [%[1]s]", word)
			}
		}
	}
	return ""
}
