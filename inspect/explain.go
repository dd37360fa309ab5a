package inspect

import (
	"context"
	"fmt"
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/server"
)

// filtersPerPage is the nodes that one drawing starts from. Each brings its inputs along.
const filtersPerPage = 24

type explanation struct {
	Summary string `json:"summary"`
	Sent    bool   `json:"sent"`
	Fault   string `json:"fault,omitempty"`
	Steps   []step `json:"steps"`
}

type step struct {
	Check  server.Check `json:"check"`
	Passed bool         `json:"passed"`
	Text   string       `json:"text"`
	Filter *node        `json:"filter,omitempty"`
	Parent *step        `json:"parent,omitempty"`
}

type node struct {
	ID       uint32 `json:"id"`
	Kind     string `json:"kind"`
	Name     string `json:"name,omitempty"`
	Detail   string `json:"detail,omitempty"`
	Relative bool   `json:"relative,omitempty"`
	Has      bool   `json:"has"`
	Bad      bool   `json:"bad,omitempty"`
	Inputs   []node `json:"inputs,omitempty"`
	Omitted  int    `json:"omitted,omitempty"`
}

type filterPage struct {
	Nodes []node `json:"nodes"`
	// Next is the ID at which the next page starts, or 0 if this is the last.
	Next uint32 `json:"next"`
}

func (g *game) explain(ctx context.Context, q query) (*explanation, error) {
	var x *server.Explanation
	err := g.visit(ctx, func() {
		if id, ok := findItem(g.net.Server(), q); ok {
			x = new(g.net.Server().Explain(q.player, q.entity, id))
		}
	})
	switch {
	case err != nil:
		return nil, err
	case x == nil:
		return nil, fmt.Errorf("%q of entity %v: %w", q.item, q.entity, errNotFound)
	}
	result := &explanation{Summary: x.Summary(), Sent: x.Sent}
	if x.Fault != nil {
		result.Fault = x.Fault.Error()
	}
	for _, s := range slices.Concat(x.Steps, x.Fields) {
		result.Steps = append(result.Steps, *newStep(&s))
	}
	return result, nil
}

// findItem looks among the items that the page can show. The entity itself is the nil ID.
func findItem(srv *server.Server, q query) (ecs.ID, bool) {
	if q.item == "" {
		return nil, true
	}
	seen := 0
	for id := range srv.Values(q.entity) {
		if id.Name() == q.item {
			return id, true
		}
		if seen++; seen == maxItems {
			break
		}
	}
	return nil, false
}

func newStep(s *server.Step) *step {
	if s == nil {
		return nil
	}
	result := &step{Check: s.Check, Passed: s.Passed, Text: s.Text, Parent: newStep(s.Parent)}
	if s.Filter != nil {
		result.Filter = new(newNode(*s.Filter))
	}
	return result
}

func newNode(t filter.Trace) node {
	n := node{ID: t.ID, Kind: t.Kind, Name: t.Name, Detail: t.Members, Relative: t.Relative, Has: t.Has, Bad: t.Bad, Omitted: t.Omitted}
	if t.Err != nil {
		n.Detail = t.Err.Error()
	}
	for _, in := range t.Inputs {
		n.Inputs = append(n.Inputs, newNode(in))
	}
	return n
}

// filters returns a page of the graph. It takes one visit, since a collect may give an ID to
// another node, so a slow page is a short one.
func (g *game) filters(ctx context.Context, q query) (*filterPage, error) {
	page := &filterPage{Nodes: []node{}}
	return page, g.inSlices(ctx, func(tired func() bool) bool {
		for trace := range g.net.Server().Filters(q.player, q.from) {
			if len(page.Nodes) == filtersPerPage || len(page.Nodes) > 0 && tired() {
				page.Next = trace.ID
				break
			}
			page.Nodes = append(page.Nodes, newNode(trace))
		}
		return true
	})
}
