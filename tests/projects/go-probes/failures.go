package main

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing/iotest"
	"time"
)

// For what never comes.
const brief = 50 * time.Millisecond

type wrapper struct{ http.RoundTripper }

func through(transport *http.Transport) *http.Client { return &http.Client{Transport: transport} }

func init() {
	alike["http_timeouts"] = func(at servers) any {
		never := at.Plain + "/never"
		ctx, cancel := context.WithTimeout(background, brief)
		defer cancel()
		return []object{
			outcome(http.DefaultClient.Do(request(ctx, "GET", never, nil))),
			outcome(http.DefaultClient.Do(request(ctx, "GET", never, nil))),
			withoutText(outcome((&http.Client{Timeout: brief}).Get(never))),
			withoutText(outcome((&http.Client{Timeout: brief, Transport: wrapper{http.DefaultTransport}}).Get(never))),
			outcome(through(&http.Transport{ResponseHeaderTimeout: brief}).Get(never)),
			outcome(through(&http.Transport{TLSHandshakeTimeout: brief}).Get(at.Mute)),
		}
	}
	alike["http_ended_within_a_body"] = func(at servers) any {
		ctx, cancel := context.WithCancel(background)
		defer cancel()
		cancelled := must(http.DefaultClient.Do(request(ctx, "GET", at.Plain+"/unfinished", nil)))
		must(cancelled.Body.Read(make([]byte, 1)))
		time.AfterFunc(brief, cancel)
		closed := must(http.Get(at.Plain + "/unfinished"))
		closed.Body.Close()
		_, err := closed.Body.Read(make([]byte, 1))
		// The server answers this once it has seen both go.
		return []object{outcome(cancelled, nil), traits(err), outcome(http.Get(at.Plain + "/abandoned/2"))}
	}
	alike["http_bad_servers"] = func(at servers) any {
		return []object{
			outcome(http.Get(at.Closed)), outcome(http.Get(at.Untrusted)),
			outcome(http.Get(at.Plain + "/cut")), outcome(http.Post(at.Plain+"/hang-up", "", nil)),
			withoutText(outcome(through(&http.Transport{MaxResponseHeaderBytes: 20}).Get(at.Plain + "/echo/"))),
		}
	}
	alike["http_bad_requests"] = func(at servers) any {
		never := at.Plain + "/never"
		short := request(background, "PUT", never, strings.NewReader("short"))
		short.ContentLength = 9
		guard := net.Dialer{Control: func(_, _ string, _ syscall.RawConn) error { return errors.New("guarded") }}
		return []object{
			outcome(http.Get("ftp://localhost/")),
			outcome(http.DefaultClient.Do(request(background, "GET", never, nil, "X-Bad", "a\nb"))),
			withoutText(outcome(http.DefaultClient.Do(short))),
			outcome(http.Post(never, "", iotest.ErrReader(errors.New("unreadable")))),
			outcome(through(&http.Transport{DialContext: guard.DialContext}).Get(never)),
		}
	}
	sandboxOnly["refusals"] = func(at servers) any {
		echo := at.Plain + "/echo/"
		dialing := func(network, address string) *http.Client {
			return through(&http.Transport{Dial: func(_, _ string) (net.Conn, error) { return net.Dial(network, address) }})
		}
		secured := func(config *tls.Config) *http.Client { return through(&http.Transport{TLSClientConfig: config}) }
		text := func(_ *http.Response, err error) string { return err.Error() }
		_, raw := net.Dial("tcp", must(url.Parse(at.Plain)).Host)
		return object{
			"unlisted":    text(http.Get(at.Unlisted)),
			"upgrade":     text(http.DefaultClient.Do(request(background, "GET", echo, nil, "Connection", "Upgrade", "Upgrade", "websocket"))),
			"unix":        text(dialing("unix", "/tmp/probe.sock").Get(echo)),
			"elsewhere":   text(dialing("tcp", must(url.Parse(at.Closed)).Host).Get(echo)),
			"proxy":       text(through(&http.Transport{Proxy: http.ProxyURL(must(url.Parse(at.Closed)))}).Get(echo)),
			"certificate": text(secured(&tls.Config{Certificates: []tls.Certificate{{}}}).Get(at.Secure)),
			"pin":         text(secured(&tls.Config{VerifyConnection: func(tls.ConnectionState) error { return io.EOF }}).Get(at.Secure)),
			"late":        text(through(&http.Transport{DialContext: (&net.Dialer{Timeout: brief}).DialContext}).Get(at.Mute)),
			"raw":         raw.Error(),
		}
	}
}
