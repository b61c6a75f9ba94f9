package content

import "testing"

func TestIsPrivate(t *testing.T) {
	for _, key := range []string{"a@example.org", "2024/a.b@mail.example.org/3", "https://example.org/a", "+44 20 7946 0000", "+442079460000",
		"(202) 555-0100", "202-555-0100", "000-12-3456", "192.0.2.1", "/home/a/b.txt", `C:\Users\a`,
		"192.0.2.1:8080", "192.0.2.1-198.51.100.7-80-443", "call_202-555-0100.wav", "sms/+442079460000/3", "tel (202) 555-0100", "www.example.org/a", "Is it?", "one two three four"} {
		if !IsPrivate(key) {
			t.Errorf("%q is private", key)
		}
	}
	for _, key := range []string{"", "q1", "HumanEval/12", "pass@10", "left-pad@1.3.0", "2024-01-15", "1.2.3.4", "10.1000.5", "12345678901", "+1.5e3",
		"/m/0abc12", "103-1240-0000", "v10.0.19.1", "10.1.2.3.4", "10.1.2.300", "2024-01-15T10.30+0100", "12+34567890123", "docs/guide.md", "world history", "550e8400-e29b-41d4-a716-446655440000", StandIn("a@example.org")} {
		if IsPrivate(key) {
			t.Errorf("%q is a name", key)
		}
	}
}
