package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/filter"
)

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
