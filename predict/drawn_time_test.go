package predict_test

import (
	"maps"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/transport"
)

func TestAShotIsDrawnMovingFromItsSpawnToItsLastValue(t *testing.T) {
	onBothChannels(t, setup{link: slowLink}, func(l *lab) {
		w, e := l.server.World(), prop.Spawn(l.server.Net, nil)
		l.server.OnTick(func(time.Duration) {
			if at := place.Mut(w, e); at != nil {
				at.X++
				if at.X == 30 {
					w.Delete(e)
					prop.Spawn(l.server.Net, nil) // which takes its index
				}
			}
		})
		furthest, afterView := 0.0, 0
		l.run(2*time.Second, func() {
			for drawn, at := range l.me.drawn.All() {
				if at.X == 0 {
					continue
				}
				require.Greater(l, at.X, furthest)
				furthest = at.X
				if !l.me.View().Alive(drawn) {
					afterView++
				}
			}
		})
		assert.InDelta(l, 28, furthest, 2)
		assert.Positive(l, afterView)
		assert.Len(l, maps.Collect(l.me.drawn.All()), 1)
	})
}

func TestPairsPlainValuesAndEffectsChangeInTheFrameThatThePlaceDoes(t *testing.T) {
	var parents *predict.DelayedPairs[struct{}]
	var counts *predict.Delayed[int32]
	inLab(t, setup{link: slowLink, extra: func(p *peer) {
		parents = must(predict.DelayPairs(p.Net, aimsAt))
		counts = must(predict.Delay(p.Net, steps))
	}}, func(l *lab) {
		w, platform, rider := l.server.World(), l.spawn(prop, nil), l.spawn(prop, nil)
		mine, shown := l.me.copyOf(rider), false
		steps.OnAdd(l.me.View(), func(ecs.Entity, int32) { predict.WhenDrawn(l.me.Net, func() { shown = true }) })
		steps.OnRemove(l.me.View(), func(ecs.Entity, int32) { predict.WhenDrawn(l.me.Net, func() { shown = false }) })
		watch := func(x float64, aboard bool) {
			place.Set(w, rider, vec{X: x})
			predict.Teleport(l.server.Net, rider)
			l.run(time.Second, func() {
				moved := l.me.draws(rider).X == 1
				require.Equal(l, moved, second(parents.Target(mine)))
				require.Equal(l, moved, second(counts.Get(mine)))
				require.Equal(l, moved, shown)
			})
			assert.Equal(l, aboard, shown)
		}
		aimsAt.Add(w, rider, platform)
		steps.Set(w, rider, 7)
		watch(1, true)
		w.Delete(platform)
		steps.Remove(w, rider)
		watch(0, false)
	})
}

func TestAnAngleTurnsTheShortWayAndStaysInItsRange(t *testing.T) {
	var drawn *predict.Smoothed[pose]
	inLab(t, setup{link: slowLink, extra: func(p *peer) {
		drawn = must(predict.Smooth(p.Net, posed, predict.Angle(360, "Zoom")))
	}}, func(l *lab) {
		e := l.spawn(prop, nil)
		l.server.OnTick(func(time.Duration) {
			p := posed.Mut(l.server.World(), e)
			p.Zoom = math.Mod(p.Zoom+7, 360)
		})
		last := 0.0
		l.run(3*time.Second, func() {
			now := first(drawn.Get(l.me.copyOf(e))).Zoom
			require.InDelta(l, 2, math.Remainder(now-last, 360), 2.01)
			require.InDelta(l, 180, now, 180)
			last = now
		})
		assert.ErrorContains(l, second(predict.Smooth(l.me.Net, posed, predict.Angle(0))), "period")
	})
}

func TestATeleportInAPredictedStepIsOneJump(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(walker, l.me)
		for _, p := range l.peers {
			p.onStep = func(s predict.Step[stick]) {
				if at := place.Mut(s.World, s.Entity); at.X > 2 && at.X < 50 {
					at.X += 100
					predict.Teleport(p.Net, s.Entity)
				}
			}
		}
		l.me.push(stick{X: 1})
		assert.InDelta(l, 100, largest(l.strides(e, time.Second)), 1)
	})
}

func TestAHandoverOfAWrittenValueFadesByAnOffsetThatTheGameCanRead(t *testing.T) {
	var cursors *predict.Smoothed[vec]
	inLab(t, setup{link: slowLink, extra: func(p *peer) { cursors = must(predict.Smooth(p.Net, cursor)) }}, func(l *lab) {
		e := l.spawn(prop, nil)
		cursor.Add(l.server.World(), e)
		stop := l.server.OnTick(func(time.Duration) { cursor.Mut(l.server.World(), e).X++ })
		l.run(time.Second)
		stop()
		require.NoError(l, l.server.Server().SetOwner(e, l.me.Me().ID))
		mine := l.me.copyOf(e)
		last, widest := first(cursors.Get(mine)).X, 0.0
		l.run(2*time.Second, func() {
			now := first(cursors.Get(mine)).X
			require.InDelta(l, last, now, 1)
			last = now
			widest = min(widest, first(cursors.Offset(mine)).X)
		})
		assert.Less(l, widest, -2.0)
		assert.Zero(l, first(cursors.Offset(mine)))
	})
}

func TestASilentClientsInputEndsAfterASecond(t *testing.T) {
	byHand(t, func(l *lab, e ecs.Entity, send func([]byte)) {
		send(inputRecord(l.server.Tick()+5, 0, 1))
		l.run(5 * time.Second)
		assert.InDelta(l, 61*stride, l.truth(e).X, 1e-9)
	})
}

func TestARidersPairChangesAsItJumpsAtAnyRatesAndIfDatagramsAreLost(t *testing.T) {
	for _, c := range []struct{ send, datagram, lose int }{{20, 60, 0}, {10, 60, 0}, {60, 20, 0}, {20, 20, 1}, {20, 60, 2}} {
		var parents *predict.DelayedPairs[struct{}]
		var counts *predict.Delayed[int32]
		s := setup{link: slowLink, cfg: facet.Config{SendRate: c.send, DatagramRate: c.datagram}, extra: func(p *peer) {
			parents = must(predict.DelayPairs(p.Net, aimsAt))
			counts = must(predict.Delay(p.Net, steps))
		}}
		inLab(t, s, func(l *lab) {
			w, platform, rider := l.server.World(), l.spawn(prop, nil), l.spawn(prop, nil)
			mine, toLose := l.me.copyOf(rider), 0
			l.me.Conn.Spoil = func(m *transport.Message) {
				if m.Datagram && m.Data[0] == byte(wire.Datagram) && toLose > 0 {
					toLose--
					m.Data = []byte{envelope.PacketKind}
				}
			}
			for i := range 14 {
				if i%2 == 0 {
					aimsAt.Add(w, rider, platform)
					steps.Set(w, rider, 1)
					place.Set(w, rider, vec{X: 100})
				} else {
					aimsAt.Remove(w, rider, platform)
					steps.Remove(w, rider)
					place.Set(w, rider, vec{})
				}
				predict.Teleport(l.server.Net, rider)
				toLose = c.lose
				l.run(time.Second+tick, func() {
					want, aboard := vec{}, second(parents.Target(mine))
					if aboard {
						want.X = 100
					}
					require.Equal(l, want, l.me.draws(rider), "%+v, change %d", c, i)
					require.Equal(l, aboard, second(counts.Get(mine)), "%+v, change %d", c, i)
				})
			}
		})
	}
}

func TestAPausedGameKeepsALimitedPastOfPairs(t *testing.T) {
	var parents *predict.DelayedPairs[struct{}]
	inLab(t, setup{extra: func(p *peer) { parents = must(predict.DelayPairs(p.Net, aimsAt)) }}, func(l *lab) {
		w, e, target := l.server.World(), l.spawn(prop, nil), l.spawn(prop, nil)
		aimsAt.Add(w, e, target)
		l.run(time.Second)
		for i := range 300 {
			w.Delete(target)
			target = prop.Spawn(l.server.Net, nil)
			aimsAt.Add(w, e, target)
			time.Sleep(5 * tick)
			require.NoError(l, l.server.Update(0))
			require.NoError(l, l.me.Update(0))
			if i == 200 {
				assert.True(l, second(parents.Target(l.me.copyOf(e))))
			}
		}
		assert.False(l, second(parents.Target(l.me.copyOf(e))), "the oldest is dropped")
	})
}

func TestAfterAnOutageATeleportJumpsAndAMoveFades(t *testing.T) {
	outages := map[string]func(l *lab, meanwhile func()){
		"silence": func(l *lab, meanwhile func()) {
			l.me.Conn.Deaf = true
			meanwhile()
			l.me.Conn.Deaf = false
		},
		"a cut link": func(l *lab, meanwhile func()) {
			l.me.Unplug()
			meanwhile()
			l.me.Plug()
		},
		"a link that dies unnoticed": func(l *lab, meanwhile func()) {
			l.me.Conn.Deaf = true
			meanwhile()
			l.me.Cut()
			l.me.Conn.Spoil = func(m *transport.Message) { *m = transport.Message{Datagram: true, Data: []byte{envelope.PacketKind}} }
			l.me.Conn.Deaf = false
		},
	}
	for name, outage := range outages {
		t.Run(name, func(t *testing.T) {
			onBothChannels(t, setup{link: slowLink, cfg: facet.Config{ResumeGrace: time.Minute}}, func(l *lab) {
				jumper, mover := l.spawn(prop, nil), l.spawn(prop, nil)
				outage(l, func() {
					l.run(time.Second)
					place.Set(l.server.World(), jumper, vec{X: 100})
					place.Set(l.server.World(), mover, vec{X: 100})
					predict.Teleport(l.server.Net, jumper)
					l.run(time.Second)
				})
				last := 0.0
				l.run(8*time.Second, func() {
					require.Contains(l, []float64{0, 100}, l.me.draws(jumper).X)
					require.InDelta(l, last, l.me.draws(mover).X, 30)
					last = l.me.draws(mover).X
				})
				assert.Equal(l, vec{X: 100}, l.me.draws(jumper))
				assert.InDelta(l, 100, last, 0.01)
			})
		})
	}
}
