// Package pagescript makes a library for pages out of JavaScript modules.
package pagescript

import (
	_ "embed"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/troupe-project/troupe/cdp/driver"
)

//go:embed native.js
var native []byte

// Library returns a function that joins native.js and the modules that match
// a pattern, once. One of them declares library(), which returns the functions to call.
//
// They share one scope, with imports and exports dropped. Comments and indents
// go too, since each document pays for every byte that it is sent.
func Library(name string, files fs.FS, pattern string) func() *driver.Library {
	return sync.OnceValue(func() *driver.Library {
		dropped := regexp.MustCompile(`(?ms)^import .*?;|^export |/\*\*.*?\*/ ?|^ *//[^\n]*|^ +`)
		var source strings.Builder
		// The inner block makes a name that is declared twice an error.
		source.WriteString(`(() => { "use strict"; {` + "\n")
		source.Write(dropped.ReplaceAll(native, nil))
		paths, _ := fs.Glob(files, pattern)
		for _, path := range paths {
			module, _ := fs.ReadFile(files, path)
			source.Write(dropped.ReplaceAll(module, nil))
		}
		source.WriteString("return library(); } })()")
		return &driver.Library{Name: name, Source: source.String()}
	})
}
