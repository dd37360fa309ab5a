package codec

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
)

// decoder walks one value whose bytes have passed the guard, which bounds its recursion.
type decoder struct {
	src  []byte // not yet read
	size int
	step quantum
	cost uint64 // the memory taken so far
}

func (d *document) decode(src []byte, into reflect.Value) (err error) {
	if err := guard(src, MaxDepth); err != nil {
		return err
	}
	defer catch(&err)
	dec := decoder{src: src, size: len(src), step: d.step}
	return dec.value(d.plan, into)
}

// charge counts the memory of n elements against the value's allowance, before they are allocated. The guard has
// bounded n by the input's length, but nothing there bounds the size of one element.
func (d *decoder) charge(p *plan, n int) error {
	d.cost += p.cost(n)
	if d.cost > allowance(d.size) {
		return errMemory(d.size)
	}
	return nil
}

// peek returns the next token and what follows it. After the guard there is always one.
func (d *decoder) peek() (token, []byte) {
	tok, rest, _ := nextToken(d.src)
	return tok, rest
}

func (d *decoder) value(p *plan, v reflect.Value) error {
	tok, rest := d.peek()
	switch k := v.Kind(); {
	case p.form == formSelf:
		return d.self(p, v)
	case tok.class == classNil && (k == reflect.Pointer || k == reflect.Slice || k == reflect.Map || k == reflect.Interface):
		d.src = rest
		return nil
	case p.form == formAny:
		return d.dynamic(tok, v)
	case p.form == formPointer:
		if err := d.charge(p, 1); err != nil {
			return err
		}
		v.Set(reflect.New(p.elem.typ))
		return d.value(p.elem, v.Elem())
	}
	d.src = rest
	switch {
	case tok.class == classArray:
		return d.array(p, tok, v)
	case tok.class == classMap && p.form == formMap:
		return d.entries(p, int(tok.n), v)
	}
	return d.scalar(p, tok, v)
}

func (d *decoder) scalar(p *plan, tok token, v reflect.Value) error {
	switch {
	case p.form == formBool && tok.class == classBool:
		v.SetBool(tok.n == 1)
	case p.form == formInteger && tok.class == classUint:
		return setUint(v, tok.n)
	case p.form == formInteger && tok.class == classInt:
		return setInt(v, int64(tok.n))
	case p.form == formFloat && d.step == 0:
		x, err := tok.float(v.Type().Bits())
		v.SetFloat(x)
		return err
	case p.form == formFloat && (tok.class == classInt || tok.class == classUint && tok.n <= math.MaxInt64):
		return d.step.set(v, int64(tok.n))
	case p.form == formString && tok.class == classString:
		v.SetString(string(tok.content))
	case p.form == formBytes && tok.class == classBytes:
		return setBytes(v, tok.content)
	default:
		return tok.unexpected(p.typ.String())
	}
	return nil
}

// float reads any number, since an encoder in another language may not choose its format.
func (t token) float(bits int) (float64, error) {
	switch t.class {
	case classUint:
		return float64(t.n), nil
	case classInt:
		return float64(int64(t.n)), nil
	case classFloat32:
		return float64(math.Float32frombits(uint32(t.n))), nil
	case classFloat64:
		x := math.Float64frombits(t.n)
		if bits == 32 && math.Abs(x) > math.MaxFloat32 && !math.IsInf(x, 0) {
			return 0, fmt.Errorf("%v is out of range for float32", x)
		}
		return x, nil
	default:
		return 0, t.unexpected("a float")
	}
}

func setBytes(v reflect.Value, b []byte) error {
	switch {
	case v.Kind() == reflect.Slice:
		v.SetBytes(bytes.Clone(b))
	case v.Len() == len(b):
		copy(v.Bytes(), b)
	default:
		return fmt.Errorf("found %d bytes in place of %s", len(b), v.Type())
	}
	return nil
}

// array reads the elements that follow tok into whatever is written as a msgpack array.
func (d *decoder) array(p *plan, tok token, v reflect.Value) error {
	switch n := int(tok.n); {
	case p.form == formSlice:
		if err := d.charge(p, n); err != nil {
			return err
		}
		v.Set(reflect.MakeSlice(p.typ, n, n))
		return d.elements(p, v)
	case p.form == formArray && n == v.Len():
		return d.elements(p, v)
	case p.form == formStruct && n == len(p.fields):
		return d.fields(p, v)
	case p.form == formComplex && n == 2:
		return d.complex(v)
	default:
		return fmt.Errorf("found an array of %d in place of %s", n, p.typ)
	}
}

func (d *decoder) elements(p *plan, v reflect.Value) error {
	for i := range v.Len() {
		if err := d.value(p.elem, v.Index(i)); err != nil {
			return inElement(i, err)
		}
	}
	return nil
}

func (d *decoder) fields(p *plan, v reflect.Value) error {
	for _, f := range p.fields {
		if err := d.value(f.plan, v.Field(f.index)); err != nil {
			return inField(f.name, err)
		}
	}
	return nil
}

func (d *decoder) complex(v reflect.Value) (err error) {
	var parts [2]float64
	for i := range parts {
		var tok token
		tok, d.src = d.peek()
		if parts[i], err = tok.float(v.Type().Bits() / 2); err != nil {
			return err
		}
	}
	v.SetComplex(complex(parts[0], parts[1]))
	return nil
}

func (d *decoder) entries(p *plan, n int, v reflect.Value) error {
	if err := d.charge(p, n); err != nil {
		return err
	}
	v.Set(reflect.MakeMapWithSize(p.typ, n))
	if n == 0 {
		return nil
	}
	key, elem := reflect.New(p.key.typ).Elem(), reflect.New(p.elem.typ).Elem()
	for range n {
		key.SetZero()
		elem.SetZero()
		if err := d.value(p.key, key); err != nil {
			return within("[key]", err)
		}
		if err := d.value(p.elem, elem); err != nil {
			return within("[]", err)
		}
		v.SetMapIndex(key, elem)
	}
	return nil
}
