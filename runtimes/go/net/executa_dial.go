package net

import (
	"context"
	"net/netip"
	"runtime"
	"syscall"
	"time"
)

// executaOwnDial marks the context of a dial to a listener of this program, which is all that Go reaches on WASI.
type executaOwnDial struct{}

func executaTakesDial(ctx context.Context, network string) bool {
	isTCP := network == "tcp" || network == "tcp4" || network == "tcp6"
	return isTCP && ctx != nil && ctx.Value(executaOwnDial{}) == nil
}

// executaDial fails at once for an address outside the program, where a lookup would wait for no server.
func (d *Dialer) executaDial(ctx context.Context, network, address string) (Conn, error) {
	host, port, err := SplitHostPort(address)
	if err != nil {
		return nil, &OpError{Op: "dial", Net: network, Err: err}
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		own := JoinHostPort(host, port)
		if err := d.executaControl(ctx, ip, own); err != nil {
			return nil, &OpError{Op: "dial", Net: network, Addr: executaAddress(address), Err: err}
		}
		if conn, err := d.DialContext(context.WithValue(ctx, executaOwnDial{}, true), network, own); err == nil {
			return conn, nil
		}
	}
	executaLogRefusal(address)
	return nil, &OpError{Op: "dial", Net: network, Addr: executaAddress(address), Err: executaNoSockets{d.Timeout}}
}

var executaLoggedRefusal bool

// executaLogRefusal tells the author once, unless the dial is one that net/http goes on to make through the host.
func executaLogRefusal(address string) {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); frame.Function == "net/http.(*Transport).dialConn" {
			return
		}
	}
	if !executaLoggedRefusal {
		executaLoggedRefusal = true
		print("the sandbox does not allow a socket to ", address, "; only net/http reaches the network\n")
	}
}

// executaControl lets a dialer refuse an address.
func (d *Dialer) executaControl(ctx context.Context, ip netip.Addr, address string) error {
	network := "tcp6"
	if ip.Unmap().Is4() {
		network = "tcp4"
	}
	switch {
	case d.ControlContext != nil:
		return d.ControlContext(ctx, network, address, executaNoDescriptor{})
	case d.Control != nil:
		return d.Control(network, address, executaNoDescriptor{})
	}
	return nil
}

type executaNoDescriptor struct{}

func (executaNoDescriptor) Control(func(uintptr)) error    { return nil }
func (executaNoDescriptor) Read(func(uintptr) bool) error  { return executaNoSockets{} }
func (executaNoDescriptor) Write(func(uintptr) bool) error { return executaNoSockets{} }

type executaAddress string

func (executaAddress) Network() string  { return "tcp" }
func (a executaAddress) String() string { return string(a) }

// net/http knows this error by its text, which lasts however a dialer wraps it.
type executaNoSockets struct{ dialTimeout time.Duration }

func (executaNoSockets) Error() string {
	return "the sandbox has no sockets; only net/http reaches the network"
}

func (executaNoSockets) Unwrap() error { return syscall.ECONNREFUSED }

// ExecutaDialTimeout tells net/http how long the dialer would have waited.
func (e executaNoSockets) ExecutaDialTimeout() time.Duration { return e.dialTimeout }
