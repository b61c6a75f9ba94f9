package chatapi

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	firstWait, longestBackoff = 500 * time.Millisecond, 8 * time.Second
	// longestWait is the most that a server may ask for. Past it the run stops, and can be resumed.
	longestWait = 5 * time.Minute
	// A rate limit is often by the minute, so its retries last longer than that.
	rateLimitRetries, outageRetries, connectRetries = 12, 5, 2
	largestReply                                    = 64 << 20
)

// call is one question's attempts.
type call struct {
	*asking
	retries *int // overrides the number that suits each failure
	tried   int
	sent    time.Time
	reply   Reply
	server  string   // the Server header
	failure *failure // of the last attempt
}

// send asks until there is a reply, or no reason to expect one. The error is a *failure, or the context's.
func (c *call) send(ctx context.Context, endpoint Endpoint, turn Turn) error {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, c.url, []byte(endpoint.request(turn)))
	if err != nil {
		return err
	}
	c.setHeaders(request.Header)
	start := func(*http.Request) error {
		err := c.limiter.Wait(ctx)
		c.sent = time.Now()
		return err
	}
	if err := start(nil); err != nil {
		return err
	}
	client := retryablehttp.Client{
		HTTPClient: c.http, RetryMax: 1 << 30, PrepareRetry: start, CheckRetry: c.read,
		Backoff: func(_, _ time.Duration, retry int, response *http.Response) time.Duration {
			return waitBefore(retry, response)
		},
	}
	_, err = client.Do(request)
	switch {
	case c.reply.Ending != "": // it is paid for, even if the context has ended since
		return nil
	case c.failure != nil && ctx.Err() == nil:
		return c.failure
	case c.failure != nil:
		return context.Cause(ctx)
	}
	return err
}

// read takes in an attempt's outcome, and says whether to try again. It reads the body because
// the status alone tells neither a spent quota from a rate limit, nor OpenRouter's errors from replies.
func (c *call) read(ctx context.Context, response *http.Response, err error) (again bool, _ error) {
	c.tried++
	var body []byte
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(response.Body, largestReply))
		if response.Body.Close(); err != nil && response.StatusCode == http.StatusOK {
			c.paid = append(c.paid, Usage{})
		}
	}
	if err != nil {
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err
		}
		c.failure = &failure{cause: Unavailable, detail: err.Error()}
		limit := outageRetries
		if dialing, ok := errors.AsType[*net.OpError](err); ok && dialing.Op == "dial" && !c.reached.Load() {
			limit = connectRetries // more likely a wrong address than an outage
		}
		return ctx.Err() == nil && c.within(limit), nil
	}
	c.reached.Store(true)
	got := outcomeOf(c.endpoint.protocol(), response, body)
	if got.paid {
		c.paid = append(c.paid, got.reply.Usage)
	}
	if c.failure = got.failure; c.failure == nil {
		c.reply, c.server = got.reply, response.Header.Get("Server")
		c.reply.Latency = time.Since(c.sent)
		return false, nil
	}
	again = c.failure.mayPass()
	if advice, err := strconv.ParseBool(response.Header.Get("X-Should-Retry")); err == nil && c.failure.cause != NoCredit && c.failure.cause != Redirected {
		again = advice
	}
	if wait, asked := askedWait(response); again && asked && wait > longestWait {
		c.failure = &failure{cause: RateLimited, detail: "it asks for a wait of " + wait.Round(time.Minute).String() + "; " + c.failure.detail}
		return false, nil
	}
	if c.failure.cause == RateLimited {
		return again && c.within(rateLimitRetries), nil
	}
	return again && c.within(outageRetries), nil
}

func (c *call) within(retries int) bool {
	if c.retries != nil {
		retries = *c.retries
	}
	return c.tried <= retries
}

// waitBefore counts retries from 0. The jitter keeps calls that failed together from returning together.
func waitBefore(retry int, response *http.Response) time.Duration {
	if wait, asked := askedWait(response); asked {
		return wait
	}
	wait := min(firstWait<<min(retry, 10), longestBackoff)
	return wait - rand.N(wait/4)
}

func askedWait(response *http.Response) (time.Duration, bool) {
	if response == nil {
		return 0, false
	}
	if wait, err := time.ParseDuration(response.Header.Get("Retry-After-Ms") + "ms"); err == nil && wait >= 0 {
		return wait, true
	}
	after := response.Header.Get("Retry-After")
	if wait, err := time.ParseDuration(after + "s"); err == nil && wait >= 0 {
		return wait, true
	}
	date, err := http.ParseTime(after)
	return time.Until(date), err == nil && time.Until(date) > 0
}
