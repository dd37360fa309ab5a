package cluster_test

import (
	"context"
	"flag"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
	"github.com/facet/facet/transport"
)

var crowd = flag.Int("crowd", 1200, "how many join at once; by default, more than a door or an accept queue holds")

func TestACrowdThatJoinsAtOnceAllGetsIn(t *testing.T) {
	for name, room := range map[string]string{"by name": "dunes", "through Match": ""} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				l.serve(cluster.ServerConfig{Match: duels, Open: func(_ context.Context, r *cluster.Room) (*facet.Net, error) {
					cfg := facet.Config{Dedicated: true, TickRate: 20, MaxPlayers: 100}
					if r.Pool == "" {
						cfg.MaxPlayers = *crowd
						cfg.JoinsPerTick = *crowd / 10
					}
					return facet.New(rules, cfg)
				}})
				l.create("dunes")
				var joins sync.WaitGroup
				for range *crowd {
					joins.Go(func() {
						_, err := l.try(l.door.Dial, facet.Join{Room: room})
						assert.NoError(l, err)
					})
				}
				joins.Wait()
				time.Sleep(time.Second)
				require.Equal(l, *crowd, l.gateway.Stats().Players)
			})
		})
	}
}

func TestASlowPlayerBehindAGatewayGetsALargeWorld(t *testing.T) {
	inLab(t, func(l *lab) {
		const crates, size = 15, 200_000 // 24 s of the link
		l.serve(cluster.ServerConfig{})
		l.create("dunes")
		l.inRoom("dunes", func(n *facet.Net) {
			for range crates {
				cargo.Set(n.World(), pawn.Spawn(n, nil), make([]byte, size))
			}
		})
		slow := func(ctx context.Context, addr, fingerprint string) (transport.Conn, error) {
			conn, err := l.door.Dial(ctx, addr, fingerprint)
			if err != nil {
				return nil, err
			}
			return transport.Condition(conn, transport.Conditions{Bandwidth: 125_000}, 1)
		}
		ann, err := l.try(slow, facet.Join{Room: "dunes"})
		require.NoError(l, err)
		require.Len(l, ann.sees(label), crates+1)
		require.EqualValues(l, 1, l.gateway.Stats().Routed, "on its first link")
	})
}
