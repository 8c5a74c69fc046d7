package httpapi

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

const (
	maxID           = msg.LastID
	firstLegacyPort = 30000
)

var kinds = []msg.Kind{msg.BrowserKind, msg.CDPKind, msg.TerminalKind, msg.DisplayKind}

var (
	hostAddress = regexp.MustCompile(`^(?:[^.:]*-)?(browser|cdp|terminal|display)-(\d+)(?:[.:]|$)`)
	pathAddress = regexp.MustCompile(`^/(browser|cdp|terminal|display)-(\d+)(?:/|$)`)
)

// address is what a request's host or path selects.
type address struct {
	// kind is empty when they select nothing.
	kind msg.Kind
	id   int
	// path is what follows the address, still escaped.
	path string
}

func parseAddress(host, path string) (address, error) {
	inHost := hostAddress.FindStringSubmatch(strings.ToLower(host))
	inPath := pathAddress.FindStringSubmatch(path)
	match := inHost
	if inPath != nil {
		match, path = inPath, "/"+path[len(inPath[0]):]
	}
	if match == nil {
		return address{path: path}, nil
	}
	if inHost != nil && (inHost[1] != match[1] || inHost[2] != match[2]) {
		return address{}, fault.Validation.New("the host names %s-%s but the path names %s-%s; use one of them",
			inHost[1], inHost[2], match[1], match[2])
	}
	id, err := parseID("the N of "+match[1]+"-N", match[2], 0, maxID)
	return address{kind: msg.Kind(match[1]), id: id, path: path}, err
}

// hostPattern returns the host with msg.LabelSlot in place of its address, if it has one.
func hostPattern(host string) string {
	host = strings.ToLower(host)
	span := hostAddress.FindStringSubmatchIndex(host)
	if span == nil {
		return host
	}
	return host[:span[2]] + msg.LabelSlot + host[span[5]:]
}

// selected returns the number of the instance that a request is for. For a
// terminal, 0 means that none was given.
func (a address) selected(op *api.Operation, input api.Input) (int, error) {
	given := func(name string) string {
		return cmp.Or(input.Query.Get(name), gjson.GetBytes(input.Body, name).String())
	}
	switch kind := op.Group.Kind; {
	case kind == "":
		return 0, nil
	case input.Path["terminal_id"] != "":
		return parseID("terminal_id", input.Path["terminal_id"], 0, maxID)
	case kind == msg.TerminalKind && a.id == 0:
		return parseID("terminal_id", cmp.Or(given("terminal_id"), "0"), 0, maxID)
	case a.kind != "":
		return a.id, nil
	}
	if port := given("browser_port"); port != "" {
		number, err := parseID("browser_port", port, firstLegacyPort, maxID)
		return number - firstLegacyPort, err
	}
	return parseID("browser_id", cmp.Or(given("browser_id"), "1"), 0, maxID)
}

func parseID(name, digits string, low, high int) (int, error) {
	id, err := strconv.Atoi(digits)
	if err != nil || id < low || id > high {
		return 0, fault.Invalid(name, "must be a whole number from %d to %d", low, high)
	}
	return id, nil
}
