package http

// A Transport checks a request, picks a proxy and dials as it does natively. Where that dial finds no socket, the host
// stands in for the connection, as one that many requests share. So a dialer that leads elsewhere keeps its say, and a
// server inside the program stays within reach.

import (
	"errors"
	"net/url"
	"strings"
	"time"
)

// What package net's error says after the address.
const executaNoSockets = ": the sandbox has no sockets"

// executaRoute is the connection that the host stands in for.
type executaRoute struct {
	transport *Transport
	conn      *persistConn
	// Each is 0 for no limit.
	dialLimit, handshakeLimit time.Duration
}

// executaAfterDial replaces the results of a dial that the host can make good.
func (t *Transport) executaAfterDial(method connectMethod, conn **persistConn, err *error) {
	if *err == nil || !strings.Contains((*err).Error(), " "+method.addr()+executaNoSockets) {
		return
	}
	if setting := t.executaUnhonoured(method); setting != "" {
		*err = executaUnsupported(setting)
		return
	}
	route := &executaRoute{transport: t}
	var dial interface{ ExecutaDialTimeout() time.Duration }
	if errors.As(*err, &dial) {
		route.dialLimit = max(dial.ExecutaDialTimeout(), 0)
	}
	if method.targetScheme == "https" {
		route.handshakeLimit = max(t.TLSHandshakeTimeout, 0)
	}
	route.conn = &persistConn{t: t, cacheKey: method.key(), alt: route}
	*conn, *err = route.conn, nil
}

// executaUnhonoured names a setting that the host, which makes the connection, would pass over.
func (t *Transport) executaUnhonoured(method connectMethod) string {
	if method.proxyURL != nil {
		users, _ := ProxyFromEnvironment(&Request{URL: &url.URL{Scheme: method.targetScheme, Host: method.targetAddr}})
		if users == nil || users.String() != method.proxyURL.String() {
			return "a proxy of the program's own"
		}
	}
	config := t.TLSClientConfig
	switch {
	case method.targetScheme != "https":
	case t.DialTLSContext != nil || t.DialTLS != nil:
		return "a TLS dialer"
	case config == nil:
	case len(config.Certificates) > 0 || config.GetClientCertificate != nil:
		return "a client certificate"
	case config.VerifyPeerCertificate != nil || config.VerifyConnection != nil:
		return "a check of the server's certificate by the program"
	case config.ServerName != "" && !strings.EqualFold(config.ServerName, method.tlsHost()):
		return "a ServerName other than the URL's host"
	}
	return ""
}

// connectMillis is the host's one limit for both steps, rounded up, or 0.
func (r *executaRoute) connectMillis() int64 {
	millis := r.dialLimit.Milliseconds() + r.handshakeLimit.Milliseconds()
	if r.dialLimit%time.Millisecond+r.handshakeLimit%time.Millisecond > 0 {
		millis++
	}
	return millis
}

func (r *executaRoute) RoundTrip(req *Request) (*Response, error) {
	response, err := executaRoundTrip(r, req)
	if err != nil {
		// The next request dials again, and may find that the program's own server has started.
		r.transport.removeIdleConn(r.conn)
		r.conn.close(err)
	}
	return response, err
}

func executaUnsupported(what string) error {
	return &executaError{"net/http: the sandbox does not support " + what, errors.ErrUnsupported}
}
