package replay_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/replay"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
	"github.com/facet/facet/transport"
)

type moment struct {
	at    time.Duration
	state []string
}

// record fights some rounds, and notes the recorded state after each.
func (b *battle) record(t *testing.T, everything bool, rounds int) (*replay.Recorder, []moment) {
	start := func() (*replay.Recorder, error) { return replay.RecordPlayer(b.path, b.Server, b.ann.Me().ID) }
	n, w := b.ann.Net, b.ann.View()
	if everything {
		start = func() (*replay.Recorder, error) { return replay.RecordWorld(b.path, b.Server) }
		n = b.Server
		w = b.Server.World()
	}
	recorder, err := start()
	require.NoError(t, err)
	began, moments := time.Now(), make([]moment, rounds)
	for i := range moments {
		b.fight()
		moments[i] = moment{time.Since(began), dump(n, w)}
	}
	return recorder, moments
}

func TestPlayingAndSeekingGiveTheRecordedState(t *testing.T) {
	for _, everything := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			b := newBattle(t)
			recorder, moments := b.record(t, everything, 30)
			require.NoError(t, recorder.Close())
			b.fight() // the game goes on, and hears of no fault
			recording := open(t, b.path)
			require.NoError(t, recording.Err())
			require.Greater(t, recording.Keyframes(), 3)

			n, playback := view(t, recording)
			var err error
			for _, m := range moments {
				require.NoError(t, err)
				err = playback.PlayTo(m.at)
				require.Equal(t, m.state, dump(n, n.View()))
			}
			require.ErrorIs(t, err, io.EOF)
			for _, i := range b.random.Perm(len(moments)) {
				require.NoError(t, playback.Seek(moments[i].at))
				require.Equal(t, moments[i].state, dump(n, n.View()))
			}
		})
	}
}

func TestGlobalIDsAndTheReasonForGoingAreKept(t *testing.T) {
	for everything, want := range map[bool][]bool{false: {false, true}, true: {true}} {
		synctest.Test(t, func(t *testing.T) {
			b := newBattle(t)
			w, srv := b.Server.World(), b.Server.Server()
			king, spy := w.Spawn(), w.Spawn()
			require.NoError(t, errors.Join(srv.SetGlobal(king, 7), srv.SetNetworked(king, nil), srv.SetNetworked(spy, nil)))
			flag.Add(w, king)
			flag.Add(w, spy)
			recorder, _ := b.record(t, everything, 0)
			b.Advance(time.Second)
			srv.StopNetworked(spy)
			b.Advance(time.Second)
			w.Delete(king)
			b.Advance(time.Second)
			require.NoError(t, recorder.Close())

			n, playback := view(t, open(t, b.path))
			var globals []int
			var destroyed []bool
			n.Client().HandleGlobal(func(id int) (ecs.Entity, bool) { globals = append(globals, id); return 0, true })
			n.Client().OnGone(func(_ ecs.Entity, was bool) { destroyed = append(destroyed, was) })
			require.ErrorIs(t, playback.PlayTo(time.Hour), io.EOF)
			require.Equal(t, []int{7}, globals)
			require.Equal(t, want, destroyed)
		})
	}
}

// spectate runs a server of a recording, and joins it with the game's own client.
func spectate(t *testing.T, serve func(transport.Listener) (*facet.Net, error)) (join func() *facet.Net) {
	ln := transport.NewLoopback(transport.Limits{})
	n, err := serve(ln)
	require.NoError(t, err)
	n.OnError(func(err error) { t.Error(err) })
	go func() { _ = n.Run(t.Context()) }()
	return func() *facet.Net {
		spectator, err := facet.New(army, facet.Config{})
		require.NoError(t, err)
		t.Cleanup(spectator.Close)
		require.NoError(t, spectator.Connect(context.Background(), ln.Dial, facet.Join{}))
		require.NoError(t, shout.Send(spectator, "ignored"))
		return spectator
	}
}

func watchUntil(t *testing.T, when time.Time, spectators ...*facet.Net) {
	for time.Now().Before(when) {
		time.Sleep(10 * time.Millisecond)
		for _, n := range spectators {
			require.NoError(t, n.Update(10*time.Millisecond))
		}
	}
}

func TestSpectatorsSeeALiveGameOnlyAfterTheDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const delay = time.Minute
		b := newBattle(t)
		recorder, moments := b.record(t, true, 4)
		synctest.Wait()
		recording := open(t, b.path)
		require.ErrorIs(t, recording.Err(), replay.ErrCut)
		join := spectate(t, func(ln transport.Listener) (*facet.Net, error) { return recording.ServeLive(delay, facet.Config{}, ln) })
		b.fight() // the file grows after it was opened
		moments = append(moments, moment{time.Since(recording.Started()), dump(b.Server, b.Server.World())})

		spectators := []*facet.Net{join()}
		watchUntil(t, recording.Started().Add(delay), spectators...)
		require.Zero(t, spectators[0].View().Len())
		for _, m := range moments {
			watchUntil(t, recording.Started().Add(delay+m.at-100*time.Millisecond), spectators...)
			for _, n := range spectators {
				require.Equal(t, m.state, dump(n, n.View()))
			}
			spectators = append(spectators, join())
		}
		var why error
		spectators[0].OnDisconnect(func(err error) { why = err })
		require.NoError(t, recorder.Close())
		watchUntil(t, time.Now().Add(time.Second), spectators...)
		require.ErrorIs(t, why, facet.Shutdown)
	})
}

func TestAFinishedRecordingWaitsForItsFirstSpectator(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBattle(t)
		recorder, moments := b.record(t, false, 3)
		require.NoError(t, recorder.Close())
		join := spectate(t, func(ln transport.Listener) (*facet.Net, error) { return open(t, b.path).Serve(facet.Config{}, ln) })
		time.Sleep(time.Minute)
		n := join()
		watchUntil(t, time.Now().Add(moments[1].at-100*time.Millisecond), n)
		require.Equal(t, moments[1].state, dump(n, n.View()))
	})
}

func TestASpectatorOwnsNothingOfAWorldAndOnlyItsOwnOfAPlayer(t *testing.T) {
	for _, everything := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			b := newBattle(t)
			w := b.Server.World()
			srv := b.Server.Server()
			ann := b.ann.Me().ID
			bob := b.Join("bob").Me().ID
			anns, bobs := w.Spawn(), w.Spawn()
			require.NoError(t, errors.Join(srv.SetNetworked(anns, nil), srv.SetOwner(anns, ann), srv.SetNetworked(bobs, nil), srv.SetOwner(bobs, bob)))
			recorder, _ := b.record(t, everything, 0)
			b.Advance(2 * time.Second)
			require.NoError(t, recorder.Close())

			join := spectate(t, func(ln transport.Listener) (*facet.Net, error) { return open(t, b.path).Serve(facet.Config{}, ln) })
			spectators := []*facet.Net{join(), join()}
			watchUntil(t, time.Now().Add(time.Second), spectators...)
			for _, n := range spectators {
				owner := func(e ecs.Entity) filter.Player {
					seen, _ := n.ViewEntity(b.Server.Ref(w, e))
					return n.Owner(n.View(), seen)
				}
				require.NotContains(t, []filter.Player{0, ann, bob}, n.Me().ID)
				require.Equal(t, bob, owner(bobs))
				if everything {
					require.Equal(t, ann, owner(anns))
				} else {
					require.Equal(t, n.Me().ID, owner(anns))
				}
			}
		})
	}
}

func bare() (handshake.Info, []byte) {
	srv := server.New(ecs.NewWorld(), army, server.Config{})
	full, _ := srv.GetFull(srv.AddPlayer())
	return srv.GenerateHandshake(), full
}

func TestRecordingNeverOverwrites(t *testing.T) {
	info, _ := bare()
	path := t.TempDir() + "/precious"
	require.NoError(t, os.WriteFile(path, []byte("mine"), 0o600))
	_, err := replay.Create(path, info)
	require.ErrorIs(t, err, fs.ErrExist)
	kept, _ := os.ReadFile(path)
	require.Equal(t, "mine", string(kept))

	_, err = replay.Create(path+"2", handshake.Info{})
	require.ErrorIs(t, err, handshake.ErrMalformed)
	require.NoFileExists(t, path+"2")
}

// disk takes the header, and then waits to be told how each write ends.
type disk struct {
	started bool
	results chan error
}

func (d *disk) Write(b []byte) (int, error) {
	if !d.started {
		d.started = true
	} else if err := <-d.results; err != nil {
		return 0, err
	}
	return len(b), nil
}

func TestAStuckOrFailingDiskEndsTheRecordingAndNotTheGame(t *testing.T) {
	info, full := bare()
	noSpace := errors.New("no space")
	synctest.Test(t, func(t *testing.T) {
		d := &disk{results: make(chan error)}
		recorder, err := replay.NewRecorder(d, info)
		require.NoError(t, errors.Join(err, recorder.Add(full)))
		d.results <- noSpace
		synctest.Wait()
		require.ErrorIs(t, recorder.Add(full), noSpace)
		require.ErrorIs(t, recorder.Close(), noSpace)

		d = &disk{results: make(chan error)}
		recorder, err = replay.NewRecorder(d, info)
		require.NoError(t, errors.Join(err, recorder.Add(full)))
		synctest.Wait()
		require.ErrorIs(t, recorder.Add(make([]byte, 128<<20-64)), replay.ErrBehind)
		close(d.results)
		require.ErrorIs(t, recorder.Close(), replay.ErrBehind)
	})
}

func TestAViewerThatRequiresWhatWasNotRecordedIsRefused(t *testing.T) {
	demanding := schema.Must(schema.Share(ecs.NewTag("later"), schema.Required))
	_, err := open(t, version1).Play(client.New(ecs.NewWorld(), demanding, client.Config{}))
	require.ErrorIs(t, err, handshake.ErrMismatch)
}
