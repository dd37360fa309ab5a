package manifest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/wire"
)

// The limits of the binary form.
const (
	MaxSize  = 512 << 10 // bytes in all
	MaxItems = 1 << 14
	MaxWord  = 1 << 10 // bytes in one name
	MaxDepth = 128     // levels of terms; a nested struct takes two
)

// magic and the protocol number after it keep their place in every protocol.
const magic = "FCTH"

// Marshal returns the one binary form of m without its hints, or an error if it is over a limit.
func (m Manifest) Marshal() ([]byte, error) { return m.marshal(false) }

// MarshalWithHints is Marshal followed by the hints, if there are any.
func (m Manifest) MarshalWithHints() ([]byte, error) { return m.marshal(true) }

func (m Manifest) marshal(hints bool) ([]byte, error) {
	if len(m.items) > MaxItems {
		return nil, fmt.Errorf("%d entries are over the limit of %d", len(m.items), MaxItems)
	}
	w := writer{out: binary.AppendUvarint([]byte(magic), uint64(m.protocol))}
	w.count(len(m.items))
	for _, item := range m.items {
		w.word(item.Kind)
		w.word(item.Name)
		w.terms(item.Properties, MaxDepth)
		if w.err != nil {
			return nil, fmt.Errorf("%s %s: %w", item.Kind, Quote(item.Name), w.err)
		}
	}
	if hints {
		if err := w.hints(m.items); err != nil {
			return nil, err
		}
	}
	if len(w.out) > MaxSize {
		return nil, errSize(len(w.out))
	}
	return w.out, nil
}

func errSize(size int) error { return fmt.Errorf("%d bytes are over the limit of %d", size, MaxSize) }

type writer struct {
	out []byte
	err error
}

func (w *writer) count(n int) { w.out = binary.AppendUvarint(w.out, uint64(n)) }

func (w *writer) word(s string) {
	if len(s) > MaxWord {
		w.err = fmt.Errorf("a name of %d bytes is over the limit of %d", len(s), MaxWord)
	}
	w.count(len(s))
	w.out = append(w.out, s...)
}

func (w *writer) terms(terms []description.Term, depth int) {
	if len(terms) > 0 && depth == 0 {
		w.err = fmt.Errorf("its description is nested over %d deep", MaxDepth)
		return
	}
	w.count(len(terms))
	for _, t := range terms {
		w.word(t.Name)
		w.terms(t.Args, depth-1)
	}
}

// Unmarshal reads what either Marshal wrote, and does not retain src. Of another protocol's manifest it
// keeps only the number, since the rest may have any form.
func Unmarshal(src []byte) (Manifest, error) {
	if len(src) > MaxSize {
		return Manifest{}, errSize(len(src))
	}
	r := reader{wire.NewReader(src)}
	if string(r.Bytes(len(magic))) != magic {
		return Manifest{}, errors.New("it does not start with " + magic)
	}
	m := Manifest{protocol: r.Uint32()}
	if r.Err() == nil && m.protocol != wire.Protocol {
		return m, nil
	}
	m.items = r.items()
	unhinted := src[:len(src)-r.Len()]
	r.hints(m.items)
	if err := r.Finish(); err != nil {
		return Manifest{}, err
	}
	if again, err := m.Marshal(); err != nil || !bytes.Equal(again, unhinted) {
		return Manifest{}, errors.New("a number is not in its shortest form")
	}
	return m, nil
}

// reader grows its lists as their elements arrive, never to the length that they claim.
type reader struct{ wire.Reader }

func (r *reader) count(limit int, what string) int {
	n := r.Uvarint()
	if n > uint64(limit) {
		r.Fail(fmt.Sprintf("%d %s are over the limit of %d", n, what, limit))
		return 0
	}
	return int(n)
}

func (r *reader) word() string { return string(r.Bytes(r.count(MaxWord, "bytes in a name"))) }

func (r *reader) items() []Item {
	var items []Item
	for n := r.count(MaxItems, "entries"); n > 0 && r.Err() == nil; n-- {
		items = append(items, Item{Kind: r.word(), Name: r.word(), Properties: r.terms(MaxDepth)})
		if !ascending(items[len(items)-1].Properties, compareNames) {
			r.Fail("properties out of order")
		}
	}
	if !ascending(items, compareItems) {
		r.Fail("entries out of order")
	}
	return items
}

func (r *reader) terms(depth int) []description.Term {
	var terms []description.Term
	for n := r.count(MaxSize, "terms"); n > 0 && r.Err() == nil; n-- {
		if depth == 0 {
			r.Fail("terms nested too deep")
			break
		}
		terms = append(terms, description.Term{Name: r.word(), Args: r.terms(depth - 1)})
	}
	return terms
}

func ascending[T any](list []T, compare func(a, b T) int) bool {
	for i := 1; i < len(list); i++ {
		if compare(list[i-1], list[i]) >= 0 {
			return false
		}
	}
	return true
}
