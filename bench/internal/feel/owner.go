package feel

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"testing/synctest"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict"
)

// excuse is for how long after a missed input a correction is put down to it: the way back, and a
// few lost sends.
const excuse = 400 * time.Millisecond

// steer plays a minute of random input.
func steer(f *Figures) error {
	return play(facet.Config{}, badNetwork, func(m *match) {
		served, seen := m.spawnAvatar()
		f.InputDelayTicks = m.inputDelay(seen)

		random := rand.New(rand.NewPCG(1, 2))
		stop := m.client.OnClientTick(func(time.Duration) {
			m.check(input.Set(m.client, controls{Stick: vec{2*random.Float64() - 1, 2*random.Float64() - 1}}))
		})
		start := m.server.Stats()
		missed := start.MissedInputs
		corrected := m.client.Stats().Corrections
		frames := 0.0
		var missedAt time.Time
		m.run(time.Minute, func() {
			if now := m.server.Stats().MissedInputs; now != missed {
				missed = now
				missedAt = time.Now()
			}
			now := m.client.Stats().Corrections
			if time.Since(missedAt) > excuse {
				f.Corrections += float64(now - corrected)
			}
			corrected = now
			frames++
			f.LeadTicks += float64(m.client.Tick()) - float64(m.server.Tick())
		})
		f.LeadTicks /= frames
		f.MissedPercent = 100 * float64(missed-start.MissedInputs) / float64(m.server.Stats().Inputs-start.Inputs)

		stop()
		m.check(input.Set(m.client, controls{}))
		m.run(5*time.Second, nil)
		truth, _ := position.Get(m.server.World(), served)
		if drawn, _ := m.drawn.Get(seen); distance(drawn, truth) > 0.01 {
			m.check(fmt.Errorf("the avatar is drawn at %v, and came to rest at %v", drawn, truth))
		}
	})
}

// inputDelay pushes the stick of an avatar at rest, and counts the client's ticks that leave it drawn there.
func (m *match) inputDelay(seen ecs.Entity) (ticks float64) {
	rest, _ := m.drawn.Get(seen)
	pushed := m.client.Tick()
	m.check(input.Set(m.client, controls{Stick: vec{X: 1}}))
	m.run(time.Second, func() {
		if at, _ := m.drawn.Get(seen); at == rest {
			ticks = float64(m.client.Tick() - pushed)
		}
	})
	return ticks
}

// replay counts what a rewind of one avatar allocates.
func replay(f *Figures) error {
	return play(facet.Config{}, badNetwork, func(m *match) {
		served, _ := m.spawnAvatar()
		f.ReplayAllocs = m.rewindAllocs(served)
	})
}

// rewindAllocs has the server shove an entity in every tick. It counts what the client allocates between
// two uses of its link, where that includes a rewind of ten ticks or more.
func (m *match) rewindAllocs(served ecs.Entity) float64 {
	m.server.OnTick(func(time.Duration) { position.Mut(m.server.World(), served).X = float64(m.server.Tick() % 7) })
	m.run(settling, nil)

	var before, after runtime.MemStats
	var steps, rewinds, allocs uint64
	m.onIdle = func() {
		synctest.Wait() // for the link's own goroutines
		runtime.ReadMemStats(&before)
		steps = 0
	}
	m.onStep = func(s predict.Step[controls]) {
		if s.Replay {
			steps++
		}
	}
	m.onBusy = func() {
		if steps >= 10 {
			runtime.ReadMemStats(&after)
			steps = 0
			rewinds++
			allocs = allocs + after.Mallocs - before.Mallocs
		}
	}
	m.run(5*time.Second, nil)
	if rewinds == 0 {
		m.check(errors.New("no rewind was of ten ticks"))
		return 0
	}
	return float64(allocs / rewinds) // rounded down, as go test does
}

func distance(a, b vec) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }
