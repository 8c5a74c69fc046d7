package wire

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// message is a reply or an event.
type message struct {
	ID        int             `json:"id"`
	Result    json.RawMessage `json:"result"`
	Error     *Error          `json:"error"`
	Method    string          `json:"method"`
	Params    json.RawMessage `json:"params"`
	SessionID string          `json:"sessionId"`
}

func parse(raw []byte) (message, bool) {
	if m, ok := parseEnds(raw); ok {
		return m, true
	}
	var m message
	return m, json.Unmarshal(raw, &m) == nil
}

// parseEnds reads results and events as Chromium lays them out, from their two
// ends, so that the cost does not depend on the body's size.
func parseEnds(raw []byte) (m message, ok bool) {
	const sessionKey = `,"sessionId":"`
	body, ok := bytes.CutSuffix(raw, []byte(`}`))
	if rest, quoted := bytes.CutSuffix(body, []byte(`"`)); quoted {
		start := bytes.LastIndexByte(rest, '"') + 1
		m.SessionID = string(rest[start:])
		body, ok = bytes.CutSuffix(rest[:start], []byte(sessionKey))
	}
	if !ok || !bytes.HasSuffix(body, []byte(`}`)) {
		return m, false
	}
	if rest, reply := bytes.CutPrefix(body, []byte(`{"id":`)); reply {
		digits, rest, _ := bytes.Cut(rest, []byte(`,`))
		id, err := strconv.Atoi(string(digits))
		m.ID = id
		m.Result, ok = bytes.CutPrefix(rest, []byte(`"result":`))
		return m, ok && err == nil
	}
	rest, event := bytes.CutPrefix(body, []byte(`{"method":"`))
	if !event {
		return m, false
	}
	method, rest, _ := bytes.Cut(rest, []byte(`"`))
	m.Method = string(method)
	m.Params, ok = bytes.CutPrefix(rest, []byte(`,"params":`))
	return m, ok
}

// idRoom is kept free at the start of a command, so that the id can be added
// under the lock without copying the rest.
const idRoom = len(`{"id":2147483647`)

func commandTail(sessionID, method string, params []byte) []byte {
	b := make([]byte, idRoom, idRoom+len(sessionID)+len(method)+len(params)+48)
	b = strconv.AppendQuote(append(b, `,"method":`...), method)
	if sessionID != "" {
		b = strconv.AppendQuote(append(b, `,"sessionId":`...), sessionID)
	}
	if len(params) > 0 {
		b = append(append(b, `,"params":`...), params...)
	}
	return append(b, '}', 0)
}

func withID(tail []byte, id int) []byte {
	head := strconv.AppendInt(append(make([]byte, 0, idRoom), `{"id":`...), int64(id), 10)
	command := tail[idRoom-len(head):]
	copy(command, head)
	return command
}
