package secrets

import "testing"

func TestFromJSON(t *testing.T) {
	for given, want := range map[string]string{
		`{"api_key":"abc","max_tokens":5,"eos_token":"</s>"}`:        `{"api_key":"[secret]","max_tokens":5,"eos_token":"</s>"}`,
		`{"headers":{"Authorization":["a","b"]},"token":null}`:       `{"headers":{"Authorization":"[secret]"},"token":null}`,
		`{"args":"model=m,api_key=abc,max_tokens=3,eos_token=x"}`:    `{"args":"model=m,api_key=[secret],max_tokens=3,eos_token=x"}`,
		`{"origin":"https://user:p@ss@example.org/r.git?key=abc"}`:   `{"origin":"https://[secret]@example.org/r.git?key=[secret]"}`,
		`["run","--api-key","abc","--token=abc","--seed","1"]`:       `["run","--api-key","[secret]","--token=[secret]","--seed","1"]`,
		`{"note":"use sk-abcdefghijklmnop1234 in task-description"}`: `{"note":"use [secret] in task-description"}`,
		`{"default_headers":{"X-Team":"abc"},"next":{"a":"b"}}`:      `{"default_headers":{"X-Team":"[secret]"},"next":{"a":"b"}}`,
		`{"strip_headers":true,"next":{"a":"b"}}`:                    `{"strip_headers":true,"next":{"a":"b"}}`,
		`{"AZURE_KEY":"abc","basic_auth":"u:p","answer_key":"B"}`:    `{"AZURE_KEY":"[secret]","basic_auth":"[secret]","answer_key":"B"}`,
		`["header={'Authorization': 'Basic dTpw'}"]`:                 `["header={'Authorization': '[secret]'}"]`,
		`["POST /v1\nX-Api-Key: abcd1234\nAccept: text"]`:            `["POST /v1\nX-Api-Key: [secret]\nAccept: text"]`,
		`["curl","-u","u:p","-api-key","abc","-u","x.py"]`:           `["curl","-u","[secret]","-api-key","[secret]","-u","x.py"]`,
		`["x --password abc --max-tokens 5 --secret NAME"]`:          `["x --password [secret] --max-tokens 5 --secret NAME"]`,
		`["API key provided: abcd1234.","API key: required"]`:        `["API key provided: [secret].","API key: required"]`,
		`{"params":{"key":"abcd1234"},"key":"item0001"}`:             `{"params":{"key":"[secret]"},"key":"item0001"}`,
		`{"https://a:b@x.org":1,"https://a:c@x.org":2}`:              `{"https://[secret]@x.org 0":1,"https://[secret]@x.org 1":2}`,
		`["curl -H 'Cookie: a=1; sid=abc' x","cookie: not set"]`:     `["curl -H 'Cookie: [secret]' x","cookie: not set"]`,
		`{"seed":12345678901234567890}`:                              `{"seed":12345678901234567890}`,
	} {
		got, err := FromJSON([]byte(given))
		if string(got) != want || err != nil {
			t.Errorf("FromJSON(%s)\n got %s, %v\nwant %s", given, got, err, want)
		}
	}
}
