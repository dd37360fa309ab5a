package cluster

import (
	"context"
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster/internal/directory"
	"github.com/facet/facet/cluster/internal/trunk"
	"github.com/facet/facet/transport"
)

// Here the old owner goes on as if nothing had happened, as one whose clock had stopped would.
func TestAGatewayThatHasHeardOfANewerLeaseRefusesTheOlder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, err := Connect(t.Context(), Config{})
		require.NoError(t, err)
		defer time.Sleep(time.Minute)
		defer c.Close()
		var game *facet.Net
		old, err := c.Serve(t.Context(), ServerConfig{Open: func(context.Context, *Room) (_ *facet.Net, err error) {
			game, err = facet.New(nil, facet.Config{Dedicated: true})
			return game, err
		}})
		require.NoError(t, err)
		room, err := old.Open(t.Context(), "dunes", nil)
		require.NoError(t, err)
		door := transport.NewLoopback(transport.Limits{})
		_, err = c.Gateway(door)
		require.NoError(t, err)

		ann, err := facet.New(nil, facet.Config{})
		require.NoError(t, err)
		defer ann.Close()
		var gone error
		ann.OnDisconnect(func(why error) { gone = why })
		require.NoError(t, ann.Connect(t.Context(), door.Dial, facet.Join{Room: "dunes"}))

		news, err := json.Marshal(directory.Room{Name: "dunes", Server: trunk.NewID(), Lease: room.Lease + 1})
		require.NoError(t, err)
		require.NoError(t, c.nc.Publish(c.subjects.owners(), news))
		synctest.Wait()
		require.NoError(t, ann.Update(0))
		require.ErrorIs(t, gone, facet.RoomLost)

		// The directory still names the old owner, as a replica that is behind would.
		err = ann.Connect(t.Context(), door.Dial, facet.Join{Room: "dunes"})
		require.ErrorIs(t, err, facet.RoomLost)
		require.ErrorContains(t, err, "stopped answering")
		players := make(chan int)
		require.NoError(t, game.Post(func() { players <- len(game.Players()) }))
		require.Zero(t, <-players)
	})
}

func TestOnlyLoopbackAddressesDoWithoutTLS(t *testing.T) {
	for urls, want := range map[string]bool{
		"127.0.0.1:4222": true, "nats://user:pass@LocalHost, [::1]:4222,": true,
		"nats://127.0.0.1,nats://10.0.0.1": false, "nats.example.com": false, "localhost.example.com": false, "localhost@example.com": false,
	} {
		hosts, err := hostsOf(urls)
		require.NoError(t, err)
		require.Equal(t, want, allLoopback(hosts), urls)
	}
}
