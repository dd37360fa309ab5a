package predict_test

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/dev/netlab"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

type vec struct{ X, Y float64 }

type pose struct {
	Turn        [4]float64
	Zoom, Frame float64
	Name        string
}

type stick struct {
	X, Y float64
	Fire uint8 // bullets in this tick
}

type shot struct {
	Tick   uint64
	Barrel uint8
}

var (
	place  = ecs.NewComponent[vec]("place")
	steps  = ecs.NewComponent[int32]("steps")
	posed  = ecs.NewComponent[pose]("pose")
	key    = ecs.NewComponent[shot]("key")
	cursor = ecs.NewComponent[vec]("cursor")
	load   = ecs.NewComponent[[16]float64]("load")
	held   = ecs.NewComponent[stick]("held")
	aimsAt = pairs.NewRelation[struct{}]("aims at")
	walker = facet.NewKind("walker", place, steps)
	bullet = facet.NewKind("bullet", place)
	prop   = facet.NewKind("prop", place, posed)
	move   = predict.NewInput[stick]("move")
)

const (
	tick  = time.Second / 60
	frame = time.Second / 144
	// stride is how far a full stick moves a walker in a tick, and speed how far in a frame.
	stride = 0.1
	speed  = stride * float64(frame) / float64(tick)
)

var (
	slowLink = transport.Conditions{Latency: 50 * time.Millisecond}
	badLink  = transport.Conditions{Latency: 75 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.05, Duplicate: 0.02}
)

// setup is a game's choices. The zero value is a dedicated server, a perfect link and acked places.
type setup struct {
	cfg   facet.Config
	link  transport.Conditions
	place []schema.Option
	rig   predict.Rig
	local bool // the server's own player plays
	// extra runs for each Net before it starts.
	extra func(*peer)
}

// lab runs servers at 60 Hz and players at 144 Hz, on virtual time.
type lab struct {
	*netlab.Lab
	setup
	schema     *schema.Schema
	ln         *transport.Loopback
	peers      []*peer
	server, me *peer
}

type peer struct {
	*netlab.Node
	lab    *lab
	drawn  *predict.Smoothed[vec]
	past   *predict.Past[vec]
	spawns *predict.Spawns[shot]
	onStep func(predict.Step[stick])
}

func inLab(t *testing.T, s setup, test func(l *lab)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		l := newLab(t, s)
		defer l.Close()
		l.server = l.add(l.cfg)
		l.me = l.server
		if !s.local {
			l.server.Period = tick
			require.NoError(t, l.server.Listen(l.ln))
			l.me = l.join()
		} else {
			require.NoError(t, l.me.Simulate(s.link))
		}
		l.run(2 * time.Second)
		test(l)
	})
}

func newLab(t *testing.T, s setup) *lab {
	s.cfg.Dedicated = !s.local
	if s.place == nil {
		s.place = []schema.Option{schema.Acked}
	}
	s.rig.For = walker.Tag()
	s.rig.State = []ecs.ID{place, steps}
	nets := netlab.New(t)
	return &lab{Lab: nets, setup: s, ln: nets.NewListener("", transport.Limits{}), schema: schema.Must(
		schema.Share(place, s.place...), schema.Share(steps, s.place[0]), schema.Share(posed, schema.Acked), schema.Share(key),
		schema.Share(cursor, schema.Acked, schema.OwnerWritable), schema.Share(load, schema.Unreliable),
		schema.Share(aimsAt, schema.Reliable), schema.Share(held, schema.Acked),
		walker.Entry(), bullet.Entry(), prop.Entry(), move.Entry(),
	)}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// bare adds a Net that has made no call of package predict.
func (l *lab) bare(cfg facet.Config) *peer {
	p := &peer{Node: l.Add(must(facet.New(l.schema, cfg)), frame), lab: l}
	p.OnError(func(err error) { l.Error(err) })
	l.peers = append(l.peers, p)
	return p
}

func (l *lab) add(cfg facet.Config) *peer {
	p := l.bare(cfg)
	require.NoError(l, move.Drive(p.Net, l.rig, p.walk))
	require.NoError(l, move.Drive(p.Net, predict.Rig{For: bullet.Tag(), State: []ecs.ID{place}}, func(s predict.Step[stick]) {
		place.Mut(s.World, s.Entity).Y++
	}))
	p.drawn = must(predict.Smooth(p.Net, place))
	p.past = must(predict.Rewind(p.Net, place, 0))
	p.spawns = must(predict.NewSpawns(p.Net, key, 0))
	if l.extra != nil {
		l.extra(p)
	}
	return p
}

func (p *peer) walk(s predict.Step[stick]) {
	if at := get(place, s.World, s.Entity); s.Input.X != 0 || s.Input.Y != 0 {
		place.Set(s.World, s.Entity, vec{at.X + stride*s.Input.X, at.Y + stride*s.Input.Y})
		*steps.Mut(s.World, s.Entity)++
	}
	for barrel := range s.Input.Fire {
		p.fire(s.World, s, shot{s.Tick, barrel})
	}
	if p.onStep != nil {
		p.onStep(s)
	}
}

func (p *peer) fire(w *ecs.World, s predict.Step[stick], k shot) ecs.Entity {
	e, made := p.spawns.Spawn(w, s.Owner, k)
	if made {
		place.Set(w, e, get(place, w, s.Entity))
		bullet.Tag().Add(w, e)
	}
	return e
}

func (l *lab) join() *peer { return l.add(facet.Config{}).connect() }

func (p *peer) connect() *peer {
	p.Seed = 7
	p.Condition(p.lab.link)
	require.NoError(p.lab, p.BeginConnect(func(ctx context.Context, _, _ string) (transport.Conn, error) {
		time.Sleep(4 * p.lab.link.Latency) // a handshake
		return p.Dial(ctx, "", "")
	}, facet.Join{}))
	p.lab.until(func() bool { return p.Status() == facet.Online })
	return p
}

// run calls each draw after each of l.me's frames.
func (l *lab) run(d time.Duration, draw ...func()) {
	for end := time.Now().Add(d); time.Now().Before(end); {
		if stepped := l.StepNext(); l.me != nil && stepped == l.me.Node {
			for _, fn := range draw {
				fn()
			}
		}
	}
}

func (l *lab) until(done func() bool) {
	l.Helper()
	l.Until(20*time.Second, func() { l.StepNext() }, done)
}

// spawn makes an entity, which may have no owner, and waits for it to settle.
func (l *lab) spawn(kind *facet.Kind, owner *peer) ecs.Entity {
	var player *facet.Player
	if owner != nil {
		player = l.server.Player(owner.Me().ID)
	}
	e := kind.Spawn(l.server.Net, player)
	l.run(time.Second)
	return e
}

// glide moves an entity along X in every tick.
func (l *lab) glide(e ecs.Entity) (stop func()) {
	return l.server.OnTick(func(time.Duration) { place.Mut(l.server.World(), e).X += stride })
}

func (l *lab) truth(e ecs.Entity) vec { return get(place, l.server.World(), e) }

// copyOf returns p's copy of the server's entity, or 0.
func (p *peer) copyOf(e ecs.Entity) ecs.Entity {
	mine, _ := p.ViewEntity(p.lab.server.Ref(p.lab.server.World(), e))
	return mine
}

func (p *peer) holds(e ecs.Entity) vec { return get(place, p.View(), p.copyOf(e)) }

func (p *peer) draws(e ecs.Entity) vec {
	at, _ := p.drawn.Get(p.copyOf(e))
	return at
}

func (p *peer) push(s stick) { require.NoError(p.lab, move.Set(p.Net, s)) }

// strides returns how far along X l.me's picture of e moves in each frame.
func (l *lab) strides(e ecs.Entity, d time.Duration) (moves []float64) {
	last := l.me.draws(e).X
	l.run(d, func() {
		at := l.me.draws(e).X
		moves = append(moves, at-last)
		last = at
	})
	return moves
}

func largest(moves []float64) (most float64) {
	for _, m := range moves {
		most = max(most, math.Abs(m))
	}
	return most
}

// rest lets go of the stick, and requires that everyone then draws e where the server has it.
func (l *lab) rest(e ecs.Entity, within float64) {
	l.Helper()
	l.me.push(stick{})
	l.run(3 * time.Second)
	for _, p := range l.peers {
		if p.Role() != facet.Dedicated {
			require.InDelta(l, l.truth(e).X, p.draws(e).X, within)
			require.InDelta(l, l.truth(e).Y, p.draws(e).Y, within)
		}
	}
}

func get[T any](c ecs.Component[T], w *ecs.World, e ecs.Entity) T {
	v, _ := c.Get(w, e)
	return v
}
