package server

import (
	"fmt"
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/graph"
	"github.com/facet/facet/internal/core/store"
)

// maxAncestors bounds the chain of Step.Parent. The verdict takes in all of them.
const maxAncestors = 16

// Explain says whether p gets e's component, tag or pair, or with a nil id e itself, by the world
// and the filters as they are now. It changes nothing that any player is sent. A player, entity or
// id that the server does not know is a step that fails.
func (s *Server) Explain(p filter.Player, e ecs.Entity, id ecs.ID) Explanation {
	if !s.closed {
		_ = s.replayMarkers() // takeMarkers reports them
	}
	x, entity := Explanation{Player: p, Entity: e, ID: id}, store.Entity(e)
	x.Steps = []Step{s.explainReady(p), s.explainEntity(CheckEntity, p, entity, maxAncestors)}
	if id != nil && s.usable(entity) == nil {
		s.explainItem(&x, entity, store.KeyOf(id))
	}
	x.Visible = !slices.ContainsFunc(x.Steps, func(step Step) bool { return !step.Passed && step.Check != CheckReady })
	if x.Sent = x.Visible && x.Steps[0].Passed; x.Visible && id != nil {
		x.Fault = s.codecFault(entity, store.KeyOf(id))
	}
	return x
}

func (s *Server) explainReady(p filter.Player) Step {
	switch _, err := s.slot(p); {
	case err != nil:
		return Step{Check: CheckReady, Text: err.Error()}
	case !s.IsPlayerReady(p):
		return Step{Check: CheckReady, Text: "the player is paused, or awaits MarkPlayerReady"}
	}
	return Step{Check: CheckReady, Passed: true, Text: "the player gets updates"}
}

func (s *Server) explainEntity(check Check, p filter.Player, e store.Entity, ancestors int) Step {
	if err := s.usable(e); err != nil {
		return Step{Check: check, Text: fmt.Sprintf("%v: %v", e, err)}
	}
	n := s.graph.ByID(s.entities.records.Get(e.Index()).filter)
	if n == nil {
		return Step{Check: check, Text: fmt.Sprintf("%v is not networked", e)}
	}
	return s.explainFilter(Step{Check: check, Text: fmt.Sprintf("%v is networked", e)}, p, e, n, ancestors)
}

// explainFilter has n, a filter on e, decide a step.
func (s *Server) explainFilter(step Step, p filter.Player, e store.Entity, n *graph.Node, ancestors int) Step {
	trace := traceOf(n, s.question(p, e.Index(), n))
	step.Filter, step.Passed = &trace, trace.Has
	if !n.NeedsParent() || ancestors == 0 {
		return step
	}
	parent := Step{Check: CheckParent, Text: fmt.Sprintf("%v has no parent", e)}
	if index, ok := s.parent(e.Index()); ok {
		parent = s.explainEntity(CheckParent, p, s.world.At(index), ancestors-1)
	}
	step.Parent = &parent
	return step
}

func traceOf(n *graph.Node, q graph.Question) filter.Trace {
	return graph.Walk(n, q, func(t graph.Trace, inputs []filter.Trace) filter.Trace {
		return filter.Trace{
			Kind: filter.TraceKind(t.Kind), Name: t.Name, Members: t.Members,
			Has: t.Verdict == graph.In, Bad: t.Verdict == graph.Spoilt, Err: t.Err, Inputs: inputs, Omitted: t.Omitted,
		}
	})
}

func (s *Server) explainItem(x *Explanation, e store.Entity, id store.Key) {
	present := Step{Check: CheckPresent, Passed: s.world.Has(e, id), Text: "the entity does not have it"}
	switch {
	case id.Def != nil && id.Def.IsRelation && !id.IsPair:
		present.Passed, present.Text = false, "each pair of a relation has its own verdict: ask about one, with Relation.To"
	case present.Passed:
		present.Text = "the entity has it"
	}
	x.Steps = append(x.Steps, present)
	if id.IsPair {
		x.Steps = append(x.Steps, s.explainEntity(CheckTarget, x.Player, id.Target, maxAncestors))
	}
	sh := s.tracks.byDef[id.Def]
	if sh == nil {
		x.Steps = append(x.Steps, Step{Check: CheckMark, Text: "it is not in the schema"})
		return
	}
	s.explainMark(x, sh, e, id)
	if ceiling := sh.tracks[0].ceiling; ceiling != s.graph.All {
		step := Step{Check: CheckCeiling, Text: "the schema limits who may get it"}
		x.Steps = append(x.Steps, s.explainFilter(step, x.Player, e, ceiling, maxAncestors))
	}
	for i, hidden := range sh.entry.Hidden {
		step := Step{Check: CheckField, Field: hidden.Name, Text: "the schema limits who may get " + hidden.Name}
		x.Fields = append(x.Fields, s.explainFilter(step, x.Player, e, sh.tracks[1+i].ceiling, maxAncestors))
	}
}

func (s *Server) explainMark(x *Explanation, sh *share, e store.Entity, id store.Key) {
	rule, step := sh.ruleOf(e, id), Step{Check: CheckMark}
	switch rule.mode {
	case unmarked:
		step.Text = "it has no mode: no Set call has marked it, and the schema has no rule for it"
	case stopped:
		step.Text = "stopped, by " + sh.ruler(e, id)
	default:
		x.Mode, step.Passed, step.Text = rule.mode, true, fmt.Sprintf("%v, by %s", rule.mode, sh.ruler(e, id))
		if rule.filter != 0 {
			step = s.explainFilter(step, x.Player, e, s.graph.ByID(rule.filter), maxAncestors)
		}
	}
	x.Steps = append(x.Steps, step)
}

// ruler names where the mark that rule returns comes from.
func (sh *share) ruler(e store.Entity, id store.Key) string {
	marked := func(sh *share) bool { return sh != nil && sh.marks.Get(e.Index()).mode != unmarked }
	switch {
	case id.IsPair && sh.pairMarks.Get(sh.links.Find(e, id.Target)).mode != unmarked:
		return "a call for this pair"
	case marked(sh) && !id.IsPair:
		return "a call for this entity"
	case marked(sh), marked(sh.relation):
		return "a call for this entity's relation"
	}
	return "the schema's rule"
}

// codecFault encodes a value again if the last collect could not, since the error was not kept.
func (s *Server) codecFault(e store.Entity, id store.Key) error {
	sh, row := s.tracks.byDef[id.Def], e.Index()
	if id.IsPair {
		row = sh.links.Find(e, id.Target)
	}
	for _, t := range sh.tracks {
		if history := t.history.Get(row); t.kept && t.items.Get(row).now != 0 && history.Empty() {
			if _, err := t.codec.Append(nil, t.table.Value(row)); err != nil {
				return fmt.Errorf("%w: %w", ErrBadValue, err)
			}
		}
	}
	return nil
}
