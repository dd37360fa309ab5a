package directory

import (
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASilentServersRoomsAreUnlistedButTaken(t *testing.T) {
	inLab(t, func(l *lab) {
		assert.Empty(l, l.list())
		l.announce(1)
		l.put(Room{Name: "room-1", Server: 1, Players: 2, Seats: 1})
		assert.Equal(l, []string{"room-1"}, l.list())
		assert.Equal(l, []Load{{Server{1, 1}, 1, 3}}, l.dir.Servers())

		time.Sleep(l.dir.Silence())
		assert.Empty(l, l.list())
		assert.Empty(l, l.dir.Servers())
		assert.Equal(l, 2, l.dir.FreeNumber("room", 1))

		time.Sleep(DefaultLease - l.dir.Silence() + l.dir.Beat())
		l.announce(1)
		assert.Empty(l, l.list())
		assert.Equal(l, 1, l.dir.FreeNumber("room", 1))
	})
}

func TestSyncMissesNoKeyThatIsRenewedMeanwhile(t *testing.T) {
	inLab(t, func(l *lab) {
		l.put(Room{Name: "room", Server: 1})
		l.announce(1)
		l.store.perEntry, l.store.beforeWatch = time.Millisecond, func() { l.put(Room{Name: "room", Server: 1}) }
		assert.Equal(l, []string{"room"}, l.list())
	})
}

func TestAWatchOnADeadNodeIsReplacedOnce(t *testing.T) {
	inLab(t, func(l *lab) {
		const rooms = 30
		l.store.perEntry = 2 * Attempt / rooms // so a new watch is slow to reach anything new
		for i := range rooms {
			l.put(Room{Name: strconv.Itoa(i), Server: 1})
		}
		l.announce(1)
		require.Len(l, l.list(), rooms)

		l.store.deadWatches.Store(1)
		l.put(Room{Name: "new", Server: 1})
		l.announce(1)
		assert.Len(l, l.list(), rooms+1)
		assert.EqualValues(l, 2, l.store.watches.Load())
	})
}

func TestABucketThatIsMadeAnewIsBelieved(t *testing.T) {
	inLab(t, func(l *lab) {
		l.announce(1)
		l.put(Room{Name: "old", Server: 1})
		require.Equal(l, []string{"old"}, l.list())

		require.NoError(l, l.dir.js.DeleteKeyValue(l.Context(), bucket))
		time.Sleep(time.Millisecond)
		l.open()
		l.put(Room{Name: "new", Server: 1})
		l.announce(1)
		assert.Equal(l, []string{"new"}, l.list())
	})
}

func TestQuorum(t *testing.T) {
	for name, c := range map[string]struct {
		leader string
		silent []time.Duration // of each other replica
		want   bool
	}{
		"one replica":        {"a", nil, true},
		"one of three gone":  {"a", []time.Duration{time.Second, time.Minute}, true},
		"two of three gone":  {"a", []time.Duration{4 * time.Second, time.Minute}, false},
		"peers never heard":  {"a", []time.Duration{0, 0}, false},
		"two of four gone":   {"a", []time.Duration{time.Second, time.Minute, time.Minute}, false},
		"during an election": {"", []time.Duration{time.Second, time.Second}, false},
	} {
		info := &jetstream.StreamInfo{Cluster: &jetstream.ClusterInfo{Leader: c.leader}}
		info.Config.Replicas = len(c.silent) + 1
		for _, silent := range c.silent {
			info.Cluster.Replicas = append(info.Cluster.Replicas, &jetstream.PeerInfo{Active: silent})
		}
		assert.Equal(t, c.want, hasQuorum(info), name)
	}
}
