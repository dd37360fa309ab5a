package devcert

import (
	"crypto/tls"
	"fmt"
	"slices"

	"github.com/facet/facet/internal/carrier/certhash"
	"github.com/facet/facet/transport"
)

// Pin makes a client's conf trust the certificates with these comma-separated fingerprints, and no others.
func Pin(conf *tls.Config, fingerprints string) error {
	want, err := certhash.ParseList(fingerprints)
	if err != nil {
		return err
	}
	// The pin replaces the check of the chain. TLS still makes the server prove
	// that it holds the key, and calls VerifyConnection on resumed sessions too.
	conf.InsecureSkipVerify = true
	next := conf.VerifyConnection
	conf.VerifyConnection = func(state tls.ConnectionState) error {
		if got := FingerprintOf(state.PeerCertificates[0].Raw); !slices.Contains(want, got) {
			return fmt.Errorf("%w: the server has %v, not %v (a generated certificate changes at each restart, "+
				"unless the server keeps it, as with --cert and --key)", transport.ErrFingerprint, got, want)
		}
		if next != nil {
			return next(state)
		}
		return nil
	}
	return nil
}
