//! What the overlay changes in Go's library. The code is in runtimes/go, under each package's import path.

/// Changes that only work together.
pub(super) struct Part {
    /// A program that does not import this package is built without the part.
    pub(super) package: &'static str,
    /// The files of runtimes/go that it adds, by the start of their paths.
    pub(super) files: &'static [&'static str],
    pub(super) edits: &'static [Edit],
    /// What happens without it.
    pub(super) loss: &'static str,
    /// Without it the program would not even start, and then this is the fix.
    pub(super) required: Option<&'static str>,
}

pub(super) enum Edit {
    /// In a file, has the function whose declaration starts so begin with a statement.
    Prepend(&'static str, &'static str, &'static str),
    /// In a file, drops each statement that is a call of this function.
    Drop(&'static str, &'static str),
}

use Edit::{Drop, Prepend};

/// Any look at a channel is a poll.
const POLL: &str = "select { case <-(chan struct{})(nil): default: }";

pub(super) const PARTS: [Part; 8] = [
    Part {
        package: "runtime",
        files: &["runtime/executa_turns"],
        edits: &[
            Prepend("runtime/chan.go", "selectnbrecv(", "executaPoll()"),
            Prepend("runtime/select.go", "selectgo(", "executaPoll()"),
            Prepend("context/context.go", "*cancelCtx) Err(", POLL),
            Prepend("context/context.go", "Cause(", POLL),
        ],
        loss: "a busy loop does not see its context's deadline pass",
        required: None,
    },
    Part {
        package: "runtime",
        files: &["runtime/executa_memory"],
        edits: &[Prepend("runtime/malloc.go", "mallocgc(", "executaAllocate(size)")],
        loss: "garbage can fill the module's memory",
        required: None,
    },
    Part {
        package: "time",
        files: &["time/"],
        edits: &[Prepend("time/zoneinfo_wasip1.go", "initLocal(", "if executaLocalFromTZ() { return }")],
        loss: "time.Local is UTC and time.LoadLocation fails",
        required: None,
    },
    Part {
        package: "net",
        files: &["net/executa_dial"],
        edits: &[Prepend(
            "net/dial.go",
            "*Dialer) DialContext(",
            "if executaTakesDial(ctx, network) { return d.executaDial(ctx, network, address) }",
        )],
        loss: "a refused socket is not logged, and net/http reaches no server",
        required: None,
    },
    Part {
        package: "net/http",
        files: &["net/http/"],
        edits: &[
            Prepend("net/http/transport.go", "*Transport) dialConn(", "defer t.executaAfterDial(cm, &pconn, &err)"),
            Prepend(
                "net/http/transport.go",
                "*Transport) roundTrip(",
                "if route := t.executaKeptRoute(req); route != nil { return route.RoundTrip(req) }",
            ),
        ],
        loss: "net/http reaches no server",
        required: None,
    },
    Part {
        package: "net/http",
        files: &["runtime/executa_wait"],
        edits: &[],
        loss: "HTTP requests are slower",
        required: None,
    },
    // Go drops the default dialer on wasm, and its timeout with it.
    Part {
        package: "net/http",
        files: &[],
        edits: &[Prepend(
            "net/http/transport_default_wasm.go",
            "defaultTransportDialContext(",
            "if dialer != nil { return dialer.DialContext }",
        )],
        loss: "the default HTTP client has only its TLS handshake's time to connect",
        required: None,
    },
    // WASI has no signals, and Go waits for one by spinning. `Notify` starts that wait, and `Stop` waits for it to start.
    Part {
        package: "os/signal",
        files: &[],
        edits: &[Drop("os/signal/signal.go", "watchSignalLoop"), Drop("os/signal/signal.go", "signalWaitUntilIdle")],
        loss: "os/signal keeps the program from reading stdin",
        required: Some("move the code that imports it to a file marked `//go:build !wasip1`"),
    },
];

impl Edit {
    /// Under Go's `src`.
    pub(super) fn file(&self) -> &'static str {
        let (Prepend(file, ..) | Drop(file, _)) = self;
        file
    }

    pub(super) fn function(&self) -> &'static str {
        let (Prepend(_, function, _) | Drop(_, function)) = self;
        function.trim_end_matches('(').rsplit(' ').next().unwrap_or(function)
    }

    /// `None` if the text has no place for it. Each line keeps its number, for the sake of tracebacks.
    pub(super) fn apply(&self, text: &str) -> Option<String> {
        let edited = |line: &str| match self {
            Prepend(_, start, statement) => {
                let declared = line.strip_prefix("func ").filter(|_| line.ends_with('{'))?;
                let declared = if declared.starts_with('(') { declared.split_once(' ')?.1 } else { declared };
                declared.starts_with(start).then(|| format!("{line} {statement}"))
            }
            Drop(_, function) => {
                (line.trim().trim_start_matches("go ").strip_suffix("()") == Some(function)).then(String::new)
            }
        };
        text.lines().find_map(edited)?;
        Some(text.lines().map(|line| edited(line).unwrap_or_else(|| line.to_owned()) + "\n").collect())
    }
}
