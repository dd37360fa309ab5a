package quictransport

import (
	"cmp"
	"crypto/tls"

	"github.com/facet/facet/internal/devcert"
	"github.com/facet/facet/transport"
)

// Carrier returns Listen and Dial with cfg, for facet.Launch.
func Carrier(cfg Config) transport.Carrier {
	return transport.Carrier{Dial: Dialer(cfg), Listen: func(addr, certFile, keyFile string) (transport.Listener, error) {
		cfg := cfg
		if certFile != "" || keyFile != "" {
			cert, err := devcert.Keep(certFile, keyFile)
			if err != nil {
				return nil, err
			}
			cfg.TLS = cmp.Or(cfg.TLS.Clone(), new(tls.Config))
			cfg.TLS.Certificates = []tls.Certificate{cert}
		}
		ln, err := Listen(addr, cfg)
		if err != nil {
			return nil, err
		}
		return ln, nil
	}}
}
