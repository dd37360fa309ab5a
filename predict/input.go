package predict

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/client"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/schema/adapt"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/internal/schema/writable"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

// maxInput is the most bytes that all of a game's inputs may take for one tick.
const maxInput = 256

// Input is a player's controls: one value for each tick. Declare it once and put its Entry in the schema.
//
// An input names no entity. The server gives it to what the player owns, so it cannot move
// anyone else's, and uses one a tick, so sending faster gains nothing. All of a game's inputs
// together encode to at most 256 bytes.
type Input[I any] struct{ declared *declaration }

type declaration struct {
	spec.Declaration
	codec     *codec.Codec
	repeatFor time.Duration
	err       error
	open      func(index int) channel
}

// InputOption is a setting of an input: the result of a function here.
type InputOption interface{ apply(d *declaration) error }

type inputOption func(d *declaration) error

func (o inputOption) apply(d *declaration) error { return o(d) }

// Serdes names an input's codec, in place of the default one for its type.
func Serdes(c serdes.AnyCodec) InputOption {
	return inputOption(func(d *declaration) error {
		given, err := codec.Unwrap(c)
		switch {
		case err != nil:
			return err
		case given.Type != d.codec.Type:
			return fmt.Errorf("the codec is not for %v", d.codec.Type)
		}
		d.codec = given
		return nil
	})
}

// RepeatFor is for how long the server repeats the last input of a client that has fallen silent; a
// second by default. It then uses the zero value, until input comes again.
func RepeatFor(limit time.Duration) InputOption {
	return inputOption(func(d *declaration) error {
		if limit < 0 {
			return errors.New("RepeatFor is negative")
		}
		d.repeatFor = limit
		return nil
	})
}

// NewInput declares an input.
func NewInput[I any](name string, options ...InputOption) Input[I] {
	d := &declaration{codec: codec.Default(reflect.TypeFor[I]()), repeatFor: time.Second}
	for i, o := range options {
		if o == nil {
			d.err = fmt.Errorf("option %d is nil", i)
		} else {
			d.err = errors.Join(d.err, o.apply(d))
		}
	}
	if d.err == nil {
		d.err = d.codec.Err()
		d.Item = manifest.Item{Kind: "input", Hints: d.Hints, Properties: []description.Term{description.New("codec", d.codec.Description)}}
	}
	d.Name = name
	d.Owner = d
	d.open = func(index int) channel { return &inputs[I]{declared: d, index: index} }
	return Input[I]{d}
}

// Entry returns the input's entry for schema.New, which reports any fault in it.
func (in Input[I]) Entry() schema.Entry {
	d := in.declared
	if d.err != nil {
		return schema.Entry(spec.NewEntry(spec.Share{}, nil, spec.Fault(schema.ErrCodec, d.Name, d.err)))
	}
	return schema.Entry(spec.NewEntry(spec.Share{}, &d.Declaration, nil))
}

func (in Input[I]) in(t *common) (*inputs[I], error) {
	for _, c := range t.channels {
		if c, ok := c.(*inputs[I]); ok && c.declared == in.declared {
			return c, nil
		}
	}
	return nil, fmt.Errorf("predict: input %q: %w: add its Entry to the schema", in.declared.Name, schema.ErrNotShared)
}

// Set makes v the local player's input for the coming ticks, until the next Set. Call it from
// OnClientTick, or whenever the controls change. A value with NaN or an infinity, or one that is
// too large, is an error, and the last one stays.
//
// Past.SeenBy goes by what was drawn at the last Set before a tick, so call it when the player aims.
func (in Input[I]) Set(n *facet.Net, v I) error {
	t := halvesOf(n).client
	c, err := in.in(t.common)
	if err != nil {
		return err
	}
	room := maxInput
	for _, other := range t.outgoing {
		if other != channel(c) {
			room -= len(other.encoded())
		}
	}
	if err := c.use(v, room); err != nil {
		return fmt.Errorf("predict: input %q: %w", c.declared.Name, err)
	}
	c.keepSet(v)
	t.setAt = t.view.time
	return nil
}

// use makes v the local player's input, if it encodes to at most room bytes.
func (c *inputs[I]) use(v I, room int) (err error) {
	c.scratch = v
	c.spare, err = c.sending.Append(c.spare[:0], reflect.ValueOf(&c.scratch).Elem())
	switch {
	case err != nil && c.sending != c.declared.codec:
		return fmt.Errorf("%w: %w", client.ErrBadValue, err)
	case err != nil:
		return err
	case c.onServer >= 0 && len(c.spare) > room:
		return fmt.Errorf("%w: %d bytes, where %d are left for inputs", facet.ErrTooLarge, len(c.spare), room)
	case !c.decode(c.sending, c.spare): // so that the client predicts with just what the server will get
		return fmt.Errorf("%w: it holds NaN or an infinity, or does not decode", facet.ErrMisuse)
	case c.onServer >= 0: // one that the server lacks stays zero
		c.current = c.scratch
		c.bytes, c.spare = c.spare, c.bytes
	}
	return nil
}

// Get returns, on the server, p's input for the present tick, and whether any has arrived on p's
// link. Until one has it is the zero value; one that is late repeats the last, within RepeatFor.
func (in Input[I]) Get(n *facet.Net, p filter.Player) (v I, arrived bool) {
	t := halvesOf(n).server
	c, err := in.in(t.common)
	t.game.Report(err)
	if err != nil {
		return v, false
	}
	return c.served(t, p)
}

// channel is an input in one Net, whatever its type.
type channel interface {
	is(input *spec.Declaration) bool
	// drive notes that the game has given it a step, which isDriven reports.
	drive()
	isDriven() bool
	// adapt has the local player's input take the number and the codec of the adapter's server, or with nil its
	// own. serverNumber returns that number, or -1 if the server lacks the input.
	adapt(adapter *adapt.Adapter)
	serverNumber() int
	// encoded returns the local player's present input.
	encoded() []byte
	// remember keeps it at a place in the client's ring.
	remember(place int)
	copyPlace(to, from int)
	// check takes one value from r and reports whether it is acceptable.
	check(r *wire.Reader) bool
	// load takes a checked value from r as a player's present one. If the player lacks the input, that is zero.
	load(f *feed, r *wire.Reader)
}

type inputs[I any] struct {
	declared *declaration
	index    int
	driven   bool

	onServer int          // its number there, or -1
	sending  *codec.Codec // of the server's bytes
	lastSet  []byte       // in its own codec, for the next server

	current, scratch I
	bytes, spare     []byte
	ring             []I
}

func (c *inputs[I]) is(input *spec.Declaration) bool { return input.Owner == c.declared }

func (c *inputs[I]) drive() { c.driven = true }

func (c *inputs[I]) isDriven() bool { return c.driven }

// decode leaves the value in scratch.
func (c *inputs[I]) decode(with *codec.Codec, data []byte) bool {
	var zero I
	c.scratch = zero
	v := reflect.ValueOf(&c.scratch).Elem()
	return with.Decode(data, v) == nil && writable.Finite(v)
}

func (c *inputs[I]) encoded() []byte {
	if c.bytes == nil { // if the codec cannot take the zero value, the server refuses it until a Set
		c.bytes, _ = c.sending.Append(nil, reflect.ValueOf(&c.current).Elem())
	}
	return c.bytes
}

func (c *inputs[I]) remember(place int) {
	c.ring = bitset.Extend(c.ring, place+1)
	c.ring[place] = c.current
}

func (c *inputs[I]) copyPlace(to, from int) {
	c.ring = bitset.Extend(c.ring, max(to, from)+1)
	c.ring[to] = c.ring[from]
}

func (c *inputs[I]) check(r *wire.Reader) bool {
	data := r.Bytes(c.declared.codec.Layout.Length(r.Peek()))
	return r.Err() == nil && c.decode(c.declared.codec, data)
}

func (c *inputs[I]) load(f *feed, r *wire.Reader) {
	if f.values[c.index] == nil {
		f.values[c.index] = new(I)
	}
	if !f.lacks.Has(c.index) && c.check(r) {
		*f.values[c.index].(*I) = c.scratch
	}
}

// served returns a player's input for the server's present tick.
func (c *inputs[I]) served(t *serverHalf, p filter.Player) (v I, arrived bool) {
	switch f := t.feeds[p]; {
	case f == nil || f.applied == 0:
		return v, false
	case t.now()-f.applied > uint64(c.declared.repeatFor/t.rates().Step()):
		return v, true
	default:
		return *f.values[c.index].(*I), true
	}
}

// sent returns the local player's input for a tick.
func (c *inputs[I]) sent(t *clientHalf, tick uint64) (v I, ok bool) {
	if t.sentAt(tick) == nil {
		return v, false
	}
	return c.ring[t.place(tick)], true
}

// encode appends an input that has been decoded before.
func (c *inputs[I]) encode(dst []byte, v I) []byte {
	c.scratch = v
	dst, _ = c.declared.codec.Append(dst, reflect.ValueOf(&c.scratch).Elem())
	return dst
}
