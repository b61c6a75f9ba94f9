//go:build unix

// Command measure times whole evaldb processes beside their peers, in one run,
// and prints each figure with its goal as Markdown. Run it from the repository's root.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// benchmarks each work in a folder of their own.
var benchmarks = []struct {
	name string
	run  func(*bench)
}{
	{"import", importScores}, {"text", importText}, {"logs", importLogs}, {"compare", compareRuns}, {"large-file", largeFile},
	{"leaderboard", leaderboard}, {"rouge", rouge}, {"corpus", corpusMetrics}, {"materialize", materialize}, {"cache", cachedRun}, {"repro", repro},
	{"maxmatch", maxMatch}, {"match", matchDocument}, {"analyze", analyze}, {"classes", classification}, {"size", sizes},
	{"many-runs", manyRuns}, {"suite", suite}, {"history", history}, {"recount", recount}, {"viewer", viewer}, {"model", hostedModel},
	{"ranking", rankings}, {"explain", findGroups}, {"conversations", importConversations},
}

var peerPackages = []string{"python=3.12", "numpy", "scipy", "scikit-learn", "pandas", "pyarrow", "python-duckdb", "rouge-score", "sacrebleu", "jiwer", "dvc", "vale=3.13.1"}

func main() {
	if len(os.Args) > 1 && helpers[os.Args[1]] != nil {
		helpers[os.Args[1]](os.Args[2:])
		return
	}
	only := flag.String("only", "", "a regular expression for the benchmarks to run")
	peers := flag.String("peers", ".peers", "the environment that holds the peers, or is to")
	rounds := flag.Int("rounds", 5, "how often to run each process; the median counts")
	flag.Parse()
	log.SetFlags(0)

	root := must(os.Getwd())
	work := must(os.MkdirTemp("", "evaldb-bench-"))
	defer os.RemoveAll(work)
	setup := &bench{dir: root, root: root, rounds: *rounds, peers: must(filepath.Abs(*peers)), evaldb: filepath.Join(work, "evaldb"),
		data: must(filepath.Abs(cmp.Or(os.Getenv("EVALDB_SHARED"), "../shared/data")))}
	if slices.ContainsFunc(peerPackages, setup.lacks) {
		log.Print("installing the peers")
		setup.once(append([]string{"micromamba", "create", "-y", "-q", "-p", setup.peers, "-c", "conda-forge"}, peerPackages...)...)
	}
	check(os.Setenv("PATH", os.Getenv("PATH")+":"+setup.peer("")))
	setup.once("env", "CGO_ENABLED=0", "go", "build", "-o", setup.evaldb, "./cmd/evaldb") // as a release is built

	fmt.Println("| What | evaldb | Beside | Ratio | Goal | Met |\n| --- | ---: | --- | ---: | --- | --- |")
	for _, benchmark := range benchmarks {
		if regexp.MustCompile(*only).MatchString(benchmark.name) {
			b := *setup
			b.dir = filepath.Join(work, benchmark.name)
			check(os.Mkdir(b.dir, 0o777))
			benchmark.run(&b)
			check(os.RemoveAll(b.dir))
		}
	}
}

func (b *bench) lacks(peerPackage string) bool {
	name, _, _ := strings.Cut(peerPackage, "=")
	return len(must(filepath.Glob(filepath.Join(b.peers, "conda-meta", name+"-[0-9]*.json")))) == 0
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
