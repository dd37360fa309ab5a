package interest

import (
	"fmt"
	"math"

	"github.com/facet/facet/server"
)

// Config holds a grid's settings. Lengths are in the units of the game's positions.
type Config struct {
	// CellSize is the side of a cell, and the only required setting. Half of a typical view's
	// radius is a good start.
	CellSize float64
	// Hysteresis is how far an entity or a viewpoint may move back across a border before that
	// counts, so that standing on one does not flicker.
	Hysteresis float64
	// Rules apply to every entity, in order, after its own.
	Rules []Rule
	// Near, unless 0, multiplies an entity's priority by NearPriority for those who have a viewpoint
	// within this radius, by whole cell. The grid then owns its entities' Server.SetPriorityFor.
	Near float64
	// NearPriority is 4 by default.
	NearPriority float32
	// Far, unless 0, slows an entity for those who have no viewpoint within this radius, by whole cell:
	// they get its unreliable and acked values in one of every FarInterval sends. It needs no budget.
	// The grid then owns its entities' Server.SetSendIntervalFor.
	Far float64
	// FarInterval is from 1 to 255, and 4 by default.
	FarInterval int
	// OnError gets the faults that Update finds, as it ends. The default logs them with slog.
	OnError func(error)
}

const (
	defaultNearPriority = 4
	defaultFarInterval  = 4
)

func (c Config) check() error {
	switch {
	case !isLength(c.CellSize) || c.CellSize == 0:
		return fmt.Errorf("%w: CellSize must be finite and above 0, but is %v", server.ErrOutOfRange, c.CellSize)
	case !isLength(c.Hysteresis):
		return fmt.Errorf("%w: Hysteresis must be finite and not negative, but is %v", server.ErrOutOfRange, c.Hysteresis)
	case !isLength(float64(c.NearPriority)):
		return fmt.Errorf("%w: NearPriority must be finite and not negative, but is %v", server.ErrOutOfRange, c.NearPriority)
	case c.FarInterval < 0 || c.FarInterval > math.MaxUint8:
		return fmt.Errorf("%w: FarInterval must be from 1 to %d, but is %d", server.ErrOutOfRange, math.MaxUint8, c.FarInterval)
	}
	return checkRules(c.Rules)
}

// isLength reports whether v is finite and not negative.
func isLength(v float64) bool { return v >= 0 && v <= math.MaxFloat64 }
