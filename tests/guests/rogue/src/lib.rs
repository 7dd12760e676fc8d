//! A plugin without the SDK that misbehaves as its first file says.
//!
//! It is built from the frozen copy of world 1.0.0, so every test with it also shows that such a
//! component still loads.

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};

use exports::vetbox::validator::plugin::{Guest, Report, Request};
use vetbox::validator::host;
use vetbox::validator::types::{Diagnostic, Position, Severity};
use wasip2::clocks::{monotonic_clock, wall_clock};
use wasip2::random::{insecure, insecure_seed, random};
use wasip2::sockets::network::{IpAddressFamily, IpSocketAddress, Ipv4SocketAddress};
use wasip2::sockets::{instance_network, ip_name_lookup, tcp_create_socket, udp_create_socket};

wit_bindgen::generate!({ path: "../../released-wit/1.0.0", world: "validator" });

static CALLS: AtomicU32 = AtomicU32::new(0);

struct Rogue;

impl Guest for Rogue {
    fn validate(request: Request) -> Result<Report, String> {
        let file = &request.files[0];
        let first_line = file.content.lines().next().unwrap_or_default();
        let (command, argument) = first_line.split_once(' ').unwrap_or((first_line, ""));
        let finding = |severity, line, message: &str| Diagnostic {
            severity,
            path: file.path.clone(),
            start: Position { line, column: 1 },
            end: None,
            code: "rogue/x".to_owned(),
            message: message.to_owned(),
            help: None,
            hide_source: false,
        };
        let error = |message: &str| finding(Severity::Error, 1, message);
        let number = || argument.parse::<u32>().map_err(|error| error.to_string());
        let diagnostics = match command {
            "many" => (1..=number()?).map(|line| finding(Severity::Error, line, "e")).collect(),
            "error-after-warnings" => {
                let last = number()? + 1;
                (1..=last)
                    .map(|n| {
                        finding(if n == last { Severity::Error } else { Severity::Warning }, n, "w")
                    })
                    .collect()
            }
            "huge" => vec![error(&"x".repeat(number()? as usize))],
            "path" => vec![Diagnostic { path: argument.to_owned(), ..error("e") }],
            "code" => vec![Diagnostic { code: argument.to_owned(), ..error("e") }],
            "say" => vec![error(file.content.strip_prefix("say ").unwrap_or_default())],
            "decline" => {
                return Ok(Report { diagnostics: Vec::new(), declined: vec![argument.to_owned()] });
            }
            "everything" => vec![Diagnostic {
                end: Some(Position { line: 1, column: 3 }),
                help: Some("help".to_owned()),
                hide_source: true,
                ..error(&use_every_import(&request))
            }],
            "world" => vec![error(&observe_the_world())],
            "escape" => vec![error(&reach_out(number()? as u16))],
            _ => {
                misbehave(command, argument);
                Vec::new()
            }
        };
        Ok(Report { diagnostics, declined: Vec::new() })
    }
}

fn misbehave(command: &str, argument: &str) {
    let forever = |step: &mut dyn FnMut()| loop {
        step();
    };
    match command {
        "sleep" => monotonic_clock::subscribe_duration(u64::MAX).block(),
        "recurse" => _ = recurse(0),
        "fill" => {
            let mut block = vec![0_u8; 64 << 20];
            forever(&mut || black_box(&mut block).fill(1));
        }
        "read" => forever(&mut || drop(black_box(host::read_data_file(argument)))),
        "log" => forever(&mut || host::log(host::Level::Error, argument)),
        "log-huge" => host::log(host::Level::Error, &"x".repeat(2 << 20)),
        "stderr" => {
            let stderr = wasip2::cli::stderr::get_stderr();
            forever(&mut || drop(stderr.blocking_write_and_flush(argument.as_bytes())));
        }
        "print-and-trap" => {
            wasip2::cli::stderr::get_stderr().blocking_write_and_flush(argument.as_bytes()).ok();
            std::process::abort();
        }
        "resources" => forever(&mut || std::mem::forget(wasip2::cli::stdout::get_stdout())),
        "random" => forever(&mut || drop(black_box(random::get_random_bytes(64 << 10)))),
        "exit" => wasip2::cli::exit::exit(Ok(())),
        "explain" => {
            host::explain_crash(argument);
            std::process::abort();
        }
        _ => {}
    }
}

fn recurse(depth: u64) -> u64 {
    let frame = black_box([depth; 64]);
    if black_box(true) { recurse(depth + 1) + frame[black_box(1)] } else { 0 }
}

fn use_every_import(request: &Request) -> String {
    host::log(host::Level::Debug, "hello");
    let describe = |file: host::DataFile| {
        format!("{} {} {:?}", file.path, file.size, host::read_data_file(&file.path))
    };
    let data: Vec<_> = host::list_data_files().into_iter().map(describe).collect();
    format!(
        "{} {:?} {} {:?}",
        request.settings,
        request.staged_root,
        data.join(" "),
        host::read_data_file("absent")
    )
}

fn observe_the_world() -> String {
    format!(
        "call {}, wall clock {}, monotonic {}, random {:?}",
        CALLS.fetch_add(1, Ordering::Relaxed),
        wall_clock::now().seconds,
        monotonic_clock::now() - monotonic_clock::now(),
        (
            monotonic_clock::now(),
            random::get_random_u64(),
            insecure::get_insecure_random_u64(),
            insecure_seed::insecure_seed()
        ),
    )
}

/// Tries for the test's own listener on loopback, and for any file or variable.
fn reach_out(port: u16) -> String {
    let network = instance_network::instance_network();
    let listener = IpSocketAddress::Ipv4(Ipv4SocketAddress { port, address: (127, 0, 0, 1) });
    let tcp = tcp_create_socket::create_tcp_socket(IpAddressFamily::Ipv4).and_then(|socket| {
        socket.start_connect(&network, listener).map(|()| socket.subscribe().block())
    });
    format!(
        "tcp {}, udp {}, names {}, folders {}, variables {}, arguments {}, stdin {}",
        tcp.is_ok(),
        udp_create_socket::create_udp_socket(IpAddressFamily::Ipv4).is_ok(),
        ip_name_lookup::resolve_addresses(&network, "localhost").is_ok(),
        wasip2::filesystem::preopens::get_directories().len(),
        wasip2::cli::environment::get_environment().len(),
        wasip2::cli::environment::get_arguments().len(),
        wasip2::cli::stdin::get_stdin().read(1).is_ok(),
    )
}

export!(Rogue);
