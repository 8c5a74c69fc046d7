package browser

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"unicode/utf8"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/build"
	"github.com/troupe-project/troupe/internal/redact"
)

// maxHARBodies bounds the bodies in one export. Those past it are left out, each with a comment.
const maxHARBodies = 128 << 20

// unknownSize is HAR's mark for a size that was not measured.
const unknownSize = -1

type object = map[string]any

// exportHAR answers with HAR 1.2: http://www.softwareishard.com/blog/har-12-spec/
func (i *instance) exportHAR(call *kit.Call, request msg.GetHAR) {
	exchanges, _, err := i.takeExchanges(request.LogQuery)
	if err != nil {
		call.Fail(err)
		return
	}
	call.Go(func(ctx context.Context) (any, error) {
		entries, room := []object{}, maxHARBodies
		for _, x := range exchanges {
			content := object{"size": 0, "mimeType": x.MIMEType}
			if request.Bodies {
				room -= addBody(ctx, content, x, room)
			}
			entries = append(entries, harEntry(x, content))
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		document, err := json.Marshal(object{"log": object{
			"version": "1.2", "creator": object{"name": "troupe", "version": build.Version()}, "entries": entries,
		}})
		return msg.Content{Type: "application/json", Bytes: document}, err
	})
}

func addBody(ctx context.Context, content object, x exchange, room int) (used int) {
	body, err := x.body(ctx)
	switch {
	case err != nil:
		content["comment"] = err.Error()
		return 0
	case len(body) > room:
		content["comment"] = "left out: the export is at its size limit"
		return 0
	case utf8.Valid(body):
		content["text"] = string(body)
	default:
		content["text"], content["encoding"] = body, "base64"
	}
	content["size"] = len(body)
	return len(body)
}

func harEntry(x exchange, content object) object {
	query := []object{}
	link := redact.URL(x.URL)
	if parsed, err := url.Parse(link); err == nil {
		for name, values := range parsed.Query() {
			for _, value := range values {
				query = append(query, object{"name": name, "value": value})
			}
		}
	}
	milliseconds := x.Duration.Seconds() * 1000
	return object{
		"startedDateTime": x.Started.UTC(),
		"time":            milliseconds,
		"request": object{
			"method": x.Method, "url": link, "httpVersion": x.Protocol, "headers": harHeaders(x.RequestHeaders),
			"queryString": query, "cookies": []object{}, "headersSize": unknownSize, "bodySize": unknownSize,
		},
		"response": object{
			"status": x.Status, "statusText": x.StatusText, "httpVersion": x.Protocol, "headers": harHeaders(x.ResponseHeaders),
			"content": content, "redirectURL": redact.URL(x.header("Location")), "cookies": []object{},
			"headersSize": unknownSize, "bodySize": unknownSize, "_error": x.Failure,
		},
		"cache":         object{},
		"timings":       object{"send": 0, "wait": milliseconds, "receive": 0},
		"_resourceType": x.ResourceType,
		"_tabId":        x.tabID,
	}
}

func harHeaders(headers map[string]string) []object {
	listed := []object{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		listed = append(listed, object{"name": name, "value": redact.Header(name, headers[name])})
	}
	return listed
}
