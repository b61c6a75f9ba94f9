package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"evaldb"
	"evaldb/internal/fault"
)

type demoCmd struct {
	Example string `arg:"" optional:"" enum:"summaries,qa,agent,writing,robot" default:"summaries" help:"Which example: summaries, qa, agent, writing or robot."`
	Dir     string `help:"The folder to create. The default is evaldb-demo, numbered if that exists." placeholder:"DIR"`
}

func (*demoCmd) Help() string {
	return `Prints each command before its real output, and leaves the folder for you to explore. The examples' texts are model-written.

Examples:
  evaldb demo
  evaldb demo qa
  evaldb demo agent`
}

// demo is an example project and a tour of it.
type demo struct {
	// unpack fills the current folder, which is new.
	unpack func() error
	steps  []demoStep
}

// demoStep is a command of a tour, with the exit status that it is meant to show.
type demoStep struct {
	comment string
	args    []string
	status  int
}

func step(comment, command string) demoStep {
	return demoStep{comment: comment, args: strings.Fields(command)}
}

// typed gives the arguments as a user would type them.
func (s demoStep) typed() string {
	words := slices.Clone(s.args)
	for i, word := range words {
		if strings.Contains(word, " ") {
			words[i] = `"` + word + `"`
		}
	}
	return strings.Join(words, " ")
}

func (s demoStep) exiting(status int) demoStep {
	s.status = status
	return s
}

// embedded unpacks one of the projects in testdata/demo.
func embedded(name string) func() error {
	return func() error {
		project, err := fs.Sub(evaldb.Demos, "testdata/demo/"+name)
		if err != nil {
			return err
		}
		return os.CopyFS(".", project)
	}
}

func (c *demoCmd) Run(a *app) error {
	example := map[string]func() demo{"summaries": summariesDemo, "qa": qaDemo, "agent": agentDemo, "writing": writingDemo, "robot": robotDemo}[c.Example]()
	dir, err := c.makeFolder()
	if err != nil {
		return err
	}
	// The tour must never write to the user's own database.
	if err := errors.Join(os.Unsetenv("EVALDB"), os.Chdir(dir)); err != nil {
		return err
	}
	if err := example.unpack(); err != nil {
		return err
	}
	fmt.Printf("$ cd %s\n", dir)
	for _, s := range example.steps {
		fmt.Printf("\n# %s\n$ evaldb %s\n", s.comment, s.typed())
		if status := execute(a.ctx, s.args); status != s.status {
			return fmt.Errorf("the demo stopped: that command's exit status was %d, not %d", status, s.status)
		} else if status != 0 {
			fmt.Printf("[exit status %d]\n", status)
		}
	}
	fmt.Printf("\n# It is all in %s/eval.db. Try, in that folder: evaldb ls; evaldb query; evaldb sql\n", dir)
	return nil
}

func (c *demoCmd) makeFolder() (string, error) {
	if c.Dir != "" {
		if err := os.Mkdir(c.Dir, 0o777); err != nil {
			return "", fault.New("%w", err).WithHint("Name a folder that does not exist yet")
		}
		return c.Dir, nil
	}
	dir := "evaldb-demo"
	for n := 2; ; n++ {
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
		dir = fmt.Sprint("evaldb-demo-", n)
	}
}
