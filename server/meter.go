package server

import (
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/hooks"
	"github.com/facet/facet/internal/wire"
)

// meter is what counting bytes needs. It works on finished buffers, so encoding knows nothing of it.
type meter struct {
	hooks hooks.List[func(filter.Player, []byte)]
	frame wire.Frame
}

func (s *Server) useMeter() *meter {
	if s.meter == nil {
		s.meter = new(meter)
	}
	return s.meter
}

// OnBuffer runs fn for each buffer that a collect or GetFull is about to hand over. It must not
// keep or change the buffer, nor change the server or its world; it may call Measure.
func (s *Server) OnBuffer(fn func(p filter.Player, buf []byte)) (cancel func()) {
	return s.useMeter().hooks.Add(fn)
}

// metered returns yield itself while nobody is counting. It must stay small enough to be inlined,
// or the body of every caller's loop would move to the heap.
func (s *Server) metered(yield func(filter.Player, []byte) bool) func(filter.Player, []byte) bool {
	m := s.meter
	if m == nil || m.hooks.Empty() {
		return yield
	}
	return func(p filter.Player, buf []byte) bool {
		m.count(p, buf)
		return yield(p, buf)
	}
}

func (m *meter) count(p filter.Player, buf []byte) {
	if m != nil {
		for fn := range m.hooks.All() {
			fn(p, buf)
		}
	}
}

// Measure adds the bytes of one of this server's buffers to sizes, and returns it, lengthened if
// need be. A component's bytes go at its number from EncodeComponent. The rest go at 0: the header,
// and entities coming, going and changing owner. So does whatever it cannot read.
func (s *Server) Measure(sizes []int, buf []byte) []int {
	sizes = append(sizes, make([]int, max(0, s.catalog.Len()+1-len(sizes)))...)
	rest := len(buf)
	s.useMeter().frame.Measure(buf, s.shapeOf, func(number, size int) {
		sizes[number] += size
		rest -= size
	})
	sizes[0] += rest
	return sizes
}

func (s *Server) shapeOf(subject wire.Subject) (wire.Shape, bool) {
	if subject.Number <= s.catalog.Len() {
		for _, t := range s.tracks.byNumber[subject.Number].tracks {
			if t.subject == subject && t.codec != nil {
				return wire.Shape{Layout: t.codec.Layout, Pairs: t.links != nil, Deltas: t.delta}, true
			}
		}
	}
	return wire.Shape{}, false
}
