package main

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const largeLogSamples = 100_000

// BenchmarkImportLargeLog reports the peak memory of importing 100,000 samples,
// each with a question of about 400 bytes and an answer of about 800.
func BenchmarkImportLargeLog(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	words := func(n int) string {
		var text strings.Builder
		for range n {
			fmt.Fprintf(&text, "word%d ", random.IntN(1000))
		}
		return text.String()
	}
	const header = `{"version":2,"status":"success","eval":{"task":"t","model":"m","dataset":{}},"plan":{},"stats":{}`
	inspectSample := func(w io.Writer, i int) {
		fmt.Fprintf(w, `{"id":%d,"epoch":1,"input":%[2]q,"target":"7","messages":[{"role":"user","content":%[2]q},{"role":"assistant","content":%[3]q}],
"output":{"completion":%[3]q},"scores":{"match":{"value":%d}},"metadata":{"level":%d},"working_time":%g,
"model_usage":{"m":{"input_tokens":50,"output_tokens":100,"total_tokens":150}},"events":[{"input":%[2]q},{"output":%[3]q}]}`,
			i, words(50), words(100), i%2, i%5, random.Float64())
	}
	for _, log := range []struct {
		name  string
		write func(io.Writer) error
	}{
		{"inspect.json", func(w io.Writer) error {
			separator := header + `,"samples":[`
			for i := range largeLogSamples {
				io.WriteString(w, separator)
				inspectSample(w, i)
				separator = ","
			}
			_, err := io.WriteString(w, "]}")
			return err
		}},
		{"inspect.eval", func(w io.Writer) error {
			archive := zip.NewWriter(w)
			member, err := archive.Create("header.json")
			for i := -1; err == nil && i < largeLogSamples; i++ {
				if i < 0 {
					_, err = io.WriteString(member, header+"}")
				} else if member, err = archive.Create(fmt.Sprintf("samples/%d_epoch_1.json", i)); err == nil {
					inspectSample(member, i)
				}
			}
			return errors.Join(err, archive.Close())
		}},
		{"lm-eval.jsonl", func(w io.Writer) error {
			for i := range largeLogSamples {
				fmt.Fprintf(w, `{"doc_id":%d,"doc":{"q":%[2]q},"target":"7","arguments":{"gen_args_0":{"arg_0":%[2]q}},"resps":[[%q]],"filtered_resps":["%d"],"filter":"none","metrics":["acc"],"acc":%d}`+"\n",
					i, words(50), words(100), i%100, i%2)
			}
			return nil
		}},
		{"promptfoo.jsonl", func(w io.Writer) error {
			for i := range largeLogSamples {
				fmt.Fprintf(w, `{"promptIdx":0,"testIdx":%d,"vars":{"q":%q},"response":{"output":%q,"tokenUsage":{"prompt":50,"completion":100,"total":150}},"success":true,"score":%d,"latencyMs":%[1]d}`+"\n",
					i, words(50), words(100), i%2)
			}
			return nil
		}},
	} {
		b.Run(log.name, func(b *testing.B) {
			file, err := os.Create(filepath.Join(b.TempDir(), log.name))
			if err != nil {
				b.Fatal(err)
			}
			buffered := bufio.NewWriter(file)
			if err := errors.Join(log.write(buffered), buffered.Flush(), file.Close()); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				cmd := newProject(b).command("import", file.Name())
				if output, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, output)
				}
				b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6, "peak-MB")
			}
		})
	}
}
