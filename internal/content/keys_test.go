package content

import "testing"

func TestIsPrivate(t *testing.T) {
	for _, key := range []string{"a@example.org", "2024/a.b@mail.example.org/3", "https://example.org/a", "+44 20 7946 0000", "+442079460000",
		"(202) 555-0100", "202-555-0100", "000-12-3456", "192.0.2.1", "/home/a/b.txt", `C:\Users\a`, "Is it?", "one two three four"} {
		if !IsPrivate(key) {
			t.Errorf("%q is private", key)
		}
	}
	for _, key := range []string{"", "q1", "HumanEval/12", "pass@10", "left-pad@1.3.0", "2024-01-15", "1.2.3.4", "10.1000.5", "12345678901", "+1.5e3",
		"/m/0abc12", "docs/guide.md", "world history", "550e8400-e29b-41d4-a716-446655440000", StandIn("a@example.org")} {
		if IsPrivate(key) {
			t.Errorf("%q is a name", key)
		}
	}
}
