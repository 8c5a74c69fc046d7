package drive

import (
	"slices"

	"github.com/troupe-project/troupe/internal/web"
)

// BrowserFunctions are all that can be done with a page, in the order that help lists them.
var BrowserFunctions = []*Function{
	Define("go_to", "Load a page, and start the browser if need be.", (*Session).goTo),
	Define("open_browser", "Start the browser, without loading a page.", (*Session).openBrowser),
	Define("go_back", "Go back in the tab's history.", (*Session).goBack),
	Define("go_forward", "Go forward in the tab's history.", (*Session).goForward),
	Define("reload", "Load the page again.", (*Session).reload),

	Define("snapshot", "Read the page as a tree of roles and names, with a ref like e5 for each control. The best way to see a page.", (*Session).snapshot),
	Define("get_text", "Read the page's visible text.", (*Session).text),
	Define("get_html", "Read the page's HTML.", (*Session).html),
	Define("get_title", "Read the page's title.", (*Session).title),
	Define("get_current_url", "Read the page's address.", (*Session).currentURL),
	Define("get_links_from_page", "List the page's links, each once.", (*Session).links),
	Define("get_focused_element", "Describe the focused element as JSON. Passwords stay hidden.", (*Session).focusedElement),
	Define("get_element_text_by_selector", "Read the text of an element.", (*Session).elementText),
	Define("count_elements_by_selector", "Count the elements that match.", (*Session).count),
	Define("extract_data", "Read the text of every element that matches, one a line.", (*Session).extract),
	Define("get_console_logs", "Read the page's latest console lines.", (*Session).console),
	Define("take_screenshot", "Save a picture of the page, and print where.", (*Session).saveScreenshot).withFiles(),
	Define("screenshot", "The same as take_screenshot.", (*Session).saveScreenshot).withFiles(),
	Define("pdf", "Save the page as a PDF, and print where.", (*Session).savePDF).withFiles(),

	Define("click", "Click an element, once it is visible, still and uncovered.", (*Session).click),
	Define("double_click", "Double-click an element.", pointing("Double-clicked", web.Action{Kind: web.DoubleClick})),
	Define("right_click", "Right-click an element.", pointing("Right-clicked", web.Action{Kind: web.Click, Button: "right"})),
	Define("hover", "Move the pointer over an element.", pointing("Hovered over", web.Action{Kind: web.Hover})),
	Define("mouse_click", "Click at a place in the viewport.", (*Session).mouseClick),
	Define("click_element_by_selector", "Click the element that a CSS selector matches.", (*Session).clickSelected),
	Define("fill", "Replace the text of a field.", (*Session).fill),
	Define("fill_text_by_selector", "Replace the text of the field that a CSS selector matches.", (*Session).fillSelected),
	Define("type_text_by_selector", "Add text to that field, key by key.", (*Session).typeSelected),
	Define("keyboard_type", "Type, key by key, into whatever has the focus.", (*Session).keyboardType),
	Define("keyboard_press", "Press a key or a shortcut. Select-all, Backspace and Delete need a text field in focus.", (*Session).keyboardPress),
	Define("select_option", "Choose in a dropdown list.", (*Session).selectOption),
	Define("check_checkbox", "Tick or clear a checkbox, a switch or a radio button.", (*Session).check),
	Define("upload_file", "Give files to a file input, or to a button that opens a file chooser.", (*Session).upload).withFiles(),
	Define("upload_file_by_selector", "Give files to the element that a CSS selector matches.", (*Session).uploadBySelector).withFiles(),
	Define("scroll", "Scroll what is in the middle of the viewport.", (*Session).scroll),

	Define("wait_for_element", "Wait until an element is shown.", (*Session).waitForElement),
	Define("wait_for_text", "Wait until the page shows some text.", (*Session).waitForText),
	Define("wait", "Wait for some seconds.", (*Session).wait),

	Define("eval", "Run JavaScript in the page, and give its value.", (*Session).eval),
	Define("run_page_script", "Run a JavaScript file in the page, and give its value.", (*Session).runScript).withFiles(),
	Define("set_viewport", "Resize every page of the browser.", (*Session).setViewport),
	Define("list_pages", "List the browser's pages, popups included, each with its index.", (*Session).listPages),
	Define("switch_page", "Work in another page from now on, such as a popup.", (*Session).switchPage),
	Define("cookies", "List the page's cookies.", (*Session).cookies),
	Define("save_state", "Save cookies and local storage, in Playwright's format.", (*Session).saveState).withFiles(),
	Define("list_downloads", "List what the pages have downloaded: id, state, bytes and name.", (*Session).listDownloads),
	Define("save_download", "Save a file that the page has downloaded.", (*Session).saveDownload).withFiles(),
}

// Named returns the function of a name, or nil.
func Named(functions []*Function, name string) *Function {
	if at := slices.IndexFunc(functions, func(f *Function) bool { return f.Name == name }); at >= 0 {
		return functions[at]
	}
	return nil
}
