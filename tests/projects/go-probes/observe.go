package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"syscall"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func request(ctx context.Context, method, url string, body io.Reader, headers ...string) *http.Request {
	made := must(http.NewRequestWithContext(ctx, method, url, body))
	for ; len(headers) > 0; headers = headers[2:] {
		made.Header.Add(headers[0], headers[1])
	}
	return made
}

// outcome is all that a program usually looks at.
func outcome(response *http.Response, err error) object {
	if err != nil {
		return object{"failed": traits(err)}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	response.Header.Del("Date")
	return object{
		"status": response.Status, "proto": response.Proto, "header": response.Header, "url": response.Request.URL.String(),
		"length": response.ContentLength, "uncompressed": response.Uncompressed, "secure": response.TLS != nil,
		"body": string(body), "broke": traits(err),
	}
}

func traits(err error) object {
	if err == nil {
		return nil
	}
	var (
		network     net.Error
		operation   *net.OpError
		certificate *tls.CertificateVerificationError
	)
	return object{
		"text":     err.Error(),
		"timeout":  errors.As(err, &network) && network.Timeout(),
		"deadline": errors.Is(err, context.DeadlineExceeded), "canceled": errors.Is(err, context.Canceled),
		"operation": errors.As(err, &operation), "refused": errors.Is(err, syscall.ECONNREFUSED),
		"certificate": errors.As(err, &certificate), "authority": errors.As(err, &x509.UnknownAuthorityError{}),
		"cut": err == io.ErrUnexpectedEOF, "unsupported": errors.Is(err, errors.ErrUnsupported),
	}
}

// withoutText is for an error whose words differ between native runs too.
func withoutText(seen object) object {
	for _, key := range []string{"failed", "broke"} {
		if failure, _ := seen[key].(object); failure != nil {
			delete(failure, "text")
		}
	}
	return seen
}
