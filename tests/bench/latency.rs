//! What the server and the sandbox cost, each beside its floor in the same run.

#[path = "../support/mod.rs"]
mod support;

use std::io::Write;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;
use std::{env, fs};

use support::{Connection, ROOT, Server, Site, eventually, frame, guests, request};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use vetbox::registry::{self, Sources};
use vetbox::request::{Request, SourceFile};
use vetbox::sandbox::{Call, CodeStore, Compiler, Limits, Sandbox, Workload};

/// The two sides of a ratio take turns, so that a slow moment of the machine hits both.
const ROUNDS: usize = 20;
const CALLS: usize = 1000;
const HUB_PATH: &str = "spoa-hub-config.toml";

fn main() {
    if let [_, mode, socket] = &env::args().collect::<Vec<_>>()[..]
        && mode == "echo"
    {
        return runtime().block_on(echo(socket));
    }
    println!(
        "## Server and sandbox\n\n| Measure | vetbox | Floor | Ratio | Target |\n|---|--:|--:|--:|--:|"
    );
    round_trips();
    beside_a_spinner();
    sandboxed_against_native();
    start_up();
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// The least that a tokio server of frames can do.
async fn echo(socket: &str) {
    let (stream, _) = tokio::net::UnixListener::bind(socket).unwrap().accept().await.unwrap();
    let mut stream = BufReader::new(stream);
    while let Ok(length) = stream.read_u32().await {
        let mut body = vec![0; length as usize];
        stream.read_exact(&mut body).await.unwrap();
        stream.write_all(&frame(body)).await.unwrap();
    }
}

/// Microseconds for each round trip.
fn time(
    connection: &mut Connection,
    path: &str,
    contents: impl Iterator<Item = String>,
) -> Vec<f64> {
    let frames: Vec<_> =
        contents.map(|content| frame(request(&[(path, &content)], &[]).to_string())).collect();
    let one = |frame: &Vec<u8>| {
        let started = Instant::now();
        connection.0.write_all(frame).unwrap();
        let reply = connection.receive_bytes();
        let took = started.elapsed().as_secs_f64() * 1e6;
        assert!(
            reply == frame[4..] || reply.starts_with(br#"{"protocol_version":1,"result":"valid""#)
        );
        took
    };
    frames.iter().map(one).collect()
}

fn percentile(mut samples: Vec<f64>, percent: usize) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() * percent / 100]
}

fn row(measure: &str, ours: f64, floor: f64, target: &str) {
    println!("| {measure} | {ours:.1} µs | {floor:.1} µs | {:.2}× | {target} |", ours / floor);
}

fn round_trips() {
    let site = Site::scripted();
    let server = site.write("plugins/b.wasm", guests::from_text("*.b", "", "")).serve("");
    let mut echo = Command::new(env::current_exe().unwrap())
        .arg("echo")
        .arg(site.path("echo.sock"))
        .spawn()
        .unwrap();
    let mut stream = None;
    eventually(|| {
        stream = UnixStream::connect(site.path("echo.sock")).ok();
        stream.is_some()
    });
    let (mut bare, mut ours) = (Connection(stream.unwrap()), server.connect());
    let [mut floor, mut uncached, mut with_sdk, mut cached] = Default::default();
    // These calls are so short that the turns have to be short too.
    let (rounds, calls) = (ROUNDS * 25, CALLS / 10);
    for round in 0..rounds {
        let unique = || (0..calls).map(|call| format!("# {round} {call}"));
        Vec::extend(&mut floor, time(&mut bare, "x.a", unique()));
        Vec::extend(&mut uncached, time(&mut ours, "x.b", unique()));
        Vec::extend(&mut with_sdk, time(&mut ours, "x.a", unique()));
        Vec::extend(&mut cached, time(&mut ours, "x.a", (0..calls).map(|_| "# same".to_owned())));
    }
    drop(bare);
    echo.wait().unwrap();
    let floor = percentile(floor, 50);
    row(
        "No-op round trip, uncached, against an echo server (median)",
        percentile(uncached, 50),
        floor,
        "2.5×",
    );
    row(
        "The same, with a plugin on the Rust SDK instead of a bare component",
        percentile(with_sdk, 50),
        floor,
        "2.5×",
    );
    row("The same, cached", percentile(cached, 50), floor, "1.5×");
}

fn hub_config() -> String {
    fs::read_to_string(format!("{ROOT}/examples/valid/{HUB_PATH}")).unwrap()
}

fn beside_a_spinner() {
    let site = Site::scripted();
    let server = Server::start(&site, &mut site.bundled());
    let (mut connection, config) = (server.connect(), hub_config());
    let (mut alone, mut beside) = (Vec::new(), Vec::new());
    for round in 0..ROUNDS / 4 {
        let unique = |phase: &'static str| {
            (0..5 * CALLS)
                .map(move |call| format!("# {phase} {round} {call}\n"))
                .map(|line| line + &config)
        };
        alone.extend(time(&mut connection, HUB_PATH, unique("alone")));
        let mut spinners: Vec<_> = (0..16).map(|_| server.connect()).collect();
        for (n, spinner) in spinners.iter_mut().enumerate() {
            spinner.send(&request(&[(&format!("{round}-{n}.a"), "spin")], &[]));
        }
        beside.extend(time(&mut connection, HUB_PATH, unique("beside")));
        drop(spinners);
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    row(
        "`spoa-hub` beside 16 spinning requests, against alone (p99)",
        percentile(beside, 99),
        percentile(alone, 99),
        "5×",
    );
}

fn sandboxed_against_native() {
    let target = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("plugins");
    let mut build = Command::new(env!("CARGO"));
    build.current_dir(ROOT).args([
        "build",
        "-q",
        "--profile=plugin",
        "-pvetbox-spoa-hub",
        "--example=native",
        "--target-dir",
    ]);
    assert!(build.arg(&target).status().unwrap().success());

    let plugins = registry::discover(&Sources { folders: Vec::new(), bundled: true }).unwrap();
    let package =
        plugins.into_iter().find(|plugin| plugin.name == "spoa-hub").unwrap().package.unwrap();
    let (runtime, sandbox) =
        (runtime(), Sandbox::new(Workload::Server, CodeStore::default()).unwrap());
    let code = runtime.block_on(sandbox.load(&package, &Compiler::InProcess)).unwrap();
    let application = |n| {
        format!(
            "[plugins.params.applications.'team/app-{n}']\ndirectives = '''\nInclude @coraza.conf-recommended\n\
             Include @crs-setup.conf.example\nInclude @owasp_crs/*.conf\n\
             SecRule REQUEST_URI \"@rx ^/admin/{n}\\d+\" \"id:1000,phase:1,deny,status:403,msg:'blocked'\"\n'''\n"
        )
    };
    let head = "plugin_dir = '/plugins'\n[[listeners]]\ntype = 'unix'\naddress = '/hub.sock'\n\
                [[plugins]]\nname = 'coraza'\nlibrary = 'libcoraza_plugin.so'\nmessages = ['check-request']\n";
    let hundred = (0..100).fold(head.to_owned(), |text, n| text + &application(n));

    let site = Site::new();
    for (name, config, calls) in
        [("the example config", hub_config(), CALLS), ("100 applications", hundred, CALLS / 10)]
    {
        site.write(HUB_PATH, &config);
        let request =
            Request { files: vec![SourceFile::new(HUB_PATH, config)], ..Request::default() };
        let call =
            Call { request: Arc::new(request), settings: "{}".into(), limits: Limits::default() };
        let (mut sandboxed, mut native) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS / 2 {
            sandboxed.extend((0..calls).map(|_| {
                let started = Instant::now();
                assert_eq!(runtime.block_on(code.call(&call)).result.unwrap().findings, []);
                started.elapsed().as_secs_f64() * 1e6
            }));
            let mut example = Command::new(target.join("plugin/examples/native"));
            let output = example.arg(site.path(HUB_PATH)).arg(calls.to_string()).output().unwrap();
            native.push(String::from_utf8(output.stdout).unwrap().trim().parse().unwrap());
        }
        row(
            &format!("Sandboxed `spoa-hub` on {name}, against native (median)"),
            percentile(sandboxed, 50),
            percentile(native, 50),
            "2.5×",
        );
    }
}

fn start_up() {
    let site = Site::new();
    assert_eq!(site.run("plugin precompile --bundled --out native").status, 0);
    let config = hub_config();
    let start = |_| {
        let started = Instant::now();
        let server = Server::start(
            &site,
            site.bundled().env_remove("VETBOX_CACHE_DIR").args(["--precompiled", "native"]),
        );
        assert!(server.check(HUB_PATH, &config).is_empty());
        (started.elapsed().as_secs_f64() * 1e3, server.mebibytes("VmRSS"))
    };
    let (times, sizes) = (0..ROUNDS).map(start).unzip();
    println!(
        "| From start to first reply, precompiled (median) | {:.1} ms | | | 50 ms |",
        percentile(times, 50)
    );
    println!(
        "| Resident memory when idle, precompiled | {:.1} MiB | | | 40 MiB |",
        percentile(sizes, 50)
    );
}
