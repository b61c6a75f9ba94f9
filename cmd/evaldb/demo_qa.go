package main

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"evaldb/cmd/evaldb/internal/config"
	"evaldb/db"
)

func qaDemo() demo {
	return demo{unpack: unpackQA, steps: []demoStep{
		step("Two prompts on two models, as evaldb.yaml says. The models and the judge are a stand-in: a few lines of code on this machine.", "repro"),
		step("Which is best, and which ranks does the evidence allow?", "query leaderboard metric=numeric_match"),
		step("Does working step by step help the small model? On which kind of question?", "compare qa-small-direct qa-small-steps --metric numeric_match --by topic"),
		step("Read what got worse.", "show qa-small-direct qa-small-steps --worse numeric_match --limit 1"),
		step("Quality against cost.", "query cost metric=numeric_match"),
		step("Every answer is cached, so nothing is paid for twice.", "status"),
	}}
}

func unpackQA() error {
	questions := []byte("id,topic,question,answer\n")
	for i := range 200 {
		a, b := 12+i*7%83, 3+i*5%29
		if i%2 == 0 {
			questions = fmt.Appendf(questions, "q%d,sums,A shelf has %d jars and gets %d more. How many has it now?,%d\n", i+1, a, b, a+b)
		} else {
			questions = fmt.Appendf(questions, "q%d,products,How many jars are in %d crates of %d?,%d\n", i+1, a, b, a*b)
		}
	}
	return errors.Join(embedded("qa")(), startStandIn(config.ProjectFile), os.WriteFile("questions.csv", questions, 0o666))
}

// startStandIn serves the stand-in for as long as the process lasts, and writes its address into a config.
func startStandIn(path string) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go http.Serve(listener, http.HandlerFunc(serveStandIn))
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, bytes.ReplaceAll(text, []byte("STAND_IN_ADDRESS"), []byte("http://"+listener.Addr().String()+"/v1")), 0o666)
}

func serveStandIn(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string
		Messages []struct{ Content string }
	}
	if json.UnmarshalRead(r.Body, &request, json.MatchCaseInsensitiveNames(true)) != nil || len(request.Messages) == 0 {
		http.Error(w, "not a chat request", http.StatusBadRequest)
		return
	}
	asked := request.Messages[len(request.Messages)-1].Content
	reply := standInReply(request.Model, asked)
	fmt.Fprintf(w, `{"model": %s, "choices": [{"message": {"content": %s}, "finish_reason": "stop"}], "usage": {"prompt_tokens": %d, "completion_tokens": %d}}`,
		db.JSON(request.Model), db.JSON(reply), len(asked)/4, 1+len(reply)/4)
}

// standInReply does the sum, and then gets a share of them wrong on purpose.
func standInReply(model, asked string) string {
	if model == "sorter" {
		return map[bool]string{true: "It had both numbers.\nCategory: wrong_sum", false: "It never asked for the fee.\nCategory: skipped_tool"}[strings.Contains(asked, "get_fee")]
	} else if model == "judge" {
		return map[bool]string{true: "It has a calculation.\nVerdict: yes", false: "It is a bare number.\nVerdict: no"}[strings.Contains(asked, "=")]
	}
	var a, b int
	fmt.Sscan(strings.Join(strings.FieldsFunc(asked, func(r rune) bool { return !unicode.IsDigit(r) }), " "), &a, &b)
	sign, answer, percentWrong := "+", a+b, 12
	inSteps := strings.Contains(asked, "step by step")
	if strings.Contains(asked, "crates") {
		sign, answer, percentWrong = "x", a*b, map[bool]int{true: 25, false: 60}[inSteps]
	}
	if model == "large" {
		percentWrong /= 3
	}
	if int(crc32.ChecksumIEEE([]byte(model+asked))%100) < percentWrong {
		answer += 10
	}
	if inSteps {
		return fmt.Sprintf("That takes %d %s %d = %d. The answer is %[4]d.", a, sign, b, answer)
	}
	return strconv.Itoa(answer)
}
