package test

import (
	"testing"

	"github.com/troupe-project/troupe/test/harness"
)

func TestLiveViewDashboardAndReferencePages(t *testing.T) {
	runPageTests(t, harness.Start(t, "--chromium", "chromium-headless-shell"), "overview.mjs")
}
