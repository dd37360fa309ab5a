package codec

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
)

// maxInvented is the most elements and bytes that one write makes up for what the writer's type lacks. A few bytes
// of description can stand for a huge array.
const maxInvented = 1 << 20

var errInvented = fmt.Errorf("the other end's type has over %d elements that this one lacks", maxInvented)

// writing is the state of a reading's write.
type writing struct {
	dst      []byte
	invented int
}

// invent counts n elements that have no value behind them.
func (w *writing) invent(n int) error {
	w.invented += n
	if w.invented > maxInvented {
		return errInvented
	}
	return nil
}

// elementsOf returns the elements of a verbatim list, or none for anything else.
func elementsOf(value any) []any {
	raw, ok := value.([]byte)
	if !ok {
		list, _ := value.([]any)
		return list
	}
	list := make([]any, len(raw))
	for i, b := range raw {
		list[i] = uint64(b)
	}
	return list
}

// elements visits the n elements of a list. Those that it lacks are nil.
func (w *writing) elements(n int, list []any, visit func(any) error) error {
	if err := w.invent(max(0, n-len(list))); err != nil {
		return err
	}
	for i := range n {
		if err := visit(elementAt(list, i)); err != nil {
			return inElement(i, err)
		}
	}
	return nil
}

func elementAt(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return nil
}

// fields visits the members of a struct. Those that the value lacks are nil.
func (w *writing) fields(members []member, value any, visit func(member, any) error) error {
	object, _ := value.(map[string]any)
	if err := w.invent(max(0, len(members)-len(object))); err != nil {
		return err
	}
	for _, m := range members {
		if err := visit(m, object[m.name]); err != nil {
			return inField(m.name, err)
		}
	}
	return nil
}

// scalarOf returns a verbatim bool, number or string as a value of type t.
func scalarOf(t reflect.Type, value any) (reflect.Value, error) {
	v := reflect.New(t).Elem()
	return v, setScalar(v, value)
}

func scalarWriter(c *Codec) func(*writing, any) error {
	return func(w *writing, value any) error {
		v, err := scalarOf(c.Type, value)
		if err == nil {
			w.dst, err = c.Append(w.dst, v)
		}
		return err
	}
}

func arrayWriter(n int, elem *reading) func(*writing, any) error {
	return func(w *writing, value any) error {
		return w.elements(n, elementsOf(value), func(value any) error { return elem.write(w, value) })
	}
}

func recordWriter(members []member) func(*writing, any) error {
	return func(w *writing, value any) error {
		return w.fields(members, value, func(m member, value any) error { return m.reading.write(w, value) })
	}
}

func undecodedWriter(size int) func(*writing, any) error {
	return func(w *writing, value any) (err error) {
		content, ok := value.([]byte)
		switch {
		case !ok:
			return errors.New("only the other end's own function can write it")
		case size == 0:
			w.dst, err = blob{raw{}}.write(w.dst, reflect.ValueOf(content))
		default:
			w.dst = append(w.dst, content...)
		}
		return err
	}
}

// eachNumber visits the numbers of a value whose type numbers has accepted.
func (o *outline) eachNumber(w *writing, value any, visit func(reflect.Type, any) error) error {
	switch o.word {
	case "array":
		return w.elements(o.length, elementsOf(value), func(value any) error { return o.elem.eachNumber(w, value, visit) })
	case "struct":
		return w.fields(o.members, value, func(m member, value any) error { return m.outline.eachNumber(w, value, visit) })
	}
	return visit(o.scalar.typ, value)
}

// writer returns the write of a bounded type. A missing number is the nearest to zero in the range.
func (b bounds) writer(o *outline) func(*writing, any) error {
	return func(w *writing, value any) error {
		bits := bitWriter{dst: w.dst}
		err := o.eachNumber(w, value, func(t reflect.Type, value any) error {
			if value == nil {
				value = math.Min(math.Max(0, b.lo), b.hi)
			}
			v, err := scalarOf(t, value)
			if err != nil {
				return err
			}
			code, err := b.code(v)
			bits.put(code, b.bits)
			return err
		})
		w.dst = bits.finish()
		return err
	}
}

func quaternionWriter(c *Codec, o *outline) func(*writing, any) error {
	return func(w *writing, value any) error {
		q := reflect.New(c.Type).Elem()
		next := 0
		err := o.eachNumber(w, value, func(_ reflect.Type, value any) error {
			next++
			return setScalar(q.Index(next-1), value)
		})
		if err == nil {
			w.dst, err = c.Append(w.dst, q)
		}
		return err
	}
}

// writeDocument writes the type as one msgpack value.
func (o *outline) writeDocument(w *writing, value any) (err error) {
	e, _ := encoders.Get().(*encoder)
	*e = encoder{pack: e.pack}
	defer func() {
		e.out = nil
		encoders.Put(e)
	}()
	if err := o.pack(w, e, value); err != nil {
		return err
	}
	w.dst, err = blob{raw{}}.write(w.dst, reflect.ValueOf(e.out))
	return err
}

// pack is the reverse of a verbatim unpack.
func (o *outline) pack(w *writing, e *encoder, value any) error {
	own, isMarshalled := value.(marshalled)
	switch {
	case isMarshalled:
		_, err := e.Write(own)
		return err
	case o.scalar != nil:
		v, err := scalarOf(o.scalar.typ, value)
		if err != nil {
			return err
		}
		e.step = o.step
		return e.present(o.scalar, v)
	case o.word == "struct":
		return e.nested(len(o.members), e.pack.EncodeArrayLen, func() error {
			return w.fields(o.members, value, func(m member, value any) error { return m.outline.pack(w, e, value) })
		})
	case o.word == "array":
		return o.packList(w, e, o.length, elementsOf(value))
	case value == nil, o.elem == nil:
		return e.pack.EncodeNil()
	case o.word == "optional":
		return o.elem.pack(w, e, value)
	case o.word == "map":
		entries, _ := value.([]entry)
		return e.nested(len(entries), e.pack.EncodeMapLen, func() error { return o.packEntries(w, e, entries) })
	}
	if content, ok := value.([]byte); ok && o.elem.word == "uint8" {
		return encodeBytes(e.pack, content)
	}
	list := elementsOf(value)
	return o.packList(w, e, len(list), list)
}

// nested writes the header of an array or a map, and then its content.
func (e *encoder) nested(n int, header func(int) error, content func() error) error {
	if err := e.enter(n, header); err != nil {
		return err
	}
	err := content()
	e.depth--
	return err
}

func (o *outline) packList(w *writing, e *encoder, n int, list []any) error {
	if o.elem.word != "uint8" {
		return e.nested(n, e.pack.EncodeArrayLen, func() error {
			return w.elements(n, list, func(value any) error { return o.elem.pack(w, e, value) })
		})
	}
	var content []byte
	err := w.elements(n, list, func(value any) error {
		content = append(content, 0)
		return setScalar(reflect.ValueOf(content).Index(len(content)-1), value)
	})
	if err != nil {
		return err
	}
	return encodeBytes(e.pack, content)
}

func (o *outline) packEntries(w *writing, e *encoder, entries []entry) error {
	start := len(e.out)
	ends := make([]int, len(entries))
	keys := make(map[string]bool, len(entries))
	for i, next := range entries {
		from := len(e.out)
		if err := o.key.pack(w, e, next.key); err != nil {
			return within("[key]", err)
		}
		keys[string(e.out[from:])] = true
		if err := o.elem.pack(w, e, next.elem); err != nil {
			return within("[]", err)
		}
		ends[i] = len(e.out) - start
	}
	if len(keys) < len(entries) {
		return errKeysCollide
	}
	sortEntries(e.out[start:], ends, bytes.Compare)
	return nil
}
