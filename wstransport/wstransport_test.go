//go:build !js

package wstransport_test

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
	"github.com/facet/facet/transport/transporttest"
	"github.com/facet/facet/wstransport"
)

func TestConformsOnSockets(t *testing.T) {
	transporttest.Run(t, transporttest.Config{
		Lossy: true, // a busy machine looks like a slow link
		Listen: func(t *testing.T, limits transport.Limits) (transport.Listener, transport.Dialer) {
			cfg := wstransport.Config{Limits: limits}
			ln := listen(t, cfg)
			url := serve(t, httptest.NewServer, ln).URL
			return ln, func(ctx context.Context, _, _ string) (transport.Conn, error) {
				return wstransport.Dialer(cfg)(ctx, url, "")
			}
		},
	})
}

func TestConformsOnVirtualTime(t *testing.T) {
	transporttest.Run(t, transporttest.Config{
		Virtual: true,
		Listen: func(t *testing.T, limits transport.Limits) (transport.Listener, transport.Dialer) {
			cfg := wstransport.Config{Limits: limits}
			n := newNetwork(t, cfg)
			return n.ln, func(ctx context.Context, _, _ string) (transport.Conn, error) { return n.dial(ctx, cfg) }
		},
	})
}

func TestDatagramsStayFreshOnASlowLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, wstransport.Config{})
		server, client := n.pair()
		n.perByte.Store(int64(100 * time.Microsecond)) // half of what is offered
		const ticks, tick = 2400, 50 * time.Millisecond
		start, received := time.Now(), 0
		for range ticks {
			require.NoError(t, server.SendDatagram(binary.BigEndian.AppendUint64(make([]byte, 992), uint64(time.Since(start)))))
			ctx, cancel := context.WithTimeout(t.Context(), tick)
			for m, err := client.Receive(ctx); err == nil; m, err = client.Receive(ctx) {
				received++
				require.Less(t, time.Since(start)-time.Duration(binary.BigEndian.Uint64(m.Data[992:])), 2*time.Second)
			}
			cancel()
		}
		assert.Greater(t, received, ticks*2/5, "the link is kept busy")
		assert.InDelta(t, ticks-received, server.Stats().DatagramsShed, 20)
		assert.Greater(t, server.Stats().RTT, 100*time.Millisecond)
	})
}

func TestSilentPeerIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, wstransport.Config{})
		_, client := n.pair()
		n.perByte.Store(int64(time.Hour))
		start := time.Now()
		_, err := client.Receive(t.Context())
		require.ErrorContains(t, err, "connection lost: nothing was heard for 15s")
		assert.Equal(t, 15*time.Second, time.Since(start))
	})
}

func TestQuietEndsWithDifferentTimeoutsStayConnected(t *testing.T) {
	for _, idle := range []time.Duration{time.Second, 10 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			server, client := newNetwork(t, wstransport.Config{IdleTimeout: idle}).pair()
			time.Sleep(time.Minute)
			require.NoError(t, server.Send(nil))
			_, err := client.Receive(t.Context())
			require.NoError(t, err)
			assert.Less(t, client.Stats().BytesSent, uint64(4<<10), "answers are not answered")
		})
	}
}

func TestOtherOriginsAreRefusedUnlessListed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, wstransport.Config{Origins: []string{"https://listed.test"}})
		from := func(origin string) error {
			_, err := n.dial(t.Context(), wstransport.Config{Header: http.Header{"Origin": {origin}}})
			return err
		}
		require.ErrorContains(t, from("https://other.test"), "403 Forbidden")
		for _, origin := range []string{"https://listed.test", "http://localhost"} {
			require.NoError(t, from(origin))
			assert.Equal(t, []string{origin}, accept(t, n.ln).Peer().Header["Origin"])
		}
	})
	_, err := wstransport.NewListener(wstransport.Config{Origins: []string{"listed.test"}})
	require.ErrorContains(t, err, "scheme://host")
}

func TestConnectionsAreLimitedAndGivenBack(t *testing.T) {
	for want, cfg := range map[string]wstransport.Config{
		"too many connections": {MaxConns: 1},
		"from this address":    {MaxConnsPerAddr: 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			n := newNetwork(t, cfg)
			n.ln.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)) // no upgrade
			_, client := n.pair()
			_, err := n.dial(t.Context(), wstransport.Config{})
			require.ErrorContains(t, err, want)
			require.ErrorIs(t, err, transport.ErrBusy)
			client.Close(0, "")
			time.Sleep(time.Second)
			n.pair()

			require.NoError(t, n.ln.Close())
			_, err = n.dial(t.Context(), wstransport.Config{})
			require.ErrorContains(t, err, "listener closed")
		})
	}
}

func TestBrokenProtocolEndsTheConnection(t *testing.T) {
	emptyMessages := append([]byte{0}, slices.Repeat([]byte{1}, 16<<10)...)
	for reason, messages := range map[string][][]byte{
		"is empty":              {{}},
		"kind 9":                {{9}},
		"kind 1 and 1152 bytes": {append([]byte{1}, make([]byte, transport.MaxDatagram+1)...)},
		"kind 2 and 2 bytes":    {{2, 0}},
		"kind 3 and 1 bytes":    {{3}},
		"of 0 sent":             {slices.Repeat([]byte{2}, 17)},
		"is over 16385 bytes":   {make([]byte, 100_000)},
		"1048577 bytes is over": {binary.AppendUvarint([]byte{0}, 1<<20+2)},
		"were sent ahead":       slices.Repeat([][]byte{emptyMessages}, 70),
	} {
		t.Run(reason, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				n := newNetwork(t, wstransport.Config{})
				//nolint:bodyclose // websocket.Dial has closed it
				raw, _, err := websocket.Dial(t.Context(), "ws://localhost", &websocket.DialOptions{
					Subprotocols: []string{"facet.1"},
					HTTPClient:   &http.Client{Transport: &http.Transport{DialContext: n.connect}},
				})
				require.NoError(t, err)
				defer raw.CloseNow() //nolint:errcheck // the server may have closed it
				for _, msg := range messages {
					require.NoError(t, raw.Write(t.Context(), websocket.MessageBinary, msg))
				}
				_, abort, err := raw.Read(t.Context())
				require.NoError(t, err)
				assert.Equal(t, binary.BigEndian.AppendUint32([]byte{3}, transport.CodeProtocol), abort[:5])
				assert.Contains(t, string(abort), reason)
			})
		})
	}
}

func TestFingerprintPinsTheServer(t *testing.T) {
	server := serve(t, httptest.NewTLSServer, listen(t, wstransport.Config{}))
	dial, right := wstransport.Dialer(wstransport.Config{}), fmt.Sprintf("%x", sha256.Sum256(server.Certificate().Raw))
	c, err := dial(t.Context(), server.URL, right)
	require.NoError(t, err)
	closeAtEnd(t, c)
	assert.Equal(t, [][]byte{server.Certificate().Raw}, c.Peer().Certificates)

	_, err = dial(t.Context(), server.URL, strings.Repeat("0", 64))
	require.ErrorIs(t, err, transport.ErrFingerprint)
	_, err = dial(t.Context(), "ws://"+server.Listener.Addr().String(), right)
	require.ErrorContains(t, err, "needs a wss or https URL")
}

// Anyone on the path can forge such a page, and the browser would send the TLS site's cookies for it.
func TestAPageWithoutTLSIsNotTheOriginOfAServerWithIt(t *testing.T) {
	ln, err := wstransport.NewListener(wstransport.Config{})
	require.NoError(t, err)
	defer ln.Close()
	for origin, want := range map[string]int{"http://game.test": http.StatusForbidden, "https://game.test": http.StatusUpgradeRequired} {
		request, response := httptest.NewRequest(http.MethodGet, "https://game.test/", nil), httptest.NewRecorder()
		request.Header.Set("Origin", origin)
		ln.ServeHTTP(response, request)
		assert.Equal(t, want, response.Code, origin)
	}
}

func TestASlowLinkProgressesAndIsNotTimedOut(t *testing.T) {
	for name, c := range map[string]struct {
		size, bitsPerSecond    int
		serverIdle, clientIdle time.Duration
	}{
		"OverTheWindow": {size: 1_500_000, bitsPerSecond: 1_000_000},
		"HastySender":   {size: 200_000, bitsPerSecond: 64_000, serverIdle: time.Second},
		"HastyReceiver": {size: 200_000, bitsPerSecond: 64_000, clientIdle: time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				n := newNetwork(t, wstransport.Config{IdleTimeout: c.serverIdle})
				client, err := n.dial(t.Context(), wstransport.Config{IdleTimeout: c.clientIdle})
				require.NoError(t, err)
				server := accept(t, n.ln)
				n.perByte.Store(int64(8*time.Second) / int64(c.bitsPerSecond))

				require.NoError(t, server.Send(make([]byte, c.size)))
				for received := uint64(0); received < uint64(c.size); {
					time.Sleep(time.Second)
					require.Greater(t, client.Stats().StreamReceived, received)
					received = client.Stats().StreamReceived
				}
				m, err := client.Receive(t.Context())
				require.NoError(t, err)
				assert.Len(t, m.Data, c.size)
				assert.EqualValues(t, c.size, server.Stats().StreamSent)
				require.NoError(t, server.Send(nil))
			})
		})
	}
}
