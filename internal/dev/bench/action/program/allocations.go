package main

import (
	"runtime"
	"strings"
	"time"

	"github.com/facet/facet/internal/dev/bench/action"
)

const module = "github.com/facet/facet"

// countAllocations records every allocation for a while, on any goroutine. It returns Facet's, for
// one tick. It may be called once.
func countAllocations(length time.Duration) map[string]float64 {
	began := time.Now()
	runtime.MemProfileRate = 1
	time.Sleep(length)
	runtime.MemProfileRate = 0
	ticks := time.Since(began).Seconds() * action.TickRate
	runtime.GC() // which publishes the records
	runtime.GC()
	n, _ := runtime.MemProfile(nil, true)
	records := make([]runtime.MemProfileRecord, n)
	runtime.MemProfile(records, true)

	byFunction := map[string]float64{}
	for _, r := range records {
		if name, ours := strings.CutPrefix(allocator(r.Stack()), module); ours && !strings.Contains(name, "/dev/") {
			byFunction[name[1:]] += float64(r.AllocObjects) / ticks
		}
	}
	return byFunction
}

// allocator returns the innermost function of a stack that is not the standard library's. It returns
// none for a package's set-up, which ran before the count began.
func allocator(stack []uintptr) string {
	frames := runtime.CallersFrames(stack)
	found := ""
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, "runtime.doInit") {
			return ""
		}
		if host, _, nested := strings.Cut(frame.Function, "/"); found == "" && nested && strings.Contains(host, ".") {
			found = frame.Function
		}
	}
	return found
}
