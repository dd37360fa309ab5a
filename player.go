package facet

import (
	"fmt"
	"slices"
	"time"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/link"
	"github.com/facet/facet/internal/session/pace"
	"github.com/facet/facet/transport"
)

// Player is the server's record of a player. It stays the same across a resume.
type Player struct {
	// Data is the game's own. It starts as Admission.Data.
	Data any

	net       *Net
	id        filter.Player
	applicant Applicant
	account   string
	joined    time.Time
	local     bool

	link      link.Link
	links     uint64            // that it has had
	graceEnds time.Time         // while it is suspended
	tokens    [2]envelope.Token // the last one issued, and the one before until that is acknowledged
	dismissed *Error            // it is leaving, or has left
	redirect  Redirect

	// What it may send.
	inbound pace.Bucket
	grants  link.Grants
	rates   []pace.Bucket // by route
	calls   calls

	// What it is sent.
	flow     flow
	mail     mail
	verdicts []verdict
}

// ID names the player to filters and to SetOwner. It is itself the filter of just this player.
func (p *Player) ID() filter.Player { return p.id }

// Name returns the name that the player gave: untrusted text, and not unique.
func (p *Player) Name() string { return p.applicant.Name }

// Hello returns the hello value that the player last connected with.
func (p *Player) Hello() []byte { return p.applicant.Hello }

// Account returns the account that Config.Accept admitted the player under.
func (p *Player) Account() string { return p.account }

// Peer describes the player's end of its last link.
func (p *Player) Peer() transport.Peer { return p.applicant.Peer }

// Joined returns when the player joined.
func (p *Player) Joined() time.Time { return p.joined }

// IsLocal reports whether this is the Net's own player.
func (p *Player) IsLocal() bool { return p.local }

// IsSuspended reports whether the player has lost its link and may yet resume.
func (p *Player) IsSuspended() bool { return !p.link.Open() && p.dismissed == nil }

// Link returns the round trip, loss and totals of the player's link, or zeros if it has none.
func (p *Player) Link() transport.Stats { return p.link.Stats() }

// Kick ends the player, who is told the text and cannot resume. Nothing more that it sends is
// handled, and OnLeave runs once the present callback has returned. The Net's own player joins anew.
// A client that has no link at the time is told if it comes back within Config.ResumeGrace.
func (p *Player) Kick(text string) { p.dismiss(&Error{Kicked, text}) }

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
	case p.local:
		return fmt.Errorf("%w: the Net's own player cannot be redirected", ErrMisuse)
	case to.Addr == "" && to.Room == "":
		return fmt.Errorf("%w: a redirect needs an address or a room", ErrMisuse)
	case len(to.Addr)+len(to.Fingerprint) > envelope.MaxText || len(to.Hello) > envelope.MaxValue:
		return fmt.Errorf("%w: a redirect's address or hello value is over %d bytes", ErrMisuse, envelope.MaxValue)
	case p.dismissed != nil:
		return fmt.Errorf("%w: player %d", ErrNoLink, p.id)
	}
	if err := checkName("Redirect.Room", to.Room); err != nil {
		return err
	}
	p.redirect, p.redirect.Hello = to, slices.Clone(to.Hello)
	p.dismiss(&Error{Reason: Redirected})
	return nil
}

// expectsRules reports whether it is a fault that the server ignores what p sends. A program that is
// only a client has no rules, and plays offline for a moment once its connection has ended.
func (p *Player) expectsRules() bool { return !p.local || !p.net.guest.roamed }

func (p *Player) dismiss(why *Error) {
	if p.dismissed == nil {
		p.dismissed = why
	}
}

// Players returns the server's players, suspended ones included, in the order they joined.
func (n *Net) Players() []*Player { return slices.Clone(n.host.players) }

// Player returns the server's player with this id, or nil.
func (n *Net) Player(id filter.Player) *Player { return n.host.byID[id] }
