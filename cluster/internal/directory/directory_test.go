package directory

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheFirstToOpenFixesTheLease(t *testing.T) {
	withNATS(t, func(l *lab) {
		_, err := Open(l.Context(), l.nc, bucket, time.Minute, 1)
		require.NoError(l, err)
		d := l.open()
		assert.Equal(l, time.Minute, d.Lease())
		_, err = Open(l.Context(), l.nc, bucket, time.Hour, 1)
		assert.ErrorContains(l, err, "was made with 1m0s")
		_, err = Open(l.Context(), l.nc, bucket, 0, 3)
		assert.ErrorContains(l, err, "Config.Replicas is 3, but bucket test has 1")

		_, err = d.js.CreateKeyValue(l.Context(), jetstream.KeyValueConfig{Bucket: "endless"})
		require.NoError(l, err)
		_, err = Open(l.Context(), l.nc, "endless", 0, 1)
		assert.ErrorContains(l, err, "keeps its keys for ever")
	})
}

func TestANameReachesOnlyItsOwnKey(t *testing.T) {
	inLab(t, func(l *lab) {
		for _, name := range []string{"a.b", "", "*", ">", "a.*", "a b\r\n", "server.0000000000000001"} {
			_, err := l.dir.Confirm(l.Context(), name)
			require.ErrorIs(l, err, ErrNoRoom, name)
			l.claim(name, 1)
			room, err := l.dir.Find(l.Context(), name)
			require.NoError(l, err)
			assert.Equal(l, name, room.Name)
		}
	})
}

func TestConfirmPassesALaggingReplicaBy(t *testing.T) {
	inLab(t, func(l *lab) {
		lease := l.claim("room", 1)
		l.lag()
		_, err := l.dir.Find(l.Context(), "room")
		require.ErrorIs(l, err, ErrNoRoom)
		room, err := l.dir.Confirm(l.Context(), "room")
		require.NoError(l, err)
		assert.EqualValues(l, 1, room.Server)

		lease.Release()
		_, err = l.dir.Confirm(l.Context(), "room")
		assert.ErrorIs(l, err, ErrNoRoom)
	})
}
