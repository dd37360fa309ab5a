package codec

import (
	"math"
	"reflect"
)

// assign stores a peer's verbatim value in v, which is zero. It charges memory for what it allocates.
func (p *pairing) assign(v reflect.Value, value any, memory *decoder) error {
	if value == nil {
		return nil
	}
	switch p.family {
	case familyScalar:
		return setScalar(v, value)
	case familyMarshalled:
		own, _ := value.(marshalled)
		return p.document(v.Type()).decode(own, v)
	case familyFunc:
		content, _ := value.([]byte)
		return p.own.DecodeBare(content, v)
	case familyStruct:
		return p.assignFields(v, value, memory)
	case familyArray:
		return p.assignElements(v, elementsOf(value), memory)
	case familySlice:
		list := elementsOf(value)
		if err := memory.charge(containerPlan(formSlice, v.Type()), len(list)); err != nil {
			return err
		}
		v.Set(reflect.MakeSlice(v.Type(), len(list), len(list)))
		return p.assignElements(v, list, memory)
	case familyMap:
		entries, _ := value.([]entry)
		return p.assignEntries(v, entries, memory)
	default:
		if err := memory.charge(containerPlan(formPointer, v.Type()), 1); err != nil {
			return err
		}
		v.Set(reflect.New(v.Type().Elem()))
		return p.elem.assign(v.Elem(), value, memory)
	}
}

// containerPlan returns as much of the plan of a slice, a map or a pointer as its cost needs.
func containerPlan(f form, t reflect.Type) *plan {
	p := &plan{form: f, elem: &plan{typ: t.Elem()}}
	if f == formMap {
		p.key = &plan{typ: t.Key()}
	}
	return p
}

// document returns how the local type t, which is of the marshalled family, is one msgpack value.
func (p *pairing) document(t reflect.Type) *document {
	if p.marshalling == nil {
		own, _ := dialect{dynamic: true}.plan(t) // the local codec has planned it before
		if p.isKey && own.marshaler == timeMarshaler {
			own.marshaler = timeKeyMarshaler
		}
		p.marshalling = &document{plan: own}
	}
	return p.marshalling
}

func (p *pairing) assignFields(v reflect.Value, value any, memory *decoder) error {
	object, _ := value.(map[string]any)
	for _, m := range p.peer.members {
		if f, ok := p.fields[m.name]; ok {
			if err := f.assign(v.Field(f.index), object[m.name], memory); err != nil {
				return inField(v.Type().Field(f.index).Name, err)
			}
		}
	}
	return nil
}

func (p *pairing) assignElements(v reflect.Value, list []any, memory *decoder) error {
	for i := range min(v.Len(), len(list)) {
		if err := p.elem.assign(v.Index(i), list[i], memory); err != nil {
			return inElement(i, err)
		}
	}
	return nil
}

func (p *pairing) assignEntries(v reflect.Value, entries []entry, memory *decoder) error {
	if err := memory.charge(containerPlan(formMap, v.Type()), len(entries)); err != nil {
		return err
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(entries)))
	for _, e := range entries {
		key, elem := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := p.key.assign(key, e.key, memory); err != nil {
			return within("[key]", err)
		}
		if err := p.elem.assign(elem, e.elem, memory); err != nil {
			return within("[]", err)
		}
		v.SetMapIndex(key, elem)
	}
	if v.Len() < len(entries) {
		return errKeysCollide
	}
	return nil
}

// former is what the peer holds where a value is about to be written.
type former struct {
	value any  // verbatim
	known bool // false if the value replaces nothing, as a message does
	depth int  // how many values enclose this one
}

// inner returns what the peer holds for a part of the value.
func (f former) inner(value any) former { return former{value, f.known, f.depth + 1} }

// extract returns the local value v as a verbatim one of the peer's type.
func (p *pairing) extract(v reflect.Value, old former) (any, error) {
	switch {
	case old.depth > 2*MaxDepth: // a pointer counts here, and not in msgpack
		return nil, errTooDeep
	case p.family == familyStruct:
		return p.extractFields(p.peer.members, v, old)
	case p.family == familyArray:
		return p.extractElements(v, elementsOf(old.value), old)
	case old.known && (old.value != nil || canBeNil(v)) && p.gives(old.value, v):
		return old.value, nil
	}
	switch p.family {
	case familyScalar:
		return verbatimScalar(v), nil
	case familyMarshalled:
		own, err := p.document(v.Type()).encode(nil, v)
		return marshalled(own), err
	case familyFunc:
		return p.own.AppendBare(nil, v)
	case familyOptional:
		return p.extractOptional(v, old)
	}
	switch {
	case old.known && p.partial:
		return nil, ErrUnknownFields
	case v.IsNil():
		return nil, nil
	case p.family == familySlice:
		return p.extractElements(v, nil, former{depth: old.depth})
	}
	return p.extractEntries(v, former{depth: old.depth + 1})
}

// gives reports whether a peer's value becomes v here.
func (p *pairing) gives(value any, v reflect.Value) bool {
	converted := reflect.New(v.Type()).Elem()
	return p.assign(converted, value, &decoder{size: math.MaxInt32}) == nil && reflect.DeepEqual(converted.Interface(), v.Interface())
}

func (p *pairing) extractFields(members []member, v reflect.Value, old former) (_ any, err error) {
	held, _ := old.value.(map[string]any)
	object := make(map[string]any, len(p.fields))
	for _, m := range members {
		if f, ok := p.fields[m.name]; ok {
			if object[m.name], err = f.extract(v.Field(f.index), old.inner(held[m.name])); err != nil {
				return nil, inField(v.Type().Field(f.index).Name, err)
			}
		} else if theirs, ok := held[m.name]; ok {
			object[m.name] = theirs
		}
	}
	return object, nil
}

func (p *pairing) extractElements(v reflect.Value, held []any, old former) (_ any, err error) {
	list := make([]any, v.Len())
	for i := range list {
		if list[i], err = p.elem.extract(v.Index(i), old.inner(elementAt(held, i))); err != nil {
			return nil, inElement(i, err)
		}
	}
	return list, nil
}

func (p *pairing) extractEntries(v reflect.Value, none former) (any, error) {
	entries := make([]entry, 0, v.Len())
	for it := v.MapRange(); it.Next(); {
		key, elem := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		key.SetIterKey(it)
		elem.SetIterValue(it)
		var e entry
		var err error
		if e.key, err = p.key.extract(key, none); err != nil {
			return nil, within("[key]", err)
		}
		if e.elem, err = p.elem.extract(elem, none); err != nil {
			return nil, within("[]", err)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func (p *pairing) extractOptional(v reflect.Value, old former) (any, error) {
	if v.IsNil() {
		return nil, nil
	}
	old.known = old.known && old.value != nil // where the peer has nothing, nothing can be lost
	value, err := p.elem.extract(v.Elem(), old.inner(old.value))
	if value == nil && err == nil {
		value = []byte{} // a pointer to a nil slice or map travels as one to an empty one
	}
	return value, err
}
