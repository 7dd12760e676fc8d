// Command coraza says whether the real Coraza loads blocks of directives.
//
// It reads JSON lines {"directives", "files"} and prints {"verdict", "error"} for each.
// Build it with build.sh, which sets the hub's build tags.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/corazawaf/coraza/v3"
)

// Coraza's cache grows with every WAF, so it is emptied after more blocks than a hub may have.
const blocksPerCache = 5000

type input struct {
	Directives string            `json:"directives"`
	Files      map[string]string `json:"files"`
}

type output struct {
	Verdict string `json:"verdict"`
	Error   string `json:"error"`
}

func main() {
	if err := isolate(); err != nil {
		log.Fatal(err)
	}
	decoder, encoder := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for count := 1; ; count++ {
		var block input
		if err := decoder.Decode(&block); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatalf("input %d: %v", count, err)
		}
		if err := encoder.Encode(judge(block)); err != nil {
			log.Fatal(err)
		}
		if count%blocksPerCache == 0 {
			resetCache()
		}
	}
}

func judge(block input) output {
	err := load(block)
	// Coraza's cache mixes up patterns of different kinds that have the same text. That counts
	// within a block, but an earlier block must not decide this one's verdict.
	if err != nil && strings.HasPrefix(err.Error(), "panic: interface conversion") {
		resetCache()
		err = load(block)
	}
	if err != nil {
		return output{Verdict: "reject", Error: err.Error()}
	}
	return output{Verdict: "accept"}
}

// load never closes the WAF, so that later blocks reuse its compiled patterns as in the hub.
func load(block input) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	config := coraza.NewWAFConfig().WithRootFS(newHubFS(block.Files)).WithDirectives(block.Directives)
	_, err = coraza.NewWAF(config)
	return err
}
