// Package build says which troupe this is.
package build

import (
	"runtime/debug"
	"sync"
)

// version is set by the linker in a release.
var version string

// Version is the release, or the module version that the binary was built from.
var Version = sync.OnceValue(func() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
})
