package codec

import (
	"errors"
	"reflect"
)

var (
	errNoCodec        = errors.New("the codec is nil or zero")
	errNoPreprocessor = errors.New("the preprocessor is nil")
)

// Sealed is implemented only by the types that embed a Handle.
type Sealed interface{ unwrap() *Codec }

// Handle lets a public type carry a Codec without exposing it.
type Handle struct{ codec *Codec }

// Wrap returns a Handle of c.
func Wrap(c *Codec) Handle { return Handle{c} }

func (h Handle) unwrap() *Codec { return h.codec }

// Unwrap returns the codec inside s, which may itself have failed.
func Unwrap(s Sealed) (*Codec, error) {
	if isNil(s) || s.unwrap() == nil {
		return nil, errNoCodec
	}
	return s.unwrap(), nil
}

// SealedPreprocessor is implemented only by *Preprocessor.
type SealedPreprocessor interface{ preprocessor() *Preprocessor }

func (p *Preprocessor) preprocessor() *Preprocessor { return p }

// UnwrapPreprocessor returns the preprocessor inside s, or why it is unusable.
func UnwrapPreprocessor(s SealedPreprocessor) (*Preprocessor, error) {
	if isNil(s) {
		return nil, errNoPreprocessor
	}
	p := s.preprocessor()
	return p, p.err
}

// isNil also catches a nil pointer to a handle, which has the handle's methods.
func isNil(s any) bool {
	v := reflect.ValueOf(s)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}
