package catalog

import (
	"fmt"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

// SetSerdes gives id a codec, for its preprocessor's output if it has one. Fields keep their own.
func (c *Catalog) SetSerdes(id ecs.ID, to serdes.AnyCodec) error {
	return c.change(id, func(s *spec.Share) (err error) {
		s.Codec, err = codec.Unwrap(to)
		return err
	})
}

// RemoveSerdes returns id to the default codec. It fails if the type has none.
func (c *Catalog) RemoveSerdes(id ecs.ID) error {
	return c.change(id, func(s *spec.Share) error {
		s.Codec = nil
		return nil
	})
}

// SetPreprocessor gives id a preprocessor, and resets its codec if the type on the wire changes.
func (c *Catalog) SetPreprocessor(id ecs.ID, to serdes.AnyPreprocessor) error {
	return c.change(id, func(s *spec.Share) error {
		p, err := codec.UnwrapPreprocessor(to)
		if err == nil {
			setPreprocessor(s, p)
		}
		return err
	})
}

// RemovePreprocessor takes id's preprocessor away, and resets its codec if the type on the wire changes.
func (c *Catalog) RemovePreprocessor(id ecs.ID) error {
	return c.change(id, func(s *spec.Share) error {
		if s.Preprocessor != nil {
			setPreprocessor(s, nil)
		}
		return nil
	})
}

func setPreprocessor(s *spec.Share, p *codec.Preprocessor) {
	s.Preprocessor = p
	if s.Codec != nil && s.Codec.Type != s.WireType(s.Def.Type) {
		s.Codec = nil
	}
}

// change edits a copy of id's rule, and keeps it only if id and every pair that inherits from it
// still have a codec.
func (c *Catalog) change(id ecs.ID, edit func(*spec.Share) error) error {
	if c.closed != nil {
		return c.closed
	}
	target, err := c.lookup(id)
	if err != nil {
		return err
	}
	if c.frozen {
		return fmt.Errorf("%w: %q", schema.ErrFrozen, target.Def.Name)
	}
	share := target.share
	if err := edit(&share); err != nil {
		return spec.Fault(schema.ErrCodec, target.Def.Name, err)
	}
	edited := func(e *Entry) *spec.Share {
		switch e {
		case nil:
			return nil
		case target:
			return &share
		}
		return &e.share
	}
	encodings := map[*Entry]spec.Encoding{}
	for i := range c.entries {
		if e := &c.entries[i]; e == target || e.Relation == target {
			if encodings[e], err = spec.Resolve(*edited(e), edited(e.Relation)); err != nil {
				return err
			}
		}
	}
	target.share = share
	for e, encoding := range encodings {
		e.use(encoding)
	}
	return nil
}
