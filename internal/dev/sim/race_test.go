//go:build race

package sim

// defaultSteps is smaller under the race detector, which slows each step tenfold.
const defaultSteps = 20_000
