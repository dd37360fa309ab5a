package server

import (
	"fmt"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/wire"
)

// maxFullChunks bounds the cache. An item is in one audience, so the chunks together are never
// larger than one copy of the world.
const maxFullChunks = 1 << 14

// fullChunk is everything in one audience, encoded.
type fullChunk struct {
	data []byte
	// Where the collect with this sequence number put its copy.
	copiedBy uint64
	copy     span
}

// fulls caches full chunks, so that a crowd of joiners shares them.
type fulls struct {
	cache    *simplelru.LRU[audienceID, *fullChunk]
	outdated bool // by any write, mark or move
	spare    []*fullChunk
	view     []audienceID
	parts    [][]byte
}

func (f *fulls) init() {
	// It fails only for a size below 1.
	f.cache, _ = simplelru.NewLRU[audienceID, *fullChunk](maxFullChunks, nil)
}

// viewOf returns the audiences of the player in slot, until it is called again.
func (s *Server) viewOf(slot uint32) []audienceID {
	s.fulls.view = s.audiences.appendOf(s.fulls.view[:0], slot)
	return s.fulls.view
}

// expire empties an outdated cache. Oldest first, since the order in which chunks are reused
// must not depend on a map's.
func (f *fulls) expire() {
	if !f.outdated {
		return
	}
	for f.outdated = false; f.cache.Len() > 0; {
		_, c, _ := f.cache.RemoveOldest()
		f.spare = append(f.spare, c)
	}
}

func (s *Server) fullChunk(id audienceID) *fullChunk {
	f := &s.fulls
	f.expire()
	s.peaks.fulls = true
	c, ok := f.cache.Get(id)
	if ok {
		return c
	}
	if last := len(f.spare) - 1; last >= 0 {
		c, f.spare = f.spare[last], f.spare[:last]
	} else {
		c = new(fullChunk)
	}
	*c = fullChunk{data: c.data[:0]}
	for _, l := range s.audiences.all[id].items() {
		s.coder.rows = l.rows.AppendMembers(s.coder.rows[:0])
		c.data = s.appendNews(c.data, l.track, s.coder.rows, gained)
	}
	f.cache.Add(id, c)
	return c
}

// GetFull returns everything that p sees now, for the client's ApplyFull, and restarts p's stream
// from there. The caller owns the buffer. It may come before or after MarkPlayerReady, and takes
// nothing from the other players' updates.
func (s *Server) GetFull(p filter.Player) ([]byte, error) {
	slot, err := s.slot(p)
	if err == nil && s.busy {
		err = fmt.Errorf("%w: GetFull was called by a codec", ErrNestedCollect)
	}
	if err == nil {
		s.takeMarkers()
		s.graph.AskAbout(slot)
		slot, err = s.slot(p) // that was the game's code
	}
	if err != nil {
		return nil, err
	}
	s.busy = true
	defer s.finishWork()
	s.catalog.Freeze()
	s.restart(slot)
	s.rebind()

	view := s.viewOf(slot)
	s.startHolding(slot, view)
	s.roster.players[slot].last = s.seq
	parts, size := s.fulls.parts[:0], wire.MaxHeader+1
	for _, id := range view {
		parts = append(parts, s.fullChunk(id).data)
		size += len(parts[len(parts)-1])
	}
	header := s.header(wire.Full)
	buf := header.Append(make([]byte, 0, size))
	for _, part := range parts {
		buf = append(buf, part...)
	}
	clear(parts)
	s.fulls.parts = parts
	return append(buf, wire.End), nil
}
