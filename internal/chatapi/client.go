package chatapi

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"golang.org/x/time/rate"

	"evaldb/internal/fault"
)

// Client asks one endpoint. It is safe for concurrent use.
type Client struct {
	endpoint         Endpoint
	url, host        string
	key, keyVariable string
	http             *http.Client
	limiter          *rate.Limiter

	reached       atomic.Bool  // the server has responded at least once
	rejectedInRow atomic.Int32 // questions rejected since the last reply
	checkedModels sync.Map     // reported names that are known to be the model asked for
	wholeCounts   sync.Map     // numbers of input tokens that are known not to be the server's limit
}

// New reads the key, and calls nothing.
func New(e Endpoint) (*Client, error) {
	if err := e.Check(); err != nil {
		return nil, err
	}
	address, _ := e.address()
	c := &Client{endpoint: e, url: e.URL(), host: address.Host, limiter: rate.NewLimiter(rate.Inf, 1)}
	if e.RequestsPerMinute > 0 {
		c.limiter.SetLimit(rate.Limit(e.RequestsPerMinute / 60))
	}
	var required bool
	c.keyVariable, required = e.keyVariable(address)
	c.key = strings.TrimSpace(os.Getenv(c.keyVariable))
	if c.key == "" && required {
		return nil, fault.New("%s is not set, and %s needs a key", c.keyVariable, c.host).WithHint("Set it in the environment, never in the config")
	}
	if strings.ContainsFunc(c.key, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }) {
		return nil, fault.New("%s has a line break or another character that no key has", c.keyVariable).WithHint("Copy the key again")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, 1024
	if isThisMachine(address) {
		transport.Proxy = nil // a proxy would see the key in clear text
	}
	c.http = &http.Client{
		Transport: transport, Timeout: cmp.Or(e.Timeout, 10*time.Minute),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c, nil
}

func (c *Client) setHeaders(header http.Header) {
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "evaldb")
	c.endpoint.protocol().setHeaders(header, c.key)
}

// asking is all the calls that one question takes.
type asking struct {
	*Client
	paid []Usage
}

// Ask returns the model's reply. The error is an *Error, unless the context has ended. With either, the reply has only Paid.
func (c *Client) Ask(ctx context.Context, turn Turn) (Reply, error) {
	a := &asking{Client: c}
	call := call{asking: a, retries: c.endpoint.Retries}
	err := call.send(ctx, c.endpoint, turn)
	if f, failed := errors.AsType[*failure](err); failed {
		err = a.blame(ctx, f)
	} else if err == nil {
		c.rejectedInRow.Store(0)
		err = cmp.Or(c.checkModel(ctx, &call), a.checkPromptIsWhole(ctx, turn, call.reply))
	}
	if f, failed := errors.AsType[*failure](err); failed {
		err = c.explain(f)
	}
	if err != nil {
		return Reply{Paid: a.paid}, err
	}
	reply := call.reply
	reply.Paid = a.paid
	if !c.hasPlaceholderKey() {
		reply.Text, reply.Reasoning = c.withoutKey(reply.Text), c.withoutKey(reply.Reasoning)
		reply.Calls, reply.message = c.withoutKey(reply.Calls), c.withoutKey(reply.message)
	}
	reply.Model, reply.Build, reply.StopReason = c.excerpt(reply.Model), c.excerpt(reply.Build), c.excerpt(reply.StopReason)
	return reply, nil
}

// blame finds out whether a failure is the question's or the server's, where the status does not say: Anthropic answers 400 alike
// to a long prompt, a bad parameter and an empty account, and a gateway 403 to a key and to a prompt. It does so by asking a trivial question.
func (a *asking) blame(ctx context.Context, f *failure) error {
	const suspiciousRow = 3
	unclear := f.cause == Unavailable || f.cause == forbidden || f.cause == Rejected && a.rejectedInRow.Add(1) >= suspiciousRow
	if !a.reached.Load() || !unclear {
		return f
	}
	_, err := a.probe(ctx, Turn{Prompt: "Say OK."}, new(0), nil)
	if other, failed := errors.AsType[*failure](err); failed && other.cause == Rejected {
		return &failure{cause: BadSettings, detail: other.detail}
	} else if err != nil {
		return err
	}
	a.rejectedInRow.Store(0)
	return &failure{cause: Rejected, detail: f.detail}
}

// probe asks with the same settings, for a reply that is not kept. Nothing in its prompt can be to blame for a 403.
func (a *asking) probe(ctx context.Context, turn Turn, retries *int, overrides Params) (Reply, error) {
	endpoint := a.endpoint
	endpoint.Params = Params{}
	maps.Copy(endpoint.Params, a.endpoint.Params)
	maps.Copy(endpoint.Params, overrides)
	call := call{asking: a, retries: retries}
	err := call.send(ctx, endpoint, turn)
	if f, failed := errors.AsType[*failure](err); failed && f.cause == forbidden {
		f.cause = BadKey
	}
	return call.reply, err
}
