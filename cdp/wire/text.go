package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Text returns a string field that does not keep the whole event in memory.
func Text(from gjson.Result, field string) string { return strings.Clone(from.Get(field).Str) }
