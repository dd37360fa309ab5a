//go:build released

package main

import (
	"github.com/facet/facet"
	"github.com/facet/facet/internal/dev/bench/action"
	"github.com/facet/facet/schema"
)

func clientConfig(action.Job) facet.Config { return facet.Config{} }

func coding(action.Job) schema.Option { return schema.Delta }
