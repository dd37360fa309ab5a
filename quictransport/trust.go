package quictransport

import (
	"crypto/tls"
	"errors"
	"fmt"

	"github.com/facet/facet/internal/devcert"
)

// ErrFingerprint is wrapped by [Dial]'s error when the server's certificate is not
// the one that [Config.Fingerprint] names.
var ErrFingerprint = errors.New("the certificate does not match the fingerprint")

func (c Config) copyTLS() *tls.Config {
	if c.TLS == nil {
		return &tls.Config{MinVersion: tls.VersionTLS13}
	}
	return c.TLS.Clone()
}

func (c Config) serverTLS() (*tls.Config, error) {
	conf := c.copyTLS()
	if len(conf.Certificates) == 0 && conf.GetCertificate == nil && conf.GetConfigForClient == nil {
		cert, err := devcert.New()
		if err != nil {
			return nil, err
		}
		conf.Certificates = []tls.Certificate{cert}
	}
	return conf, nil
}

func fingerprint(conf *tls.Config) string {
	if len(conf.Certificates) == 0 || len(conf.Certificates[0].Certificate) == 0 {
		return ""
	}
	return devcert.FingerprintOf(conf.Certificates[0].Certificate[0]).String()
}

func (c Config) clientTLS(host string) (*tls.Config, error) {
	conf := c.copyTLS()
	conf.NextProtos = []string{protocol}
	if conf.ServerName == "" {
		conf.ServerName = host
	}
	if c.Fingerprint == "" {
		return conf, nil
	}
	want, err := devcert.ParseFingerprint(c.Fingerprint)
	if err != nil {
		return nil, err
	}
	// The pin replaces the check of the chain. TLS still makes the server prove
	// that it holds the key, and calls VerifyConnection on resumed sessions too.
	conf.InsecureSkipVerify = true
	next := conf.VerifyConnection
	conf.VerifyConnection = func(state tls.ConnectionState) error {
		if got := devcert.FingerprintOf(state.PeerCertificates[0].Raw); got != want {
			return fmt.Errorf("%w: the server has %v, not %v", ErrFingerprint, got, want)
		}
		if next != nil {
			return next(state)
		}
		return nil
	}
	return conf, nil
}
