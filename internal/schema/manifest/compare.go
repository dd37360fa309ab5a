package manifest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/facet/facet/internal/schema/description"
)

// maxQuoted is the most bytes of one name or description that an error shows.
const maxQuoted = 200

// Quote makes a peer's text safe to print: short, in quotes, and with no control characters.
func Quote(s string) string {
	if len(s) > maxQuoted {
		return strconv.Quote(s[:maxQuoted]) + "..."
	}
	return strconv.Quote(s)
}

// Difference has the fields of handshake.Difference.
type Difference struct {
	Kind, Name, Where string
	Local, Peer       string
}

// Present is what a Difference says of the end that has an item which the other lacks.
const Present = "present"

// Compare returns every way in which peer differs from m.
func (m Manifest) Compare(peer Manifest) []Difference {
	if m.protocol != peer.protocol {
		return []Difference{{Kind: "protocol", Local: decimal(m.protocol), Peer: decimal(peer.protocol)}}
	}
	var c comparison
	align(m.items, peer.items, compareItems, c.items)
	return c.found
}

func decimal(n uint32) string { return strconv.FormatUint(uint64(n), 10) }

// align visits two ascending lists together, with nil for what one of them lacks.
func align[T any](a, b []T, compare func(a, b T) int, visit func(a, b *T)) {
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && compare(a[0], b[0]) < 0:
			visit(&a[0], nil)
			a = a[1:]
		case len(a) == 0 || compare(a[0], b[0]) > 0:
			visit(nil, &b[0])
			b = b[1:]
		default:
			visit(&a[0], &b[0])
			a, b = a[1:], b[1:]
		}
	}
}

type comparison struct {
	item  *Item
	found []Difference
}

func (c *comparison) add(path []string, local, peer string) {
	c.found = append(c.found, Difference{c.item.Kind, c.item.Name, strings.Join(path, "."), local, peer})
}

func (c *comparison) items(local, peer *Item) {
	c.item = local
	switch {
	case peer == nil:
		c.add(nil, Present, "")
	case local == nil:
		c.item = peer
		c.add(nil, "", Present)
	default:
		align(local.Properties, peer.Properties, compareNames, func(local, peer *description.Term) {
			c.terms(nil, listOf(local), listOf(peer))
		})
	}
}

func listOf(t *description.Term) []description.Term {
	if t == nil {
		return nil
	}
	return []description.Term{*t}
}

// terms reports the smallest parts in which two lists differ. The path has only words that both
// ends use, so it is safe to print.
func (c *comparison) terms(path []string, local, peer []description.Term) {
	for len(local) > 0 && len(peer) > 0 && local[0].Equal(peer[0]) {
		local, peer = local[1:], peer[1:]
	}
	for len(local) > 0 && len(peer) > 0 && local[len(local)-1].Equal(peer[len(peer)-1]) {
		local, peer = local[:len(local)-1], peer[:len(peer)-1]
	}
	if len(local) != len(peer) {
		c.add(path, spell(local), spell(peer))
		return
	}
	for i := range local {
		if local[i].Name == peer[i].Name {
			c.terms(append(slices.Clip(path), local[i].Name), local[i].Args, peer[i].Args)
		} else {
			c.add(path, spell(local[i:i+1]), spell(peer[i:i+1]))
		}
	}
}

// spell returns the terms as text. The empty string means that there are none, so a lone term with an empty name
// is spelled "(empty)".
func spell(terms []description.Term) string {
	s := description.List(terms)
	if s == "" && len(terms) > 0 {
		return "(empty)"
	}
	return s
}
