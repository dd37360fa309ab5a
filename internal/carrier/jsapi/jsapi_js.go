package jsapi

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
)

var uint8Array = js.Global().Get("Uint8Array")

// Ignore is a handler that does nothing, for a promise whose rejection is reported elsewhere.
// It is no Go function, so it is safe after the program has exited.
var Ignore = js.Global().Get("Boolean")

// Await waits for a promise. It must not be called from a js.Func, which blocks the event loop.
func Await(ctx context.Context, promise js.Value) (js.Value, error) {
	type outcome struct {
		value js.Value
		err   error
	}
	settled := make(chan outcome, 1)
	var fulfil, reject js.Func
	settle := func(o outcome) any {
		fulfil.Release()
		reject.Release()
		settled <- o
		return nil
	}
	fulfil = js.FuncOf(func(_ js.Value, args []js.Value) any { return settle(outcome{value: args[0]}) })
	reject = js.FuncOf(func(_ js.Value, args []js.Value) any { return settle(outcome{err: errorOf(args[0])}) })
	promise.Call("then", fulfil, reject)
	select {
	case o := <-settled:
		return o.value, o.err
	case <-ctx.Done():
		return js.Undefined(), context.Cause(ctx)
	}
}

func errorOf(thrown js.Value) error { return errors.New(js.Global().Call("String", thrown).String()) }

// New calls a global constructor, and returns what it throws as an error.
func New(class string, args ...any) (object js.Value, err error) {
	constructor := js.Global().Get(class)
	if constructor.IsUndefined() {
		return object, fmt.Errorf("this page has no %s: the browser lacks it, or offers it only to secure pages", class)
	}
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = errorOf(thrown.Value)
		default:
			panic(thrown)
		}
	}()
	return constructor.New(args...), nil
}

// URL resolves ref against the page's own address, and returns a URL object.
func URL(ref string) (js.Value, error) { return New("URL", ref, js.Global().Get("location")) }

// Array copies p to a new Uint8Array.
func Array(p []byte) js.Value {
	array := uint8Array.New(len(p))
	js.CopyBytesToJS(array, p)
	return array
}

// Bytes copies a Uint8Array to a new slice.
func Bytes(array js.Value) []byte {
	p := make([]byte, array.Length())
	js.CopyBytesToGo(p, array)
	return p
}

// View returns a Uint8Array over an ArrayBuffer.
func View(buffer js.Value) js.Value { return uint8Array.New(buffer) }
