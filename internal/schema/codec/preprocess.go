package codec

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
)

// Preprocessor converts a component's value to the type that is encoded, and back.
type Preprocessor struct {
	From, To reflect.Type

	err    error
	wrap   func(inner coder) coder
	before func(v reflect.Value) (reflect.Value, error) // converts to an addressable To
}

// Preprocess returns the Preprocessor made of two conversions.
func Preprocess[T, U any](before func(T) (U, error), after func(U) (T, error)) *Preprocessor {
	p := &Preprocessor{From: reflect.TypeFor[T](), To: reflect.TypeFor[U]()}
	if before == nil || after == nil {
		p.err = errors.New("the preprocessor lacks a function")
	}
	p.wrap = func(inner coder) coder { return &converter[T, U]{before: before, after: after, inner: inner} }
	p.before = func(v reflect.Value) (reflect.Value, error) {
		u, err := convert(before, *pointerTo[T](v))
		return reflect.ValueOf(&u).Elem(), err
	}
	return p
}

// Around returns the opaque codec for p.From that converts values for inner, a codec for p.To.
func (p *Preprocessor) Around(inner *Codec) *Codec {
	if inner.err != nil {
		return Failed(p.From, inner.err)
	}
	c := newCodec(p.From, inner.Description, p.wrap(inner.coder), inner.Layout...)
	c.preprocessor = p
	c.inner = inner
	return c
}

type converter[T, U any] struct {
	before func(T) (U, error)
	after  func(U) (T, error)
	inner  coder
	spare  Scratch[U]
}

func (c *converter[T, U]) write(dst []byte, v reflect.Value) (_ []byte, err error) {
	u := c.spare.Get()
	defer c.spare.Put(u)
	if *u, err = convert(c.before, *pointerTo[T](v)); err != nil {
		return nil, fmt.Errorf("preprocessor: %w", err)
	}
	return c.inner.write(dst, reflect.ValueOf(u).Elem())
}

func (c *converter[T, U]) read(src []byte, into reflect.Value) (rest []byte, err error) {
	u := c.spare.Get()
	defer c.spare.Put(u)
	if rest, err = c.inner.read(src, reflect.ValueOf(u).Elem()); err != nil {
		return nil, err
	}
	if *pointerTo[T](into), err = convert(c.after, *u); err != nil {
		return nil, fmt.Errorf("preprocessor: %w", err)
	}
	return rest, nil
}

func convert[A, B any](f func(A) (B, error), a A) (_ B, err error) {
	defer catch(&err)
	return f(a)
}

// Scratch lends zero values. Whatever a codec reflects on escapes to the heap, so borrowing one
// saves an allocation a call. It is safe for concurrent use.
type Scratch[T any] struct{ pool sync.Pool }

// Get returns a pointer to a zero T.
func (s *Scratch[T]) Get() *T {
	if p, ok := s.pool.Get().(*T); ok {
		return p
	}
	return new(T)
}

// Put takes back what Get returned.
func (s *Scratch[T]) Put(p *T) {
	var zero T
	*p = zero
	s.pool.Put(p)
}
