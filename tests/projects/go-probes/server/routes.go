package main

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math/rand"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// So many requests must be under way together before the first is answered.
const company = 8

func routes() http.Handler {
	mux := http.NewServeMux()
	number := func(r *http.Request) int { return must(strconv.Atoi(r.PathValue("n"))) }
	flush := func(w http.ResponseWriter, text string) {
		io.WriteString(w, text)
		http.NewResponseController(w).Flush()
	}
	mux.HandleFunc("/echo/", func(w http.ResponseWriter, r *http.Request) {
		w.Header()["X-Twice"] = []string{"a", "b"}
		json.NewEncoder(w).Encode([]any{r.Method, r.Host, r.RequestURI, r.Header, r.ContentLength, string(must(io.ReadAll(r.Body)))})
	})
	mux.HandleFunc("/status/{n}", func(w http.ResponseWriter, r *http.Request) { w.WriteHeader(number(r)) })
	mux.HandleFunc("/redirect/{n}", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/echo/", number(r)) })
	mux.Handle("/circle", http.RedirectHandler("/circle", http.StatusFound))
	mux.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Set-Cookie"] = []string{"a=1", "b=2; Path=/echo/", "c=3; Path=/other"}
		http.Redirect(w, r, "/echo/", http.StatusSeeOther)
	})
	mux.HandleFunc("/gzip", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept-Encoding") != "gzip" {
			io.WriteString(w, "as it is")
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		io.WriteString(packed, "compressed")
		packed.Close()
	})
	mux.HandleFunc("/not-gzip", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		io.WriteString(w, "not compressed at all")
	})
	mux.HandleFunc("/endless", func(w http.ResponseWriter, r *http.Request) {
		flush(w, "a")
		<-r.Context().Done()
	})
	mux.HandleFunc("/noise/{n}", func(w http.ResponseWriter, r *http.Request) {
		io.CopyN(w, rand.New(rand.NewSource(2)), int64(number(r)))
	})
	mux.HandleFunc("/head/{n}", func(w http.ResponseWriter, r *http.Request) {
		w.Header()["X-Long"] = []string{strings.Repeat("a", number(r)), ""}
		w.Header().Set("Pragma", "no-cache")
		io.WriteString(w, "after the head")
	})
	resumed := make(chan struct{})
	mux.HandleFunc("/pause-after/{n}", func(w http.ResponseWriter, r *http.Request) {
		const body = "first second"
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		flush(w, body[:number(r)])
		<-resumed
		flush(w, body[number(r):])
	})
	mux.HandleFunc("/resume", func(http.ResponseWriter, *http.Request) { resumed <- struct{}{} })
	mux.HandleFunc("/digest", func(w http.ResponseWriter, r *http.Request) {
		digest := sha256.New()
		count, err := io.Copy(digest, r.Body)
		fmt.Fprintf(w, "%d of %d, %x, %v", count, r.ContentLength, digest.Sum(nil), err)
	})
	mux.HandleFunc("/lines", func(w http.ResponseWriter, r *http.Request) {
		http.NewResponseController(w).EnableFullDuplex()
		for lines := bufio.NewScanner(r.Body); lines.Scan(); {
			flush(w, "got "+lines.Text()+"\n")
		}
	})

	var lock sync.Mutex
	arrived, gathered := 0, make(chan struct{})
	mux.HandleFunc("/together", func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		lock.Lock()
		if arrived++; arrived == company {
			close(gathered)
		}
		lock.Unlock()
		<-gathered
		w.Write(body)
	})

	abandoned := make(chan struct{})
	mux.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) {
		io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	mux.HandleFunc("/unfinished", func(w http.ResponseWriter, r *http.Request) {
		flush(w, "a")
		<-r.Context().Done()
		abandoned <- struct{}{}
	})
	mux.HandleFunc("/abandoned/{n}", func(_ http.ResponseWriter, r *http.Request) {
		for range number(r) {
			<-abandoned
		}
	})
	mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		flush(w, "only this")
	})
	mux.HandleFunc("/hang-up", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	return mux
}
