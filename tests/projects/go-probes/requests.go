package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"time"
)

// More than the host buffers, and than `sandbox/http` takes.
const largeBytes = 24 << 20

// More than the host lets an instance have open.
const manyRequests = 300

var background = context.Background()

func init() {
	do := func(method, url string, body io.Reader, headers ...string) object {
		return outcome(http.DefaultClient.Do(request(background, method, url, body, headers...)))
	}
	alike["http_methods"] = func(at servers) any {
		echo := at.Plain + "/echo/a%2Fb/é?q=a+b&r=%C3%A9#fragment"
		return []object{
			do("GET", echo, nil, "X-Twice", "1", "X-Twice", "2", "X-Text", "é", "User-Agent", "probe"),
			do("HEAD", echo, nil), do("POST", echo, nil), do("DELETE", echo, nil),
			do("PUT", echo, strings.NewReader("known length")),
			do("PATCH", echo, io.MultiReader(strings.NewReader("unknown length"))),
			do("GET", echo, io.MultiReader()),
			do("GET", strings.Replace(echo, "://", "://user:password@", 1), nil),
			outcome(http.PostForm(echo, url.Values{"a": {"b c"}})),
			do("GET", at.Plain+"/status/204", nil), do("GET", at.Plain+"/status/304", nil), do("GET", at.Plain+"/status/503", nil),
		}
	}
	alike["http_secure"] = func(at servers) any {
		return do("POST", at.Secure+"/echo/", strings.NewReader("over HTTP/2"), "User-Agent", "probe")
	}
	alike["http_redirects"] = func(at servers) any {
		staying := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		return []object{
			do("POST", at.Plain+"/redirect/302", strings.NewReader("dropped")),
			do("POST", at.Plain+"/redirect/307", strings.NewReader("sent again")),
			outcome(staying.Get(at.Plain + "/redirect/301")), do("GET", at.Plain+"/circle", nil),
		}
	}
	alike["http_gzip"] = func(at servers) any {
		plain := http.Client{Transport: &http.Transport{DisableCompression: true}}
		return []object{
			do("GET", at.Plain+"/gzip", nil), do("GET", at.Plain+"/gzip", nil, "Accept-Encoding", "gzip"),
			outcome(plain.Get(at.Plain + "/gzip")), do("GET", at.Plain+"/not-gzip", nil),
		}
	}
	alike["http_cookies"] = func(at servers) any {
		client := http.Client{Jar: must(cookiejar.New(nil))}
		return outcome(client.Get(at.Plain + "/login"))
	}
	alike["http_own_transport"] = func(at servers) any {
		dialer := &net.Dialer{Timeout: time.Minute, KeepAlive: time.Minute}
		wrapping := func(network, address string) (net.Conn, error) {
			conn, err := net.DialTimeout(network, address, time.Minute)
			if err != nil {
				return nil, fmt.Errorf("wrapped: %v", err)
			}
			return conn, nil
		}
		var seen []object
		for _, transport := range []*http.Transport{
			{DialContext: dialer.DialContext, MaxConnsPerHost: 1, Proxy: http.ProxyFromEnvironment},
			{Dial: wrapping, MaxIdleConnsPerHost: -1, MaxConnsPerHost: 1},
			http.DefaultTransport.(*http.Transport).Clone(),
		} {
			for range 3 {
				seen = append(seen, outcome((&http.Client{Transport: transport}).Get(at.Plain+"/echo/")))
			}
			transport.CloseIdleConnections()
		}
		return seen
	}
	alike["http_server_within"] = func(servers) any {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "within") }))
		defer server.Close()
		return do("GET", server.URL, nil)["body"]
	}
	alike["http_goroutines"] = func(at servers) any {
		var all sync.WaitGroup
		bodies := make([]any, manyRequests)
		for n := range bodies {
			all.Add(1)
			go func() {
				defer all.Done()
				// No response comes until several requests are there.
				bodies[n] = do("POST", at.Plain+"/together", strings.NewReader(fmt.Sprint(n)))["body"]
			}()
		}
		all.Wait()
		return bodies
	}
	alike["http_bodies_left_open"] = func(at servers) any {
		var collected []*http.Response
		for range 20 {
			collected = append(collected, must(http.Get(at.Plain+"/noise/200000")))
			// Nothing keeps this one, and it never ends.
			must(http.Get(at.Plain + "/endless"))
		}
		var lengths []int
		for _, response := range collected {
			lengths = append(lengths, len(must(io.ReadAll(response.Body))))
		}
		return lengths
	}
	alike["http_large"] = func(at servers) any {
		noise := func() io.Reader { return io.LimitReader(rand.New(rand.NewSource(1)), largeBytes) }
		download, digest := must(http.Get(fmt.Sprint(at.Plain, "/noise/", largeBytes))), sha256.New()
		defer download.Body.Close()
		count := must(io.Copy(digest, download.Body))
		return []any{
			count, digest.Sum(nil), do("PUT", at.Plain+"/digest", noise()),
			do("PUT", at.Plain+"/digest", bytes.NewReader(must(io.ReadAll(noise())))),
		}
	}
	alike["http_both_ways_at_once"] = func(at servers) any {
		body, writer := io.Pipe()
		go io.WriteString(writer, "1\n")
		response := must(http.Post(at.Plain+"/lines", "text/plain", body))
		defer response.Body.Close()
		var lines []string
		for answers := bufio.NewScanner(response.Body); answers.Scan(); {
			if lines = append(lines, answers.Text()); len(lines) < 3 {
				fmt.Fprintln(writer, len(lines)+1)
			} else {
				writer.Close()
			}
		}
		return lines
	}
}
