package browsertest

import (
	"context"
	"errors"

	"github.com/facet/facet/browsertest/internal/bidi"
)

// A firefoxWindow is a window that WebDriver BiDi drives.
type firefoxWindow struct {
	client *bidi.Client
	id     string
}

func (w firefoxWindow) navigate(ctx context.Context, url string) error {
	return w.client.Do(ctx, "browsingContext.navigate", bidi.Params{"context": w.id, "url": url, "wait": "complete"})
}

func (w firefoxWindow) reload(ctx context.Context) error {
	return w.client.Do(ctx, "browsingContext.reload", bidi.Params{"context": w.id, "wait": "complete"})
}

func (w firefoxWindow) evaluate(ctx context.Context, expression string) (string, error) {
	type outcome struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	o, err := bidi.Call[outcome](ctx, w.client, "script.evaluate",
		bidi.Params{"target": bidi.Params{"context": w.id}, "expression": expression, "awaitPromise": false})
	if o.ExceptionDetails != nil {
		return "", errors.New(o.ExceptionDetails.Text)
	}
	return o.Result.Value, err
}

func (w firefoxWindow) resize(ctx context.Context, width, height int) error {
	return w.client.Do(ctx, "browsingContext.setViewport",
		bidi.Params{"context": w.id, "viewport": bidi.Params{"width": width, "height": height}})
}

func (w firefoxWindow) screenshot(ctx context.Context) ([]byte, error) {
	picture, err := bidi.Call[struct{ Data []byte }](ctx, w.client, "browsingContext.captureScreenshot", bidi.Params{"context": w.id})
	return picture.Data, err
}
