package main

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"time"
)

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// used gives a client whose transport has made a request to the URL already.
func used(transport *http.Transport, url string) *http.Client {
	client := through(transport)
	outcome(must(client.Get(url)), nil)
	return client
}

func init() {
	alike["http_hooks_of_a_used_transport"] = func(at servers) any {
		var calls []string
		echo := at.Plain + "/echo/"
		proxied := &http.Transport{Proxy: func(*http.Request) (*url.URL, error) {
			calls = append(calls, "proxy")
			return nil, nil
		}}
		outcome(used(proxied, echo).Get(echo))
		for _, echo := range []string{echo, at.Secure + "/echo/"} {
			registered := &http.Transport{}
			registered.RegisterProtocol(must(url.Parse(echo)).Scheme, roundTripFunc(func(*http.Request) (*http.Response, error) {
				calls = append(calls, "protocol")
				return nil, http.ErrSkipAltProtocol
			}))
			outcome(used(registered, echo).Get(echo))
		}
		trace := &httptrace.ClientTrace{GetConn: func(string) { calls = append(calls, "trace") }}
		outcome(used(&http.Transport{}, echo).Do(request(httptrace.WithClientTrace(background, trace), "GET", echo, nil)))
		return calls
	}
	alike["http_failures_of_a_used_transport"] = func(at servers) any {
		do := func(made *http.Request) object { return outcome(used(&http.Transport{}, at.Plain+"/echo/").Do(made)) }
		never := at.Plain + "/never"
		badMethod := request(background, "GET", never, nil)
		badMethod.Method = "G T"
		before, cancelBefore := context.WithCancelCause(background)
		cancelBefore(errors.New("before"))
		during, cancelDuring := context.WithCancel(background)
		go func() { time.Sleep(brief); cancelDuring() }()
		return []object{
			do(request(during, "GET", never, nil)), do(request(before, "GET", never, nil)), do(badMethod),
			do(request(background, "GET", never, nil, "User-Agent", "a\r\nX-Other: b")),
		}
	}
	alike["http_responses_in_pieces"] = func(at servers) any {
		saw := []object{outcome(http.Get(at.Plain + "/head/1")), outcome(http.Get(at.Plain + "/head/70000"))}
		// With a timeout, other goroutines share the request.
		for _, client := range []*http.Client{{}, {Timeout: time.Hour}} {
			for _, bytes := range []string{"0", "6"} {
				paused := must(client.Get(at.Plain + "/pause-after/" + bytes))
				outcome(http.Get(at.Plain + "/resume"))
				saw = append(saw, outcome(paused, nil))
			}
		}
		return saw
	}
}
