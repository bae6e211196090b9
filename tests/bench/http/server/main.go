// The TLS server of the HTTP benchmarks, on loopback. One origin offers HTTP/2 as well, as most APIs do, and one only HTTP/1.1.
//
// It writes a new certificate to the file that its argument names, prints those origins, and ends with its stdin.
package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"
)

var block = make([]byte, 64<<10)

func main() {
	certificate := newCertificate(os.Args[1])
	http.HandleFunc("GET /bytes/{size}", sendBytes)
	http.HandleFunc("PUT /count", countBytes)
	fmt.Println(serve(certificate, "h2", "http/1.1"), serve(certificate, "http/1.1"))
	must(io.Copy(io.Discard, os.Stdin))
}

func serve(certificate tls.Certificate, protocols ...string) (origin string) {
	config := tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: protocols}
	listener := must(tls.Listen("tcp", "127.0.0.1:0", &config))
	go func() { log.Fatal(http.Serve(listener, nil)) }()
	return "https://" + listener.Addr().String()
}

func sendBytes(response http.ResponseWriter, request *http.Request) {
	left := must(strconv.Atoi(request.PathValue("size")))
	response.Header().Set("Content-Type", "application/octet-stream")
	response.Header().Set("Content-Length", strconv.Itoa(left))
	for ; left > 0; left -= len(block) {
		if _, err := response.Write(block[:min(left, len(block))]); err != nil {
			return
		}
	}
}

func countBytes(response http.ResponseWriter, request *http.Request) {
	fmt.Fprint(response, must(io.Copy(io.Discard, request.Body)))
}

func newCertificate(path string) tls.Certificate {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := x509.Certificate{
		Subject:     pkix.Name{CommonName: "benchmarks"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(24 * time.Hour),
	}
	der := must(x509.CreateCertificate(rand.Reader, &template, &template, &key.PublicKey, key))
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600); err != nil {
		log.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}
