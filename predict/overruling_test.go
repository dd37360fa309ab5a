package predict_test

import (
	"bytes"
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/transport"
)

// withMover runs a test with an entity whose owner writes its cursor's X in every tick.
func withMover(t *testing.T, test func(l *lab, e ecs.Entity, held func() float64)) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(prop, l.me)
		cursor.Add(l.server.World(), e)
		l.run(time.Second)
		mine := l.me.copyOf(e)
		l.me.OnClientTick(func(time.Duration) { cursor.Mut(l.me.View(), mine).X += stride })
		l.run(time.Second)
		test(l, e, func() float64 { return get(cursor, l.me.View(), mine).X })
	})
}

func TestTheServersWriteBeatsThoseUnderWay(t *testing.T) {
	withMover(t, func(l *lab, e ecs.Entity, held func() float64) {
		cursor.Set(l.server.World(), e, vec{X: 1000})
		l.run(time.Second, func() { require.GreaterOrEqual(l, get(cursor, l.server.World(), e).X, 1000.0) })
		assert.InDelta(l, 1005, held(), 1)
		assert.InDelta(l, 1005, get(cursor, l.server.World(), e).X, 1)
	})
}

func TestTheServersWriteToOneFieldLeavesThePlayerTheOthers(t *testing.T) {
	withMover(t, func(l *lab, e ecs.Entity, _ func() float64) {
		from := get(cursor, l.server.World(), e).X
		l.server.OnTick(func(time.Duration) { cursor.Mut(l.server.World(), e).Y++ })
		l.run(time.Second)
		assert.InDelta(l, from+60*stride, get(cursor, l.server.World(), e).X, 0.5)
	})
}

func TestARefusalReachesAnOwnerWhoKeepsMoving(t *testing.T) {
	for _, answer := range []error{facet.Refuse("a wall"), nil} {
		withMover(t, func(l *lab, e ecs.Entity, held func() float64) {
			facet.Validate(l.server.Net, cursor, func(w facet.Write[vec]) (vec, error) { return w.Old, answer })
			wall := get(cursor, l.server.World(), e).X
			l.run(3*time.Second, func() { require.Less(l, held(), wall+15*stride) })
		})
	}
}

func TestAPausedGameStillSendsWritesAndChanges(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(prop, l.me)
		cursor.Add(l.server.World(), e)
		l.run(time.Second)
		cursor.Set(l.me.View(), l.me.copyOf(e), vec{X: 3})
		place.Set(l.server.World(), e, vec{X: 7})
		before := l.server.Tick()
		for range 60 {
			time.Sleep(tick)
			require.NoError(l, l.server.Update(0))
			require.NoError(l, l.me.Update(0))
		}
		assert.Equal(l, before, l.server.Tick())
		assert.Equal(l, vec{X: 3}, get(cursor, l.server.World(), e))
		assert.Equal(l, vec{X: 7}, l.me.holds(e))
	})
}

func TestAServerThatReadsAnInputLateIsNotToldIfNoClientDrivesIt(t *testing.T) {
	inLab(t, setup{}, func(l *lab) { // whose Nets fail the test on any report
		server := l.bare(l.cfg)
		require.NoError(l, server.Listen(l.NewListener("", transport.Limits{})))
		client := l.bare(facet.Config{})
		must(predict.Smooth(client.Net, place))
		client.connect().push(stick{X: 1})
		l.run(3 * time.Second)
		move.Get(server.Net, client.Me().ID)
		l.run(time.Second)
		assert.Equal(l, stick{X: 1}, first(move.Get(server.Net, client.Me().ID)))
	})
}

func TestAValueThatIsRemovedAndPutBackBeatsTheWritesUnderWay(t *testing.T) {
	inLab(t, setup{link: transport.Conditions{Latency: 100 * time.Millisecond}}, func(l *lab) {
		e := l.spawn(prop, l.me)
		cursor.Add(l.server.World(), e)
		l.run(time.Second)
		mine := l.me.copyOf(e)
		l.me.OnClientTick(func(time.Duration) {
			if at := cursor.Mut(l.me.View(), mine); at != nil {
				at.X += stride
			}
		})
		l.run(time.Second)
		cursor.Remove(l.server.World(), e)
		l.run(4 * tick)
		cursor.Set(l.server.World(), e, vec{X: 1000})
		l.run(time.Second)
		assert.Greater(l, get(cursor, l.server.World(), e).X, 999.0)
	})
}

func TestAHiddenTeleportLeavesWritesToOtherComponents(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(prop, l.me)
		cursor.Add(l.server.World(), e)
		require.NoError(l, l.server.Server().SetReliable(e, place, filter.Except(l.me.Me().ID)))
		l.run(time.Second)
		cursor.Set(l.me.View(), l.me.copyOf(e), vec{X: 5})
		place.Set(l.server.World(), e, vec{X: 100})
		l.server.drawn.Teleport(e)
		l.run(time.Second)
		assert.Equal(l, vec{X: 5}, get(cursor, l.server.World(), e))
	})
}

func TestAWriteMadeOnTopOfTheServersDatagramIsKept(t *testing.T) {
	writeAfterSeeing(t, setup{link: badLink}, func(*lab) {})
	writeAfterSeeing(t, setup{link: slowLink, cfg: facet.Config{SendRate: 10, DatagramRate: 60}}, func(*lab) {})
}

func TestAClientThatCannotSendAWriteAgainLosesNone(t *testing.T) {
	writeAfterSeeing(t, setup{cfg: facet.Config{SendRate: 10, DatagramRate: 60}}, func(l *lab) {
		l.me = l.add(facet.Config{})
		require.NoError(l, l.me.BeginConnect(func(ctx context.Context, _, _ string) (transport.Conn, error) {
			conn, err := l.me.Dial(ctx, "", "")
			return unableConn{conn}, err
		}, facet.Join{}))
		l.until(func() bool { return l.me.Status() == facet.Online })
		t.Cleanup(func() { assert.Zero(t, l.server.Stats().Refused.Writes) })
	})
}

// unableConn is a client's connection whose hello lists no abilities.
type unableConn struct{ transport.Conn }

func (c unableConn) Send(msg []byte) error {
	if msg[0] == envelope.HelloKind {
		msg = bytes.TrimSuffix(msg, envelope.Ours.Append(nil))
	}
	return c.Conn.Send(msg)
}

func TestAPausedServersChangeReachesAPredictedEntity(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(walker, l.me)
		pause := func() {
			for range 60 {
				time.Sleep(tick)
				require.NoError(l, l.server.Update(0))
				require.NoError(l, l.me.Update(0))
			}
		}
		pause()
		place.Set(l.server.World(), e, vec{X: 7})
		pause()
		assert.Equal(l, vec{X: 7}, l.me.holds(e), "paused")
		l.run(2 * time.Second)
		assert.Equal(l, vec{X: 7}, l.me.holds(e), "after")
	})
}

func writeAfterSeeing(t *testing.T, s setup, prepare func(*lab)) {
	answered := map[float64]bool{}
	inLab(t, s, func(l *lab) {
		prepare(l)
		e := l.spawn(prop, l.me)
		cursor.Add(l.server.World(), e)
		l.run(time.Second)
		mine, lost := l.me.copyOf(e), 0
		for i := 1.0; i <= 20; i++ {
			cursor.Set(l.server.World(), e, vec{X: 100 * i})
			l.run(time.Second+tick, func() {
				if get(cursor, l.me.View(), mine).X == 100*i && !answered[i] {
					answered[i] = true
					cursor.Set(l.me.View(), mine, vec{X: 100*i + 1})
				}
			})
			if get(cursor, l.server.World(), e).X != 100*i+1 {
				lost++
			}
		}
		assert.Zero(l, lost, "of 20")
	})
}
