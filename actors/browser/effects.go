package browser

import (
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
)

// A tab or download that a click has asked for is announced a little later.
const (
	effectsPatience = 2 * time.Second
	effectsPoll     = 5 * time.Millisecond
)

// answerWithEffects answers an action with the tabs and downloads that it opened.
func (i *instance) answerWithEffects(call *kit.Call, e *entry, done *msg.Done, giveUp time.Time) {
	done.OpenedTabs, done.Downloads = nil, nil
	for _, other := range i.tabs.list {
		// The browser names no opener for a link that was opened in the background.
		if other.opened.After(done.Began) && (other.opener == e || (other.opener == nil && done.Effects.OpensTab)) {
			done.OpenedTabs = append(done.OpenedTabs, other.id)
		}
	}
	for _, d := range slices.Backward(i.downloads) {
		if d.Timestamp.Before(done.Began) {
			break
		}
		if d.TabID == e.id || slices.Contains(done.OpenedTabs, d.TabID) {
			done.Downloads = slices.Insert(done.Downloads, 0, d.Download)
		}
	}
	awaited := done.Downloads == nil && (done.Effects.OpensDownload || (done.Effects.OpensTab && done.OpenedTabs == nil))
	if awaited && time.Now().Before(giveUp) && call.Ctx.Err() == nil {
		i.self.After(effectsPoll, func() { i.answerWithEffects(call, e, done, giveUp) })
		return
	}
	call.Reply(done)
}
