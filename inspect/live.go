package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/filter"
)

const (
	playersPerPage = 50
	// plotted is how many components, and how many players, get a line of their own.
	plotted = 5
)

// status is a game at a glance. Times are in milliseconds, and rates in bytes a second.
type status struct {
	Role        string      `json:"role"`
	Tick        uint64      `json:"tick"`
	Entities    int         `json:"entities"`
	PlayerCount int         `json:"playerCount"`
	Players     []playerRow `json:"players"`
	// Next is where the next page of players starts, or 0 if this is the last.
	Next uint32 `json:"next"`

	// Each series has a value for each period, oldest first.
	Time       []series `json:"time"`
	Components []series `json:"components"`
	ByPlayer   []series `json:"byPlayer"`
	Estimated  bool     `json:"estimated"`
	Periods    int      `json:"periods"`
	Seconds    float64  `json:"seconds"`
}

type playerRow struct {
	ID    filter.Player `json:"id"`
	Name  string        `json:"name"`
	State string        `json:"state"`
	RTT   float64       `json:"rtt"`
	Loss  float64       `json:"loss"`
	Rate  float64       `json:"rate"`
}

type series struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// live copies what it needs on the game's goroutine, and makes the plots off it.
func (g *game) live(ctx context.Context, q query) (*status, error) {
	var (
		s          = &status{Players: []playerRow{}, Periods: keptSamples, Seconds: (keptSamples * samplePeriod).Seconds()}
		samples    []*sample
		components = []string{"framing"}
		names      = map[filter.Player]string{}
	)
	err := g.visit(ctx, func() {
		n := g.net
		players := g.net.Players()
		samples = g.samples()
		s.Role = n.Role().String()
		s.Tick = n.Tick()
		s.Entities = n.World().Len()
		s.PlayerCount = len(players)
		for _, p := range players {
			names[p.ID()] = p.Name()
			switch {
			case uint32(p.ID()) < q.from:
			case len(s.Players) < playersPerPage:
				s.Players = append(s.Players, describePlayer(n, p))
			case s.Next == 0:
				s.Next = uint32(p.ID())
			}
		}
		for number := 1; number <= n.Server().GetSharedCount(); number++ {
			id, _ := n.Server().DecodeComponent(number)
			components = append(components, id.Name())
		}
	})
	if err != nil {
		return nil, err
	}
	if len(samples) > 0 {
		last := samples[len(samples)-1]
		for i := range s.Players {
			s.Players[i].Rate = last.rate(last.byPlayer[s.Players[i].ID])
		}
		s.Estimated = last.estimated
	}
	s.Time = plotTime(samples)
	s.Components = plotComponents(samples, components)
	s.ByPlayer = plotPlayers(samples, names, q.player)
	return s, nil
}

func describePlayer(n *facet.Net, p *facet.Player) playerRow {
	link := p.Link()
	row := playerRow{ID: p.ID(), Name: p.Name(), RTT: millis(link.RTT), Loss: link.Loss}
	switch {
	case p.IsSuspended():
		row.State = "suspended"
	case !n.Server().IsPlayerReady(p.ID()):
		row.State = "paused"
	case p.IsLocal():
		row.State = "local"
	}
	return row
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func (s *sample) rate(bytes int) float64 { return float64(bytes) / s.length.Seconds() }

func plot(samples []*sample, name string, value func(*sample) float64) series {
	line := series{Name: name, Values: make([]float64, len(samples))}
	for i, s := range samples {
		line.Values[i] = value(s)
	}
	return line
}

func plotTime(samples []*sample) []series {
	mean := func(name string, part func(facet.Timing) time.Duration) series {
		return plot(samples, name, func(s *sample) float64 { return millis(part(s.timing)) / float64(s.timing.Ticks) })
	}
	return []series{
		mean("mean", facet.Timing.Total),
		plot(samples, "longest", func(s *sample) float64 { return millis(s.longest) }),
		mean("receive", func(t facet.Timing) time.Duration { return t.Receive }),
		mean("rules", func(t facet.Timing) time.Duration { return t.Rules }),
		mean("send", func(t facet.Timing) time.Duration { return t.Send }),
	}
}

// heaviest returns the keys with the most bytes, in their own order so that colours stay put.
func heaviest[K cmp.Ordered](bytes map[K]int, n int) []K {
	keys := slices.SortedFunc(maps.Keys(bytes), func(a, b K) int { return cmp.Or(bytes[b]-bytes[a], cmp.Compare(a, b)) })
	keys = keys[:min(n, len(keys))]
	slices.Sort(keys)
	return keys
}

func plotComponents(samples []*sample, names []string) []series {
	totals := map[int]int{}
	for _, s := range samples {
		for number, size := range s.byComponent {
			if size > 0 {
				totals[number] += size
			}
		}
	}
	lines := []series{}
	top := heaviest(totals, plotted)
	for _, number := range top {
		lines = append(lines, plot(samples, names[number], func(s *sample) float64 { return s.rate(s.byComponent[number]) }))
	}
	if len(totals) > len(top) {
		lines = append(lines, plot(samples, "the rest", func(s *sample) (rate float64) {
			for number, size := range s.byComponent {
				if !slices.Contains(top, number) {
					rate += s.rate(size)
				}
			}
			return rate
		}))
	}
	return lines
}

// plotPlayers plots the mean, the chosen player and the heaviest of those who are still there.
func plotPlayers(samples []*sample, names map[filter.Player]string, chosen filter.Player) []series {
	totals := map[filter.Player]int{}
	for _, s := range samples {
		for p, size := range s.byPlayer {
			if _, here := names[p]; here && p != chosen {
				totals[p] += size
			}
		}
	}
	var players []filter.Player
	if _, here := names[chosen]; here {
		players = append(players, chosen)
	}
	lines := []series{plot(samples, "mean", func(s *sample) float64 { return s.rate(s.bytes) / float64(max(1, len(s.byPlayer))) })}
	for _, p := range append(players, heaviest(totals, plotted-len(players))...) {
		lines = append(lines, plot(samples, fmt.Sprintf("%d %s", p, names[p]), func(s *sample) float64 { return s.rate(s.byPlayer[p]) }))
	}
	return lines
}
