package webdial

import (
	"context"
	"syscall/js"

	"github.com/facet/facet/internal/carrier/jsapi"
)

// fetch returns the host that address names, without its port, and the text found there.
func fetch(ctx context.Context, address string, _ Config) (host, text string, err error) {
	url, err := jsapi.URL(address)
	if err != nil {
		return "", "", err
	}
	request := js.Global().Get("AbortController").New()
	defer request.Call("abort")
	response, err := jsapi.Await(ctx, js.Global().Call("fetch", url, map[string]any{
		"cache": "no-store", "redirect": "error", "signal": request.Get("signal"),
	}))
	if err != nil {
		return "", "", err
	}
	if !response.Get("ok").Bool() {
		return "", "", statusError(response.Get("status").Int())
	}
	body, err := jsapi.Await(ctx, response.Call("text"))
	if err != nil {
		return "", "", err
	}
	return url.Get("hostname").String(), body.String(), nil
}

// foreignOrigin returns the page's origin, if its host or port is not that of address.
func foreignOrigin(address string) string {
	page := js.Global().Get("location")
	if url, err := jsapi.URL(address); err != nil || !page.Truthy() || url.Get("host").Equal(page.Get("host")) {
		return ""
	}
	return page.Get("origin").String()
}
