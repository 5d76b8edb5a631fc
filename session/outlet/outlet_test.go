package outlet

import (
	"bytes"
	"io"
	"os"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestAReaderGetsEveryWriteInOrderButThoseDroppedWhole(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		from, to, err := os.Pipe()
		if err != nil {
			r.Fatal(err)
		}
		defer from.Close()
		o, _ := New(to)
		var sent, got []byte
		r.Repeat(map[string]func(*rapid.T){
			"write": func(r *rapid.T) {
				p := bytes.Repeat([]byte{rapid.Byte().Draw(r, "byte")}, rapid.SampledFrom([]int{1, 5000, 30_000, 100_000}).Draw(r, "size"))
				o.Write(p, []byte(strconv.Itoa(len(sent))))
				sent = append(sent, p...)
				clear(p) // it is the caller's again
			},
			"read": func(r *rapid.T) {
				p := make([]byte, rapid.IntRange(0, len(sent)-len(got)).Draw(r, "size"))
				n, _ := io.ReadFull(from, p)
				got = append(got, p[:n]...)
			},
			"drop": func(*rapid.T) {
				if mark, dropped := o.Drop(); dropped {
					n, _ := strconv.Atoi(string(mark))
					sent = sent[:n]
				}
			},
		})
		go func() {
			o.Wait(t.Context())
			to.Close()
		}()
		rest, _ := io.ReadAll(from)
		if size, _ := o.Backlog(); !bytes.Equal(append(got, rest...), sent) || size != 0 {
			r.Fatalf("it got %d bytes of %d, or other ones, and %d wait", len(got)+len(rest), len(sent), size)
		}
	})
}
