package predict_test

import (
	"encoding/binary"
	"go/build"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/extension"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

// inputRecord writes one tick's input by hand, as the guide describes it.
func inputRecord(tick, lag uint64, x float64) []byte {
	data := append(binary.LittleEndian.AppendUint64(nil, math.Float64bits(x)), make([]byte, 9)...)
	return wire.AppendBlob(envelope.AppendNumbers(nil, tick, lag*64<<1), data)
}

// byHand runs a test with a player that sends no input but what the test does.
func byHand(t *testing.T, test func(l *lab, e ecs.Entity, send func(body []byte))) {
	inLab(t, setup{}, func(l *lab) {
		hand := l.bare(facet.Config{}).connect()
		l.me = hand
		test(l, l.spawn(walker, hand), func(body []byte) {
			require.NoError(l, hand.Conn.SendDatagram(envelope.AppendRecord([]byte{envelope.PacketKind}, envelope.Timeline, body)))
		})
	})
}

func TestInputIsZeroUntilItArrivesAndALateOneRepeatsTheLast(t *testing.T) {
	byHand(t, func(l *lab, e ecs.Entity, send func([]byte)) {
		var last predict.Step[stick]
		l.server.onStep = func(s predict.Step[stick]) { last = s }
		due := l.server.Tick() + 5
		send(inputRecord(due, 0, 1))
		l.until(func() bool { return l.server.Tick() == due-1 })
		assert.False(l, last.HasInput)
		assert.Zero(l, l.truth(e))

		l.until(func() bool { return l.server.Tick() == due+9 })
		assert.True(l, last.HasInput)
		assert.InDelta(l, 10*stride, l.truth(e).X, 1e-9)
		assert.EqualValues(l, 9, l.server.Stats().MissedInputs)
	})
}

func TestBadInputGainsNothingAndIsCounted(t *testing.T) {
	byHand(t, func(l *lab, e ecs.Entity, send func([]byte)) {
		now := l.server.Tick()
		send(inputRecord(now+30_000, 0, 1))
		send(inputRecord(1, 0, 1))
		send(inputRecord(now+5, 0, math.NaN()))
		send(inputRecord(now+6, 0, math.Inf(1)))
		send(wire.AppendBlob(envelope.AppendNumbers(nil, now+7, 0), make([]byte, 257)))
		send([]byte{0xFF})
		l.run(2 * time.Second)
		assert.Zero(l, l.truth(e))
		assert.Equal(l, facet.Refusals{Inputs: 5, Malformed: 1}, l.server.Stats().Refused)
	})
}

func TestInputFasterThanTheClockGainsNothingAndIsCounted(t *testing.T) {
	byHand(t, func(l *lab, e ecs.Entity, send func([]byte)) {
		start := l.server.Tick()
		for i := range uint64(100) {
			send(inputRecord(start+1+i, 0, 1))
		}
		send(inputRecord(start+1, 0, 1))  // a repeat is honest
		send(inputRecord(start+2, 0, 50)) // a second input for one tick is not
		l.until(func() bool { return l.server.Tick() == start+30 })
		assert.InDelta(l, 30*stride, l.truth(e).X, 1e-9)
		assert.EqualValues(l, 100-64+1, l.server.Stats().Refused.Inputs)
	})
}

func TestInputMovesOnlyWhatItsSenderOwns(t *testing.T) {
	inLab(t, setup{}, func(l *lab) {
		own, others, servers := l.spawn(walker, l.me), l.spawn(walker, l.join()), l.spawn(walker, nil)
		l.me.push(stick{X: 1})
		l.run(time.Second)
		assert.Positive(l, l.truth(own).X)
		assert.Zero(l, [...]vec{l.truth(others), l.truth(servers), l.me.draws(others)})
	})
}

func TestAClaimedViewTickIsClamped(t *testing.T) {
	byHand(t, func(l *lab, _ ecs.Entity, send func([]byte)) {
		target := l.spawn(prop, nil)
		l.glide(target)
		send(inputRecord(l.server.Tick()+5, 120, 0))
		l.run(3 * time.Second)
		assert.InDelta(l, 30*stride, l.truth(target).X-first(l.server.past.SeenBy(l.me.Me().ID, target)).X, 1e-3)
		send(inputRecord(l.server.Tick()+5, 100_000, 0))
		l.run(time.Second)
		assert.False(l, second(l.server.past.SeenBy(l.me.Me().ID, target)), "a view from before the target was there")
	})
}

func TestRepeatsCarryInputOverHeavyLoss(t *testing.T) {
	inLab(t, setup{link: transport.Conditions{Latency: 30 * time.Millisecond, Loss: 0.2}}, func(l *lab) {
		l.wander(20 * time.Second)
		stats := l.server.Stats()
		assert.Less(l, 100*stats.MissedInputs, stats.Inputs)
		assert.Zero(l, stats.Refused)
	})
}

func TestSetRefusesWhatTheServerWouldAndKeepsTheLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		say := predict.NewInput[string]("say")
		n := must(facet.New(schema.Must(move.Entry(), say.Entry()), facet.Config{}))
		defer n.Close()
		require.NoError(t, move.Set(n, stick{X: 1}))
		require.NoError(t, say.Set(n, "go"))
		assert.ErrorIs(t, move.Set(n, stick{X: math.NaN()}), facet.ErrMisuse)
		assert.ErrorIs(t, say.Set(n, strings.Repeat("x", 246)), facet.ErrTooLarge)
		for range 10 {
			require.NoError(t, n.Update(tick))
		}
		assert.Equal(t, stick{X: 1}, first(move.Get(n, n.Me().ID)))
		assert.Equal(t, "go", first(say.Get(n, n.Me().ID)))
	})
}

func TestTheRootPackageDoesNotImportPredict(t *testing.T) {
	const module = "github.com/facet/facet/"
	seen := map[string]bool{}
	var visit func(dir string)
	visit = func(dir string) {
		for _, path := range must(build.ImportDir("../"+dir, 0)).Imports {
			if dir, ours := strings.CutPrefix(path, module); ours && !seen[dir] {
				seen[dir] = true
				visit(dir)
			}
		}
	}
	visit("")
	assert.True(t, seen["internal/access"])
	assert.False(t, seen["predict"] || seen["predict/internal/blend"])
}

// fuzzOffline gives an offline game's timeline some bytes in the middle of play.
func fuzzOffline(t *testing.T, give func(l *lab, game *extension.Net)) {
	synctest.Test(t, func(t *testing.T) {
		l := newLab(t, setup{local: true})
		defer l.Close()
		l.server = l.add(l.cfg)
		l.me = l.server
		l.server.Period = tick
		l.run(tick)
		e := walker.Spawn(l.server.Net, l.server.Players()[0])
		l.run(6 * tick)
		give(l, access.Of[*extension.Net](l.server.Net))
		l.run(12*tick, func() {
			require.False(t, math.IsNaN(l.truth(e).X) || math.IsNaN(l.me.ViewTick()))
			require.True(t, second(l.me.past.SeenBy(l.me.Me().ID, e)))
			require.True(t, second(l.me.drawn.Get(l.me.copyOf(e))))
		})
	})
}

func FuzzInputRecords(f *testing.F) {
	f.Add(inputRecord(12, 3, 1))
	f.Add(append(inputRecord(14, 1<<20, math.NaN()), 1, 3))
	f.Fuzz(func(t *testing.T, body []byte) {
		fuzzOffline(t, func(l *lab, game *extension.Net) { game.Server.Timeline().FromPlayer(l.me.Me().ID, body) })
	})
}

func FuzzStampsAndTeleports(f *testing.F) {
	f.Add([]byte{0, 9, 4, 1, 1, 0, 6, 2, 6})
	f.Add(append(envelope.AppendNumbers([]byte{0}, math.MaxUint64, 4, 4, 1), 0, 6, 2, 6))
	f.Add([]byte{1, 1, 9})
	f.Fuzz(func(t *testing.T, body []byte) {
		fuzzOffline(t, func(_ *lab, game *extension.Net) { game.Client.Timeline().FromServer(body) })
	})
}
