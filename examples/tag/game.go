package main

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/schema"
)

type Vec struct{ X, Y float64 }

var (
	Position = ecs.NewComponent[Vec]("position")
	Heading  = ecs.NewComponent[Vec]("heading") // not shared, so it stays on the server
	Score    = ecs.NewComponent[uint16]("score")
	It       = ecs.NewTag("it")
	Runner   = facet.NewKind("runner", Position, Heading, Score)

	Move = facet.NewMessage[Vec]("move", facet.ToServer, facet.Unreliable())
	Chat = facet.NewMessage[string]("chat", facet.BothWays, facet.Rate(2, 5), facet.MaxSize(512))
	Over = facet.NewMessage[struct{}]("over", facet.ToClients)

	Schema = schema.Must(
		schema.Share(Position, schema.Acked), schema.Share(It, schema.Reliable),
		schema.Share(Score, schema.Reliable, schema.To(filter.Owner)),
		Runner.Entry(), Move.Entry(), Chat.Entry(), Over.Entry(),
	)
)

// rules runs wherever the server is. The match starts once enough players are there.
func rules(game *facet.Net, enough int, left time.Duration) {
	w, started, rest := game.World(), false, time.Duration(0)
	house := Runner.Spawn(game, nil) // the server's own, so that one player has a game
	game.OnJoin(func(p *facet.Player) { p.Data = Runner.Spawn(game, p) })
	Move.Handle(game, func(p *facet.Player, v Vec) { Heading.Set(w, p.Data.(ecs.Entity), v) })
	Chat.Handle(game, func(p *facet.Player, text string) { _ = Chat.Broadcast(game, p.Name()+": "+text) })
	game.OnTick(func(dt time.Duration) {
		if started = started || len(game.Players()) >= enough; !started {
			return
		}
		Heading.Set(w, house, steer(w, house))
		it := house // at first, and if whoever was it has left
		for e, heading := range Heading.All(w) {
			speed := 3.0
			if It.Has(w, e) {
				it, speed = e, 9
			}
			at, _ := Position.Get(w, e)
			ecs.SetIfChanged(w, e, Position, step(at, heading, speed*dt.Seconds()))
		}
		caught, way := nearest(w, it)
		if rest -= dt; rest < 0 && caught != it && way.length() < 0.5 {
			*Score.Mut(w, it)++
			It.Remove(w, it)
			it, rest = caught, time.Second/4
		}
		It.Add(w, it)
		if left -= dt; left <= 0 {
			_ = Over.Broadcast(game, struct{}{})
			game.Close()
		}
	})
}

// play runs wherever a player is. A bot stands in for the controls, and out for the screen.
func play(game *facet.Net, out io.Writer) {
	view, me := game.View(), ecs.Entity(0)
	Runner.OnAppear(game, func(e ecs.Entity) {
		if game.Owner(view, e) == game.Me().ID {
			me = e
		}
	})
	game.OnConnect(func() { _ = Chat.Send(game, "catch me!") })
	game.OnClientTick(func(time.Duration) { _ = Move.Send(game, steer(view, me)) }) // the next replaces a lost one
	Chat.Receive(game, func(line string) { fmt.Fprintf(out, "%s hears %q\n", game.Me().Name, line) })
	Over.Receive(game, func(struct{}) {
		for _, score := range Score.All(view) { // nobody else's was sent
			fmt.Fprintf(out, "%s scored %d\n", game.Me().Name, score)
		}
		game.Close()
	})
}

// steer heads for the nearest runner if e is it, and otherwise away.
func steer(w *ecs.World, e ecs.Entity) Vec {
	_, way := nearest(w, e)
	if It.Has(w, e) {
		return way
	}
	return Vec{rand.NormFloat64() - way.X, rand.NormFloat64() - way.Y}
}

// nearest returns the closest other runner and the way there, or e if it is alone.
func nearest(w *ecs.World, e ecs.Entity) (found ecs.Entity, way Vec) {
	from, _ := Position.Get(w, e)
	found = e
	for other, at := range Position.All(w) {
		if to := (Vec{at.X - from.X, at.Y - from.Y}); other != e && (found == e || to.length() < way.length()) {
			found, way = other, to
		}
	}
	return found, way
}

// step moves within a field of 10 by 10. The heading is a player's word, so only its direction counts.
func step(at, heading Vec, distance float64) Vec {
	angle := math.Atan2(heading.Y, heading.X)
	if math.IsNaN(angle) || heading == (Vec{}) {
		return at
	}
	return Vec{min(max(at.X+distance*math.Cos(angle), -5), 5), min(max(at.Y+distance*math.Sin(angle), -5), 5)}
}

func (v Vec) length() float64 { return math.Hypot(v.X, v.Y) }
