package facet

import (
	"slices"

	"github.com/facet/facet/filter"
)

// Member is a player as other players know it.
type Member struct {
	ID filter.Player
	// Name is untrusted text, and not unique.
	Name string
}

// Me returns the local player, whose ID is 0 while there is none.
func (n *Net) Me() Member { return Member(n.client.Me()) }

// Roster returns the players that the local one knows of, itself included, in the order they
// joined. Under Config.HideRoster that is only itself.
func (n *Net) Roster() []Member {
	known := n.client.Roster()
	members := slices.Grow([]Member(nil), len(known))
	for _, m := range known {
		members = append(members, Member(m))
	}
	return members
}
