//go:build unix

package main

import (
	"fmt"
	"io"
	"strings"
)

// writeConversations writes OpenAI's messages, in which every call has the same id and every other one gets no result.
func (b *bench) writeConversations(items, calls int) {
	b.write("agent.jsonl", func(w io.Writer) {
		for item := range items {
			fmt.Fprintf(w, `{"id":"t%d","reward":%d,"messages":[{"role":"system","content":%q},{"role":"user","content":"Find order %d."}`,
				item, item%2, strings.Repeat("Follow the policy, and ask for no password. ", 50), item)
			for call := range calls {
				fmt.Fprintf(w, `,{"role":"assistant","content":null,"tool_calls":[{"id":"c","function":{"name":"search","arguments":"{\"order\":%d,\"page\":%d}"}}]}`, item, call)
				if call%2 == 0 {
					fmt.Fprintf(w, `,{"role":"tool","tool_call_id":"c","content":"Page %d of order %d. %s"}`, call, item, strings.Repeat("One passenger, one bag. ", 20))
				}
			}
			fmt.Fprintln(w, `,{"role":"assistant","content":"Found."}]}`)
		}
	})
}

func importConversations(b *bench) {
	measure := func(items, calls int) cost {
		b.writeConversations(items, calls)
		return b.medians(b.removing("eval.db"), b.ours("import agent.jsonl"))[0]
	}
	growth("Import 10,000 conversations of 20 calls", measure(1000, 20), measure(10_000, 20))
	growth("Import 10 conversations of 20,000 calls", measure(10, 2000), measure(10, 20_000))
}
