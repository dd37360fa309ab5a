package codec

import (
	"reflect"
	"slices"

	"github.com/facet/facet/internal/schema/description"
)

// family is a set of types that convert to one another.
type family uint8

const (
	familyScalar     family = iota // bools, numbers and text
	familyMarshalled               // read and written by the local type's own methods
	familyFunc                     // read and written by the game's own functions
	familyStruct
	familyArray
	familySlice
	familyMap
	familyOptional
)

// pairing matches a peer's type with a local one. That of recursive types has cycles.
type pairing struct {
	family      family
	peer, local *outline
	key, elem   *pairing
	fields      map[string]pairedField // by the peer's name; those that both ends have
	// partial is set if the peer's type has a field, at any depth, that the local one lacks.
	partial bool

	isKey       bool      // of a map
	own         *Codec    // for the func family: the local codec
	marshalling *document // for the marshalled family, from its first use
}

type pairedField struct {
	index int // in the local struct
	*pairing
}

// Change is one difference between two types that convert.
type Change struct {
	Path        string // such as .Items[].Count; empty for the whole value
	Peer, Local string // the type at each end, or empty at the end that lacks the field
	PeerName    string // the peer's name for a field that was renamed
}

// Unconvertible is the error about two types that do not convert. Its path has only local names.
type Unconvertible Change

func (u *Unconvertible) Error() string { return "a " + u.Peer + " cannot become a " + u.Local }

// Aliases is what one end calls a thing, and has called it.
type Aliases struct {
	Name     string
	Formerly []string
}

// MatchNames returns, for each of the peer's things, the place of the local one that it is, or -1. Equal names
// come first, then a name that one end has and the other had, and then one that both had.
func MatchNames(peer, local []Aliases) []int {
	current, former := map[string]int{}, map[string]int{}
	for i, a := range local {
		current[a.Name] = i
		for _, name := range a.Formerly {
			former[name] = i
		}
	}
	matches := slices.Repeat([]int{-1}, len(peer))
	taken := make([]bool, len(local))
	pass := func(among map[string]int, namesOf func(Aliases) []string) {
		for i, a := range peer {
			for _, name := range namesOf(a) {
				if at, ok := among[name]; ok && matches[i] < 0 && !taken[at] {
					matches[i] = at
					taken[at] = true
				}
			}
		}
	}
	today := func(a Aliases) []string { return []string{a.Name} }
	earlier := func(a Aliases) []string { return a.Formerly }
	pass(current, today)
	pass(former, today)
	pass(current, earlier)
	pass(former, earlier)
	return matches
}

// matcher pairs the types of one value.
type matcher struct {
	builder     *Rebuilder
	peer, local Side
	top         [2]*outline
	known       map[[2]*outline]*pairing
	holders     map[*pairing][]*pairing
	partial     []*pairing
	changes     []Change
}

// all pairs the two whole values.
func (m *matcher) all() (*pairing, error) {
	root, err := m.pair(nil, "", m.top[0], m.top[1])
	for i := 0; i < len(m.partial); i++ { // whatever holds a partial type is partial
		for _, holder := range m.holders[m.partial[i]] {
			m.markPartial(holder)
		}
	}
	return root, err
}

func (m *matcher) markPartial(p *pairing) {
	if !p.partial {
		p.partial = true
		m.partial = append(m.partial, p)
	}
}

func (m *matcher) pair(holder *pairing, path string, peer, local *outline) (*pairing, error) {
	p := m.known[[2]*outline{peer, local}]
	if p != nil {
		m.holders[p] = append(m.holders[p], holder)
		return p, nil
	}
	if err := m.builder.spend(1+len(peer.members)+len(local.members), 0); err != nil {
		return nil, err
	}
	p = &pairing{peer: peer, local: local}
	m.known[[2]*outline{peer, local}] = p
	if holder != nil {
		m.holders[p] = []*pairing{holder}
	}
	return p, m.fill(p, path[:min(len(path), maxPath)])
}

func (m *matcher) fill(p *pairing, path string) (err error) {
	peer, local := p.peer, p.local
	change := Change{Path: path, Peer: peer.spell(), Local: local.spell()}
	switch {
	case peer.scalarClass() != "" && peer.scalarClass() == local.scalarClass():
		if peer.scalarClass() == "number" && change.Peer != change.Local {
			m.changes = append(m.changes, change)
		}
	case peer.word == "struct" && local.word == "struct", peer.sizeless() && local.sizeless():
		p.family = familyStruct
		return m.fields(p, path)
	case peer.word != local.word, peer.length != local.length, !peer.function.Equal(local.function):
		return (*Unconvertible)(&change)
	case peer.isMarshalled():
		p.family = familyMarshalled
	case peer.word == "func":
		p.family = familyFunc
	case peer.word == "optional":
		p.family = familyOptional
		p.elem, err = m.pair(p, path, peer.elem, local.elem)
	default:
		p.family = map[string]family{"array": familyArray, "slice": familySlice, "map": familyMap}[peer.word]
		if p.family == familyMap {
			p.key, err = m.pair(p, path+"[key]", peer.key, local.key)
			if err != nil {
				return err
			}
			p.key.isKey = true
		}
		p.elem, err = m.pair(p, path+"[]", peer.elem, local.elem)
	}
	return err
}

func (m *matcher) fields(p *pairing, path string) error {
	aliases := func(o, top *outline, side Side) []Aliases {
		list := make([]Aliases, len(o.members))
		for i, f := range o.members {
			list[i].Name = f.name
			if o == top {
				list[i].Formerly = side.Formerly[f.name]
			}
		}
		return list
	}
	p.fields = map[string]pairedField{}
	matched := make([]bool, len(p.local.members))
	for i, at := range MatchNames(aliases(p.peer, m.top[0], m.peer), aliases(p.local, m.top[1], m.local)) {
		theirs := p.peer.members[i]
		if at < 0 {
			m.markPartial(p)
			m.changes = append(m.changes, Change{Path: path + "." + theirs.name, Peer: theirs.outline.spell()})
			continue
		}
		ours := p.local.members[at]
		matched[at] = true
		if ours.name != theirs.name {
			m.changes = append(m.changes, Change{path + "." + ours.name, theirs.outline.spell(), ours.outline.spell(), theirs.name})
		}
		field, err := m.pair(p, path+"."+ours.name, theirs.outline, ours.outline)
		if err != nil {
			return err
		}
		p.fields[theirs.name] = pairedField{ours.index, field}
	}
	for i, ours := range p.local.members {
		if !matched[i] {
			m.changes = append(m.changes, Change{Path: path + "." + ours.name, Local: ours.outline.spell()})
		}
	}
	return nil
}

// scalarClass names the scalars that convert to this one. It is empty for any other type.
func (o *outline) scalarClass() string {
	switch {
	case o.word == "slice" && o.elem.word == "uint8":
		return reflect.String.String()
	case o.scalar == nil || o.isMarshalled():
		return ""
	}
	switch k := o.scalar.typ.Kind(); k {
	case reflect.Bool, reflect.String:
		return k.String()
	case reflect.Complex64, reflect.Complex128:
		return "complex"
	}
	return "number"
}

// spell names the type for a person, without its parts.
func (o *outline) spell() string {
	switch o.word {
	case "func":
		return o.function.String()
	case "array":
		return "array of " + description.Int(o.length).Name
	case "quantized":
		return o.scalar.typ.String()
	}
	return o.word
}
