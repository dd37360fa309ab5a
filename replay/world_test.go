package replay_test

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/replay"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

const sendEvery = time.Second / 20

// playEach calls check with a viewer, after each frame of a recording.
func playEach(t *testing.T, path string, s *schema.Schema, check func(viewer *facet.Net)) {
	viewer, err := facet.New(s, facet.Config{})
	require.NoError(t, err)
	playback, err := open(t, path).Play(viewer.Client())
	require.NoError(t, err)
	for err = playback.Next(); err == nil; err = playback.Next() {
		check(viewer)
	}
	require.ErrorIs(t, err, io.EOF)
}

func TestEachFrameOfAWorldIsThatOfItsTickFromTheFirstSendOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBattle(t)
		recorder, err := replay.RecordWorld(b.path, b.Server)
		require.NoError(t, err)
		want := map[uint64][]string{}
		var ticks []uint64
		for range 300 {
			for range 40 {
				b.change()
			}
			require.NoError(t, b.Server.Update(sendEvery))
			want[b.Server.Tick()] = dump(b.Server, b.Server.World())
			ticks = append(ticks, b.Server.Tick())
		}
		require.ErrorIs(t, recorder.Add(nil), facet.ErrMisuse)
		require.NoError(t, recorder.Close())

		var played []uint64
		playEach(t, b.path, army, func(viewer *facet.Net) {
			played = append(played, viewer.Client().Tick())
			require.Equal(t, want[viewer.Client().Tick()], dump(viewer, viewer.View()))
		})
		require.Equal(t, ticks, played)
	})
}

func TestAValueThatIsWrittenInPlaceIsRecordedAsItWas(t *testing.T) {
	bag := ecs.NewComponent[[]int32]("bag")
	s := schema.Must(schema.Share(bag, schema.Reliable))
	path := filepath.Join(t.TempDir(), "bags")
	n, err := facet.New(s, facet.Config{Dedicated: true})
	require.NoError(t, err)
	defer n.Close()
	w := n.World()
	entities := []ecs.Entity{w.Spawn(), w.Spawn(), w.Spawn()}
	for _, e := range entities {
		bag.Set(w, e, []int32{0})
	}
	require.NoError(t, errors.Join(n.Server().SetNetworked(entities[0], nil), n.Server().SetNetworked(entities[1], nil)))
	recorder, err := replay.RecordWorld(path, n)
	require.NoError(t, err)
	for send := range 10 {
		require.NoError(t, n.Update(sendEvery))
		for _, e := range entities {
			(*bag.Mut(w, e))[0]++
		}
		if send == 4 { // the server stops encoding it
			n.Server().StopNetworked(entities[1])
		}
	}
	require.NoError(t, recorder.Close())

	var frames int32
	playEach(t, path, s, func(viewer *facet.Net) {
		var bags [][]int32
		for _, v := range bag.All(viewer.View()) {
			bags = append(bags, v)
		}
		require.Equal(t, slices.Repeat([][]int32{{frames}}, len(entities)), bags)
		frames++
	})
	require.EqualValues(t, 10, frames)
}

func TestTheGamesCodecRunsOnTheTickAndItsFailureCostsOneValue(t *testing.T) {
	level := ecs.NewComponent[uint8]("level")
	var bonus uint8 // the game's own state, which only its goroutine may read
	codec := serdes.Func("level", 1, func(dst []byte, v uint8) ([]byte, error) {
		if v == 0 {
			return nil, errors.New("no level")
		}
		return append(dst, v+bonus), nil
	}, func(src []byte) (uint8, error) { return src[0], nil })
	s := schema.Must(schema.Share(level, schema.Serdes(codec)))
	path := filepath.Join(t.TempDir(), "levels")
	n, err := facet.New(s, facet.Config{Dedicated: true})
	require.NoError(t, err)
	defer n.Close()
	failing, sound := n.World().Spawn(), n.World().Spawn()
	recorder, err := replay.RecordWorld(path, n)
	require.NoError(t, err)
	for _, v := range []uint8{1, 0, 3} {
		level.Set(n.World(), failing, v)
		level.Set(n.World(), sound, 5)
		require.NoError(t, n.Update(sendEvery))
		bonus += 10
	}
	require.NoError(t, recorder.Close())

	var levels []uint8
	playEach(t, path, s, func(viewer *facet.Net) {
		for _, v := range level.All(viewer.View()) {
			levels = append(levels, v)
		}
	})
	require.Equal(t, []uint8{1, 5, 1, 15, 23, 25}, levels)
}
