package http

// The host's failures, as the errors that a program meets natively.

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"syscall"
)

// What the host's message holds, with Go's own text for it on Unix. WASI's texts differ, and programs match them.
var executaErrnos = []struct {
	word, text string
	errno      syscall.Errno
}{
	{"refused", "connection refused", syscall.ECONNREFUSED},
	{"reset", "connection reset by peer", syscall.ECONNRESET},
	{"network is unreachable", "network is unreachable", syscall.ENETUNREACH},
	{"no route", "no route to host", syscall.EHOSTUNREACH},
}

var executaErrDialTimeout = &executaHostError{"timeout", "i/o timeout"}

// executaError has a text of its own, and is its cause for errors.Is and errors.As.
type executaError struct {
	text  string
	cause error
}

func (e *executaError) Error() string { return e.text }
func (e *executaError) Unwrap() error { return e.cause }

type executaHostError struct{ kind, message string }

func (e *executaHostError) Error() string   { return e.message }
func (e *executaHostError) Timeout() bool   { return e.kind == "timeout" }
func (e *executaHostError) Temporary() bool { return e.Timeout() }

func (e *executaHostError) Is(target error) bool {
	switch e.kind {
	case "refused":
		return target == os.ErrPermission
	case "timeout":
		return target == context.DeadlineExceeded || target == os.ErrDeadlineExceeded
	case "ended":
		return target == context.Canceled
	}
	return false
}

func (e *executaHostError) says(word string) bool {
	return strings.Contains(strings.ToLower(e.message), word)
}

// socketError gives nil where the message names no error of the system.
func (e *executaHostError) socketError(call string) error {
	for _, known := range executaErrnos {
		if e.says(known.word) && !e.says("proxy") {
			return os.NewSyscallError(call, &executaError{known.text, known.errno})
		}
	}
	return nil
}

// executaNativeError is for a request that got no response.
func executaNativeError(err error, target *url.URL, limitsHandshake bool) error {
	failure, isHosts := err.(*executaHostError)
	if !isHosts {
		return err
	}
	address := executaAddress(canonicalAddr(target))
	switch failure.kind {
	case "dns":
		lookup := &net.DNSError{Name: target.Hostname(), Err: "no such host", IsNotFound: true}
		if failure.says("temporary") || failure.says("try again") {
			lookup = &net.DNSError{Name: lookup.Name, Err: failure.message, IsTemporary: true}
		}
		return &net.OpError{Op: "dial", Net: "tcp", Err: lookup}
	case "connect":
		if cause := failure.socketError("connect"); cause != nil {
			err = cause
		} else if failure.says("timed out") && !failure.says("proxy") {
			err = executaErrDialTimeout
		}
		return &net.OpError{Op: "dial", Net: "tcp", Addr: address, Err: err}
	case "timeout":
		// The host does not say which step was late.
		if limitsHandshake {
			return tlsHandshakeTimeoutError{}
		}
		return &net.OpError{Op: "dial", Net: "tcp", Addr: address, Err: executaErrDialTimeout}
	case "certificate":
		return &tls.CertificateVerificationError{Err: executaCertificateError(failure, target.Hostname())}
	case "failed":
		if failure.says("connection reset") {
			return &net.OpError{Op: "read", Net: "tcp", Addr: address, Err: failure.socketError("read")}
		}
		if failure.says("closed") {
			return io.EOF
		}
	}
	return err
}

func executaCertificateError(failure *executaHostError, host string) error {
	switch {
	case failure.says("issuer"):
		return x509.UnknownAuthorityError{}
	case failure.says("expired") || failure.says("not valid yet"):
		return &executaError{failure.message, x509.CertificateInvalidError{Cert: &x509.Certificate{}, Reason: x509.Expired}}
	case failure.says("for name"):
		return &executaError{failure.message, x509.HostnameError{Certificate: &x509.Certificate{}, Host: host}}
	}
	return failure
}

// executaNativeBodyError is for a response that broke off. Programs compare that error with ==.
func executaNativeBodyError(err error) error {
	if failure, isHosts := err.(*executaHostError); isHosts && failure.kind == "failed" {
		return io.ErrUnexpectedEOF
	}
	return err
}

type executaAddress string

func (executaAddress) Network() string  { return "tcp" }
func (a executaAddress) String() string { return string(a) }
