package facet

import (
	"time"

	"github.com/facet/facet/internal/session/link"
	"github.com/facet/facet/internal/session/pace"
)

const (
	// maxStored is the memory for waiting messages beyond which large full states take turns.
	maxStored = 512 << 20
	// deafAfter is how long a paused player that reads nothing may have over Config.MaxWaiting waiting.
	deafAfter = time.Second
)

// flow is the state of what one link is being sent.
type flow struct {
	began       time.Time
	needsRoster bool
	current     bool // it gets every frame, and has had a full state
	pause       pause
	// excused is how much of the backlog may be one large send, which says nothing of the link.
	excused int

	allowance   pace.Allowance
	streamBytes int // since the last datagram collect
	datagrams   int // in this one

	notices []notice // since the last stream collect
}

// pause is a time in which a player gets no frames. The zero pause is none.
type pause struct {
	kind pauseKind
	// The last time that the link showed that it is draining, and link.Progress's count then.
	movedAt time.Time
	left    uint64
	moved   bool // at all, since the pause began
}

type pauseKind uint8

const (
	notPaused pauseKind = iota
	// holding ends with a frame of what has changed meanwhile.
	holding
	// restarting ends with a full state.
	restarting
	// awaitingMemory is restarting, and lasts until the store has room for that state.
	awaitingMemory
)

// regulate pauses a player whose stream is falling behind, and lets one go on whose stream has drained.
func (h *host) regulate(p *Player) {
	cfg, f := &h.net.cfg, &p.flow
	backlog, left := p.link.Progress()
	f.excused = min(f.excused, backlog)
	switch {
	case f.pause.kind == notPaused:
		if f.current && backlog-f.excused > cfg.PauseAt && p.dismissed == nil {
			h.stats.Pauses++
			h.hold(p)
		}
	case f.pause.kind == holding && p.dismissed != nil: // its last messages follow their state
		h.unpause(p)
	case backlog > cfg.PauseAt/8:
		h.checkDraining(p, left)
	case f.pause.kind != awaitingMemory || h.net.store.Held() < maxStored:
		h.unpause(p)
	}
}

// checkDraining ends a paused player whose link has all but stopped.
func (h *host) checkDraining(p *Player, left uint64) {
	cfg, now, paused := &h.net.cfg, h.net.now, &p.flow.pause
	paused.moved = paused.moved || left > paused.left
	if left >= paused.left+uint64(cfg.PauseAt/8) {
		paused.movedAt, paused.left = now, left
	}
	switch still := now.Sub(paused.movedAt); {
	case p.local:
	case still >= cfg.SlowTimeout:
		p.dismiss(&Error{Reason: TooSlow})
	case still >= deafAfter && !paused.moved && p.mail.size > cfg.MaxWaiting:
		p.dismissForMail()
	}
}

// hold stops p's frames after the coming one, and has the replicator remember what p has then.
func (h *host) hold(p *Player) {
	if h.net.game.Relay != nil { // its frames are not the replicator's
		h.restart(p, restarting)
		return
	}
	h.inside.Hold(p.id)
	h.beginPause(p, holding)
}

// restart stops p's frames, and has the replicator assume that p has missed anything.
func (h *host) restart(p *Player, kind pauseKind) {
	h.srv.PausePlayer(p.id)
	h.beginPause(p, kind)
}

func (h *host) beginPause(p *Player, kind pauseKind) {
	f := &p.flow
	if f.pause.kind == notPaused {
		_, left := p.link.Progress()
		f.pause = pause{movedAt: h.net.now, left: left}
	}
	f.pause.kind = kind
	f.current = false
}

func (h *host) unpause(p *Player) {
	h.net.report(h.srv.MarkPlayerReady(p.id))
	if p.flow.pause.kind == holding {
		p.flow.current = true
		p.verdicts = append(p.verdicts, verdict{}) // there may be no frame to tell it of this collect
	}
	p.flow.pause = pause{}
}

// mustAwaitMemory reports whether a full state is too large to keep for p until others have gone.
func (h *host) mustAwaitMemory(p *Player, state []byte) bool {
	return len(state) > link.Window && h.net.store.Held() >= maxStored && !p.local
}
