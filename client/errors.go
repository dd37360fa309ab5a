package client

import (
	"errors"
	"fmt"
)

// The errors that the client's calls wrap.
var (
	// ErrBadBuffer means that nothing was applied. After one on the stream, the client needs a
	// full state.
	ErrBadBuffer = errors.New("bad buffer")
	// ErrBadValue means that one value or entity was lost, and the rest applied.
	ErrBadValue = errors.New("value not applied")
	// ErrInHook means that an Apply call was made while another was running. Nothing was applied.
	ErrInHook = errors.New("a buffer is already being applied")
	// ErrCannotAdopt means that an entity offered for a Ref is dead, or that either is mapped already.
	ErrCannotAdopt = errors.New("cannot adopt entity")
	// ErrClosed comes after Close.
	ErrClosed = errors.New("the client is closed")
)

// maxFaults bounds the lost values that one error spells out.
const maxFaults = 8

// faults collects the errors about the values and entities of one buffer that could not be applied.
type faults struct {
	first []error
	more  int
}

// add records a fault. It calls describe only for the first maxFaults, and counts the rest.
func (f *faults) add(describe func() error) {
	if len(f.first) == maxFaults {
		f.more++
		return
	}
	f.first = append(f.first, fmt.Errorf("%w: %w", ErrBadValue, describe()))
}

// take returns the faults as one error, or nil if there are none.
func (f *faults) take() error {
	if f.more > 0 {
		f.first = append(f.first, fmt.Errorf("and %d more", f.more))
	}
	return errors.Join(f.first...)
}
