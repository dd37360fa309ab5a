package codec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/wire"
)

// outline is a type as a handshake describes it. That of a recursive type has cycles. It is not a
// reflect.Type, since those are never freed, and reflect cannot make a recursive one.
type outline struct {
	word      string
	scalar    *plan // of a bool, number, string, time or run of bytes
	step      quantum
	length    int // of an array
	key, elem *outline
	members   []member
	width     int              // a struct's fields, with each "_"
	function  description.Term // of a value that only the game's own functions can decode
}

// isMarshalled reports whether only the reader's own Go type can say what a value means.
func (o *outline) isMarshalled() bool {
	return slices.Contains([]string{"time", "text", "binary", "custom", "any"}, o.word)
}

// outlineOf returns the outline of the type that t describes. open lists the types that enclose it, outermost
// first, which a "recur" may refer to.
func outlineOf(t description.Term, open []*outline) (o *outline, err error) {
	o = &outline{word: t.Name}
	inner := append(open, o)
	kind := scalarType(t)
	switch {
	case kind != nil, is(t, "custom", 0), is(t, "any", 0):
	case is(t, "time", 0):
		kind = reflect.TypeFor[time.Time]()
	case is(t, "text", 0):
		kind = reflect.TypeFor[string]()
	case is(t, "binary", 0):
		kind = reflect.TypeFor[[]byte]()
	case is(t, "quantized", 2):
		c := scalarCodec(t)
		kind = c.Type
		o.step = quantum(decimal(t.Args[1]))
		err = c.err
	case is(t, "recur", 1) && count(t.Args[0]) >= 1 && count(t.Args[0]) <= len(open):
		return open[len(open)-count(t.Args[0])], nil
	case is(t, "array", 2) && count(t.Args[0]) >= 0:
		o.length = count(t.Args[0])
		o.elem, err = outlineOf(t.Args[1], inner)
	case is(t, "slice", 1), is(t, "optional", 1):
		if o.elem, err = outlineOf(t.Args[0], inner); err == nil && o.word == "optional" && o.elem.word == o.word {
			err = errors.New("an optional value has two ways to be nil")
		}
	case is(t, "map", 2):
		if o.key, err = outlineOf(t.Args[0], inner); err == nil {
			o.elem, err = outlineOf(t.Args[1], inner)
		}
	case t.Name == "struct":
		o.width = len(t.Args)
		o.members, err = membersOf(t, func(m *member, t description.Term) (err error) {
			m.outline, err = outlineOf(t, inner)
			return err
		})
	default:
		err = errUnknown(t)
	}
	if err == nil && kind != nil {
		o.scalar, err = dialect{}.plan(kind)
	}
	if err == nil && o.holdsItself(inner) {
		err = errors.New("a type holds itself")
	}
	return o, err
}

// holdsItself reports whether an array or a struct contains an enclosing type with no pointer, slice or map
// between them. No value of such a type can exist.
func (o *outline) holdsItself(open []*outline) bool {
	inPlace := func(held *outline) bool {
		at := slices.Index(open, held)
		return at >= 0 && !slices.ContainsFunc(open[at:], func(o *outline) bool { return o.word != "array" && o.word != "struct" })
	}
	return o.word == "array" && inPlace(o.elem) || slices.ContainsFunc(o.members, func(m member) bool { return inPlace(m.outline) })
}

// sizeless reports whether the type has only one value. An unsent field is taken to have a size.
func (o *outline) sizeless() bool {
	if o.word == "array" {
		return o.length == 0 || o.elem.sizeless()
	}
	return o.word == "struct" && o.width == len(o.members) &&
		!slices.ContainsFunc(o.members, func(m member) bool { return !m.outline.sizeless() })
}

// numbers counts the numbers in a type that is made only of numbers, arrays and structs, and checks the kind of
// each.
func (o *outline) numbers(check func(reflect.Type) error) (total int, err error) {
	switch {
	case o.scalar != nil && o.step == 0:
		return 1, check(o.scalar.typ)
	case o.word == "array":
		total, err = o.elem.numbers(check)
		total = int(min(int64(total)*int64(o.length), MaxSize+1))
	case o.word != "struct":
		return 0, fmt.Errorf("%s is not a number", o.word)
	}
	for _, m := range o.members {
		n, fault := m.outline.numbers(check)
		total = min(total+n, MaxSize+1)
		err = cmp.Or(err, fault)
	}
	if total > MaxSize {
		return 0, fmt.Errorf("it has over %d numbers", MaxSize)
	}
	return total, err
}

// fill builds a value of a type that numbers has accepted.
func (o *outline) fill(s *showing, next func(reflect.Value) error) (any, error) {
	switch o.word {
	case "array":
		return s.list(o.length, func() (any, error) { return o.elem.fill(s, next) })
	case "struct":
		return s.object(o.members, func(m member) (any, error) { return m.outline.fill(s, next) })
	}
	v := reflect.New(o.scalar.typ).Elem()
	err := next(v)
	return plain(v), err
}

// document returns the reading of the type as one msgpack value.
func (o *outline) document() *reading {
	return &reading{layout: wire.Layout{blobPart}, write: o.writeDocument, read: func(s *showing) (any, error) {
		content, rest := cutBlob(s.src)
		if err := guard(content, MaxDepth); err != nil {
			return nil, err
		}
		s.src = rest
		return o.unpack(s, &decoder{src: content, size: len(content)})
	}}
}

// unpack decodes the next msgpack value of d as this type, into plain types.
func (o *outline) unpack(s *showing, d *decoder) (any, error) {
	tok, rest := d.peek()
	switch n := int(tok.n); {
	case s.verbatim && o.isMarshalled():
		return marshalled(d.take()), nil
	case (o.word == "text" || o.word == "binary") && tok.isEmptySequence():
		d.src = rest
		return nil, nil
	case o.scalar != nil:
		d.step = o.step
		return d.plain(o.scalar)
	case o.word == "any":
		d.step = 0
		return d.plain(&plan{form: formAny, typ: anyType})
	case o.word == "custom":
		return bytes.Clone(d.take()), nil
	case tok.class == classNil && o.word != "array" && o.word != "struct":
		d.src = rest
		return nil, nil
	case o.word == "optional":
		return o.elem.unpack(s, d)
	case tok.class == classBytes && o.key == nil && o.elem != nil && o.elem.word == "uint8":
		d.src = rest
		return bytes.Clone(tok.content), nil
	case tok.class == classArray && (o.word == "slice" || o.word == "array" && n == o.length):
		d.src = rest
		return s.list(n, func() (any, error) { return o.elem.unpack(s, d) })
	case tok.class == classArray && o.word == "struct" && n == len(o.members):
		d.src = rest
		return s.object(o.members, func(m member) (any, error) { return m.outline.unpack(s, d) })
	case tok.class == classMap && o.word == "map":
		d.src = rest
		return o.entries(s, d, n)
	}
	return nil, tok.unexpected(o.word)
}

func (o *outline) entries(s *showing, d *decoder, n int) (any, error) {
	entries := []entry{}
	for range n {
		key, err := o.key.unpack(s, d)
		var elem any
		if err == nil {
			elem, err = o.elem.unpack(s, d)
		}
		if err != nil {
			return nil, within("[]", err)
		}
		entries = append(entries, entry{key, elem})
	}
	if s.verbatim {
		return entries, nil
	}
	byText := map[string]any{}
	for _, e := range entries {
		byText[fmt.Sprint(e.key)] = e.elem
	}
	return byText, nil
}

func (d *decoder) plain(p *plan) (_ any, err error) {
	defer catch(&err)
	v := reflect.New(p.typ).Elem()
	err = d.value(p, v)
	return plain(v), err
}
