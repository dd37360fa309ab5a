package feel

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/bench/internal/tracks"
	"github.com/facet/facet/ecs"
)

const (
	// A recording is played at 20 frames a second, for two minutes at most.
	ticksPerFrame, maxFrames = tickRate / 20, 2400
)

var tenHertz = facet.Config{SendRate: 10, DatagramRate: 10}

// motion is a recording that starts at a tick, with straight lines between its frames.
type motion struct {
	frames []tracks.Frame
	start  float64
}

// at returns where a player is at a tick, if it is there. Outside the recording, time stands still.
func (r motion) at(player int, tick float64) (vec, bool) {
	frame := max(0, min((tick-r.start)/ticksPerFrame, float64(len(r.frames)-1)))
	var ends [2]tracks.Point
	for i, index := range [...]float64{math.Floor(frame), math.Ceil(frame)} {
		points := r.frames[int(index)].Points
		at, found := slices.BinarySearchFunc(points, player, func(p tracks.Point, player int) int { return p.Player - player })
		if !found {
			return vec{}, false
		}
		ends[i] = points[at]
	}
	a := ends[0]
	b := ends[1]
	t := frame - math.Floor(frame)
	return vec{a.X + (b.X-a.X)*t, a.Y + (b.Y-a.Y)*t}, true
}

// stage has the server act a recording out, once the client has had time to get its first frame.
func (m *match) stage(recording *tracks.Recording) motion {
	r := motion{recording.Frames[:min(len(recording.Frames), maxFrames)], float64(m.server.Tick() + 2*tickRate)}
	w := m.server.World()
	actors := make([]ecs.Entity, len(recording.Players))
	m.server.OnTick(func(time.Duration) {
		for player, e := range actors {
			at, present := r.at(player, float64(m.server.Tick()))
			if !present {
				w.Delete(e)
				continue
			}
			if !w.Alive(e) {
				e = actor.Spawn(m.server, nil)
				actors[player] = e
				number.Set(w, e, uint32(player))
			}
			ecs.SetIfChanged(w, e, position, at)
		}
	})
	m.run(2*time.Second, nil)
	return r
}

type snapshot struct {
	tick float64
	at   vec
}

// watch compares two ways to draw a recording with the truth at the view tick: Smooth, and the last
// value received for a tick up to that one.
func watch(f *Figures, recording *tracks.Recording) error {
	return play(tenHertz, badNetwork, func(m *match) {
		r := m.stage(recording)
		received := map[ecs.Entity][]snapshot{}
		length := (len(r.frames) - 1) * ticksPerFrame
		var smooth, held, frames float64 // the first two are sums of squares
		m.run(time.Duration(length)*tick+time.Second, func() {
			newest := float64(m.client.Client().Tick())
			view := m.client.ViewTick()
			playing := view >= r.start && view <= r.start+float64(length)
			for e, player := range number.All(m.client.View()) {
				at, _ := position.Get(m.client.View(), e)
				list := received[e]
				if len(list) == 0 || list[len(list)-1].at != at {
					list = append(list, snapshot{newest, at})
				}
				for len(list) > 1 && list[1].tick <= view {
					list = list[1:]
				}
				received[e] = list
				if truth, present := r.at(int(player), view); present && playing {
					drawn, _ := m.drawn.Get(e)
					smooth += math.Pow(distance(drawn, truth), 2)
					held += math.Pow(distance(list[0].at, truth), 2)
				}
			}
			if playing {
				f.ViewDelayMillis += (newest - view) * 1000 / tickRate
				frames++
			}
		})
		if held == 0 {
			m.check(errors.New("nothing moves in the recording"))
			return
		}
		f.ErrorRatio = math.Sqrt(smooth / held)
		f.ViewDelayMillis = f.ViewDelayMillis / frames
	})
}

// shoot fires for a minute at a target that runs in loops at up to 8 m/s. The shots are spread
// evenly over the disc that the shooter draws, right up to its edge.
func shoot(f *Figures) error {
	const radius = 0.5
	return play(facet.Config{}, badNetwork, func(m *match) {
		w := m.server.World()
		target := actor.Spawn(m.server, nil)
		var fired, judged uint32
		var hits, plainHits float64
		m.server.OnTick(func(time.Duration) {
			t := float64(m.server.Tick()) / tickRate
			now := vec{6 * math.Sin(t), 3 * math.Sin(1.7*t)}
			position.Set(w, target, now)
			in, _ := input.Get(m.server, m.client.Me().ID)
			if in.Shot <= judged {
				return
			}
			judged = in.Shot
			if then, ok := m.past.SeenBy(m.client.Me().ID, target); ok && distance(then, in.Aim) <= radius {
				hits++
			}
			if distance(now, in.Aim) <= radius {
				plainHits++
			}
		})
		seen := m.await(target)
		random := rand.New(rand.NewPCG(3, 4))
		aimed := m.client.Tick()
		m.run(time.Minute, func() { // it aims at the frame just drawn, as a player does
			if m.client.Tick() >= aimed+3 {
				aimed = m.client.Tick()
				fired++
				at, _ := m.drawn.Get(seen)
				sin, cos := math.Sincos(2 * math.Pi * random.Float64())
				off := radius * math.Sqrt(random.Float64())
				m.check(input.Set(m.client, controls{Aim: vec{at.X + off*cos, at.Y + off*sin}, Shot: fired}))
			}
		})
		m.run(time.Second, nil)
		f.HitsPercent = 100 * hits / float64(fired)
		f.PlainHitsPercent = 100 * plainHits / float64(fired)
	})
}
