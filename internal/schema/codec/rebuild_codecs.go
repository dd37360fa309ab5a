package codec

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/wire"
)

// reading is a codec's description, checked and ready to use. Numbers and names are read by the
// ordinary codecs; only the Go types that held them together are missing.
type reading struct {
	layout wire.Layout
	// read takes one value from bytes that are known to fit the layout.
	read func(*showing) (any, error)
	// write appends a value that is made as a verbatim read makes it. Nil stands for zero.
	write func(*writing, any) error

	term      description.Term // empty for a selection, and for a field that has no codec of its own
	outline   *outline         // the value's type, whatever its encoding
	elem      *reading         // of an array whose elements are written one after another
	fieldwise bool             // it is a struct whose members are written one after another

	// For a struct that has selections: its fields on their own, and their number with each "_".
	members []member
	width   int
}

// member is a field that is sent, as a codec, a type or both.
type member struct {
	index   int
	name    string
	reading *reading
	outline *outline
}

func errUnknown(t description.Term) error {
	return fmt.Errorf("%.40q with %d arguments is not a description that this version can use", t.Name, len(t.Args))
}

// is reports whether t has this name and this many arguments.
func is(t description.Term, name string, args int) bool { return t.Name == name && len(t.Args) == args }

// count returns the whole number that t spells. If t is none or is too large, it returns -1, which every codec
// refuses.
func count(t description.Term) int {
	if n, err := strconv.Atoi(t.Name); err == nil && n <= MaxSize {
		return n
	}
	return -1
}

// decimal returns the float that t spells. If t is none, it returns NaN, which every codec refuses.
func decimal(t description.Term) float64 {
	x, err := strconv.ParseFloat(t.Name, 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

// form returns the reading of the codec that t describes.
func (b *Rebuilder) form(t description.Term) (*reading, error) {
	r, err := b.formByWord(t)
	if err != nil {
		return nil, err
	}
	r.term = t
	return r, nil
}

func (b *Rebuilder) formByWord(t description.Term) (*reading, error) {
	switch {
	case is(t, "empty", 0):
		return nothing(), nil
	case is(t, "array", 2) && count(t.Args[0]) >= 0:
		return b.array(count(t.Args[0]), t.Args[1])
	case t.Name == "struct":
		members, err := membersOf(t, func(m *member, t description.Term) (err error) {
			m.reading, err = b.form(t)
			if err == nil {
				m.outline = m.reading.outline
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		return b.record(members, len(t.Args))
	case is(t, "func", 3) && count(t.Args[1]) >= 0:
		r := undecoded(count(t.Args[1]))
		r.outline = &outline{word: t.Name, function: t}
		return r, nil
	case is(t, "msgpack", 1):
		return selectable(t.Args[0], func(o *outline) (*reading, error) { return o.document(), nil })
	case is(t, "bounded", 4):
		limits := bounds{lo: decimal(t.Args[0]), hi: decimal(t.Args[1]), bits: count(t.Args[2])}
		return selectable(t.Args[3], limits.reading)
	case is(t, "centered", 3):
		return selectable(t.Args[2], centeredOn(decimal(t.Args[0]), count(t.Args[1])).reading)
	case is(t, "quaternion", 2):
		return quaternionReading(count(t.Args[0]), t.Args[1])
	}
	return scalarReading(t)
}

func scalarReading(t description.Term) (*reading, error) {
	c := scalarCodec(t)
	if c.err != nil {
		return nil, c.err
	}
	o := &outline{word: c.Type.Kind().String(), scalar: &plan{typ: c.Type}}
	return &reading{layout: c.Layout, outline: o, write: scalarWriter(c), read: func(s *showing) (_ any, err error) {
		v := reflect.New(c.Type).Elem()
		s.src, err = c.coder.read(s.src, v)
		return plain(v), err
	}}, nil
}

// scalarCodec returns the ordinary codec of one bool, number or string.
func scalarCodec(t description.Term) *Codec {
	kind := scalarType(t)
	if len(t.Args) > 0 {
		kind = scalarType(t.Args[0])
	}
	switch {
	case is(t, "bytes", 0):
		return Bytes[string]()
	case t.Name == "names":
		list := make([]string, len(t.Args))
		for i, name := range t.Args {
			list[i] = name.Name
		}
		return Names(list)
	case kind == nil:
	case len(t.Args) == 0:
		return Packed(kind)
	case is(t, "varint", 1):
		return Varint(kind)
	case is(t, "quantized", 2):
		return Quantized(kind, decimal(t.Args[1]))
	}
	return Failed(nil, errUnknown(t))
}

// scalarType returns the Go type of the bool, number or string that t names, or nil.
func scalarType(t description.Term) reflect.Type {
	for _, zero := range [...]any{
		false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		float32(0), float64(0), complex64(0), complex128(0),
	} {
		if kind := reflect.TypeOf(zero); is(t, kind.Kind().String(), 0) {
			return kind
		}
	}
	return nil
}

// membersOf returns the fields that are sent of the struct that t describes. It calls fill with each one's
// description.
func membersOf(t description.Term, fill func(*member, description.Term) error) (members []member, err error) {
	for i, f := range t.Args {
		if is(f, "_", 0) {
			continue
		}
		if len(f.Args) != 1 {
			return nil, errUnknown(f)
		}
		members = append(members, member{index: i, name: f.Name})
		if err := fill(&members[len(members)-1], f.Args[0]); err != nil {
			return nil, inField(f.Name, err)
		}
	}
	return members, nil
}

func (b *Rebuilder) array(n int, t description.Term) (*reading, error) {
	elem, err := b.form(t)
	if err != nil {
		return nil, within("[]", err)
	}
	// Fixed parts merge down to maxParts; any other part is repeated, and splits their runs.
	size := 0
	repeated := min(int64(n)*int64(len(elem.layout)), maxRebuiltSteps+1)
	parts := min(repeated, maxParts)
	for _, p := range elem.layout {
		size = min(size+p.Size, 4*MaxSize+1)
		if p.Kind != wire.Fixed {
			parts = repeated
		}
	}
	if err := b.spend(int(parts), int(repeated)+n); err != nil {
		return nil, err
	}
	if int64(n)*int64(size) > 4*MaxSize { // no codec takes four times a value's memory
		return nil, fmt.Errorf("an array is over the limit of %d bytes", MaxSize)
	}
	o := &outline{word: "array", length: n, elem: elem.outline}
	return &reading{layout: merged(elem.layout, n, maxParts), outline: o, elem: elem, write: arrayWriter(n, elem), read: func(s *showing) (any, error) {
		return s.list(n, func() (any, error) { return elem.read(s) })
	}}, nil
}

func (b *Rebuilder) record(members []member, width int) (*reading, error) {
	layouts := make([]wire.Layout, len(members))
	parts := 0
	for i, m := range members {
		layouts[i] = m.reading.layout
		parts += len(m.reading.layout)
	}
	if err := b.spend(parts+len(members)+1, width); err != nil {
		return nil, err
	}
	return &reading{
		layout: joined(layouts), members: members, width: width, fieldwise: true,
		outline: &outline{word: "struct", members: members, width: width},
		write:   recordWriter(members),
		read: func(s *showing) (any, error) {
			return s.object(members, func(m member) (any, error) { return m.reading.read(s) })
		},
	}, nil
}

// nothing returns the reading of a value that takes no bytes.
func nothing() *reading {
	return &reading{
		outline: &outline{word: "struct"},
		read:    func(*showing) (any, error) { return nil, nil },
		write:   func(*writing, any) error { return nil },
	}
}

// undecoded returns the reading of a value that only the game's own functions can decode, which gives its bytes. A
// size of 0 means that it varies.
func undecoded(size int) *reading {
	part := fixed(size)
	if size == 0 {
		part = blobPart
	}
	return &reading{layout: wire.Layout{part}, write: undecodedWriter(size), read: func(s *showing) (any, error) {
		var content []byte
		if size == 0 {
			content, s.src = cutBlob(s.src)
		} else {
			content, s.src = s.src[:size], s.src[size:]
		}
		return bytes.Clone(content), nil
	}}
}

// selectable returns the reading that rule makes for the type that t describes. For a struct it also applies rule
// to each field alone, so that a selection of fields can be read.
func selectable(t description.Term, rule func(*outline) (*reading, error)) (*reading, error) {
	o, err := outlineOf(t, nil)
	if err != nil {
		return nil, err
	}
	whole, err := rule(o)
	if err != nil {
		return nil, err
	}
	whole.members = slices.Clone(o.members)
	whole.width = o.width
	whole.outline = o
	for i, m := range o.members {
		if m.outline.sizeless() {
			whole.members[i].reading = nothing()
		} else if whole.members[i].reading, err = rule(m.outline); err != nil {
			return nil, inField(m.name, err)
		}
	}
	return whole, nil
}

func (b bounds) reading(o *outline) (*reading, error) {
	n, err := o.numbers(func(kind reflect.Type) error { return b.checked(kind).err })
	if err != nil {
		return nil, err
	}
	r := &reading{write: b.writer(o), read: func(s *showing) (any, error) {
		bits := bitReader{src: s.src}
		shown, err := o.fill(s, func(v reflect.Value) error { return b.set(v, bits.take(b.bits)) })
		if err == nil {
			s.src, err = bits.finish()
		}
		return shown, err
	}}
	if n > 0 {
		r.layout = wire.Layout{fixed((n*b.bits + 7) / 8)}
	}
	return r, nil
}

func quaternionReading(bits int, t description.Term) (*reading, error) {
	o, err := outlineOf(t, nil)
	if err != nil {
		return nil, err
	}
	n, err := o.numbers(func(kind reflect.Type) error { return Quantized(kind, 1).err })
	if err != nil || n != 4 {
		return nil, errors.New("a quaternion is not 4 floats")
	}
	c := Quaternion(reflect.TypeFor[[4]float64](), bits)
	return &reading{layout: c.Layout, outline: o, write: quaternionWriter(c, o), read: func(s *showing) (_ any, err error) {
		var q [4]float64
		if s.src, err = c.coder.read(s.src, reflect.ValueOf(&q).Elem()); err != nil {
			return nil, err
		}
		next := q[:]
		return o.fill(s, func(v reflect.Value) error {
			v.SetFloat(next[0])
			next = next[1:]
			return nil
		})
	}}, c.err
}
