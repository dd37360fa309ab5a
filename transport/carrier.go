package transport

import (
	"context"
	"errors"
)

// A Dialer connects to an address. If fingerprint is not empty, it trusts only the certificate with
// that SHA-256 hash. The context bounds the dial alone: the connection outlives it.
type Dialer func(ctx context.Context, addr, fingerprint string) (Conn, error)

// ErrFingerprint is wrapped by the error of a dial whose server does not have the certificate that
// the fingerprint names. A browser does not say why a dial failed, so a page never gets it.
var ErrFingerprint = errors.New("the certificate does not match the fingerprint")

// ErrBusy is wrapped by the error of a dial that the listener refused because it is at one of its
// limits. A later dial may succeed, and a facet.Net tries again. A page never gets it.
var ErrBusy = errors.New("the server is busy")

// A Carrier is one way to listen and dial, for code that does not care which.
type Carrier struct {
	// Listen serves the certificate in the two files, and creates them if neither exists. With no
	// file names it makes a certificate for this run. It is nil where the carrier cannot listen.
	Listen func(addr, certFile, keyFile string) (Listener, error)
	// Dial is nil where the carrier cannot dial.
	Dial Dialer
}
