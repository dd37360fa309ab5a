//go:build !race

package sim

// defaultSteps takes about three seconds.
const defaultSteps = 130_000
