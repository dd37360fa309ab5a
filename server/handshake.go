package server

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/serdes"
)

// GenerateHandshake describes what both ends must agree on, for the client's VerifyHandshake.
func (s *Server) GenerateHandshake() handshake.Info { return s.catalog.GenerateHandshake() }

// VerifyHandshake returns an error that lists every difference from a client's handshake.
func (s *Server) VerifyHandshake(peer handshake.Info) error { return s.catalog.VerifyHandshake(peer) }

// EncodeComponent returns a shared id's number, from 1 to GetSharedCount, which both ends agree on.
func (s *Server) EncodeComponent(id ecs.ID) (int, error) { return s.catalog.EncodeComponent(id) }

// DecodeComponent returns the shared id with this number.
func (s *Server) DecodeComponent(n int) (ecs.ID, bool) { return s.catalog.DecodeComponent(n) }

// GetSharedCount returns the number of shared ids.
func (s *Server) GetSharedCount() int { return s.catalog.GetSharedCount() }

// RegisterCustomID makes a custom id usable; the client registers it too. Like the calls that set
// codecs, it changes this server only, and fails after the first handshake or buffer.
func (s *Server) RegisterCustomID(id *globalid.CustomID) error { return s.catalog.RegisterCustomID(id) }

// SetSerdes sets the codec of id's values, or of its preprocessor's output if it has one.
func (s *Server) SetSerdes(id ecs.ID, codec serdes.AnyCodec) error {
	return s.recode(s.catalog.SetSerdes(id, codec))
}

// RemoveSerdes gives id its default codec.
func (s *Server) RemoveSerdes(id ecs.ID) error { return s.recode(s.catalog.RemoveSerdes(id)) }

// SetPreprocessor sets the conversion between id's values and what its codec carries. It resets
// the codec if the type on the wire changes.
func (s *Server) SetPreprocessor(id ecs.ID, p serdes.AnyPreprocessor) error {
	return s.recode(s.catalog.SetPreprocessor(id, p))
}

// RemovePreprocessor takes id's preprocessor away, and resets the codec if the type on the wire changes.
func (s *Server) RemovePreprocessor(id ecs.ID) error {
	return s.recode(s.catalog.RemovePreprocessor(id))
}

// recode follows a change of codec that returned err, and passes err on.
func (s *Server) recode(err error) error {
	if err == nil {
		s.tracks.recode()
	}
	return err
}
