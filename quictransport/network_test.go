package quictransport_test

import (
	"context"
	"math/rand/v2"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
)

const latency = 10 * time.Millisecond // one way

// A network is quic-go's simulated one, with loss and a listener.
type network struct {
	simnet.PerfectRouter
	t        *testing.T
	sim      simnet.Simnet
	ln       *quictransport.Listener
	lnSocket net.PacketConn
	downlink simnet.LinkSettings // of sockets that are yet to be made

	mu    sync.Mutex
	loss  float64
	mtu   int // bytes of UDP payload; 0: no limit
	rng   *rand.Rand
	ports int
}

// newNetwork must be called under synctest.
func newNetwork(t *testing.T, cfg quictransport.Config) *network {
	n := &network{t: t, rng: rand.New(rand.NewPCG(1, 2))}
	n.sim.Router = n
	t.Cleanup(func() { require.NoError(t, n.sim.Close()) })
	n.lnSocket = n.socket(net.IPv4(192, 0, 2, 1))
	cfg.PacketConn = n.lnSocket
	n.ln = listen(t, "", cfg)
	return n
}

func simulate(t *testing.T, cfg quictransport.Config, test func(*testing.T, *network)) {
	synctest.Test(t, func(t *testing.T) { test(t, newNetwork(t, cfg)) })
}

func (n *network) SendPacket(p simnet.Packet) error {
	n.mu.Lock()
	lost := n.rng.Float64() < n.loss || n.mtu > 0 && len(p.Data) > n.mtu
	n.mu.Unlock()
	if lost {
		return nil
	}
	return n.PerfectRouter.SendPacket(p)
}

func (n *network) setLoss(loss float64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.loss = loss
}

func (n *network) socket(ip net.IP) net.PacketConn {
	n.ports++
	c := n.sim.NewEndpoint(&net.UDPAddr{IP: ip, Port: n.ports}, simnet.NodeBiDiLinkSettings{Latency: latency, Downlink: n.downlink})
	n.t.Cleanup(func() { require.NoError(n.t, c.Close()) })
	return c
}

func (n *network) clientSocket() net.PacketConn { return n.socket(net.IPv4(192, 0, 2, 2)) }

// dial connects from a new port, and trusts the listener unless cfg has TLS or a
// Fingerprint.
func (n *network) dial(ctx context.Context, cfg quictransport.Config) (transport.Conn, error) {
	if cfg.PacketConn == nil {
		cfg.PacketConn = n.clientSocket()
	}
	if cfg.TLS == nil && cfg.Fingerprint == "" {
		cfg.Fingerprint = n.ln.Fingerprint()
	}
	c, err := quictransport.Dial(ctx, n.ln.Addr().String(), cfg)
	if err == nil {
		closeAtEnd(n.t, c)
	}
	return c, err
}

func (n *network) pair(cfg quictransport.Config) (server, client transport.Conn) {
	n.t.Helper()
	client, err := n.dial(n.t.Context(), cfg)
	require.NoError(n.t, err)
	return accept(n.t, n.ln), client
}

func listen(t *testing.T, addr string, cfg quictransport.Config) *quictransport.Listener {
	t.Helper()
	ln, err := quictransport.Listen(addr, cfg)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, ln.Close()) })
	return ln
}

func accept(t *testing.T, ln transport.Listener) transport.Conn {
	t.Helper()
	c, err := ln.Accept(t.Context())
	require.NoError(t, err)
	return c
}

func closeAtEnd(tb testing.TB, c transport.Conn) {
	tb.Cleanup(func() {
		require.NoError(tb, c.Close(0, ""))
		require.NoError(tb, transport.Linger(context.Background(), c))
	})
}

func relay(t *testing.T, from, to transport.Conn) {
	t.Helper()
	require.NoError(t, from.Send([]byte("hello")))
	m, err := to.Receive(t.Context())
	require.NoError(t, err)
	require.Equal(t, "hello", string(m.Data))
}

// closeError requires that c ends by being closed, with nothing more to receive.
func closeError(t *testing.T, c transport.Conn) *transport.CloseError {
	t.Helper()
	_, err := c.Receive(t.Context())
	var closed *transport.CloseError
	require.ErrorAs(t, err, &closed)
	return closed
}
