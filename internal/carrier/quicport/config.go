// Package quicport is QUIC as both quictransport and webtransport use it: dialling, and one UDP
// port that serves native players and HTTP/3 under one set of limits.
package quicport

import (
	"crypto/tls"
	"net"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/facet/facet/internal/carrier/framed"
	"github.com/facet/facet/transport"
)

// WebProtocol is the ALPN name of HTTP/3.
const WebProtocol = "h3"

const (
	// How many bytes a peer may send ahead of our reading. A listener has many
	// peers, and trusts none.
	listenerWindow = 1 << 20
	dialerWindow   = 6 << 20
	initialWindow  = 512 << 10

	// packetSize is QUIC's least, in bytes, which every path carries. quic-go's own 1280 does not
	// fit a tunnel with an MTU of 1280. Discovery is off because quic-go never lowers a size that
	// it has found: on a path that then shrinks, small packets keep the connection open while the
	// stream's full ones are lost for good.
	packetSize = 1200

	// HTTP/3 takes a request stream, and three unidirectional streams besides ours. The
	// rest is room for what a browser may add.
	webStreams    = 4
	webUniStreams = 8
)

// Config is quictransport.Config, which describes the fields and converts to this type.
type Config struct {
	TLS         *tls.Config
	Fingerprint string
	PacketConn  net.PacketConn
	Limits      transport.Limits

	IdleTimeout, HandshakeTimeout            time.Duration
	MaxConns, MaxHandshakes, MaxConnsPerAddr int
}

func (c Config) quic(window uint64, web bool) *quic.Config {
	idle := framed.IdleTimeout(c.IdleTimeout)
	conf := &quic.Config{
		HandshakeIdleTimeout:           framed.HandshakeTimeout(c.HandshakeTimeout) / 2,
		MaxIdleTimeout:                 idle,
		KeepAlivePeriod:                idle / framed.KeepAlives,
		InitialStreamReceiveWindow:     initialWindow,
		InitialConnectionReceiveWindow: initialWindow,
		MaxStreamReceiveWindow:         window,
		MaxConnectionReceiveWindow:     window,
		MaxIncomingStreams:             -1, // none
		MaxIncomingUniStreams:          1,
		InitialPacketSize:              packetSize,
		DisablePathMTUDiscovery:        true,
		EnableDatagrams:                true,
	}
	if web {
		conf.MaxIncomingStreams = webStreams
		conf.MaxIncomingUniStreams = webUniStreams
		// A native peer's one stream lasts as long as its connection, so it needs no release.
		conf.EnableStreamResetPartialDelivery = true
		conf.RequireStreamCreditRelease = true
	}
	return conf
}
