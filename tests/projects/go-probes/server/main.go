// Serves the probes on loopback until stdin ends. It prints their origins, and writes the certificate to trust to the
// file that its argument names.
package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net"
	"net/http/httptest"
	"os"
	"syscall"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	secure, certificate := serveTLS("trusted")
	untrusted, _ := serveTLS("untrusted")
	if err := os.WriteFile(os.Args[1], pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600); err != nil {
		log.Fatal(err)
	}
	json.NewEncoder(os.Stdout).Encode(map[string]string{
		"plain": httptest.NewServer(routes()).URL, "unlisted": httptest.NewServer(routes()).URL,
		"secure": secure, "untrusted": untrusted, "closed": "http://" + closedPort(), "mute": "https://" + mutePort(),
	})
	io.Copy(io.Discard, os.Stdin)
}

func serveTLS(name string) (origin string, certificate []byte) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{{127, 0, 0, 1}},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate = must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	server := httptest.NewUnstartedServer(routes())
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	server.StartTLS()
	return server.URL, certificate
}

// closedPort is bound and not listened on, so that it refuses and no stranger gets it.
func closedPort() string {
	socket := must(syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0))
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		log.Fatal(err)
	}
	bound := must(syscall.Getsockname(socket)).(*syscall.SockaddrInet4)
	return (&net.TCPAddr{IP: bound.Addr[:], Port: bound.Port}).String()
}

// mutePort takes connections and says nothing, so no handshake ends.
func mutePort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		for {
			go io.Copy(io.Discard, must(listener.Accept()))
		}
	}()
	return listener.Addr().String()
}
