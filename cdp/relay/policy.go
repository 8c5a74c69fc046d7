package relay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const liftWith = "start the server with --allow-file-urls"

// fileRules judge the methods through which a client could reach the server's
// files past the block inside the browser.
var fileRules = map[string]func(r *Relay, params object) error{
	"DOM.setFileInputFiles":  func(r *Relay, p object) error { return r.checkFiles(p["files"]) },
	"Page.handleFileChooser": func(r *Relay, p object) error { return r.checkFiles(p["files"]) },
	"PWA.launchFilesInApp":   func(r *Relay, p object) error { return r.checkFiles(p["files"]) },
	"Input.dispatchDragEvent": func(r *Relay, p object) error {
		data, _ := p["data"].(object)
		return r.checkFiles(data["files"])
	},
	"Page.navigate":               checkURL("url"),
	"Target.createTarget":         checkURL("url"),
	"Network.loadNetworkResource": checkURL("url"),
	"Fetch.continueRequest":       checkURL("url"),
	"PWA.install":                 checkURL("installUrlOrBundleUrl"),
	"Extensions.loadUnpacked":     refuse,
	// These hand a page the protocol itself, with no relay in between.
	"Target.exposeDevToolsProtocol": refuse,
	"Target.openDevTools":           refuse,
}

// police returns the parameters to send for a command, or why it is refused.
func (c *Client) police(l *link, cmd command) ([]byte, error) {
	c.note(l, cmd.Method)
	var rule func(object) error
	switch cmd.Method {
	case "Browser.setDownloadBehavior", "Page.setDownloadBehavior":
		rule = c.redirectDownloads
	case "Target.sendMessageToTarget":
		rule = c.policeNested
	default:
		check := fileRules[cmd.Method]
		if check == nil || c.relay.config.AllowFiles {
			return cmd.Params, nil
		}
		rule = func(p object) error { return check(c.relay, p) }
	}

	// What is sent is written anew from what was judged, so that a repeated key
	// cannot mean one thing here and another in the browser.
	var params object
	decoder := json.NewDecoder(bytes.NewReader(cmd.Params))
	decoder.UseNumber()
	if decoder.Decode(&params) != nil || params == nil {
		params = object{}
	}
	if err := rule(params); err != nil {
		return nil, err
	}
	return json.Marshal(params)
}

// policeNested covers the older way to address a session, in which a command
// is a string inside another.
func (c *Client) policeNested(params object) error {
	sessionID, _ := params["sessionId"].(string)
	l := c.linkNamed(sessionID)
	if l == nil || sessionID == "" {
		return errors.New("sessionId must be one that Target.attachToTarget gave this client")
	}
	text, _ := params["message"].(string)
	inner, refusal := parseCommand([]byte(text))
	if refusal != nil {
		return refusal
	}
	if inner.Method == "Browser.close" {
		return errors.New("the browser is shared; send Browser.close on the connection itself to leave it")
	}
	var err error
	if inner.Params, err = c.police(l, inner); err != nil {
		return err
	}
	message, err := json.Marshal(inner)
	params["message"] = string(message)
	return err
}

// isWithheld reports whether an event's target is one of DevTools' own pages,
// whose scripts the browser trusts with local files.
func (r *Relay) isWithheld(event []byte) bool {
	return !r.config.AllowFiles && strings.HasPrefix(gjson.GetBytes(event, "targetInfo.url").Str, "devtools:")
}

func refuse(*Relay, object) error {
	return errors.New("this method can reach the server's files; to use it, " + liftWith)
}

var localSchemes = []string{"file", "devtools"}

func checkURL(key string) func(*Relay, object) error {
	return func(_ *Relay, params object) error {
		url, _ := params[key].(string)
		// Browsers skip blanks and control characters around and inside a scheme.
		url = strings.ToLower(strings.Join(strings.FieldsFunc(url, func(r rune) bool { return r <= ' ' }), ""))
		scheme, rest, _ := strings.Cut(url, ":")
		for scheme == "view-source" {
			scheme, rest, _ = strings.Cut(rest, ":")
		}
		if slices.Contains(localSchemes, scheme) {
			return fmt.Errorf("%s: URLs can reach the server's files; to open them, %s", scheme, liftWith)
		}
		return nil
	}
}
