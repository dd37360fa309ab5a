package codec

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/vmihailenco/msgpack/v5"
)

// encoder walks one value, and is the writer of its own msgpack.Encoder.
type encoder struct {
	pack  *msgpack.Encoder
	out   []byte
	start int // where this value starts in out
	step  quantum
	depth int
	cost  uint64 // the memory that the decoder will be charged
}

var encoders = sync.Pool{New: func() any {
	e := new(encoder)
	e.pack = msgpack.NewEncoder(e)
	return e
}}

func (d *document) encode(dst []byte, v reflect.Value) (_ []byte, err error) {
	e, _ := encoders.Get().(*encoder)
	*e = encoder{pack: e.pack, out: dst, start: len(dst), step: d.step}
	defer func() {
		e.out = nil
		encoders.Put(e)
	}()
	defer catch(&err)
	if err := e.value(d.plan, v); err != nil {
		return nil, err
	}
	if size := len(e.out) - e.start; e.cost > allowance(size) {
		return nil, errMemory(size)
	}
	return e.out, nil
}

// Write implements io.Writer. The limit stops a small graph with shared parts from growing into a
// huge tree.
func (e *encoder) Write(b []byte) (int, error) {
	if err := checkSize(len(e.out) - e.start + len(b)); err != nil {
		return 0, err
	}
	e.out = append(e.out, b...)
	return len(b), nil
}

// WriteByte implements io.ByteWriter.
func (e *encoder) WriteByte(b byte) error {
	e.out = append(e.out, b)
	return checkSize(len(e.out) - e.start)
}

func (e *encoder) value(p *plan, v reflect.Value) error {
	if p.form != formSelf && canBeNil(v) && v.IsNil() {
		return e.pack.EncodeNil()
	}
	return e.present(p, v)
}

// present is value, but writes a nil slice or map as an empty one.
func (e *encoder) present(p *plan, v reflect.Value) error {
	switch p.form {
	case formBool:
		return e.pack.EncodeBool(v.Bool())
	case formInteger:
		if v.CanInt() {
			return e.pack.EncodeInt(v.Int())
		}
		return e.pack.EncodeUint(v.Uint())
	case formFloat:
		return e.float(v)
	case formComplex:
		return e.complex(v)
	case formString:
		return e.pack.EncodeString(v.String())
	case formBytes:
		return encodeBytes(e.pack, v.Bytes())
	case formArray, formSlice:
		return e.list(p, v)
	case formMap:
		return e.entries(p, v)
	case formStruct:
		return e.fields(p, v)
	case formPointer:
		return e.pointer(p, v)
	case formAny:
		return e.dynamic(v)
	default:
		return e.self(p, v)
	}
}

func (e *encoder) float(v reflect.Value) error {
	if e.step == 0 {
		return e.exact(v.Float(), v.Type().Bits())
	}
	n, err := e.step.steps(v)
	if err != nil {
		return err
	}
	return e.pack.EncodeInt(n)
}

func (e *encoder) exact(x float64, bits int) error {
	if bits == 32 {
		return e.pack.EncodeFloat32(float32(x))
	}
	return e.pack.EncodeFloat64(x)
}

func (e *encoder) complex(v reflect.Value) error {
	if err := e.enter(2, e.pack.EncodeArrayLen); err != nil {
		return err
	}
	e.depth--
	bits := v.Type().Bits() / 2
	return errors.Join(e.exact(real(v.Complex()), bits), e.exact(imag(v.Complex()), bits))
}

// enter writes the header of an array or map, and goes one level down.
func (e *encoder) enter(n int, header func(int) error) error {
	e.depth++
	if e.depth > MaxDepth && n > 0 {
		return errTooDeep
	}
	return header(n)
}

func (e *encoder) list(p *plan, v reflect.Value) error {
	if err := e.enter(v.Len(), e.pack.EncodeArrayLen); err != nil {
		return err
	}
	if p.form == formSlice {
		e.cost += p.cost(v.Len())
	}
	for i := range v.Len() {
		if err := e.value(p.elem, v.Index(i)); err != nil {
			return inElement(i, err)
		}
	}
	e.depth--
	return nil
}

func (e *encoder) fields(p *plan, v reflect.Value) error {
	if err := e.enter(len(p.fields), e.pack.EncodeArrayLen); err != nil {
		return err
	}
	for _, f := range p.fields {
		if err := e.value(f.plan, v.Field(f.index)); err != nil {
			return inField(f.name, err)
		}
	}
	e.depth--
	return nil
}

// entries writes a map in the order of its entries' bytes, so that equal maps give equal bytes.
func (e *encoder) entries(p *plan, v reflect.Value) error {
	if err := e.enter(v.Len(), e.pack.EncodeMapLen); err != nil {
		return err
	}
	e.cost += p.cost(v.Len())
	key, elem := reflect.New(p.key.typ).Elem(), reflect.New(p.elem.typ).Elem()
	start := len(e.out)
	ends := make([]int, 0, v.Len())
	for it := v.MapRange(); it.Next(); {
		key.SetIterKey(it)
		elem.SetIterValue(it)
		if err := e.value(p.key, key); err != nil {
			return within("[key]", err)
		}
		if err := e.value(p.elem, elem); err != nil {
			return within("[]", err)
		}
		ends = append(ends, len(e.out)-start)
	}
	sortEntries(e.out[start:], ends, bytes.Compare)
	e.depth--
	return nil
}

// sortEntries sorts the encoded map entries in b, which end at the given offsets.
func sortEntries(b []byte, ends []int, compare func(a, b []byte) int) {
	if len(ends) < 2 {
		return
	}
	unsorted := bytes.Clone(b)
	entries := make([][]byte, len(ends))
	start := 0
	for i, end := range ends {
		entries[i] = unsorted[start:end]
		start = end
	}
	slices.SortFunc(entries, compare)
	for _, entry := range entries {
		b = b[copy(b, entry):]
	}
}

func (e *encoder) pointer(p *plan, v reflect.Value) error {
	if v.IsNil() {
		return e.pack.EncodeNil()
	}
	e.cost += p.cost(1)
	return e.present(p.elem, v.Elem())
}
