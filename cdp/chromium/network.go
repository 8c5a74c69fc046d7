package chromium

import (
	"context"
	"encoding/base64"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// maxOpenRequests bounds the unanswered requests that are remembered for a page.
const maxOpenRequests = 10_000

// request is an exchange that awaits its response.
type request struct {
	web.Exchange
	loaderID string
	// began is on the browser's steady clock, in seconds.
	began float64
}

// documentRequest is how the request for a top document has gone, over its redirects.
type documentRequest struct {
	loaderID string
	url      string
	status   int
	failure  string
}

func (p *page) networkEvent(method string, params []byte) {
	switch method {
	case "Network.requestWillBeSent":
		p.requested(gjson.ParseBytes(params))
	case "Network.responseReceived":
		event := gjson.ParseBytes(params)
		response := event.Get("response")
		if event.Get("requestId").Str == p.incoming.loaderID && isHTTP(response.Get("url").Str) {
			p.incoming.status = int(response.Get("status").Int())
		}
		p.answered(event, response)
	case "Network.loadingFailed":
		event := gjson.ParseBytes(params)
		if event.Get("requestId").Str == p.incoming.loaderID {
			p.incoming.failure = failureIn(event)
			// No error page follows a request that was given up.
			if event.Get("canceled").Bool() && p.incoming.loaderID == p.latestLoader {
				p.state.Update(func(s *driver.State) {
					s.Navigating = false
					if p.incoming.status == http.StatusOK {
						s.Diverted++
					}
				})
			}
		}
		p.answered(event, gjson.Result{})
	}
}

func isHTTP(url string) bool {
	return strings.HasPrefix(url, "http:") || strings.HasPrefix(url, "https:")
}

func failureIn(event gjson.Result) string {
	if text := event.Get("errorText").Str; text != "" {
		// The browser adds who blocked a request after a dot.
		reason, _, _ := strings.Cut(text, ".")
		return strings.Clone(reason)
	}
	return "blocked: " + event.Get("blockedReason").Str
}

func (p *page) requested(event gjson.Result) {
	id, loaderID, sent := wire.Text(event, "requestId"), wire.Text(event, "loaderId"), event.Get("request")
	url := wire.Text(sent, "url")
	if redirect := event.Get("redirectResponse"); redirect.Exists() {
		p.answered(event, redirect)
	} else if id == loaderID && event.Get("frameId").Str == p.id {
		p.incoming = documentRequest{loaderID: id, url: url + sent.Get("urlFragment").Str}
	}
	resourceType := strings.ToLower(wire.Text(event, "type"))
	if judge := p.untyped[id]; judge != nil {
		delete(p.untyped, id)
		judge(resourceType)
	}
	if strings.HasPrefix(url, "data:") || len(p.requests) >= maxOpenRequests {
		return
	}
	p.requests[id] = &request{
		loaderID: loaderID,
		began:    event.Get("timestamp").Num,
		Exchange: web.Exchange{
			RequestID:      id,
			Started:        time.UnixMicro(int64(event.Get("wallTime").Num * 1e6)),
			Method:         wire.Text(sent, "method"),
			URL:            url,
			ResourceType:   resourceType,
			RequestHeaders: headersIn(sent),
		},
	}
}

// answered reports a request's response or, without one, its failure.
func (p *page) answered(event, response gjson.Result) {
	id := event.Get("requestId").Str
	request := p.requests[id]
	if request == nil {
		return
	}
	delete(p.requests, id)
	exchange := request.Exchange
	exchange.Duration = time.Duration(max(0, event.Get("timestamp").Num-request.began) * float64(time.Second))
	if response.Exists() {
		exchange.Status = int(response.Get("status").Int())
		exchange.StatusText = wire.Text(response, "statusText")
		exchange.Protocol = wire.Text(response, "protocol")
		exchange.MIMEType = wire.Text(response, "mimeType")
		exchange.ResponseHeaders = headersIn(response)
	} else {
		exchange.Failure = failureIn(event)
	}
	p.emit(driver.Exchanged{Exchange: exchange})
}

// forgetRequestsBefore drops those of earlier documents, whose end is not always reported.
func (p *page) forgetRequestsBefore(loaderID string) {
	maps.DeleteFunc(p.requests, func(_ string, r *request) bool { return r.loaderID != loaderID })
	clear(p.untyped)
}

func headersIn(message gjson.Result) map[string]string {
	headers := map[string]string{}
	for name, value := range gjson.Parse(strings.Clone(message.Get("headers").Raw)).ForEach {
		headers[name.Str] = value.String()
	}
	return headers
}

func (p *page) ResponseBody(ctx context.Context, requestID string) ([]byte, error) {
	// The body is with whichever frame or worker received it.
	for _, holder := range p.sessions() {
		var reply struct {
			Body          string
			Base64Encoded bool
		}
		err := p.callOn(ctx, holder, "Network.getResponseBody", object{"requestId": requestID}, &reply)
		switch {
		case err == nil && reply.Base64Encoded:
			return base64.StdEncoding.DecodeString(reply.Body)
		case err == nil:
			return []byte(reply.Body), nil
		}
		if err := p.state.Usable(ctx); err != nil {
			return nil, err
		}
	}
	return nil, fault.NotFound.New("the browser does not hold that body: it is still arriving, is over 32 MiB, or its page has moved on")
}
