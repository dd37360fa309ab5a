package replay

import (
	"errors"
	"fmt"

	"github.com/facet/facet"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/catalog"
	"github.com/facet/facet/internal/codec"
	"github.com/facet/facet/internal/scribe"
	"github.com/facet/facet/internal/store"
	"github.com/facet/facet/internal/tap"
	"github.com/facet/facet/internal/wire"
)

// RecordPlayer records all that a server sends p from now on, as if no packet were lost, until the
// Recorder is closed. It sends p one full state, to start from. Call it on the Net's goroutine.
// A failure ends the recording, and goes to Net.OnError.
func RecordPlayer(path string, n *facet.Net, p filter.Player) (*Recorder, error) {
	if n.Player(p) == nil {
		return nil, fmt.Errorf("replay: %w %d", filter.ErrUnknownPlayer, p)
	}
	srv, game := n.Server(), tap.Of[*tap.Game](n)
	r, err := Create(path, srv.GenerateHandshake())
	if err != nil {
		return nil, err
	}
	if srv.IsPlayerReady(p) { // otherwise a full state is on its way already
		srv.PausePlayer(p)
		game.Report(srv.MarkPlayerReady(p))
	}
	var cancel func()
	cancel = game.OnBuffer.Add(func(to filter.Player, buf []byte) {
		if to == p && over(game, r.Add(buf)) {
			cancel()
		}
	})
	return r, nil
}

// RecordWorld is RecordPlayer for everything: each entity of World that has had a shared value,
// with all of those values, whatever their marks, filters and ceilings. It takes what has changed
// at the server's send rate.
func RecordWorld(path string, n *facet.Net) (*Recorder, error) {
	if !n.IsServer() {
		return nil, fmt.Errorf("%w: a client has no world to record", facet.ErrMisuse)
	}
	r, err := Create(path, n.Server().GenerateHandshake())
	if err != nil {
		return nil, err
	}
	source, game := &unfiltered{Server: tap.Of[tap.Server](n.Server())}, tap.Of[*tap.Game](n)
	s, stream, kind := scribe.New((*store.World)(n.World()), source.Catalog(), source), scribe.NewStream(), wire.Restart
	var cancel func()
	cancel = game.OnCollected.Add(func() {
		frame := stream.Next(kind, n.Tick(), s.Take().Append(nil))
		if kind = wire.Update; over(game, r.Add(frame)) {
			cancel()
			s.Close()
		}
	})
	return r, nil
}

// over reports whether Add's result ends a recording, and tells the game of a failure.
func over(game *tap.Game, err error) bool {
	if err != nil && !errors.Is(err, ErrClosed) {
		game.Report(err)
	}
	return err != nil
}

// unfiltered is a server's own world as a scribe.Source.
type unfiltered struct {
	tap.Server
	buf []byte
}

func (u *unfiltered) Entity(e store.Entity) scribe.Entity {
	return scribe.Entity{Ref: e, Identity: u.Identity(e)}
}

func (u *unfiltered) Encode(entry *catalog.Entry, table store.Table, row uint32) codec.Encoded {
	var err error
	if u.buf, err = entry.Codec.Append(u.buf[:0], table.Value(row)); err != nil {
		return nil // the server reports it, if anyone is to see it
	}
	return codec.Encoded{{Data: string(u.buf)}}
}
