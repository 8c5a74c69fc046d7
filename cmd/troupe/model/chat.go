// Package model talks to a language model over OpenAI's chat completions protocol.
package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/redact"
)

const (
	maxAttempts    = 6
	attemptTimeout = 3 * time.Minute
	maxReply       = 8 << 20
	// maxRetryAfter is the longest pause that is sat out.
	maxRetryAfter = 2 * time.Minute
)

// Message is one turn of a conversation. Content is a string or a []Part.
type Message struct {
	Role       string `json:"role"`
	Content    any    `json:"content"`
	ToolCallID string `json:"tool_call_id,omitempty"`
}

// Part is text or an image in a message.
type Part struct {
	Type     string            `json:"type"`
	Text     string            `json:"text,omitempty"`
	ImageURL map[string]string `json:"image_url,omitempty"`
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Parameters  any    `json:"parameters"`
}

// ToolCall is the model's wish to call a tool, with arguments in JSON.
type ToolCall struct{ ID, Name, Arguments string }

// Reply is the model's turn.
type Reply struct {
	Text  string
	Calls []ToolCall
	// Turn goes back into the conversation as it came: some providers sign it.
	Turn json.RawMessage
}

// Chat asks for the next turn. Each item of conversation is a Message or a
// Reply's Turn. onRetry, if any, hears of each failure that is tried again.
func (m *Model) Chat(ctx context.Context, conversation []any, tools []Tool, onRetry func(error, time.Duration)) (Reply, error) {
	request := map[string]any{"model": m.Name, "messages": conversation}
	if len(tools) > 0 {
		offered := make([]any, len(tools))
		for i, tool := range tools {
			offered[i] = map[string]any{"type": "function", "function": tool}
		}
		request["tools"] = offered
	}
	body, err := json.Marshal(request)
	if err != nil {
		return Reply{}, err
	}
	var failure error
	reply, err := backoff.Retry(ctx, func() (Reply, error) {
		reply, err := m.attempt(ctx, body)
		if f, ok := errors.AsType[*fault.Fault](err); ok {
			failure = f
		}
		return reply, err
	}, backoff.WithMaxTries(maxAttempts), backoff.WithNotify(func(_ error, pause time.Duration) {
		if onRetry != nil {
			onRetry(failure, pause)
		}
	}))
	if err != nil {
		return reply, cmp.Or(context.Cause(ctx), failure, err)
	}
	return reply, nil
}

func (m *Model) attempt(ctx context.Context, body []byte) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(m.URL, "/")+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return Reply{}, backoff.Permanent(m.unreachable(err))
	}
	request.Header.Set("Authorization", "Bearer "+m.Key)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return Reply{}, m.unreachable(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return Reply{}, m.unreachable(err)
	}
	if response.StatusCode != http.StatusOK {
		return Reply{}, m.refusal(response, answer)
	}
	reply, err := m.parse(answer)
	return reply, backoff.Permanent(err)
}

func (m *Model) unreachable(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return fault.Failed.New("the model at %s gave no answer (%w); check its URL with `troupe doctor`", redact.URL(m.URL), err)
}

// refusal is the error for a status, marked with whether and when to try again.
func (m *Model) refusal(response *http.Response, answer []byte) error {
	reason := strings.ReplaceAll(cmp.Or(gjson.GetBytes(answer, "error.message").Str, "no reason given"), m.Key, "[key]")
	status, pause := response.StatusCode, retryAfter(response.Header)
	failure := fault.Failed.New("the model's endpoint answered %s (%.500s); try again later, or set another with `troupe auth`", response.Status, reason)
	passing := status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests || status >= 500
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return backoff.Permanent(fault.NoModel.New("the model's endpoint refused the key (%s). Run: troupe auth", response.Status))
	case !passing || pause > maxRetryAfter || gjson.GetBytes(answer, "error.code").Str == "insufficient_quota":
		return backoff.Permanent(failure)
	case pause > 0:
		return errors.Join(failure, &backoff.RetryAfterError{Duration: pause})
	}
	return failure
}

func retryAfter(header http.Header) time.Duration {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return time.Duration(ms * float64(time.Millisecond))
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil {
		return time.Duration(seconds * float64(time.Second))
	}
	if then, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(then)
	}
	return 0
}

func (m *Model) parse(answer []byte) (Reply, error) {
	choice := gjson.GetBytes(answer, "choices.0")
	turn := choice.Get("message")
	if !json.Valid(answer) || !turn.IsObject() {
		return Reply{}, fault.Failed.New("%s did not answer with a chat completion; its URL usually ends in /v1", redact.URL(m.URL))
	}
	if reason := choice.Get("finish_reason").Str; reason == "length" || reason == "content_filter" {
		return Reply{}, fault.Failed.New("the model's answer was cut short (%s); ask for less at once, or use another model", reason)
	}
	reply := Reply{Text: cmp.Or(turn.Get("content").Str, turn.Get("refusal").Str), Turn: json.RawMessage(turn.Raw)}
	for _, call := range turn.Get("tool_calls").Array() {
		reply.Calls = append(reply.Calls, ToolCall{ID: call.Get("id").Str, Name: call.Get("function.name").Str, Arguments: call.Get("function.arguments").String()})
	}
	return reply, nil
}
