package quictransport

import (
	"crypto/tls"

	"github.com/facet/facet/internal/devcert"
)

// ErrFingerprint is wrapped by [Dial]'s error when the server's certificate is not
// the one that [Config.Fingerprint] names.
var ErrFingerprint = devcert.ErrFingerprint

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
	return conf, devcert.Pin(conf, c.Fingerprint)
}
