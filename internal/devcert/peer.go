package devcert

import (
	"crypto/tls"

	"github.com/facet/facet/transport"
)

// Peer describes the other end of a connection. state is nil without TLS.
func Peer(addr string, state *tls.ConnectionState) transport.Peer {
	peer := transport.Peer{Addr: addr}
	if state != nil {
		peer.Verified = len(state.VerifiedChains) > 0
		for _, cert := range state.PeerCertificates {
			peer.Certificates = append(peer.Certificates, cert.Raw)
		}
	}
	return peer
}
