package secrets

import (
	"regexp"
	"strings"
	"testing"
)

func TestMessagesKeepWhatIsNoCredential(t *testing.T) {
	for _, text := range []string{
		`{"token": "ETH"}`, `buy(token="BTC")`, `{"token":{"symbol":"ETH","decimals":18}}`, `{"token":7}`, `{"page_token":"Cg9a8B7c6D5e4F3g2H1i0JkL"}`,
		`{"nextPageToken":"abc123def456"}`, `token = x`, `token = tokens[0]`, `if token == end:`, `token = first_word_of_the_line`,
		`password = input("Password: ")`, `login(password=new_password)`, `self.api_key = api_key`, `api_key = os.environ["KEY"]`, `API_KEY=$KEY`,
		`{"code":"token = lexer.next()\n"}`, `{"secret":"santa","cookie":"ginger","authorization":"approved"}`, `{"password":{"type":"string"}}`,
		`ssh://git@example.com/a`, `https://example.com/?key=name`, `Bearer authentication is used`, `{"headers":{"Accept":"application/json"}}`,
	} {
		if got := FromMessage(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestMessagesLoseCredentials(t *testing.T) {
	const key = "q7Zp2Lx9Vb4Nc8Rt1Yk6Hs3W"
	// @ stands for the value.
	for _, form := range []string{
		`{"token": "@"}`, `{"api_key":"@","api_key":1}`, `token = @`, `f(token="@")`, `Authorization: Bearer @`, `{"headers":{"X-Thing":"@"}}`,
		`{"credentials":{"a":["@"]}}`, `["run","--token","@"]`, `run --key @`, `{"params":{"key":"@"}}`, `https://example.com/?key=@`,
		`use sk-@`, `{"page_token":"sk-@"}`, `{"sk-@":1}`, `{"body":"{\"token\":\"@\"}"}`, `Incorrect API key provided: @`,
	} {
		one, other := FromMessage(strings.ReplaceAll(form, "@", key)), FromMessage(strings.ReplaceAll(form, "@", key+"x"))
		if strings.Contains(one, key[:8]) || one == other || FromMessage(one) != one || !regexp.MustCompile(`\[secret:[0-9a-f]{12}\]`).MatchString(one) {
			t.Errorf("%s became %s and %s", form, one, other)
		}
	}
	// A digest would confirm a guess at these.
	for text, want := range map[string]string{
		`{"password": "swordfish", "n": 1.0}`:                   `{"password": "[secret]", "n": 1.0}`,
		`{"password":1234}`:                                     `{"password":"[secret]"}`,
		`{"password":"` + key + `"}`:                            `{"password":"[secret]"}`,
		`{"auth":{"user":"a","pass":"hunter"}}`:                 `{"auth":{"user":"a","pass":"[secret]"}}`,
		`{"cookie":"a=b; c=d"}`:                                 `{"cookie":"[secret]"}`,
		`["curl","-u","a:b"]`:                                   `["curl","-u","[secret]"]`,
		`DB_PASSWORD=my_password`:                               `DB_PASSWORD=[secret]`,
		`password = swordfish`:                                  `password = [secret]`,
		`token=abc123def456`:                                    `token=[secret]`,
		`postgres://a:b@host/db`:                                `postgres://[secret]@host/db`,
		`Authorization: Basic YWRtaW5pc3RyYXRvcjpzdW1tZXIyMDI0`: `Authorization: [secret]`,
	} {
		if got := FromMessage(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}
