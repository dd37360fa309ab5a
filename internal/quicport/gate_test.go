package quicport

import (
	"context"
	"net"
	"net/netip"
	"testing"
	"testing/synctest"

	"github.com/quic-go/quic-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func client(ip string, verified bool) *quic.ClientInfo {
	addr := netip.AddrPortFrom(netip.MustParseAddr(ip), 1)
	return &quic.ClientInfo{RemoteAddr: net.UDPAddrFromAddrPort(addr), AddrVerified: verified}
}

func TestGateLimitsHandshakesAndForgetsThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate(Limits{Conns: 10, Handshakes: 2, ConnsPerAddr: 10})
		ctx, hangUp := context.WithCancel(t.Context())
		assert.False(t, g.wantsProof(nil))
		first, err := g.admit(ctx, client("192.0.2.1", false))
		require.NoError(t, err)
		assert.True(t, g.wantsProof(nil))
		second, err := g.admit(ctx, client("192.0.2.1", true))
		require.NoError(t, err)
		_, err = g.admit(ctx, client("192.0.2.2", true))
		require.ErrorIs(t, err, errFull)

		require.NoError(t, g.establish(first))
		_, err = g.admit(ctx, client("192.0.2.2", true))
		require.NoError(t, err)

		hangUp()
		synctest.Wait()
		require.NoError(t, g.establish(second), "a connection may end while it waits to be handled")
		assert.Zero(t, g.conns)
		assert.Zero(t, g.handshakes)
		assert.Empty(t, g.perAddr)
	})
}

func TestGateChargesOnlyProvenAddresses(t *testing.T) {
	g := newGate(Limits{Conns: 100, Handshakes: 100, ConnsPerAddr: 1, ExemptLoopback: true})
	admit := func(ip string, verified bool) error {
		_, err := g.admit(t.Context(), client(ip, verified))
		return err
	}
	require.NoError(t, admit("192.0.2.1", false))
	require.NoError(t, admit("192.0.2.1", true))
	require.ErrorIs(t, admit("::ffff:192.0.2.1", true), errAddressFull)

	require.NoError(t, admit("2001:db8::1", true))
	require.ErrorIs(t, admit("2001:db8::2", true), errAddressFull)
	require.NoError(t, admit("2001:db8:0:1::1", true))

	require.NoError(t, admit("127.0.0.1", true))
	require.NoError(t, admit("127.0.0.1", true))
}
