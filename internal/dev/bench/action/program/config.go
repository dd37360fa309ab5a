//go:build !released

package main

import (
	"github.com/facet/facet"
	"github.com/facet/facet/internal/dev/bench/action"
	"github.com/facet/facet/schema"
)

func clientConfig(job action.Job) facet.Config { return facet.Config{InputRate: job.InputRate} }

func coding(job action.Job) schema.Option {
	if job.Diff {
		return schema.Diff
	}
	return schema.Delta
}
