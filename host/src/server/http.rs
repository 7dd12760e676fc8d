//! `/metrics` and `/healthz`: one GET a connection, which is all that scrapers and probes need.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::AbortHandle;

use super::{ACCEPT_RETRY, Phase, Server};

const MAX_CONNECTIONS: usize = 32;
const MAX_HEAD_BYTES: usize = 8 << 10;
const TIMEOUT: Duration = Duration::from_secs(5);
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn serve(listener: TcpListener, server: Arc<Server>) {
    let mut open: Vec<AbortHandle> = Vec::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_RETRY).await;
            continue;
        };
        open.retain(|task| !task.is_finished());
        if open.len() == MAX_CONNECTIONS {
            // Stalled clients must not keep a liveness probe waiting.
            open.remove(0).abort();
        }
        open.push(
            tokio::spawn(tokio::time::timeout(TIMEOUT, respond(stream, server.clone())))
                .abort_handle(),
        );
    }
}

async fn respond(mut stream: TcpStream, server: Arc<Server>) -> io::Result<()> {
    let mut head = Vec::with_capacity(1024);
    let (status, content_type, body) = loop {
        let more = stream.read_buf(&mut head).await? > 0;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&head) {
            Ok(httparse::Status::Complete(_)) => {
                break route(request.method, request.path, &server);
            }
            Ok(httparse::Status::Partial) if more && head.len() < MAX_HEAD_BYTES => {}
            _ => break ("400 Bad Request", PLAIN_TEXT, "this is not an HTTP request\n".to_owned()),
        }
    };
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(response.as_bytes()).await
}

fn route(
    method: Option<&str>,
    target: Option<&str>,
    server: &Server,
) -> (&'static str, &'static str, String) {
    let plain = |status, body: &str| (status, PLAIN_TEXT, format!("{body}\n"));
    match (method, target.and_then(|target| target.split('?').next()), &server.metrics) {
        (Some("GET"), Some("/metrics"), Some(metrics)) => {
            ("200 OK", OPEN_METRICS, metrics.render())
        }
        (Some("GET"), Some("/healthz"), _) => match *server.phase.borrow() {
            Phase::Serving => plain("200 OK", "ok"),
            Phase::Starting => plain("503 Service Unavailable", "starting"),
            Phase::Stopping => plain("503 Service Unavailable", "stopping"),
        },
        _ => plain("404 Not Found", "try GET /metrics or GET /healthz"),
    }
}
