package codec

import (
	"bytes"
	"fmt"
	"reflect"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// sequenceExtension, -128, holds what a type's methods wrote if that is not one msgpack value: several,
// or none. The library lets them, as nothing there has to find the end of a value without its type.
// The empty sequence also stands for a nil slice or map.
const sequenceExtension = 0x80

func (t token) isSequence() bool {
	return t.class == classExtension && t.content[0] == sequenceExtension
}

func (t token) isEmptySequence() bool { return t.isSequence() && len(t.content) == 1 }

// self writes a value that marshals itself.
func (e *encoder) self(p *plan, v reflect.Value) error {
	start := len(e.out)
	err := e.marshal(p, v)
	// The library never calls a method of a nil slice or map, so the methods need not cope with one.
	if canBeNil(v) && v.IsNil() && (err != nil || !p.canRead(e.out[start:])) {
		e.out = e.out[:start]
		return e.sequence(start)
	}
	return err
}

// marshal calls v's method, and makes one msgpack value of what that writes.
func (e *encoder) marshal(p *plan, v reflect.Value) (err error) {
	defer catch(&err)
	start := len(e.out)
	if err := p.marshaler.writer.write(e.pack, v.Addr()); err != nil {
		return err
	}
	own := e.out[start:]
	count, err := p.guardOwn(own, MaxDepth-e.depth)
	if err != nil {
		return fmt.Errorf("%s marshalled itself badly: %w", p.typ, err)
	}
	if p.mayShuffle {
		p.unshuffle(own)
	}
	if first, _, _ := nextToken(own); count != 1 || first.isSequence() {
		return e.sequence(start)
	}
	return nil
}

// sequence wraps all that has been written since start.
func (e *encoder) sequence(start int) error {
	own := bytes.Clone(e.out[start:])
	e.out = e.out[:start]
	if err := e.pack.EncodeExtHeader(-sequenceExtension, len(own)); err != nil {
		return err
	}
	_, err := e.Write(own)
	return err
}

// guardOwn checks the bytes that p's methods write and read, and counts the msgpack values in them.
// Only DecodeMsgpack can read any number but one.
func (p *plan) guardOwn(own []byte, depth int) (count int, err error) {
	if p.marshaler.reader != readStream {
		return 1, guard(own, depth)
	}
	for len(own) > 0 && err == nil {
		own, err = skip(own, depth)
		count++
	}
	return count, err
}

// self reads a value that marshals itself.
func (d *decoder) self(p *plan, v reflect.Value) error { return p.unwrap(d.take(), v) }

// take returns the bytes of the next value.
func (d *decoder) take() []byte {
	rest, _ := skip(d.src, MaxDepth) // the guard has been over these bytes
	own := d.src[:len(d.src)-len(rest)]
	d.src = rest
	return own
}

// unwrap reads the one msgpack value that encoder.self wrote.
func (p *plan) unwrap(src []byte, v reflect.Value) error {
	tok, _, _ := nextToken(src)
	if tok.isEmptySequence() && canBeNil(v) {
		return nil
	}
	if tok.isSequence() && p.marshaler.name == nameCustom {
		src = tok.content[1:]
		if _, err := p.guardOwn(src, MaxDepth); err != nil {
			return err
		}
	}
	err := p.unmarshal(src, v)
	// The library reads nil as the zero value without the method, so the method need not cope with it.
	if err != nil && tok.class == classNil && p.zeroIsNil() {
		v.SetZero()
		return nil
	}
	return err
}

// zeroIsNil reports whether the type's method writes its zero value as nil. For any other type a
// peer's nil must not get past the checks in its methods.
func (p *plan) zeroIsNil() bool {
	var out bytes.Buffer
	err := p.marshaler.writer.write(msgpack.NewEncoder(&out), reflect.New(p.typ))
	return err == nil && bytes.Equal(out.Bytes(), []byte{msgpcode.Nil})
}

func canBeNil(v reflect.Value) bool { return v.Kind() == reflect.Slice || v.Kind() == reflect.Map }

func (p *plan) unmarshal(own []byte, v reflect.Value) (err error) {
	defer catch(&err)
	return p.marshaler.reader.read(bytes.Clone(own), v.Addr())
}

func (p *plan) canRead(src []byte) bool { return p.unwrap(src, reflect.New(p.typ).Elem()) == nil }
