package httpapi

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/valyala/fasthttp"

	"github.com/troupe-project/troupe/actors"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/httpapi/web"
)

// onOwnClock gives a test a connection in memory, whose deadlines pass at once.
func onOwnClock(t *testing.T, test func(t *testing.T, conn net.Conn, closed <-chan error)) {
	// The first Date header starts a goroutine that never ends, which must not be the test's.
	_ = new(fasthttp.ResponseHeader).String()
	synctest.Test(t, func(t *testing.T) {
		server := New(Config{Token: "token"}, &actors.Tree{})
		server.routes = newRoutes(api.Operations)
		near, far := net.Pipe()
		defer far.Close()
		closed := make(chan error, 1)
		go func() { closed <- server.http.ServeConn(near) }()
		test(t, far, closed)
	})
}

func TestAnswerThatIsNeverReadIsGivenUp(t *testing.T) {
	page, err := web.Static("shared/access.js")
	require.NoError(t, err)
	onOwnClock(t, func(t *testing.T, conn net.Conn, closed <-chan error) {
		began := time.Now()
		fmt.Fprint(conn, "GET /static/shared/access.js HTTP/1.1\r\nHost: x\r\n\r\n")
		require.Error(t, <-closed)
		assert.Equal(t, sendingTime(len(page.Bytes)), time.Since(began))
	})
	assert.Equal(t, 30*time.Second, sendingTime(0))
	assert.Equal(t, 94*time.Second, sendingTime(1<<20))
}

func TestConnectionOutlivesItsLastAnswersDeadline(t *testing.T) {
	onOwnClock(t, func(t *testing.T, conn net.Conn, _ <-chan error) {
		answers := bufio.NewReader(conn)
		status := func() int {
			answer, err := http.ReadResponse(answers, nil)
			require.NoError(t, err)
			io.Copy(io.Discard, answer.Body)
			return answer.StatusCode
		}
		fmt.Fprint(conn, "GET /health HTTP/1.1\r\nHost: x\r\n\r\n")
		assert.Equal(t, http.StatusOK, status())
		time.Sleep(2 * stallTimeout)

		// fasthttp writes the go-ahead before any handler could set a new deadline. The body then never comes.
		fmt.Fprint(conn, "GET /health HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n")
		assert.Equal(t, http.StatusContinue, status())
		began := time.Now()
		assert.Equal(t, http.StatusRequestTimeout, status())
		assert.Equal(t, stallTimeout, time.Since(began))
	})
}
