package command

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/suggest"
	"evaldb/internal/textfile"
)

// One start of a `lines` program gets whole items up to about this much. Its
// answers can be trusted only once it ends, so this bounds memory and what a
// crash loses, while a model's start-up is still paid seldom.
const (
	linesPerStart = 5_000
	bytesPerStart = 8 << 20
)

// ParamsVariable holds all of a `lines` program's parameters, as a JSON object.
const ParamsVariable = "EVALDB_PARAMS"

var paramPlaceholder = regexp.MustCompile(`\{params\.([^{}]+)\}`)

// A LineBatch is the items for a `lines` program. Its functions are called one at a time.
type LineBatch struct {
	IDs    []string
	Lines  func(item int) ([]string, error)     // without line breaks; may be none
	Answer func(item int, lines []string) error // as many as Lines gave
}

func (p *Program) checkPlaceholders() error {
	command := strings.Join(p.spec.Command[1:], " ")
	if p.spec.Protocol == Lines && !(strings.Contains(command, "{input}") && strings.Contains(command, "{output}")) {
		return fault.New("a lines command needs both {input} and {output}").
			WithHint("For example: command: [python3, predict.py, --input_file, \"{input}\", --output_file, \"{output}\"]")
	}
	for _, match := range paramPlaceholder.FindAllStringSubmatch(command, -1) {
		if name := match[1]; p.spec.Protocol == Lines && p.spec.Params[name] == nil {
			return fault.New("the command has %s, and there is no such parameter%s", match[0], suggest.Hint(name, slices.Sorted(maps.Keys(p.spec.Params)))).
				WithHint("Add it, as in params: {%s: 0.5}", name)
		}
	}
	return nil
}

// arguments puts a `lines` program's parameters in their places, so that a file that one names is hashed and copied like any other.
func (p *Program) arguments() []string {
	args := slices.Clone(p.spec.Command)
	for i := 1; i < len(args) && p.spec.Protocol == Lines; i++ {
		args[i] = paramPlaceholder.ReplaceAllStringFunc(args[i], func(place string) string {
			return asText(p.spec.Params[paramPlaceholder.FindStringSubmatch(place)[1]])
		})
	}
	return args
}

// argumentsWithFiles fills in {input} and {output} where the command has them, and not where a parameter's value does.
func (p *Program) argumentsWithFiles(input, output string) []string {
	pairs := []string{"{input}", input, "{output}", output}
	for name, value := range p.spec.Params {
		pairs = append(pairs, "{params."+name+"}", asText(value))
	}
	args := slices.Clone(p.args)
	for i, written := range p.spec.Command {
		if i > 0 && (strings.Contains(written, "{input}") || strings.Contains(written, "{output}")) {
			args[i] = strings.NewReplacer(pairs...).Replace(written)
		}
	}
	return args
}

// ParamsOutsideCommand lists the parameters that a `lines` program gets only through its environment.
func (p *Program) ParamsOutsideCommand() []string {
	command := strings.Join(p.spec.Command[1:], " ")
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.spec.Params)), func(name string) bool { return strings.Contains(command, "{params."+name+"}") })
}

// RunLines writes the items' lines to {input}, runs the program, and hands each
// item its lines of {output}. Growth of that file counts as an answer for the timeout.
func (p *Program) RunLines(ctx context.Context, batch LineBatch, options backend.Options) error {
	return p.runJobs(ctx, len(batch.IDs), options, func(ctx context.Context, j job) error {
		for items := j.items; len(items) > 0; {
			input, counts, err := j.gather(batch, items)
			if err != nil {
				return err
			}
			output, err := j.rewrite(ctx, input)
			if err != nil {
				return err
			}
			for i, count := range counts {
				if err := j.callBack(func() error { return batch.Answer(items[i], output[:count:count]) }); err != nil {
					return err
				}
				output = output[count:]
			}
			items = items[len(counts):]
		}
		return nil
	})
}

// gather takes the lines of as many of items as fit one start, and says how many each has.
func (j job) gather(batch LineBatch, items []int) (input []string, counts []int, err error) {
	size := 0
	for _, item := range items {
		var lines []string
		if err := j.callBack(func() error { lines, err = batch.Lines(item); return err }); err != nil {
			return nil, nil, err
		}
		for _, line := range lines {
			if strings.ContainsAny(line, "\r\n") {
				return nil, nil, fmt.Errorf("item %q has a line break inside a line", batch.IDs[item])
			}
			size += len(line)
		}
		input, counts = append(input, lines...), append(counts, len(lines))
		if len(input) >= linesPerStart || size >= bytesPerStart {
			break
		}
	}
	return input, counts, nil
}

func (j job) rewrite(ctx context.Context, input []string) ([]string, error) {
	if len(input) == 0 || ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	inputPath, outputPath := filepath.Join(j.root, "input.txt"), filepath.Join(j.root, "output.txt")
	defer os.Remove(outputPath) // or the next start could pass it off as its own
	text := strings.Join(input, "\n") + "\n"
	if err := os.WriteFile(inputPath, []byte(text), 0o600); err != nil {
		return nil, err
	}
	j.env[ParamsVariable] = string(db.JSON(j.spec.Params))
	proc, err := j.start(j.argumentsWithFiles(inputPath, outputPath), false)
	if err != nil {
		return nil, err
	}
	proc.stdin.Close()
	problem := j.await(ctx, proc, outputPath, int64(len(text))+maxLineBytes)
	proc.stop()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var output []string
	if problem == (breach{}) {
		output, problem = j.readOutput(outputPath, len(input))
	}
	if problem != (breach{}) {
		return nil, j.explain(problem, &proc.stderr)
	}
	return output, nil
}

func (j job) await(ctx context.Context, proc *process, outputPath string, sizeLimit int64) breach {
	poll := time.NewTicker(max(min(j.timeout/10, 200*time.Millisecond), time.Millisecond))
	defer poll.Stop()
	size, grewAt := int64(0), time.Now()
	for exited := false; !exited; {
		select {
		case <-ctx.Done():
			return breach{}
		case <-proc.exited:
			exited = true
		case <-poll.C:
		}
		if info, err := os.Stat(outputPath); err == nil && info.Size() > size {
			size, grewAt = info.Size(), time.Now()
		}
		if size > sizeLimit {
			return breach{fmt.Sprintf("wrote over %d MB more than it was given", maxLineBytes>>20), linesAdvice}
		}
		if !exited && time.Since(grewAt) > j.timeout {
			return j.timedOut("it wrote nothing to {output}")
		}
	}
	if proc.exitErr != nil {
		return proc.exitFault("so none of its lines are used")
	}
	return breach{}
}

const linesAdvice = "It must write one line to {output} for each line of {input}, blank lines included"

func (j job) readOutput(path string, want int) ([]string, breach) {
	if !exists(path) {
		return nil, breach{"exited without writing {output}", linesAdvice}
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, breach{"wrote an unreadable {output}: " + j.printable(err.Error()), "It must write UTF-8 text"}
	}
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, j.secrets.hide(strings.TrimRight(line, "\r\n"), shortestSecretInAnswers))
	}
	if len(lines) != want {
		return nil, breach{fmt.Sprintf("wrote %d lines for %d lines of input", len(lines), want), linesAdvice}
	}
	return lines, breach{}
}
