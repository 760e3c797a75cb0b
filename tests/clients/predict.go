// Posts each file to the URL before it, and prints the answers. A file is sent in chunks.
package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	for at := 1; at < len(os.Args); at += 2 {
		response := must(http.Post(os.Args[at], "application/json", must(os.Open(os.Args[at+1]))))
		fmt.Println(string(must(io.ReadAll(response.Body))))
	}
}
