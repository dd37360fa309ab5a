package schemafile

import (
	"cmp"
	"strings"

	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/schema/adapt"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/schema/manifest"
)

// Difference is one way in which a newer schema differs from an older one. Its texts are for people, and may
// be worded differently in another release.
type Difference struct {
	What       string // the entry and its change; it may hold any text that the schemas do
	Clients    string // what a client of the older schema gets on a server of the newer
	Recordings string // what a recording of the older schema gives a game of the newer

	RefusesClients, RefusesRecordings bool
}

// Check lists the differences between two schemas, as "facet schema check" prints them. It uses the
// same code as a client that adapts, so what it allows is what a client does.
func Check(older, newer handshake.Info) []Difference {
	v := new(verdict)
	playing := adapt.Survey(newer, adapt.Recorded(older))
	for _, m := range adapt.Survey(older, newer).All() {
		v.item(m, playbackOf(m, playing))
	}
	return v.found
}

// verdict collects what a change of schema does.
type verdict struct{ found []Difference }

const refused = "REFUSED"

// playbackOf returns the match in playing that is about the same item as a client's m, or nil.
func playbackOf(m *adapt.Match, playing *adapt.Adapter) *adapt.Match {
	if m.Peer != nil {
		if !isRecorded(m.Peer) {
			return nil
		}
		return playing.Local(m.Peer.Kind, m.Peer.Name)
	}
	if recorded := playing.Peers(m.Local.Kind); m.LocalIndex < len(recorded) {
		return recorded[m.LocalIndex]
	}
	return nil
}

func isRecorded(item *manifest.Item) bool {
	return item.Kind == manifest.Component || item.Kind == manifest.CustomID
}

// add lists one difference.
func (v *verdict) add(m *adapt.Match, difference, clients, recordings string) {
	item := m.Item()
	if !isRecorded(item) {
		recordings = "not affected"
	}
	v.found = append(v.found, Difference{
		What: item.Kind + " " + manifest.Quote(item.Name) + ": " + difference, Clients: clients, Recordings: recordings,
		RefusesClients: clients == refused, RefusesRecordings: recordings == refused,
	})
}

// item lists the differences in one item. In m the old schema is the local one, and in playback it is the peer's.
func (v *verdict) item(m, playback *adapt.Match) {
	if m.Refusal != nil || playback != nil && playback.Refusal != nil {
		v.refusal(m, playback)
		return
	}
	switch {
	case m.Local == nil:
		v.add(m, "added", "never see it, and send none", "play without it")
		return
	case m.Peer == nil:
		v.add(m, "removed", "never get it, and cannot send it", "play, and it is skipped")
		return
	case m.Local.Name != m.Peer.Name:
		v.add(m, "renamed to "+manifest.Quote(m.Peer.Name), "matched", "matched")
	}
	for _, property := range []string{adapt.Value, adapt.Reply} {
		for _, c := range m.Changes(property) {
			v.change(m, strings.TrimSuffix(property, adapt.Value), c)
		}
	}
	for _, ours := range m.Local.Properties {
		if theirs, _ := m.Peer.Property(ours.Name); !ours.Equal(theirs) {
			v.property(m, ours, theirs)
		}
	}
	for _, theirs := range m.Peer.Properties {
		if !m.Local.Has(theirs.Name) {
			v.property(m, description.Term{}, theirs)
		}
	}
}

func (v *verdict) refusal(m, playback *adapt.Match) {
	clients, recordings := "can join", "play"
	var cause handshake.Difference
	if playback != nil && playback.Refusal != nil {
		recordings = refused
		cause = *playback.Refusal
		cause.Local, cause.Peer = cause.Peer, cause.Local
	}
	if m.Refusal != nil {
		clients = refused
		cause = *m.Refusal
	}
	difference := fromTo(cause.Local, cause.Peer)
	if cause.Where != "" {
		difference = cause.Where + ": " + difference
	}
	if m.Local == nil || m.Peer == nil {
		difference = "only one schema has it: " + difference
	}
	v.add(m, difference, clients, recordings)
}

func fromTo(before, after string) string {
	return cmp.Or(before, "nothing") + " becomes " + cmp.Or(after, "nothing")
}

const converted = "converted; a value that does not fit is lost, with an error"

func (v *verdict) change(m *adapt.Match, prefix string, c codec.Change) {
	subject := prefix + "value" + c.Path
	switch {
	case c.PeerName != "":
		v.add(m, subject+" renamed to "+c.PeerName, "matched", "matched")
	case c.Local == "" && strings.Contains(c.Path, "["):
		v.add(m, subject+" added", "never see it; their writes to a slice or map that holds it are undone", "it is zero")
	case c.Local == "":
		v.add(m, subject+" added", "never see it; their writes leave it alone, and in what they send it is zero", "it is zero")
	case c.Peer == "":
		v.add(m, subject+" removed", "it is zero", "it is skipped")
	default:
		v.add(m, subject+": "+fromTo(c.Local, c.Peer), converted, converted)
	}
}

// property lists a property that differs. One that an end lacks is the zero Term.
func (v *verdict) property(m *adapt.Match, before, after description.Term) {
	difference := fromTo(before.String(), after.String())
	if before.Name == adapt.Value || before.Name == adapt.Reply {
		v.add(m, difference, converted, converted)
	} else {
		v.add(m, difference, "follow the server", "play as they were recorded")
	}
}
