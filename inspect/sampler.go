package inspect

import (
	"math/rand/v2"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/session/extension"
)

const (
	samplePeriod = 500 * time.Millisecond
	keptSamples  = 60
	// lingerFor is how long sampling goes on after a page last asked.
	lingerFor = 5 * time.Second
	// measuredBytes is about how much of one period's traffic is split by component. Beyond it,
	// buffers are picked at random and count for the ones that were not.
	measuredBytes = 128 << 10
)

// sample is one period. It does not change once it has ended, so any goroutine may read it.
type sample struct {
	length      time.Duration
	timing      facet.Timing  // summed
	longest     time.Duration // tick
	bytes       int
	byComponent []int // as access.Server.Measure has it
	byPlayer    map[filter.Player]int
	estimated   bool // byComponent is
}

// sampler records time and bytes while a page is open, on the game's goroutine.
type sampler struct {
	net            *facet.Net
	history        []*sample
	now            *sample
	began, askedAt time.Time

	oneIn, measured int
	sizes           []int
}

// samples starts sampling or keeps it going, and returns the periods that have ended.
func (g *game) samples() []*sample {
	if g.sampler == nil {
		s := &sampler{net: g.net, now: new(sample)}
		s.begin()
		var stopTiming func()
		stopCounting := access.Of[*extension.Net](g.net).Server.OnBuffer(s.count)
		stopTiming = g.net.OnTiming(func(t facet.Timing) {
			s.time(t)
			if time.Since(s.askedAt) > lingerFor {
				stopTiming()
				stopCounting()
				g.sampler = nil
			}
		})
		g.sampler = s
	}
	g.sampler.askedAt = time.Now()
	return g.sampler.history
}

func (s *sampler) begin() {
	s.oneIn = 1 + s.now.bytes/measuredBytes
	s.measured = 0
	s.began = time.Now()
	s.now = &sample{byPlayer: make(map[filter.Player]int, len(s.now.byPlayer)), byComponent: make([]int, s.net.Server().GetSharedCount()+1)}
}

func (s *sampler) time(t facet.Timing) {
	sum := &s.now.timing
	sum.Ticks += t.Ticks
	sum.Receive += t.Receive
	sum.Rules += t.Rules
	sum.Send += t.Send
	s.now.longest = max(s.now.longest, t.Total()/time.Duration(t.Ticks))
	if s.now.length = time.Since(s.began); s.now.length >= samplePeriod {
		s.history = append(s.history[max(0, len(s.history)+1-keptSamples):], s.now)
		s.begin()
	}
}

func (s *sampler) count(p filter.Player, buf []byte) {
	s.now.bytes += len(buf)
	s.now.byPlayer[p] += len(buf)
	if s.oneIn > 1 {
		s.now.estimated = true
		if rand.IntN(s.oneIn) > 0 {
			return
		}
	}
	clear(s.sizes)
	s.sizes = access.Of[access.Server](s.net.Server()).Measure(s.sizes, buf)
	for number, size := range s.sizes {
		s.now.byComponent[number] += size * s.oneIn
	}
	s.measured += len(buf)
	if s.measured > measuredBytes { // a surge, such as a crowd joining
		s.oneIn *= 4
		s.measured = 0
	}
}
