package remote

import (
	"context"
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"roost/screen"
)

// A Request opens a stream.
type Request struct {
	Verb     string          `json:"verb"`
	Args     json.RawMessage `json:"args,omitempty"`
	Key      string          `json:"key,omitempty"`     // see Once
	Terminal screen.Terminal `json:"terminal,omitzero"` // the user's, for agents there to be told of
}

// An Answer is a message from the far roost. A stream has any number, and then one that is the End.
type Answer struct {
	Value  json.RawMessage `json:"value,omitempty"`
	End    bool            `json:"end,omitempty"`
	Error  string          `json:"error,omitempty"`
	Is     []string        `json:"is,omitempty"`     // the texts of the well-known errors that it wraps
	Repeat bool            `json:"repeat,omitempty"` // it was given before, to the same key
}

// A Stream is one request's share of a link. Any goroutine may send, and one may receive.
type Stream struct {
	conn    *yamux.Stream
	decoder *json.Decoder
	sending sync.Mutex
}

func newStream(conn *yamux.Stream) *Stream {
	return &Stream{conn: conn, decoder: json.NewDecoder(conn)}
}

// Send writes one message. It waits while the other end is behind.
func Send[T any](s *Stream, message T) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	s.sending.Lock()
	defer s.sending.Unlock()
	if _, err := s.conn.Write(append(data, '\n')); err != nil {
		return ErrDropped
	}
	return nil
}

// Emit sends a value as an Answer that is not the End.
func Emit[T any](s *Stream, value T) error {
	data, err := Encode(value)
	if err != nil {
		return err
	}
	return Send(s, Answer{Value: data})
}

// Receive reads one message.
func Receive[T any](s *Stream) (message T, err error) {
	if s.decoder.Decode(&message) != nil {
		err = ErrDropped
	}
	return message, err
}

// CloseWrite tells the other end to finish. It does not wait for the link.
func (s *Stream) CloseWrite() { go s.conn.Close() }

// Close gives the stream up. What still comes is read, or its sender would wait for ever.
func (s *Stream) Close() {
	s.CloseWrite()
	go func() {
		_ = s.conn.SetReadDeadline(time.Time{})
		_, _ = io.Copy(io.Discard, s.conn)
	}()
}

// lastWord is how long the End is waited for, once the far roost has been told to finish.
const lastWord = time.Second

// finish tells the other end to finish, and makes Receive fail if it has not done so soon.
func (s *Stream) finish() {
	s.CloseWrite()
	_ = s.conn.SetReadDeadline(time.Now().Add(lastWord))
}

// Follow passes each value to take, and returns the End. When ctx ends, so does the far roost's:
// the error is then ctx's, beside any End that came in time.
func (s *Stream) Follow(ctx context.Context, take func(json.RawMessage) error) (Answer, error) {
	stop := context.AfterFunc(ctx, s.finish)
	defer s.Close()
	defer stop()
	for {
		answer, err := Receive[Answer](s)
		if err == nil && !answer.End {
			if err = take(answer.Value); err == nil {
				continue
			}
		}
		if ctx.Err() != nil && (err != nil || answer.Error != "") {
			err = ctx.Err()
		}
		return answer, err
	}
}

// UntilClosed returns a context that ends when the other end has finished or gone. It takes over receiving.
func (s *Stream) UntilClosed(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, s.conn)
	}()
	return ctx
}

// First returns the first answer. The stream stays open unless that is the End, or ctx ends before it comes.
func (s *Stream) First(ctx context.Context) (Answer, error) {
	stop := context.AfterFunc(ctx, func() { _ = s.conn.SetReadDeadline(time.Now()) })
	answer, err := Receive[Answer](s)
	if !stop() {
		err = ctx.Err()
	}
	if err != nil || answer.End {
		s.Close()
	}
	return answer, err
}
