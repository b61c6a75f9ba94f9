package chatapi

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"evaldb/internal/fault"
)

// Provider names a protocol, with the address and the key's variable that are usual for it.
type Provider string

// The providers. Ollama is asked through OpenAI's protocol.
const (
	OpenAI    Provider = "openai"
	Anthropic Provider = "anthropic"
	Ollama    Provider = "ollama"
)

// Providers lists them all.
func Providers() []Provider { return []Provider{OpenAI, Anthropic, Ollama} }

func (p Provider) usual() (baseURL, keyVariable string) {
	switch p {
	case Anthropic:
		return "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"
	case Ollama:
		return "http://127.0.0.1:11434/v1", ""
	}
	return "https://api.openai.com/v1", "OPENAI_API_KEY"
}

// Endpoint is a model on a server. Only Provider and Model must be set.
type Endpoint struct {
	Provider    Provider
	BaseURL     string
	Model       string
	Params      Params
	KeyVariable string // the environment variable that holds the key

	RequestsPerMinute float64
	Retries           *int
	Timeout           time.Duration // of one attempt
}

// Check finds the faults that need no call to the server.
func (e Endpoint) Check() error {
	address, err := e.address()
	if err != nil {
		return err
	}
	if e.KeyVariable != "" && address.Scheme == "http" && !isThisMachine(address) {
		return fault.New("the key in %s would go to %s in clear text", e.KeyVariable, address.Host).
			WithHint("Use https, or a tunnel to a port on this machine. If the server needs no key, remove secrets")
	}
	for _, name := range []string{"model", "messages", "system"} {
		if e.Params[name] != nil {
			return fault.New("%s cannot be one of params", name).WithHint("Set model, prompt and system under backend")
		}
	}
	switch {
	case e.Params["n"] != nil && string(e.Params["n"]) != "1":
		return fault.New("n would pay for answers that are not kept").WithHint("Remove it from params, and set repeats: %s", e.Params["n"])
	case string(e.Params["stream"]) == "true":
		return fault.New("answers are read whole, not as a stream").WithHint("Remove stream from params")
	case e.Provider == Anthropic && e.Params["max_tokens"] == nil:
		return fault.New("Anthropic's protocol needs a limit on each answer").WithHint("Add params: {max_tokens: 1024}")
	case e.Provider == Ollama && e.Params["max_completion_tokens"] != nil:
		return fault.New("Ollama ignores max_completion_tokens").WithHint("Call it max_tokens")
	}
	return nil
}

// URL is where questions are sent. Two spellings of one base_url give the same. It is empty if Check fails.
func (e Endpoint) URL() string {
	address, err := e.address()
	if err != nil {
		return ""
	}
	return address.JoinPath(e.protocol().path()).String()
}

// address is the base URL. These messages do not quote it, since it may hold a key.
func (e Endpoint) address() (*url.URL, error) {
	usual, _ := e.Provider.usual()
	address, err := url.Parse(cmp.Or(e.BaseURL, usual))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fault.New("base_url is not a web address").WithHint("Write it in full, such as http://127.0.0.1:8080/v1")
	}
	if address.User != nil || address.RawQuery != "" && !azureQuery.MatchString(address.RawQuery) || address.Fragment != "" {
		return nil, fault.New("base_url is stored, so it cannot have a user, a password, or a query other than Azure's, such as ?api-version=2024-10-21").
			WithHint("Put the key in a variable, and name that under secrets")
	}
	address.Host = strings.ToLower(address.Host)
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/"+e.protocol().path())
	// Anthropic's own clients are given the address without /v1, and people leave it off a bare host.
	if address.Path == "" || e.Provider == Anthropic && !strings.HasSuffix(address.Path, "/v1") {
		address.Path += "/v1"
	}
	return address, nil
}

// keyVariable says where the key is, and whether there must be one. The provider's usual variable goes
// only to the provider or to this machine: another host gets a key only if the config names it.
func (e Endpoint) keyVariable(address *url.URL) (name string, required bool) {
	usualURL, usualVariable := e.Provider.usual()
	switch {
	case e.KeyVariable != "":
		return e.KeyVariable, !isThisMachine(address)
	case e.Provider == OpenAI && isAzureHost(address):
		return azureKeyVariable, true
	case e.Provider == OpenAI && isThisMachine(address) && address.RawQuery != "":
		return azureKeyVariable, false
	case isThisMachine(address):
		return usualVariable, false
	case strings.HasPrefix(usualURL, address.Scheme+"://"+address.Host+"/"):
		return usualVariable, true
	}
	return "", false
}

func isThisMachine(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	return address.Hostname() == "localhost" || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}
