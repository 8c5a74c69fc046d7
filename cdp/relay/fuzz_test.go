package relay

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// FuzzAFrameIsRefusedOrPassedOnClean reads what the browser would get with another parser than the relay's.
func FuzzAFrameIsRefusedOrPassedOnClean(f *testing.F) {
	for _, frame := range []string{
		`{"id":1,"method":"Page.navigate","params":{"url":"file:///a","url":"https://a.test/"}}`,
		`{"id":2,"method":"DOM.setFileInputFiles","params":{"files":["/files/a","/files/../b"]},"sessionId":"S"}`,
		`{"id":3,"method":"DOM.setFileInputFiles","params":{"files":["/files/a"]}}`,
		`{"id":4,"method":"Browser.setDownloadBehavior","params":{"behavior":"allow","downloadPath":"/b"}}`,
		`{"id":5,"method":"Target.sendMessageToTarget","params":{"sessionId":"S","message":"{\"id\":1,\"method\":\"Page.navigate\",\"params\":{\"url\":\"data:,\"}}"}}`,
		`{"id":1.5,"method":"\u0000","params":[]}`, "{\"id\":6,\"method\":\"A.b\",\"params\":{\"\xff\":null}}", `null`, ``,
	} {
		f.Add([]byte(frame))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		known := &link{name: "S"}
		client := &Client{relay: New(nil, Config{FilesDir: "/files"}), links: map[string]*link{"S": known}, wake: make(chan struct{}, 1)}
		cmd, refusal := parseCommand(frame)
		var err error = refusal
		if refusal == nil {
			cmd.Params, err = client.police(known, cmd)
		}
		if err != nil {
			client.answer(command{ID: cmd.ID}, nil, err)
			frames, _ := client.Next()
			require.True(t, json.Valid(frames[0]) && gjson.GetBytes(frames[0], "error.code").Int() < 0, "%s", frames[0])
			return
		}
		require.True(t, len(cmd.Params) == 0 || json.Valid(cmd.Params) && utf8.Valid(cmd.Params), "%q", cmd.Params)
		requireClean(t, cmd.Method, gjson.ParseBytes(cmd.Params))
	})
}

func requireClean(t *testing.T, method string, params gjson.Result) {
	switch method {
	case "Page.navigate":
		require.NotRegexp(t, `^[fF][iI][lL][eE]:`, params.Get("url").Str)
	case "DOM.setFileInputFiles":
		if files := params.Get("files"); files.IsArray() {
			for _, file := range files.Array() {
				require.True(t, strings.HasPrefix(filepath.Clean(file.Str), "/files/"), file.Str)
			}
		}
	case "Browser.setDownloadBehavior":
		require.True(t, params.Get("behavior").Str == "deny" || params.Get("downloadPath").Str == "/files", params.Raw)
	case "Target.sendMessageToTarget":
		inner := gjson.Parse(params.Get("message").Str)
		requireClean(t, inner.Get("method").Str, inner.Get("params"))
	}
}
