//go:build !released

package main

import (
	"github.com/facet/facet"
	"github.com/facet/facet/internal/dev/bench/action"
)

func clientConfig(job action.Job) facet.Config { return facet.Config{InputRate: job.InputRate} }
