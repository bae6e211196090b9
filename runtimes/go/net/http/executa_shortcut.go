package http

// A Transport's pool costs more than the host's whole exchange. Where it would only hand out the route that it has kept,
// and nothing of the program's would see it do so, a request goes there at once.

import (
	"net/http/httptrace"
	"reflect"
	"time"
)

// executaKeptRoute gives nil for a request that must go the whole way, which is also where a bad one gets its error.
func (t *Transport) executaKeptRoute(req *Request) *executaRoute {
	isPlain := req.URL != nil && req.Header != nil && req.Trailer == nil && (req.Body == nil || req.Body == NoBody) &&
		(req.Method == "" || validMethod(req.Method)) && validateHeaders(req.Header) == ""
	if !isPlain || !t.executaRoutesAlone(req) || httptrace.ContextClientTrace(req.Context()) != nil || req.Context().Err() != nil {
		return nil
	}
	method, err := t.connectMethodForRequest(&transportRequest{Request: req})
	if err != nil {
		return nil
	}
	t.idleMu.Lock()
	kept := t.idleConn[method.key()]
	t.idleMu.Unlock()
	if len(kept) == 0 {
		return nil
	}
	conn := kept[len(kept)-1]
	if t.IdleConnTimeout > 0 && time.Since(conn.idleAt) > t.IdleConnTimeout {
		return nil
	}
	route, _ := conn.alt.(*executaRoute)
	return route
}

// executaRoutesAlone reports that no function of the program's has a say in where the request goes.
func (t *Transport) executaRoutesAlone(req *Request) bool {
	if t.DisableKeepAlives || t.Proxy != nil && reflect.ValueOf(t.Proxy).Pointer() != reflect.ValueOf(ProxyFromEnvironment).Pointer() {
		return false
	}
	// HTTP/2 registers itself for this scheme, which then takes no other.
	return req.URL.Scheme == "https" && t.h2transport != nil || t.alternateRoundTripper(req) == nil
}
