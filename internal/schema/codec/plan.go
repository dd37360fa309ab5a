package codec

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/facet/facet/internal/schema/description"
)

// maxPlanNodes is the most fields and elements in a type, counting a nested type at each use.
const maxPlanNodes = 1 << 14

var errInterface = errors.New("an interface's value would not keep its type: use a concrete type, or name a codec")

// form is the way in which a type is walked.
type form uint8

const (
	formBool form = iota
	formInteger
	formFloat
	formComplex
	formString
	formBytes // a slice or array of bytes
	formArray
	formSlice
	formMap
	formStruct
	formPointer
	formAny
	formSelf // the type marshals itself
)

// plan is a type, checked once and reduced to what walking its values needs. The plan of a
// recursive type has cycles.
type plan struct {
	form        form
	typ         reflect.Type
	description description.Term
	key, elem   *plan
	fields      []planField
	marshaler   *marshaler
	// mayShuffle is set if the marshaler may write a Go map, whose order is random.
	mayShuffle bool
}

type planField struct {
	index int
	name  string
	plan  *plan
}

// dialect is what a plan accepts, and how msgpack writes its floats.
type dialect struct {
	dynamic     bool    // accept the empty interface
	numbersOnly bool    // accept only integers and floats, in arrays and structs
	step        quantum // 0: floats are written exactly
}

// Describe returns the structure of t, or "opaque" if only the game's code can walk it.
func Describe(t reflect.Type) description.Term {
	p, err := dialect{dynamic: true}.plan(t)
	if err != nil {
		return description.New("opaque")
	}
	return p.description
}

func (d dialect) plan(t reflect.Type) (*plan, error) {
	p, _, err := (&planner{dialect: d}).visit(t)
	return p, err
}

// planner makes the plan of one type.
type planner struct {
	dialect
	open  []*plan // the plans being filled in, outermost first
	nodes int
}

// visit returns the plan of t and its description at this place.
func (b *planner) visit(t reflect.Type) (*plan, description.Term, error) {
	if i := slices.IndexFunc(b.open, func(p *plan) bool { return p.typ == t }); i >= 0 {
		return b.open[i], description.New("recur", description.Int(len(b.open)-i)), nil
	}
	b.nodes++
	if b.nodes > maxPlanNodes {
		return nil, description.Term{}, fmt.Errorf("the type has over %d fields and elements", maxPlanNodes)
	}
	p := &plan{typ: t, description: description.New(t.Kind().String())}
	b.open = append(b.open, p)
	err := b.fill(p)
	b.open = b.open[:len(b.open)-1]
	return p, p.description, err
}

func (b *planner) fill(p *plan) error {
	t := p.typ
	k := p.typ.Kind()
	switch {
	case t == entityType:
		return errEntity
	case k == reflect.Array && t.Size() > MaxSize:
		return fmt.Errorf("%s is over the limit of %d bytes", t, MaxSize)
	case b.numbersOnly:
		if !isInteger(k) && !isFloat(k) && k != reflect.Array && k != reflect.Struct {
			return fmt.Errorf("%s is not a number, or an array or struct of numbers", t)
		}
	default:
		m, err := marshalerOf(t)
		if err != nil {
			return err
		}
		if m != nil {
			p.marshalWith(m)
			return nil
		}
	}
	return b.fillByKind(p)
}

func (p *plan) marshalWith(m *marshaler) {
	p.form = formSelf
	p.description = description.New(m.name)
	p.marshaler = m
	p.mayShuffle = m.name == nameCustom && holdsMap(p.typ, map[reflect.Type]bool{})
}

func (b *planner) fillByKind(p *plan) error {
	switch t, k := p.typ, p.typ.Kind(); {
	case k == reflect.Bool:
		p.form = formBool
	case isInteger(k):
		p.form = formInteger
	case isFloat(k):
		p.form = formFloat
		if b.step != 0 {
			p.description = b.step.describe(k)
		}
	case k == reflect.Complex64, k == reflect.Complex128:
		p.form = formComplex
	case k == reflect.String:
		p.form = formString
	case k == reflect.Array, k == reflect.Slice:
		return b.fillList(p)
	case k == reflect.Map:
		return b.fillMap(p)
	case k == reflect.Struct:
		return b.fillStruct(p)
	case k == reflect.Pointer:
		return b.fillPointer(p)
	case k == reflect.Interface:
		if !b.dynamic || t != anyType {
			return errInterface
		}
		p.form = formAny
		p.description = description.New("any")
	default:
		return fmt.Errorf("a %s cannot be sent", k)
	}
	return nil
}

// child plans a type inside p, and adds its description to p's.
func (b *planner) child(p *plan, t reflect.Type) (*plan, error) {
	child, described, err := b.visit(t)
	p.description.Args = append(p.description.Args, described)
	return child, err
}

func (b *planner) fillList(p *plan) (err error) {
	p.form = formSlice
	if p.typ.Kind() == reflect.Array {
		p.form = formArray
		p.description.Args = []description.Term{description.Int(p.typ.Len())}
	}
	if p.elem, err = b.child(p, p.typ.Elem()); err != nil {
		return within("[]", err)
	}
	if !b.numbersOnly && p.elem.form == formInteger && p.elem.typ.Kind() == reflect.Uint8 {
		p.form = formBytes
	}
	return nil
}

func (b *planner) fillMap(p *plan) (err error) {
	p.form = formMap
	key := p.typ.Key()
	switch {
	case !selfContained(key) && !marshalsItself(key):
		return fmt.Errorf("a key of type %s would not be found again on the other end", key)
	case b.step != 0 && holds(key, isFloat):
		return fmt.Errorf("keys of type %s would collide when quantised", key)
	}
	if p.key, err = b.child(p, key); err != nil {
		return within("[key]", err)
	}
	if p.key.marshaler == timeMarshaler {
		p.key.marshaler = timeKeyMarshaler
	}
	if p.elem, err = b.child(p, p.typ.Elem()); err != nil {
		return within("[]", err)
	}
	return nil
}

func (b *planner) fillStruct(p *plan) error {
	p.form = formStruct
	p.description.Args = unsent(p.typ)
	for i := range p.typ.NumField() {
		f := p.typ.Field(i)
		if !Sent(f) {
			continue
		}
		if !reachable(f) {
			return inField(f.Name, errUnexported)
		}
		child, described, err := b.visit(f.Type)
		if err != nil {
			return inField(f.Name, err)
		}
		p.fields = append(p.fields, planField{i, f.Name, child})
		p.description.Args[i] = description.New(f.Name, described)
	}
	return nil
}

func (b *planner) fillPointer(p *plan) (err error) {
	if k := p.typ.Elem().Kind(); k == reflect.Pointer || k == reflect.Interface {
		return fmt.Errorf("%s has two ways to be nil, and only one can be sent", p.typ)
	}
	p.form = formPointer
	p.description = description.New("optional")
	p.elem, err = b.child(p, p.typ.Elem())
	return err
}
