package vetbox

// Memory that crosses the boundary, laid out by the component model's canonical ABI.
//
// Addresses there are 32-bit numbers that the collector does not follow. It never moves heap
// objects, so it is enough to keep each one reachable until the other side has read it.

import (
	"runtime/debug"
	"strings"
	"structs"
	"unsafe"
)

type wireList[T any] struct {
	_               structs.HostLayout
	address, length uint32
}

type wireString wireList[byte]

type wireOption[T any] struct {
	_       structs.HostLayout
	present bool
	value   T
}

var (
	// What the other side knows only by address.
	retained []unsafe.Pointer
	// A buffer made ahead for the next string of exactly this size.
	reserved []byte
	// The collector's setting, while it is stopped.
	gcPercent int

	// The WASI adapter asks for its stack and its state, 64 KiB each, during the runtime's first
	// system call, when there is no heap yet.
	startupArena [2 * 65536 / 16][2]uint64
	startupUsed  uintptr
	heapReady    bool
)

// The request arrives through cabi_realloc straight after start-up.
func init() {
	heapReady = true
	stopCollector()
}

// stopCollector prepares for calls of cabi_realloc. The component model forbids calling any import
// from there, and a collection would: it reads the clock and runs the scheduler.
func stopCollector() {
	gcPercent = debug.SetGCPercent(-1)
}

// resumeCollector is called once all that arrived is held by ordinary Go values.
func resumeCollector() {
	retained, reserved = nil, nil
	debug.SetGCPercent(gcPercent)
}

// While paused, the adapter answers from its last reading instead of calling the host.
//
//go:wasmimport wasi_snapshot_preview1 adapter_monotonic_clock_set_paused
func pauseClock(paused bool)

// It must not grow the stack, because the runtime may not have started.
//
//go:wasmexport cabi_realloc
//go:nosplit
func realloc(old unsafe.Pointer, oldSize, _, size uint32) unsafe.Pointer {
	if heapReady {
		pauseClock(true) // Growing the heap may read it, even with the collector stopped.
		block := allocate(unsafe.Slice((*byte)(old), oldSize), int(size))
		pauseClock(false)
		return block
	}
	start := startupUsed
	startupUsed += (uintptr(size) + 15) &^ 15
	if startupUsed > unsafe.Sizeof(startupArena) {
		return nil
	}
	return unsafe.Add(unsafe.Pointer(&startupArena), start)
}

// allocate returns a block that starts with old, aligned for every type of the world.
func allocate(old []byte, size int) unsafe.Pointer {
	var block unsafe.Pointer
	if size > 0 && size == len(reserved) {
		block, reserved = unsafe.Pointer(&reserved[0]), nil
	} else {
		block = unsafe.Pointer(&make([]uint64, size/8+1)[0])
	}
	copy(unsafe.Slice((*byte)(block), size), old)
	retained = append(retained, block)
	return block
}

func (l wireList[T]) items() []T {
	return unsafe.Slice((*T)(unsafe.Add(nil, l.address)), l.length)
}

// lift makes a string of the bytes where they are, without a copy.
func (s wireString) lift() string {
	return unsafe.String((*byte)(unsafe.Add(nil, s.address)), s.length)
}

func retain(block unsafe.Pointer) uint32 {
	retained = append(retained, block)
	return uint32(uintptr(block))
}

func lowerList[From, To any](items []From, lower func(From) To) wireList[To] {
	// The spare room gives an empty list an aligned address too.
	lowered := make([]To, len(items), len(items)+1)
	for i, item := range items {
		lowered[i] = lower(item)
	}
	return wireList[To]{address: retain(unsafe.Pointer(unsafe.SliceData(lowered))), length: uint32(len(items))}
}

func lowerString(text string) wireString {
	text = validText(text)
	return wireString{address: retain(unsafe.Pointer(unsafe.StringData(text))), length: uint32(len(text))}
}

// validText mends a string that was cut inside a character, which the host would refuse.
func validText(text string) string {
	return strings.ToValidUTF8(text, "\ufffd")
}
