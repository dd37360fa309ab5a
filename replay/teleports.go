package replay

import (
	"time"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/extension"
	"github.com/facet/facet/internal/session/serverside"
	"github.com/facet/facet/internal/wire"
)

// maxTeleports is the most that one frame may have. A reader skips the rest.
const maxTeleports = 1 << 16

// recordTeleports has the recording take the teleports that a player is told of, or with 0 them all.
func (r *Recorder) recordTeleports(game *extension.Net, of filter.Player) (stop func()) {
	return game.Server.OnTeleport(func(to filter.Player, t serverside.Teleport) {
		if to == of {
			_ = r.enqueue(queued{at: time.Since(r.started), teleport: &t, cost: bufferCost}) // attach reports a failure
		}
	})
}

// writeTeleport follows the teleport's record with an empty update, which gives it its time.
func (w *writer) writeTeleport(at time.Duration, t serverside.Teleport) error {
	if !w.begun() {
		return nil
	}
	if err := w.write(kindTeleport, envelope.AppendNumbers(nil, uint64(t.Entity), t.Tick)); err != nil {
		return err
	}
	w.index.duration = max(w.index.duration, at)
	return w.writeFrame(kindUpdate, w.tick, w.mirror.Changes.Take()) // the last buffer's news has been taken
}

// appendTeleport adds what an optional record holds, if that is a teleport.
func appendTeleport(list []serverside.Teleport, rec record) []serverside.Teleport {
	r := wire.NewReader(rec.payload)
	t := serverside.Teleport{Entity: store.Entity(r.Uvarint()), Tick: r.Uvarint()}
	if rec.kind != kindTeleport || r.Err() != nil || len(list) == maxTeleports {
		return list
	}
	return append(list, t)
}
