package firefox

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/bidi"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

const (
	// maxOpenRequests bounds the unanswered requests that are remembered for a page.
	maxOpenRequests = 10_000
	// keptBodies and largestBody bound the bytes that the browser keeps for ResponseBody.
	keptBodies  = 64 << 20
	largestBody = 32 << 20
)

// documentRequest is how the request for a top document has gone, over its redirects.
type documentRequest struct {
	navigation string
	url        string
	status     int
	failure    string
}

func (p *page) networkEvent(method, frameID string, event gjson.Result) {
	request := event.Get("request")
	if url := request.Get("url").Str; !strings.HasPrefix(url, "http") && !strings.HasPrefix(url, "ws") {
		return
	}
	forDocument := frameID == p.id && p.incoming.navigation != "" && event.Get("navigation").Str == p.incoming.navigation
	switch method {
	case "network.beforeRequestSent":
		p.requested(event, request)
	case "network.responseStarted":
		if forDocument {
			p.incoming.status = int(event.Get("response.status").Int())
		}
		p.answered(event, request)
	case "network.fetchError":
		if forDocument {
			p.documentFailed(wire.Text(event, "errorText"))
		}
		p.answered(event, request)
	}
}

// documentFailed notes a failure. Those that no error page follows end the navigation.
func (p *page) documentFailed(reason string) {
	p.incoming.failure = reason
	if strings.Contains(reason, "ABORT") {
		p.setNavigating(false)
		p.state.Travel(func(j *pagestate.Journey) { j.Abandoned = reason })
	}
}

func (p *page) requested(event, request gjson.Result) {
	if len(p.requests) >= maxOpenRequests {
		clear(p.requests)
	}
	id := wire.Text(request, "request")
	url, _, _ := strings.Cut(wire.Text(request, "url"), "#")
	p.requests[id] = &web.Exchange{
		RequestID: id, Started: time.UnixMilli(event.Get("timestamp").Int()),
		Method: wire.Text(request, "method"), URL: url, ResourceType: resourceType(request), RequestHeaders: headersIn(request),
	}
}

// answered reports a request's response or, without one, its failure.
func (p *page) answered(event, request gjson.Result) {
	id := request.Get("request").Str
	exchange := p.requests[id]
	if exchange == nil {
		return
	}
	delete(p.requests, id)
	exchange.Duration = max(0, time.UnixMilli(event.Get("timestamp").Int()).Sub(exchange.Started))
	if response := event.Get("response"); response.Exists() {
		exchange.Status, exchange.StatusText = int(response.Get("status").Int()), wire.Text(response, "statusText")
		exchange.Protocol, exchange.ResponseHeaders = wire.Text(response, "protocol"), headersIn(response)
		exchange.MIMEType, _, _ = strings.Cut(wire.Text(response, "mimeType"), ";")
	} else {
		exchange.Failure = wire.Text(event, "errorText")
	}
	p.emit(driver.Exchanged{Exchange: *exchange})
}

// resourceTypes are by Fetch's destination or, where there is none, by initiator.
var resourceTypes = map[string]string{
	"document": "document", "iframe": "document", "frame": "document", "style": "stylesheet", "image": "image",
	"audio": "media", "video": "media", "font": "font", "manifest": "manifest", "track": "texttrack",
	"script": "script", "worker": "script", "sharedworker": "script", "serviceworker": "script",
	"fetch": "fetch", "xmlhttprequest": "xhr", "beacon": "ping", "ping": "ping",
}

func resourceType(request gjson.Result) string {
	if kind := resourceTypes[cmp.Or(request.Get("destination").Str, request.Get("initiatorType").Str)]; kind != "" {
		return kind
	}
	switch headers := headersIn(request); {
	case headers["Accept"] == "text/event-stream":
		return "eventsource"
	case headers["Sec-WebSocket-Version"] != "":
		return "websocket"
	}
	return "other"
}

func headersIn(message gjson.Result) map[string]string {
	headers := map[string]string{}
	for _, header := range message.Get("headers").ForEach {
		name, value := wire.Text(header, "name"), wire.Text(header, "value.value")
		if earlier, repeated := headers[name]; repeated {
			value = earlier + "\n" + value
		}
		headers[name] = value
	}
	return headers
}

func headerList(headers map[string]string) (list []object) {
	for name, value := range headers {
		list = append(list, object{"name": name, "value": bytesValue(value)})
	}
	return list
}

func bytesValue(value string) object { return object{"type": "string", "value": value} }

// intercept has the browser hold every request, or those of some pages, for release.
func (p *process) intercept(ctx context.Context, pageIDs ...string) (id string, err error) {
	params := object{"phases": []string{"beforeRequestSent"}}
	if len(pageIDs) > 0 {
		params["contexts"] = pageIDs
	}
	return pagestate.Create(ctx, p.root, "network.addIntercept", params, "intercept", "network.removeIntercept")
}

// release answers a request that the browser holds. The page may be nil.
func (p *process) release(page *page, method string, event gjson.Result) {
	if !event.Get("isBlocked").Bool() {
		return
	}
	request := event.Get("request")
	params := object{"request": request.Get("request").Str}
	switch {
	case method == "network.authRequired":
		// Nobody could answer the password prompt, so the site's own 401 is shown.
		params["action"] = "cancel"
		p.root.Send("network.continueWithAuth", params)
	case page != nil && page.errand:
		params["statusCode"], params["body"] = 200, bytesValue(`<link rel="icon" href="data:,">`)
		headers := map[string]string{"Content-Type": "text/html", "Cache-Control": "no-store"}
		if cookie := page.setCookie.Load(); cookie != nil {
			headers["Set-Cookie"] = *cookie
		}
		params["headers"] = headerList(headers)
		p.root.Send("network.provideResponse", params)
	case page != nil && page.session.rules.Blocks(request.Get("url").Str, resourceType(request)):
		p.root.Send("network.failRequest", params)
	default:
		p.root.Send("network.continueRequest", params)
	}
}

func (p *page) ResponseBody(ctx context.Context, requestID string) ([]byte, error) {
	var reply json.RawMessage
	err := p.call(ctx, "network.getData", object{"dataType": "response", "request": requestID}, &reply)
	if code, _ := bidi.Refusal(err); code != "" {
		return nil, fault.NotFound.New("the browser does not hold that body: it is over 32 MiB, or newer ones have taken its place")
	}
	if err != nil {
		return nil, err
	}
	body := gjson.GetBytes(reply, "bytes")
	if body.Get("type").Str == "base64" {
		return base64.StdEncoding.DecodeString(body.Get("value").Str)
	}
	return []byte(body.Get("value").Str), nil
}
