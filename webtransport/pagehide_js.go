package webtransport

import "syscall/js"

// onPageHide calls leave when Firefox leaves the page, until stop is called. The program's own
// listeners run first, whenever they were added, so that they can still say goodbye.
func onPageHide(leave func()) (stop func()) {
	const event, capturing = "pagehide", true
	page := js.Global()
	last := js.FuncOf(func(js.Value, []js.Value) any {
		leave()
		return nil
	})
	// A listener that is added while the event is being captured goes behind all the ordinary ones.
	// Chromium does not run such a listener, but it closes a page's sessions by itself.
	first := js.FuncOf(func(js.Value, []js.Value) any {
		page.Call("addEventListener", event, last)
		return nil
	})
	page.Call("addEventListener", event, first, capturing)
	return func() {
		page.Call("removeEventListener", event, first, capturing)
		page.Call("removeEventListener", event, last)
		first.Release()
		last.Release()
	}
}
