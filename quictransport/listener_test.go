package quictransport_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"net"
	"os"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
)

func TestConnectionsAreLimited(t *testing.T) {
	simulate(t, quictransport.Config{MaxConns: 2}, func(t *testing.T, n *network) {
		n.pair(quictransport.Config{})
		_, client := n.pair(quictransport.Config{})
		_, err := n.dial(t.Context(), quictransport.Config{})
		require.ErrorContains(t, err, "CONNECTION_REFUSED")
		require.ErrorIs(t, err, transport.ErrBusy)

		require.NoError(t, client.Close(0, ""))
		time.Sleep(time.Second)
		n.requireOthersAreServed()
	})
}

func TestOneAddressIsLimited(t *testing.T) {
	simulate(t, quictransport.Config{MaxConnsPerAddr: 1}, func(t *testing.T, n *network) {
		n.pair(quictransport.Config{})
		second, err := n.dial(t.Context(), quictransport.Config{})
		require.NoError(t, err, "the address counts only once the handshake has proved it")
		assert.Equal(t, transport.CodeBusy, closeError(t, second).Code)

		server, client := n.pair(quictransport.Config{PacketConn: n.socket(net.IPv4(192, 0, 2, 3))})
		relay(t, client, server)
	})
}

// A deaf socket receives nothing, like one whose address is forged.
type deaf struct{ net.PacketConn }

func (d deaf) ReadFrom(p []byte) (int, net.Addr, error) {
	for {
		if _, _, err := d.PacketConn.ReadFrom(p); err != nil {
			return 0, nil, err
		}
	}
}

func (deaf) SetReadBuffer(int) error  { return nil }
func (deaf) SetWriteBuffer(int) error { return nil }

func TestUnfinishedHandshakesCannotFillTheListener(t *testing.T) {
	simulate(t, quictransport.Config{MaxHandshakes: 4}, func(t *testing.T, n *network) {
		for range 8 {
			ctx, cancel := context.WithTimeout(t.Context(), 2*latency)
			_, err := n.dial(ctx, quictransport.Config{PacketConn: deaf{n.clientSocket()}})
			cancel()
			require.ErrorIs(t, err, context.DeadlineExceeded)
		}
		n.requireOthersAreServed()
	})
}

func TestDeadLinkTimesOut(t *testing.T) {
	cfg := quictransport.Config{IdleTimeout: 6 * time.Second}
	simulate(t, cfg, func(t *testing.T, n *network) {
		server, client := n.pair(cfg)
		relay(t, server, client)
		assert.InDelta(t, 2*latency, server.Stats().RTT, float64(latency))

		n.setLoss(1)
		start := time.Now()
		for range 1000 { // far more than quic-go takes without blocking
			require.NoError(t, server.SendDatagram(make([]byte, 1000)))
		}
		assert.Zero(t, time.Since(start))
		for _, c := range []transport.Conn{server, client} {
			_, err := c.Receive(t.Context())
			require.ErrorContains(t, err, "connection lost")
			require.ErrorIs(t, c.Send(nil), err)
		}
		assert.InDelta(t, 7.5, time.Since(start).Seconds(), 1.6)

		_, err := n.dial(t.Context(), quictransport.Config{})
		require.ErrorContains(t, err, "timeout")
	})
}

func TestClientsOfARestartedServerLearnAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		certs, _ := newAuthority(t)
		cfg := quictransport.Config{TLS: &tls.Config{Certificates: certs}}
		n := newNetwork(t, cfg)
		server, client := n.pair(quictransport.Config{})
		relay(t, client, server)
		time.Sleep(time.Second)

		n.setLoss(1) // it goes without a word
		require.NoError(t, n.ln.Close())
		time.Sleep(time.Second / 2)
		cfg.PacketConn = n.lnSocket
		n.ln = listen(t, "", cfg)
		n.setLoss(0)

		start := time.Now()
		require.NoError(t, client.Send([]byte{0})) // as small as a heartbeat
		_, err := client.Receive(t.Context())
		require.ErrorContains(t, err, "stateless reset")
		assert.Less(t, time.Since(start), 3*latency)
		n.requireOthersAreServed()
	})
}

func TestANarrowTunnelOnThePathCarriesEverything(t *testing.T) {
	simulate(t, quictransport.Config{}, func(t *testing.T, n *network) {
		n.mtu = 1200
		server, client := n.pair(quictransport.Config{})
		for _, ends := range [][2]transport.Conn{{server, client}, {client, server}} {
			for size, send := range map[int]func([]byte) error{transport.MaxDatagram: ends[0].SendDatagram, 100_000: ends[0].Send} {
				require.NoError(t, send(make([]byte, size)))
				m, err := ends[1].Receive(t.Context())
				require.NoError(t, err)
				assert.Len(t, m.Data, size)
			}
		}
	})
}

// A revoked socket fails to read, as one may that a phone takes from a suspended program.
type revoked struct{ deaf }

func (r revoked) ReadFrom(p []byte) (int, net.Addr, error) {
	_, _, _ = r.deaf.ReadFrom(p) // until the test closes it
	return 0, nil, os.ErrPermission
}

func TestFailedSocketEndsAcceptWithItsCause(t *testing.T) {
	simulate(t, quictransport.Config{}, func(t *testing.T, n *network) {
		socket := n.clientSocket()
		ln := listen(t, "", quictransport.Config{PacketConn: revoked{deaf{socket}}})
		require.NoError(t, socket.Close())
		_, err := ln.Accept(t.Context())
		require.ErrorIs(t, err, net.ErrClosed)
		require.ErrorIs(t, err, os.ErrPermission)
	})
}

func TestCloseFreesThePort(t *testing.T) {
	ln := listen(t, "127.0.0.1:0", quictransport.Config{})
	_, err := quictransport.Listen(ln.Addr().String(), quictransport.Config{})
	require.ErrorContains(t, err, ln.Addr().String())
	require.NoError(t, ln.Close())
	assert.NotEqual(t, ln.Fingerprint(), listen(t, ln.Addr().String(), quictransport.Config{}).Fingerprint())
}

func TestDialTakesNamesAndWildcards(t *testing.T) {
	ln := listen(t, "127.0.0.1:0", quictransport.Config{})
	port := strconv.Itoa(ln.Addr().(*net.UDPAddr).Port)
	cfg := quictransport.Config{Fingerprint: ln.Fingerprint()}
	for _, host := range []string{"localhost", "", "0.0.0.0", "::"} {
		client, err := quictransport.Dial(t.Context(), net.JoinHostPort(host, port), cfg)
		require.NoError(t, err, host)
		closeAtEnd(t, client)
		relay(t, client, accept(t, ln))
	}
	_, err := quictransport.Dial(t.Context(), "localhost", cfg)
	require.ErrorContains(t, err, "missing port")
	for _, addr := range []string{"localhost", "http://localhost", "http://localhost:" + port + "/play", "localhost:" + port + "/play"} {
		_, err = quictransport.Dial(t.Context(), addr, cfg)
		assert.ErrorContains(t, err, "must be host:port", addr)
	}
}

func TestMessageLargerThanEveryBuffer(t *testing.T) {
	ln := listen(t, "127.0.0.1:0", quictransport.Config{})
	client, err := quictransport.Dial(t.Context(), ln.Addr().String(), quictransport.Config{Fingerprint: ln.Fingerprint()})
	require.NoError(t, err)
	closeAtEnd(t, client)
	want := bytes.Repeat([]byte("0123456"), 1<<20)
	require.NoError(t, accept(t, ln).Send(want))
	m, err := client.Receive(t.Context())
	require.NoError(t, err)
	assert.True(t, bytes.Equal(want, m.Data))
}
