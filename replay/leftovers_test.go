package replay_test

import (
	"fmt"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/session/extension"
	"github.com/facet/facet/replay"
)

// attached says whether a game calls anything as it sends, and how many watch its world.
type attached struct {
	sending bool
	world   int
}

func attachedTo(n *facet.Net) (a attached) {
	a.sending = access.Of[*extension.Net](n).Server.Watched()
	a.world = reflect.ValueOf((*store.World)(n.World())).Elem().FieldByName("watchers").Len()
	return a
}

func TestAClosedRecorderLeavesNothingInTheGame(t *testing.T) {
	for _, everything := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			b := newBattle(t)
			before := attachedTo(b.Server)
			recorder, _ := b.record(t, everything, 1)
			require.NotEqual(t, before, attachedTo(b.Server))
			require.NoError(t, recorder.Close())
			b.Advance(time.Second / 10)
			require.Equal(t, before, attachedTo(b.Server))
		})
	}
}

func TestRecordingsOfPlayersEndWithTheirPlayers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBattle(t)
		before := attachedTo(b.Server)
		var visitors []*facet.Net
		var recorders []*replay.Recorder
		for i := range 5 {
			visitor := b.Join(fmt.Sprint("visitor ", i))
			recorder, err := replay.RecordPlayer(fmt.Sprint(b.path, i), b.Server, visitor.Me().ID)
			require.NoError(t, err)
			visitors = append(visitors, visitor.Net)
			recorders = append(recorders, recorder)
		}
		require.NoError(t, recorders[0].Close())
		b.fight()
		want := dump(visitors[1], visitors[1].View())
		for _, visitor := range visitors {
			b.Server.Player(visitor.Me().ID).Kick("")
		}
		b.Advance(time.Second)
		require.Equal(t, before, attachedTo(b.Server))

		for _, recorder := range recorders {
			require.NoError(t, recorder.Close())
		}
		recording := open(t, fmt.Sprint(b.path, 1))
		n, playback := view(t, recording)
		require.NoError(t, playback.Seek(recording.Duration()))
		require.Equal(t, want, dump(n, n.View()))
	})
}
