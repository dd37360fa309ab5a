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

// fulls encodes full states. It caches each audience's chunk, so that a crowd of joiners shares them.
type fulls struct {
	audiences *audiences
	encoder   *encoder

	cache    *simplelru.LRU[audienceID, *fullChunk]
	outdated bool // by any write, mark or move
	used     bool // since scratch memory was last trimmed
	spare    []*fullChunk

	// Scratch.
	rows   []uint32
	chunks [][]byte
}

func newFulls(as *audiences, en *encoder) fulls {
	cache, _ := simplelru.NewLRU[audienceID, *fullChunk](maxFullChunks, nil) // it fails only for a size below 1
	return fulls{audiences: as, encoder: en, cache: cache}
}

// expire empties an outdated cache. Oldest first, since the order in which chunks are reused
// must not depend on a map's.
func (f *fulls) expire() {
	if !f.outdated {
		return
	}
	f.outdated = false
	for f.cache.Len() > 0 {
		_, c, _ := f.cache.RemoveOldest()
		f.spare = append(f.spare, c)
	}
}

// chunk returns everything in one audience, encoded.
func (f *fulls) chunk(id audienceID) *fullChunk {
	f.expire()
	f.used = true
	c, ok := f.cache.Get(id)
	if ok {
		return c
	}
	if last := len(f.spare) - 1; last >= 0 {
		c = f.spare[last]
		f.spare = f.spare[:last]
	} else {
		c = new(fullChunk)
	}
	*c = fullChunk{data: c.data[:0]}
	for _, l := range f.audiences.all[id].items() {
		f.rows = l.rows.AppendMembers(f.rows[:0])
		c.data = f.encoder.appendNews(c.data, l.track, f.rows, gained)
	}
	f.cache.Add(id, c)
	return c
}

// frame returns a new buffer with everything in these audiences.
func (f *fulls) frame(header wire.Header, view []audienceID) []byte {
	chunks := f.chunks[:0]
	size := wire.MaxHeader + 1
	for _, id := range view {
		data := f.chunk(id).data
		chunks = append(chunks, data)
		size += len(data)
	}
	buf := header.Append(make([]byte, 0, size))
	for _, data := range chunks {
		buf = append(buf, data...)
	}
	clear(chunks)
	f.chunks = chunks
	return append(buf, wire.End)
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
		slot, err = s.slot(p) // the game's code has run, and may have removed p
	}
	if err != nil {
		return nil, err
	}
	s.setBusy(true)
	defer s.finishWork()
	s.catalog.Freeze()
	s.restart(slot)
	s.rebind()
	return s.catchUp.giveFull(slot), nil
}
