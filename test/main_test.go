// Package test drives the built binary from outside.
package test

import (
	"testing"

	"github.com/troupe-project/troupe/test/harness"
)

type JSON = harness.JSON

func TestMain(m *testing.M) { harness.Main(m) }
