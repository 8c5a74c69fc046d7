package relay

import "strconv"

// frameRoom is enough for what surrounds a frame's body.
const frameRoom = 128

func eventFrame(method string, params []byte, sessionID string) []byte {
	frame := append(make([]byte, 0, len(params)+frameRoom), `{"method":"`...)
	frame = append(append(frame, method...), '"')
	if len(params) > 0 {
		frame = append(append(frame, `,"params":`...), params...)
	}
	return endFrame(frame, sessionID)
}

// replyFrame has body under the key "result" or "error".
func replyFrame(id *int64, key string, body []byte, sessionID string) []byte {
	frame := append(make([]byte, 0, len(body)+frameRoom), '{')
	if id != nil {
		frame = append(strconv.AppendInt(append(frame, `"id":`...), *id, 10), ',')
	}
	frame = append(strconv.AppendQuote(frame, key), ':')
	return endFrame(append(frame, body...), sessionID)
}

func endFrame(frame []byte, sessionID string) []byte {
	if sessionID != "" {
		frame = strconv.AppendQuote(append(frame, `,"sessionId":`...), sessionID)
	}
	return append(frame, '}')
}
