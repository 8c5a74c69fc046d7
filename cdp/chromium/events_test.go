package chromium

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/proxy"
	"github.com/troupe-project/troupe/cdp/wire"
)

var (
	heardEvents = strings.Fields(`Browser.downloadProgress Browser.downloadWillBegin Console.messageAdded Fetch.requestPaused Log.entryAdded
		Network.loadingFailed Network.requestWillBeSent Network.responseReceived Page.frameAttached Page.frameDetached Page.frameNavigated
		Page.frameRequestedNavigation Page.frameStartedNavigating Page.frameStoppedLoading Page.javascriptDialogClosed
		Page.javascriptDialogOpening Page.lifecycleEvent Page.navigatedWithinDocument Runtime.consoleAPICalled Runtime.exceptionThrown
		Target.attachedToTarget Target.detachedFromTarget New.event`)
	readFields = strings.Fields(`args entry exceptionDetails frame frameId guid headers id level loaderId message name parentId reason
		redirectResponse request requestId response state status targetId targetInfo text timestamp type url value`)
)

func anyJSON(depth int) *rapid.Generator[any] {
	plain := rapid.SampledFrom([]any{nil, true, -1, 1e300, "", "top", "unheardOf", "Document", "http://localhost/", []any{}, []any{nil, 1}})
	if depth == 0 {
		return plain
	}
	return rapid.OneOf(plain, rapid.MapOfN(rapid.SampledFrom(readFields), anyJSON(depth-1), 4, 12).AsAny())
}

// A later browser may add values, or change a field's type.
func TestEventsOfAnyShapeLeaveThePageHeard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fromBrowser, browser := io.Pipe()
		commands, toBrowser := io.Pipe()
		defer browser.Close()
		defer commands.Close()
		go func() {
			for reader := bufio.NewReader(commands); ; {
				command, err := reader.ReadString(0)
				if err != nil {
					return
				}
				fmt.Fprintf(browser, `{"id":%s,"result":{}}`+"\x00", gjson.Get(command, "id").Raw)
			}
		}()
		conn, heard := wire.New(fromBrowser, toBrowser), make(chan struct{})
		p := &Process{conn: conn, root: conn.Session(""), pages: map[string]*page{}, downloads: map[string]download{}}
		p.own = newSession(p, "", driver.Settings{}, proxy.Route{})
		p.own.audience.Set(func(_ driver.Page, event driver.Event) {
			if line, ok := event.(driver.Logged); ok && line.Text == "last" {
				close(heard)
			}
		})
		p.root.Listen(p.handle)
		say := func(session, method string, params any) {
			encoded, _ := json.Marshal(params)
			fmt.Fprintf(browser, `{"method":%q,"params":%s%s}`+"\x00", method, encoded, session)
		}

		const inPage = `,"sessionId":"S"`
		say("", "Target.attachedToTarget", object{"sessionId": "S", "waitingForDebugger": true, "targetInfo": object{"type": "page", "targetId": "top"}})
		for range 30 {
			say(rapid.SampledFrom([]string{inPage, ""}).Draw(t, "session"), rapid.SampledFrom(heardEvents).Draw(t, "method"),
				rapid.MapOfN(rapid.SampledFrom(readFields), anyJSON(1), 4, 12).Draw(t, "params"))
		}
		say(inPage, "Log.entryAdded", object{"entry": object{"level": "unheardOf", "text": "last", "timestamp": "retyped"}})
		select {
		case <-heard:
		case <-time.After(time.Minute):
			require.Fail(t, "the page is no longer heard")
		}
	})
}
