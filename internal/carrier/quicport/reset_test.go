package quicport

import (
	"crypto/tls"
	"net"
	"testing"

	"github.com/quic-go/quic-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/devcert"
)

type boundTo struct {
	net.PacketConn
	port int
}

func (b boundTo) LocalAddr() net.Addr { return &net.UDPAddr{Port: b.port} }

func TestResetKeyIsSecretAndOneListenersOwn(t *testing.T) {
	kept := func() *tls.Config {
		cert, err := devcert.New()
		require.NoError(t, err)
		return &tls.Config{Certificates: []tls.Certificate{cert}}
	}
	key := func(port int, confs ...*tls.Config) quic.StatelessResetKey {
		s, err := open("", boundTo{port: port})
		require.NoError(t, err)
		enableResets(s, confs...)
		return *s.StatelessResetKey
	}
	conf, opaque := kept(), &tls.Config{Certificates: []tls.Certificate{{}}}
	assert.Equal(t, key(1, conf), key(1, nil, opaque, conf))
	assert.NotEqual(t, key(1, conf), key(2, conf))
	assert.NotEqual(t, key(1, conf), key(1, kept()))
	assert.NotEqual(t, key(1, opaque), key(1, opaque))
}
