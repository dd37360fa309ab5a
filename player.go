package facet

import (
	"fmt"
	"slices"
	"time"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session"
	"github.com/facet/facet/internal/session/serverside"
	"github.com/facet/facet/transport"
)

// Player is the server's record of a player. It stays the same across a resume.
type Player struct {
	// Data is the game's own. It starts as Admission.Data.
	Data any

	net    *Net
	record *serverside.Player
}

// state returns the server's record. A Player that a game's own test has made has an empty one.
func (p *Player) state() *serverside.Player {
	if p.record == nil {
		p.record = new(serverside.Player)
	}
	return p.record
}

// Keep is the tag that passes an entity to the server when its owner leaves, instead of deleting it.
// Whoever owns it, it also outlives a leaver's entity that it depends on through a Cascade relation.
var Keep = serverside.Keep

// ID names the player to filters and to SetOwner. It is itself the filter of just this player.
func (p *Player) ID() filter.Player { return p.state().ID }

// Name returns the name that the player gave: untrusted text, and not unique.
func (p *Player) Name() string { return p.state().Applicant.Name }

// Hello returns the hello value that the player last connected with.
func (p *Player) Hello() []byte { return p.state().Applicant.Hello }

// Version returns the Config.Version that the player last connected with. It is the client's own word.
func (p *Player) Version() uint32 { return p.state().Applicant.Version }

// Account returns the account that Config.Accept admitted the player under.
func (p *Player) Account() string { return p.state().Admission.Account }

// Peer describes the player's end of its last link.
func (p *Player) Peer() transport.Peer { return p.state().Applicant.Peer }

// Joined returns when the player joined.
func (p *Player) Joined() time.Time { return p.state().Joined }

// IsLocal reports whether this is the Net's own player.
func (p *Player) IsLocal() bool { return p.state().IsLocal() }

// IsSuspended reports whether the player has lost its link and may yet resume.
func (p *Player) IsSuspended() bool { return p.state().IsSuspended() }

// Link returns the round trip, loss and totals of the player's link, or zeros if it has none.
func (p *Player) Link() transport.Stats { return p.state().LinkStats() }

// Kick ends the player, who is told the text and cannot resume. Nothing more that it sends is
// handled, and OnLeave runs once the present callback has returned. The Net's own player joins anew.
// A client that has no link at the time is told if it comes back within Config.ResumeGrace.
func (p *Player) Kick(text string) { p.state().Kick(text) }

// Redirect is where a player is to go next.
type Redirect struct {
	// Addr is empty for another room at the address, and with the fingerprint, that the client has.
	Addr string
	// Fingerprint is that server's, if no authority has signed its certificate.
	Fingerprint string
	Room        string
	// Hello replaces the client's hello value, unless it is empty.
	Hello []byte
}

// Redirect ends the player here, and has its client join another server or room. A client that has
// no link at the time is sent on if it comes back within Config.ResumeGrace.
func (p *Player) Redirect(to Redirect) error {
	switch {
	case p.IsLocal():
		return fmt.Errorf("%w: the Net's own player cannot be redirected", ErrMisuse)
	case to.Addr == "" && to.Room == "":
		return fmt.Errorf("%w: a redirect needs an address or a room", ErrMisuse)
	case len(to.Addr)+len(to.Fingerprint) > envelope.MaxText || len(to.Hello) > envelope.MaxValue:
		return fmt.Errorf("%w: a redirect's address or hello value is over %d bytes", ErrMisuse, envelope.MaxValue)
	case p.state().IsLeaving():
		return fmt.Errorf("%w: player %d", ErrNoLink, p.ID())
	}
	if err := checkName("Redirect.Room", to.Room); err != nil {
		return err
	}
	to.Hello = slices.Clone(to.Hello)
	p.state().Redirect(session.Redirect(to))
	return nil
}

// Players returns the server's players, suspended ones included, in the order they joined.
func (n *Net) Players() []*Player {
	records := n.server.Players()
	players := slices.Grow([]*Player(nil), len(records))
	for _, p := range records {
		players = append(players, n.players[p.ID])
	}
	return players
}

// Player returns the server's player with this id, or nil.
func (n *Net) Player(id filter.Player) *Player { return n.players[id] }
