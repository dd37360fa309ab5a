package quictransport_test

import (
	"testing"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/quictransport"
)

func TestASlowLinkProgressesAndIsNotTimedOut(t *testing.T) {
	for name, c := range map[string]struct{ size, bitsPerSecond int }{
		"OverTheWindow": {1_500_000, 1_000_000},
		"Crawling":      {200_000, 64_000},
	} {
		t.Run(name, func(t *testing.T) {
			hasty := quictransport.Config{IdleTimeout: 2 * time.Second}
			simulate(t, hasty, func(t *testing.T, n *network) {
				n.downlink = simnet.LinkSettings{Bandwidth: c.bitsPerSecond}
				server, client := n.pair(hasty)
				require.NoError(t, server.Send(make([]byte, c.size)))
				for received := uint64(0); received < uint64(c.size); {
					time.Sleep(hasty.IdleTimeout)
					require.Greater(t, client.Stats().StreamReceived, received)
					received = client.Stats().StreamReceived
					require.InDelta(t, received, server.Stats().StreamSent, 64<<10)
				}
				m, err := client.Receive(t.Context())
				require.NoError(t, err)
				assert.Len(t, m.Data, c.size)
				relay(t, client, server)
			})
		})
	}
}

// The cases are what Config.IdleTimeout says, with the listener as the peer.
func TestAPeersLowerIdleTimeoutAppliesDownToFiveSeconds(t *testing.T) {
	for name, c := range map[string]struct{ own, peers, applies time.Duration }{
		"Own":          {time.Second, time.Minute, time.Second},
		"Peers":        {time.Minute, 8 * time.Second, 8 * time.Second},
		"PeersIsShort": {time.Minute, time.Second, 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, quictransport.Config{IdleTimeout: c.peers}, func(t *testing.T, n *network) {
				server, client := n.pair(quictransport.Config{IdleTimeout: c.own})
				time.Sleep(time.Minute)
				relay(t, server, client)

				n.setLoss(1)
				start := time.Now()
				_, err := client.Receive(t.Context())
				require.ErrorContains(t, err, "connection lost")
				assert.GreaterOrEqual(t, time.Since(start), c.applies)
				assert.LessOrEqual(t, time.Since(start), c.applies*3/2)
			})
		})
	}
}
