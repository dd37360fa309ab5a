package quicport

import (
	"crypto/tls"
	"slices"

	"github.com/facet/facet/internal/devcert"
)

func copyTLS(conf *tls.Config) *tls.Config {
	if conf == nil {
		return &tls.Config{MinVersion: tls.VersionTLS13}
	}
	return conf.Clone()
}

// serverTLS copies base, and adds a self-signed certificate if it has no source of any.
func serverTLS(base *tls.Config) (*tls.Config, error) {
	conf := copyTLS(base)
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

// byProtocol gives native players their own configuration and protocol. Other clients get
// web, unless that is nil.
func byProtocol(native *tls.Config, web *tls.Config) *tls.Config {
	native = withProtocol(native, Protocol)
	if web == nil {
		return native
	}
	h3 := withProtocol(web, WebProtocol)
	return &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		conf := h3
		if slices.Contains(hello.SupportedProtos, Protocol) {
			conf = native
		}
		if conf.GetConfigForClient != nil {
			if chosen, err := conf.GetConfigForClient(hello); chosen != nil || err != nil {
				return chosen, err
			}
		}
		return conf, nil
	}}
}

// withProtocol copies base, and whatever its GetConfigForClient returns, to
// offer the given ALPN name.
func withProtocol(base *tls.Config, name string) *tls.Config {
	conf := base.Clone()
	conf.NextProtos = []string{name}
	if get := conf.GetConfigForClient; get != nil {
		conf.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			chosen, err := get(hello)
			if chosen == nil || err != nil {
				return nil, err
			}
			return withProtocol(chosen, name), nil
		}
	}
	return conf
}
