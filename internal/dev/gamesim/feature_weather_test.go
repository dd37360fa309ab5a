package gamesim

import (
	"time"
)

// Links lose, repeat, delay and reorder, grow narrow, and stall their streams while datagrams pass.

const maxStall = 1500 * time.Millisecond

func init() { register(joinWeather) }

func joinWeather(g *game) {
	g.personAction("change the weather", 4, func(p *person) bool {
		// A fault often heals when a value is sent again, which a quick acknowledgement prevents.
		next := weather{stalledUntil: p.weather.stalledUntil}
		if g.oneIn(2) {
			next.Latency = time.Duration(pickOne(g, []int{0, 30, 150})) * time.Millisecond
			next.Jitter = time.Duration(pickOne(g, []int{0, 50, 300})) * time.Millisecond
			next.Loss = pickOne(g, []float64{0, 0.1, 0.3})
			next.Duplicate = pickOne(g, []float64{0, 0.2})
			next.Bandwidth = pickOne(g, []int{0, 0, 64 << 10})
		}
		p.weather = next
		g.logf("%v has latency %v, jitter %v, loss %v, duplicates %v, bandwidth %d", p, next.Latency, next.Jitter, next.Loss, next.Duplicate, next.Bandwidth)
		return true
	})
	g.personAction("stall a stream", 12, func(p *person) bool {
		// A healthy stream moves between two stalls.
		if time.Since(p.weather.stalledUntil) < maxStall/4 {
			return false
		}
		stall := time.Duration(g.dice.Int64N(int64(maxStall)))
		p.weather.stalledUntil = time.Now().Add(stall)
		g.logf("%v's stream stalls for %d ticks", p, stall/tickTime)
		return true
	})
}
