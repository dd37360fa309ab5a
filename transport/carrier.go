package transport

import "context"

// A Dialer connects to an address. If fingerprint is not empty, it trusts the certificate with that
// hash. The context bounds the dial alone: the connection outlives it.
type Dialer func(ctx context.Context, addr, fingerprint string) (Conn, error)

// A Carrier is one way to listen and dial, for code that does not care which.
type Carrier struct {
	// Listen serves the certificate in the two files, and creates them if neither exists. With no
	// file names it makes a certificate for this run. It is nil where the carrier cannot listen.
	Listen func(addr, certFile, keyFile string) (Listener, error)
	Dial   Dialer
}

// Dialer returns a Dialer that connects to l, whatever the address.
func (l *Loopback) Dialer() Dialer {
	return func(ctx context.Context, _, _ string) (Conn, error) { return l.Dial(ctx) }
}
