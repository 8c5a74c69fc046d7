package firefox

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/wire"
)

// thrown matches an uncaught error, as against the browser's own complaints.
var thrown = regexp.MustCompile(`^(\w*Error|uncaught exception)\b`)

func logged(entry gjson.Result) driver.Logged {
	line := driver.Logged{
		Time: time.UnixMilli(entry.Get("timestamp").Int()),
		Type: cmp.Or(wire.Text(entry, "method"), wire.Text(entry, "level")),
		Text: withContents(entry.Get("text").Str, entry.Get("args").Array()),
	}
	switch {
	case line.Type == "warn":
		line.Type = "warning"
	case entry.Get("type").Str == "javascript" && (thrown.MatchString(line.Text) || entry.Get("stackTrace.callFrames.0").Exists()):
		line.Type = "pageerror"
	}
	return line
}

var containers = map[string]string{"object": "Object", "array": "Array", "map": "Map", "set": "Set"}

// withContents replaces each summary, such as Object(2), in Firefox's own text of a line.
func withContents(line string, arguments []gjson.Result) string {
	var shown strings.Builder
	for _, argument := range arguments {
		value := argument.Get("value")
		summary, contents := value.Str, value.Str
		if name := containers[argument.Get("type").Str]; name != "" {
			summary, contents = fmt.Sprintf("%s(%d)", name, value.Get("#").Int()), show(argument, 0)
		}
		if before, after, found := strings.Cut(line, summary); found {
			shown.WriteString(before + contents)
			line = after
		}
	}
	return shown.String() + strings.Clone(line)
}

const (
	maxDepth = 8
	maxItems = 2000
)

// show writes out the protocol's RemoteValue.
func show(remote gjson.Result, depth int) string {
	if remote.Type == gjson.String {
		return remote.Str
	}
	kind, value := remote.Get("type").Str, remote.Get("value")
	switch {
	case kind == "string":
		return value.Raw
	case kind == "bigint":
		return value.Str + "n"
	case kind == "node":
		return "<" + value.Get("localName").Str + ">"
	case kind == "regexp":
		return "/" + value.Get("pattern").Str + "/" + value.Get("flags").Str
	case containers[kind] == "" && value.Exists() && !value.IsObject():
		return value.String()
	case containers[kind] == "":
		return kind
	case !value.Exists():
		return "[Circular]"
	case depth >= maxDepth:
		return "…"
	}
	return showItems(kind, value, depth+1)
}

func showItems(kind string, value gjson.Result, depth int) string {
	between := map[string]string{"object": ": ", "map": " => "}[kind]
	var items []string
	for _, item := range value.ForEach {
		if len(items) == maxItems {
			items = append(items, "…")
			break
		}
		if between == "" {
			items = append(items, show(item, depth))
		} else {
			items = append(items, show(item.Get("0"), depth)+between+show(item.Get("1"), depth))
		}
	}
	switch list := strings.Join(items, ", "); kind {
	case "array":
		return "[" + list + "]"
	case "object":
		return "{" + list + "}"
	default:
		return containers[kind] + " {" + list + "}"
	}
}
