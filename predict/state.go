package predict

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/mem"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/predict/internal/blend"
	"github.com/facet/facet/schema"
)

// state is one component of a rig. Its past values are kept encoded, which copies them deeply and
// makes them just what the server would send.
type state struct {
	t                  *common
	def                *store.Def
	onServer, onClient *catalog.Entry
	shape              *blend.Shape
	bands              []float64

	scratch store.Table
	a, b    []float64
	buf     []byte
}

// newState takes from bands the names that are this component's.
func newState(t *common, id ecs.ID, band float64, bands map[string]float64) (s *state, err error) {
	s = &state{t: t, def: store.KeyOf(id).Def}
	if s.onServer, s.onClient, err = t.entries(id); err != nil {
		return nil, err
	}
	if s.onServer.Mode == schema.Once {
		return nil, fmt.Errorf("predict: %s: %w: it is sent once, so it could never be corrected", s.def.Name, facet.ErrMisuse)
	}
	if s.shape, err = blend.Of(s.def.Type); err != nil {
		return nil, fmt.Errorf("predict: %s: %w", s.def.Name, err)
	}
	s.scratch = s.def.NewScratch()
	s.bands = slices.Repeat([]float64{band}, s.shape.Len())
	for _, name := range slices.Sorted(maps.Keys(bands)) { // a field before those inside it
		field, ok := strings.CutPrefix(name+".", s.def.Name+".")
		if start, end := s.shape.Span(strings.TrimSuffix(field, ".")); ok && start < end {
			copy(s.bands[start:end], slices.Repeat([]float64{bands[name]}, end-start))
			delete(bands, name)
		}
	}
	s.adapt()
	t.states = append(t.states, s)
	return s, nil
}

// value returns the place of e's value in w, if it has one.
func (s *state) value(w *store.World, e store.Entity) (reflect.Value, bool) {
	if !w.Has(e, store.Key{Def: s.def}) {
		return reflect.Value{}, false
	}
	return w.Table(s.def).Value(e.Index()), true
}

func (s *state) decode(entry *catalog.Entry, row uint32, data []byte) (reflect.Value, bool) {
	s.scratch.Zero(row)
	v := s.scratch.Value(row)
	return v, entry.Codec.Decode(data, v) == nil
}

// put makes an encoding e's value in a client's view, if e has the component.
func (s *state) put(view *store.World, e store.Entity, data []byte) {
	if _, present := s.value(view, e); !present {
		return
	}
	if _, ok := s.decode(s.onClient, 0, data); ok {
		view.Table(s.def).Copy(e.Index(), s.scratch, 0)
	}
}

// round makes e's floats what its codec would deliver. One that fails is reported when it is sent.
func (s *state) round(w *store.World, entry *catalog.Entry, e store.Entity) {
	v, ok := s.value(w, e)
	if !ok || entry.Codec.Total || s.shape.Len() == 0 {
		return
	}
	var err error
	if s.buf, err = entry.Codec.Append(s.buf[:0], v); err != nil {
		return
	}
	if rounded, ok := s.decode(entry, 0, s.buf); ok {
		s.a = s.shape.Read(s.a[:0], mem.ValueBytes(rounded))
		s.shape.Write(mem.ValueBytes(v), s.a)
	}
}

// differ reports whether two encodings differ by more than the dead band, and how far apart their
// floats are.
func (s *state) differ(predicted, actual []byte) (differ bool, distance float64) {
	if bytes.Equal(predicted, actual) {
		return false, 0
	}
	ours, ok := s.decode(s.onClient, 0, predicted)
	theirs, also := s.decode(s.onClient, 1, actual)
	if !ok || !also {
		return true, 0
	}
	s.a = s.shape.Read(s.a[:0], mem.ValueBytes(ours))
	s.b = s.shape.Read(s.b[:0], mem.ValueBytes(theirs))
	shape := cmp.Or(s.t.shapes[s.def], s.shape) // Smooth knows which floats are angles
	for i, band := range s.bands {
		gap := shape.Gap(i, s.b[i], s.a[i])
		differ = differ || !(math.Abs(gap) <= max(band, 0))
		s.a[i] = s.b[i] + gap
	}
	if !differ { // so it is down to what is not a float
		s.shape.Write(mem.ValueBytes(ours), s.b)
		s.buf, _ = s.onClient.Codec.Append(s.buf[:0], ours) // with an error, it differs
		differ = !bytes.Equal(s.buf, actual)
	}
	return differ, s.shape.Subtract(s.a, s.b)
}
